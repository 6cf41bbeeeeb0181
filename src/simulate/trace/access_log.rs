//! Logs with a time and a quoted `"METHOD /url PROTOCOL"`. nginx, Apache, HAProxy and Envoy put the
//! time in brackets. AWS's load balancers have it as the first or second word.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::format::{HttpRequest, LineKeys, LogFormat, Parsed, Suggestion, without_host};
use super::stamp::{Calendar, LogTime};
use crate::error::Failure;

#[derive(Default)]
pub struct AccessLog {
    calendar: Calendar,
    request: HttpRequest,
}

/// What is inside the first pair of quotes at or after `from`.
fn quoted(line: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + memchr(b'"', line.get(from..)?)? + 1;
    let end = memchr_iter(b'"', &line[start..]).find(|at| line[start + at - 1] != b'\\')?;
    Some(start..start + end)
}

fn quoted_fields(line: &[u8], from: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(quoted(line, from), |field| quoted(line, field.end + 1))
}

/// A method, and then a path or a URL. Other quoted fields hold hosts, addresses and browsers.
fn is_request(field: &[u8]) -> bool {
    let letters = field.iter().take_while(|byte| byte.is_ascii_uppercase());
    let (method, rest) = field.split_at(letters.count());
    !method.is_empty() && (rest.starts_with(b" /") || rest.starts_with(b" http"))
}

impl AccessLog {
    /// The time, and where it ends. An IPv6 address or a process's number may be in brackets before it.
    fn time_in_brackets(&mut self, line: &[u8]) -> Option<(LogTime, usize)> {
        memchr_iter(b'[', line).take(3).find_map(|open| {
            let close = open + memchr(b']', &line[open..])?;
            Some((self.calendar.read(&line[open + 1..close])?, close))
        })
    }

    /// Sets the request, and gives its time and where its closing quote is.
    fn read(&mut self, line: &[u8]) -> Option<(LogTime, usize)> {
        let request = quoted_fields(line, 0).find(|field| is_request(&line[field.clone()]));
        let in_brackets = self.time_in_brackets(line);
        let (stamp, field) = match in_brackets {
            // A client that sent nothing, or rubbish, still gets a line.
            Some((stamp, end)) => (stamp, request.or_else(|| quoted(line, end))?),
            None => {
                let mut words = line.split(|byte| *byte == b' ').take(2);
                (words.find_map(|word| self.calendar.read(word))?, request?)
            }
        };
        let mut words = line[field.clone()].split(|byte| *byte == b' ');
        let method = words.next()?;
        let mut url = words.next().unwrap_or_default();
        if in_brackets.is_none() {
            url = without_host(url);
        }
        self.request.set(method, url, b"");
        Some((stamp, field.end))
    }
}

impl LogFormat for AccessLog {
    fn parse(&mut self, line: &[u8], keys: &mut LineKeys) -> Option<Parsed> {
        let (stamp, end) = self.read(line)?;
        self.request.add_key(keys);
        // A page's URL is also the referer of each of its images, which read nothing.
        let referer =
            quoted(line, end + 1).filter(|field| line[field.clone()].starts_with(b"http"));
        Some(Parsed {
            stamp,
            off_limits: referer.unwrap_or_default(),
        })
    }

    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion> {
        self.read(line)?;
        self.request.suggestion(line.len())
    }

    fn request(&self) -> &[u8] {
        &self.request.text
    }

    fn objection(&self) -> Option<Failure> {
        self.calendar.objection()
    }
}
