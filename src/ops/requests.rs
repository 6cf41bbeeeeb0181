//! Requests for a round before its time, and whether a service has any round left to make.

use std::time::Instant;

use crate::event::feed::PassReason;

struct Request {
    reason: PassReason,
    /// When it may be granted.
    due: Instant,
}

#[derive(Default)]
pub struct Requests {
    /// The requests between these two are granted with one or the other.
    earliest: Option<Request>,
    latest: Option<Request>,
    is_between_rounds: bool,
}

impl Requests {
    pub fn add(&mut self, reason: PassReason, due: Instant) {
        if self.earliest.as_ref().is_none_or(|other| due < other.due) {
            let reason = reason.clone();
            self.earliest = Some(Request { reason, due });
        }
        if self.latest.as_ref().is_none_or(|other| due > other.due) {
            self.latest = Some(Request { reason, due });
        }
    }

    pub fn is_any_waiting(&self) -> bool {
        self.earliest.is_some()
    }

    pub fn is_any_due(&self, now: Instant) -> bool {
        self.earliest.as_ref().is_some_and(|one| one.due <= now)
    }

    /// Gives the reason, if it grants any request. Those not yet due need another round.
    pub fn begin_round(&mut self, now: Instant) -> Option<PassReason> {
        self.is_between_rounds = false;
        let granted = self.earliest.take_if(|one| one.due <= now)?;
        if let Some(Request { reason, due }) = self.latest.take()
            && due > now
        {
            self.add(reason, due);
        }
        Some(granted.reason)
    }

    pub fn end_round(&mut self) {
        self.is_between_rounds = true;
    }

    pub fn is_resting(&self) -> bool {
        self.is_between_rounds && !self.is_any_waiting()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_round_grants_only_the_requests_that_are_due() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let mut requests = Requests::default();
        requests.add(PassReason::Backlog, at(2));
        requests.add(PassReason::TwoPhaseCommit, at(5));
        requests.add(PassReason::Reconnected, at(3));
        assert_eq!(requests.begin_round(at(1)), None);
        assert_eq!(requests.begin_round(at(2)), Some(PassReason::Backlog));
        assert!(!requests.is_any_due(at(4)));
        assert_eq!(
            requests.begin_round(at(5)),
            Some(PassReason::TwoPhaseCommit)
        );
        requests.end_round();
        assert!(requests.is_resting());
    }
}
