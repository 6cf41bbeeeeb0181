//! The queue's two clocks, with no server and no real time.

use super::Queue;
use super::keys::{KeyQueue, Setback};
use super::passes::{PassEnd, PassTimer};
use crate::cache::Outcome;
use crate::error::Exit;
use crate::event::pass::PassReason;

const MINUTE: i64 = 60_000;
const THROUGH: PassEnd = PassEnd::Through {
    keys: 7,
    left: 0,
    is_short: false,
};

fn setback(outcome: Outcome) -> Setback {
    let exit = Exit::Failed;
    Setback { outcome, exit }
}

/// The times of the looks at a key that changes at each of `changes`, and fares as `fate` says.
fn looks(
    recheck: i64,
    changes: impl Fn(i64) -> bool,
    fate: impl Fn(i64) -> Option<Outcome>,
) -> Vec<i64> {
    let mut queue = KeyQueue::new(recheck);
    let mut times = Vec::new();
    for now in 0..2 * MINUTE {
        if changes(now) {
            queue.announce(b"a", now, false, now);
        }
        for due in queue.take_due(now, 10) {
            times.push(now);
            queue.settle(&due.key, due.changed_at, fate(now).map(setback), now);
        }
    }
    assert_eq!(queue.bytes(), 0);
    times
}

#[test]
fn a_change_wakes_a_worker_that_is_asleep_past_the_time_of_a_repeat() {
    let queue = Queue::new(None, None, None, Default::default());
    let contents = &mut *queue.contents();
    contents.keys.suspect(b"repeat", 100);
    let before = queue.dues(contents);
    contents.keys.announce(b"changed", 103, false, 103);
    let mut pairs = before.into_iter().zip(queue.dues(contents));
    assert!(pairs.any(|((before, _), (after, _))| after == 103 && after < before));
}

#[test]
fn a_change_is_looked_at_at_once_and_once_more() {
    assert_eq!(looks(2000, |now| now == 5, |_| None), [5, 2005]);
    assert_eq!(
        looks(2000, |now| now == 5 || now == 7, |_| None),
        [5, 7, 2007]
    );
    assert_eq!(looks(0, |now| now == 5, |_| None), [5]);
}

#[test]
fn a_thousand_changes_a_second_cost_a_few_looks() {
    let expected = [0, 1, 11, 31, 71, 151, 311, 561, 811, 1061, 3061];
    assert_eq!(looks(2000, |now| now < 1000, |_| None), expected);
}

#[test]
fn a_failure_is_tried_again_after_one_second_doubling_to_sixteen() {
    for outcome in [Outcome::Failed, Outcome::Refused] {
        let times = looks(
            2000,
            |now| now == 0,
            |now| (now < MINUTE).then_some(outcome),
        );
        let seconds: Vec<i64> = times.iter().map(|time| time / 1000).collect();
        assert_eq!(seconds, [0, 1, 3, 7, 15, 31, 47, 63, 65]);
    }
}

#[test]
fn a_locked_key_is_looked_at_within_a_second_of_its_release() {
    let times = looks(
        0,
        |now| now == 0,
        |now| (now < MINUTE).then_some(Outcome::Locked),
    );
    assert_eq!(times[..4], [0, 10, 30, 70]);
    assert_eq!(times.last().unwrap() / 1000, 60);
}

#[test]
fn a_failing_key_keeps_its_times() {
    let mut queue = KeyQueue::new(2000);
    queue.announce(b"a", 777, true, 5);
    let failed = Some(setback(Outcome::Failed));
    let due = queue.take_due(5, 1).remove(0);
    queue.settle(b"a", due.changed_at, failed, 6);
    assert!(queue.waiting().eq([(5, failed)]));
    assert_eq!(queue.deletions(), 1);
    assert_eq!(queue.take_due(MINUTE, 1)[0].changed_at, Some(777));
}

#[test]
fn new_changes_go_before_second_looks() {
    let mut queue = KeyQueue::new(10);
    queue.announce(b"old", 0, false, 0);
    queue.take_due(0, 1);
    queue.settle(b"old", None, None, 0);
    queue.announce(b"new", 50, false, 50);
    assert_eq!(queue.take_due(50, 1)[0].key, b"new");
}

#[test]
fn a_pass_and_the_worker_never_have_the_same_key() {
    let mut queue = KeyQueue::new(2000);
    queue.announce(b"changed", 0, false, 0);
    assert!(queue.claim(b"changed", 0).is_err());
    assert!(queue.claim(b"differs", 0).is_ok());
    queue.announce(b"differs", 1, false, 1);
    assert_eq!(queue.take_due(1, 9).len(), 1);

    // Its load may have come before the change.
    queue.settle(b"differs", None, None, 2);
    assert_eq!(queue.take_due(2, 9)[0].key, b"differs");
}

/// One that has made its first pass, which took a second.
fn timer() -> PassTimer {
    let mut timer = PassTimer::new(10 * MINUTE);
    assert_eq!((timer.due(), timer.begin(0)), (0, None));
    timer.end(THROUGH, false, 1000);
    assert_eq!((timer.due(), timer.owed), (10 * MINUTE, None));
    timer
}

#[test]
fn a_change_during_the_wait_for_a_pass_gets_another() {
    let mut timer = timer();
    timer.ask(PassReason::Backlog, 2000, 5000);
    timer.ask(PassReason::TwoPhaseCommit, 2000, 6000);
    assert_eq!((timer.due(), timer.owed), (7000, Some((7, 5000))));
    assert_eq!(timer.begin(7000), Some(PassReason::Backlog));
    timer.end(THROUGH, false, 10_000);
    assert_eq!((timer.due(), timer.owed), (13_000, Some((7, 7000))));
}

#[test]
fn a_refill_is_owed_until_a_pass_gets_through() {
    let mut timer = timer();
    timer.ask(PassReason::RedisFlushed, 2000, 1500);
    let mut starts = Vec::new();
    for _ in 0..7 {
        let now = timer.due();
        starts.push(now / 1000);
        assert_eq!(timer.begin(now), Some(PassReason::RedisFlushed));
        timer.end(PassEnd::Failed, false, now);
    }
    assert_eq!(starts, [1, 2, 4, 8, 16, 32, 48]);
    assert_eq!(
        (timer.owed, timer.emptied_at),
        (Some((7, 1500)), Some(1500))
    );
    timer.begin(timer.due());
    timer.end(THROUGH, false, 2 * MINUTE);
    assert_eq!((timer.owed, timer.emptied_at), (None, None));
}

#[test]
fn passes_stand_in_for_a_feed_at_once_and_then_often() {
    let mut timer = timer();
    timer.ask(PassReason::Unfollowed, 2000, 1500);
    assert_eq!(timer.due(), 1500);
    timer.begin(1500);
    timer.end(THROUGH, true, 1600);
    assert_eq!((timer.due(), timer.owed), (6600, Some((7, 1500))));
}
