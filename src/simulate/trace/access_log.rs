//! nginx's and Apache's access logs: a `[time]`, and after it a `"METHOD /url PROTOCOL"`.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::format::{Format, Keys, Parsed, Suggestion, split_at_id};
use super::stamp::{Calendar, Stamp};

#[derive(Default)]
pub struct AccessLog {
    calendar: Calendar,
}

struct Request<'a> {
    stamp: Stamp,
    method: &'a [u8],
    url: &'a [u8],
    /// Where its closing quote is.
    end: usize,
}

/// What is inside the first pair of quotes at or after `from`.
fn quoted(line: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + memchr(b'"', line.get(from..)?)? + 1;
    let end = memchr_iter(b'"', &line[start..]).find(|at| line[start + at - 1] != b'\\')?;
    Some(start..start + end)
}

impl AccessLog {
    /// The time, and where it ends. An IPv6 address may be in brackets before it.
    fn time(&mut self, line: &[u8]) -> Option<(Stamp, usize)> {
        memchr_iter(b'[', line).take(3).find_map(|open| {
            let close = open + memchr(b']', &line[open..])?;
            Some((self.calendar.read(&line[open + 1..close])?, close))
        })
    }

    fn request<'a>(&mut self, line: &'a [u8]) -> Option<Request<'a>> {
        let (stamp, after_time) = self.time(line)?;
        let first = quoted(line, after_time)?;
        let mut field = first.clone();
        // Some formats quote the host or the client before the request.
        while !line[field.clone()].contains(&b' ') {
            let Some(next) = quoted(line, field.end + 1) else {
                field = first;
                break;
            };
            field = next;
        }
        let mut words = line[field.clone()].split(|byte| *byte == b' ');
        Some(Request {
            stamp,
            method: words.next()?,
            url: words.next().unwrap_or_default(),
            end: field.end,
        })
    }
}

impl Format for AccessLog {
    fn parse(&mut self, line: &[u8], keys: &mut Keys) -> Option<Parsed> {
        let request = self.request(line)?;
        if matches!(request.method, b"GET" | b"HEAD") {
            keys.add(|key| key.extend_from_slice(request.url));
        }
        // A page's URL is also the referer of each of its images, which read nothing.
        let referer =
            quoted(line, request.end + 1).filter(|field| line[field.clone()].starts_with(b"http"));
        Some(Parsed {
            stamp: request.stamp,
            off_limits: referer.unwrap_or_default(),
        })
    }

    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion> {
        let request = self.request(line)?;
        if request.url.is_empty() {
            return None;
        }
        let method = regex::escape(&String::from_utf8_lossy(request.method));
        let (stem, id) = split_at_id(request.url);
        Some(Suggestion {
            pattern: format!("{method} {stem}({id})"),
            shown: line.len(),
        })
    }
}
