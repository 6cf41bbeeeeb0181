//! Changes an envelope's expiry or data and keeps every other byte.

use super::spelling::Spelling;
use super::{Envelope, Expiry, Layout};
use crate::error::Failure;
use crate::json::{self, Span};
use crate::time::Zone;

type Edit = (Span, Vec<u8>);

impl Envelope<'_> {
    /// The moment that will be stored for `expiry` in this envelope's spelling.
    pub fn settle(&self, expiry: Expiry) -> i64 {
        self.expiry.spelling.settle(expiry)
    }

    pub fn with_expiry(&self, at: i64, zone: &Zone) -> Vec<u8> {
        self.splice(vec![self.expiry_edit(at, zone)])
    }

    /// `fallback` says how to store data where the envelope has none to go by.
    pub fn with_data(&self, payload: &[u8], at: i64, zone: &Zone, fallback: &Layout) -> Vec<u8> {
        let as_string = match self.has_data() {
            true => self.data_string().is_some() || fallback.data_string && self.data_is_string(),
            false => fallback.data_string,
        };
        let mut data = Vec::new();
        if as_string {
            json::quote(payload, &mut data);
        } else {
            data.extend(payload);
        }
        self.splice(vec![
            self.expiry_edit(at, zone),
            self.data_edit(&data, fallback),
        ])
    }

    /// The template that writes envelopes like this one.
    pub fn layout(&self, fallback: &Layout) -> Result<Layout, Failure> {
        let as_string = if self.has_data() {
            self.data_string().is_some()
        } else {
            fallback.data_string
        };
        let data = if as_string { "<data-string>" } else { "<data>" };
        let expiry = (
            self.expiry.span.clone(),
            self.expiry.spelling.placeholder().into(),
        );
        let template = apply(
            &self.text,
            vec![expiry, self.data_edit(data.as_bytes(), fallback)],
        );
        let mut layout = Layout::parse(&String::from_utf8_lossy(&template))?;
        layout.spelling = self.expiry.spelling;
        layout.double = self.double;
        Ok(layout)
    }

    fn data_is_string(&self) -> bool {
        self.data
            .as_ref()
            .is_some_and(|data| self.text[data.start] == b'"')
    }

    fn expiry_edit(&self, at: i64, zone: &Zone) -> Edit {
        let mut spelled = Vec::new();
        self.expiry.spelling.write(at, zone, &mut spelled);
        if let Spelling::Rfc3339 { .. } = self.expiry.spelling {
            // `+0800` and `+08:00[Asia/Shanghai]` stay as the application writes them.
            const DATE: usize = r#""2030-01-02"#.len();
            let zone_at = |text: &[u8]| {
                Some(
                    DATE + text
                        .get(DATE..)?
                        .iter()
                        .position(|byte| b"Zz+-".contains(byte))?,
                )
            };
            let old = &self.text[self.expiry.span.clone()];
            if let Some((ours, theirs)) = zone_at(&spelled).zip(zone_at(old)) {
                spelled.splice(ours.., old[theirs..].iter().copied());
            }
        }
        (self.expiry.span.clone(), spelled)
    }

    /// Hutool leaves `data` out when it is null, so it may have to be added.
    fn data_edit(&self, data: &[u8], fallback: &Layout) -> Edit {
        match &self.data {
            Some(span) => (span.clone(), data.to_vec()),
            None => {
                let name = fallback.data_path.last().map_or("data", String::as_str);
                let close = self.object.end - 1;
                (
                    close..close,
                    [b",\"", name.as_bytes(), b"\":", data].concat(),
                )
            }
        }
    }

    fn splice(&self, mut edits: Vec<Edit>) -> Vec<u8> {
        if self.double {
            // Encoding the whole again could respell escapes that are not ours to change.
            let start = json::trim(self.raw).start;
            let outer = |offset| start + json::raw_offset(&self.raw[start..], offset);
            for (span, bytes) in &mut edits {
                *span = outer(span.start)..outer(span.end);
                let plain = std::mem::take(bytes);
                json::escape(&plain, bytes);
            }
        }
        apply(self.raw, edits)
    }
}

fn apply(text: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut out, mut at) = (Vec::with_capacity(text.len()), 0);
    for (span, bytes) in edits {
        out.extend(&text[at..span.start]);
        out.extend(bytes);
        at = span.end;
    }
    out.extend(&text[at..]);
    out
}
