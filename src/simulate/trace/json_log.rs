//! Logs of one JSON object a line: those of Caddy, Traefik and Google Cloud's load balancer, and
//! nginx's with members named after its variables.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::format::{HttpRequest, LineKeys, LogFormat, Parsed, Suggestion, without_host};
use super::stamp::{self, Calendar, LogTime, Unit, YEAR_2001};
use crate::error::Failure;
use crate::json::{self, Field};

// Members' names, the likeliest first. Letter case does not matter.
const TIMES: [&str; 11] = [
    "StartUTC",
    "StartLocal",
    "msec",
    "ts",
    "@timestamp",
    "timestamp",
    "start_time",
    "time_iso8601",
    "time_local",
    "time",
    "datetime",
];
const URLS: [&str; 7] = [
    "request_uri",
    "RequestPath",
    "requestUrl",
    "request",
    "uri",
    "url",
    "path",
];
const METHODS: [&str; 4] = ["request_method", "RequestMethod", "method", "http_method"];
const QUERIES: [&str; 3] = ["args", "query_string", "query"];
/// Objects that hold the request's own members.
const HOLDERS: [&str; 4] = ["request", "httpRequest", "req", "http"];

#[derive(Default)]
pub struct JsonLog {
    calendar: Calendar,
    request: HttpRequest,
}

/// The values of the members that have these names.
fn values<'a>(fields: &[Field<'a>], names: &[&str]) -> impl Iterator<Item = &'a [u8]> {
    names.iter().filter_map(|wanted| {
        let mut fields = fields.iter();
        let found = fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted.as_bytes()));
        found.map(|(_, value)| *value)
    })
}

fn first_text<'a>(fields: &[Field<'a>], names: &[&str]) -> Option<Cow<'a, [u8]>> {
    let mut texts = values(fields, names).filter_map(json::unquote);
    texts.find(|text| !text.is_empty())
}

/// The value of the member whose name ends in `referer`, however deep it is.
fn referer(line: &[u8]) -> Option<Range<usize>> {
    let name_end = memmem::find(line, b"eferer\"").or_else(|| memmem::find(line, b"eferrer\""))?;
    let mut quotes = memchr_iter(b'"', &line[name_end..]).skip(1);
    Some(name_end + quotes.next()?..name_end + quotes.next()?)
}

impl JsonLog {
    fn time(&mut self, fields: &[Field], earliest: i64) -> Option<LogTime> {
        values(fields, &TIMES).find_map(|value| {
            let text = json::text(value);
            let number = stamp::number(&text, Unit::Seconds);
            let number = number.filter(|stamp| stamp.micros >= earliest);
            number.or_else(|| self.calendar.read(&text))
        })
    }

    fn set_request(&mut self, fields: &[Field]) -> Option<()> {
        let text = first_text(fields, &URLS)?;
        let method = first_text(fields, &METHODS);
        let query = first_text(fields, &QUERIES).unwrap_or_default();
        let mut words = text.split(|byte| *byte == b' ');
        let (method, url) = match (words.next()?, words.next()) {
            // nginx's $request is the whole `GET /shop/1 HTTP/1.1`.
            (method, Some(url)) if method.iter().all(u8::is_ascii_uppercase) => (method, url),
            _ => (method.as_deref().unwrap_or(b"GET"), &text[..]),
        };
        let url = without_host(url);
        url.starts_with(b"/")
            .then(|| self.request.set(method, url, &query))
    }
}

impl LogFormat for JsonLog {
    fn parse(&mut self, line: &[u8], keys: &mut LineKeys) -> Option<Parsed> {
        let fields = json::fields(line.trim_ascii())?;
        let inner = values(&fields, &HOLDERS).find_map(json::fields);
        let request = inner.and_then(|inner| self.set_request(&inner));
        let stamp = if request.or_else(|| self.set_request(&fields)).is_some() {
            // A small number called `time` is how long the request took.
            let stamp = self.time(&fields, YEAR_2001)?;
            self.request.add_key(keys);
            stamp
        } else {
            let key = json::text(values(&fields, &["key"]).next()?);
            let stamp = self.time(&fields, 0)?;
            self.request.set(b"GET", &key, b"");
            self.request.add_key(keys);
            stamp
        };
        Some(Parsed {
            stamp,
            off_limits: referer(line).unwrap_or_default(),
        })
    }

    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion> {
        self.parse(line, &mut LineKeys::default())?;
        // Headers may hold cookies and tokens.
        let shown = memmem::find(line, b"\"headers\"").unwrap_or(line.len());
        self.request.suggestion(shown)
    }

    fn request(&self) -> &[u8] {
        &self.request.text
    }

    fn objection(&self) -> Option<Failure> {
        self.calendar.objection()
    }
}
