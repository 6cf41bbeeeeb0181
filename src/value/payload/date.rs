//! From a cell's date to the moment that is written, through the zones of a placeholder.

use super::misfit::Cause;
use super::tree::DateFormat;
use crate::time::{BadDate, Moment, Parts, Zone};

impl DateFormat {
    /// The moment in `text`, if [`Self::shown`] needs no guess at a zone for it.
    #[inline]
    pub(super) fn read(&self, text: &[u8], zone: &Zone) -> Result<Moment, Cause> {
        let moment = Moment::parse(text, self.order).map_err(Cause::Date)?;
        if moment.parts == Parts::Time && self.spelling.parts() != Parts::Time {
            return Err(Cause::Date(BadDate::Unreadable));
        }
        if zone.name().is_some() || self.keeps_clock_of(&moment) {
            return Ok(moment);
        }
        let knows_instant = moment.offset.is_some() || self.from.is_some();
        let knows_clock = self.shown_in.is_some() || self.spelling.is_instant();
        if knows_instant && knows_clock {
            Ok(moment)
        } else {
            Err(Cause::NoZone)
        }
    }

    #[inline]
    fn keeps_clock_of(&self, moment: &Moment) -> bool {
        let names_a_zone = self.from.is_some() || self.shown_in.is_some();
        moment.offset.is_none() && !names_a_zone && !self.spelling.is_instant()
    }

    /// `moment` on the clock that is to be written.
    pub(super) fn shown(&self, mut moment: Moment, zone: &Zone) -> Moment {
        if self.keeps_clock_of(&moment) {
            return moment;
        }
        let is_old_java_date = moment.fields[0] <= 1900 && self.spelling.is_of_java_date();
        let mut old_zone = None;
        if is_old_java_date && zone.name().is_some() {
            old_zone = zone.for_java_date(moment.wall());
        }
        let zone = old_zone.as_ref().unwrap_or(zone);
        if moment.offset.is_none() {
            if is_old_java_date && self.spelling.is_epoch() {
                moment = moment.read_as_julian();
            }
            moment = moment.placed_in(self.from.as_ref().unwrap_or(zone));
        }
        let clock = self.shown_in.as_ref().unwrap_or(zone);
        if self.spelling.is_epoch() || clock.name().is_none() {
            return moment;
        }
        moment.seen_in(clock)
    }
}
