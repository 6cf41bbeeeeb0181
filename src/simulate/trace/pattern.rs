//! `--trace-key`: which lines count, and what their key is.

use std::ops::Range;

use regex::bytes::{CaptureLocations, Regex};

use super::format::LineKeys;
use crate::error::Failure;

#[derive(Clone)]
pub struct TraceKey {
    regex: Regex,
    groups: CaptureLocations,
}

impl TraceKey {
    pub fn parse(text: &str) -> Result<TraceKey, Failure> {
        let regex = Regex::new(text).map_err(|error| {
            // The last line is the cause; those above it draw the pattern again.
            let text = error.to_string();
            let cause = text.lines().last().unwrap_or_default();
            Failure::usage(cause.trim_start_matches("error: "))
                .fix(r"write a regular expression such as 'GET /shop/(\d+)'")
        })?;
        Ok(TraceKey {
            groups: regex.capture_locations(),
            regex,
        })
    }

    pub fn as_str(&self) -> &str {
        self.regex.as_str()
    }

    /// Tries each key that the line reads, so that `^` and `$` can anchor it, then the
    /// line, and last its `request`, if it has one.
    pub(super) fn select(
        &mut self,
        line: &[u8],
        request: &[u8],
        off_limits: &Range<usize>,
        read: &LineKeys,
        chosen: &mut LineKeys,
    ) {
        for key in read.iter() {
            if self.regex.captures_read(&mut self.groups, key).is_some() {
                self.add_key(key, chosen);
            }
        }
        if !chosen.is_empty() {
            return;
        }
        let mut from = 0;
        while chosen.len() < read.len().max(1)
            && from <= line.len()
            && let Some(found) = self.regex.captures_read_at(&mut self.groups, line, from)
        {
            if off_limits.contains(&found.start()) {
                from = off_limits.end;
                continue;
            }
            self.add_key(line, chosen);
            from = found.end().max(from + 1);
        }
        if chosen.is_empty()
            && !request.is_empty()
            && self
                .regex
                .captures_read(&mut self.groups, request)
                .is_some()
        {
            self.add_key(request, chosen);
        }
    }

    /// The groups that took part, joined by colons. With no group, the whole match.
    fn add_key(&self, text: &[u8], chosen: &mut LineKeys) {
        let first = usize::from(self.groups.len() > 1);
        chosen.add(|key| {
            let mut reached = None;
            for (start, end) in
                (first..self.groups.len()).filter_map(|group| self.groups.get(group))
            {
                match reached {
                    // A group inside another is in the key already.
                    Some(reached) if start < reached => continue,
                    Some(_) => key.push(b':'),
                    None => {}
                }
                key.extend_from_slice(&text[start..end]);
                reached = Some(end);
            }
        });
    }
}
