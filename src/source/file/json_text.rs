//! Walks JSON of any size. Only brackets and quotes are looked at here; serde_json judges each
//! row afterwards, on another thread.

use super::input::Input;
use crate::error::Failure;
use crate::json::{self, MAX_DEPTH};
use crate::text::excerpt;

pub fn peek(input: &mut Input) -> Result<Option<u8>, Failure> {
    input.skip(u8::is_ascii_whitespace)
}

pub fn expected(input: &Input, what: &str) -> Failure {
    let mut lines = input.rest().split(|byte| matches!(byte, b'\n' | b'\r'));
    match lines.next() {
        Some(found @ [_, ..]) => input
            .error(format!(
                "broken JSON: expected {what}, found {}",
                excerpt(found, 20)
            ))
            .fix("mend it there"),
        _ => Failure::usage("broken JSON: the file ends too early")
            .at(input.source.place(input.line.saturating_sub(1).max(1)))
            .fix("it may have been cut off; export it again"),
    }
}

/// The length of the value at the start of `input`, all of which is then in `rest`.
pub fn value_length(input: &mut Input) -> Result<usize, Failure> {
    let mut at = 0;
    let mut depth = 0usize;
    let mut quoted = false;
    if peek(input)?.is_none_or(|byte| b",:]}".contains(&byte)) {
        return Err(expected(input, "a value"));
    }
    let length = 'scan: loop {
        while let Some(byte) = input.rest().get(at) {
            at += 1;
            match (quoted, byte) {
                (true, b'\\') => at += 1,
                (true, b'"') if depth == 0 => break 'scan at,
                (_, b'"') => quoted = !quoted,
                (true, b'\n') => {
                    input.consume(at - 1);
                    return Err(input
                        .error("broken JSON: a string is not closed")
                        .fix("mend it there"));
                }
                (true, _) => {}
                (_, b'{' | b'[') => depth += 1,
                (_, b'}' | b']') if depth == 1 => break 'scan at,
                (_, b'}' | b']') if depth > 1 => depth -= 1,
                (_, b'}' | b']' | b',' | b' ' | b'\t' | b'\r' | b'\n') if depth == 0 => {
                    break 'scan at - 1;
                }
                _ => {}
            }
        }
        if depth > MAX_DEPTH {
            return Err(crate::source::cell::too_deep().at(input.source.place(input.line)));
        }
        if !input.more()? {
            return Err(input
                .error("broken JSON: the value that starts here is never closed")
                .fix("look for a missing bracket; if the file was cut off, export it again"));
        }
    };
    input.within_limit(length)?;
    Ok(length)
}

/// An array or object that is being walked.
pub struct Container {
    close: u8,
    seen: usize,
}

impl Container {
    pub fn enter(input: &mut Input) -> Result<Container, Failure> {
        let close = match peek(input)? {
            Some(b'[') => b']',
            Some(b'{') => b'}',
            _ => return Err(expected(input, "an array or an object")),
        };
        input.consume(1);
        Ok(Container { close, seen: 0 })
    }

    /// Moves to the next value and gives its name; an item's name is its index.
    pub fn next(&mut self, input: &mut Input) -> Result<Option<Vec<u8>>, Failure> {
        match peek(input)? {
            Some(byte) if byte == self.close => {
                input.consume(1);
                return Ok(None);
            }
            Some(b',') if self.seen > 0 => input.consume(1),
            _ if self.seen > 0 => {
                return Err(expected(input, &format!(", or {}", char::from(self.close))));
            }
            _ => {}
        }
        self.seen += 1;
        if self.close == b']' {
            return Ok(Some((self.seen - 1).to_string().into_bytes()));
        }
        let length = value_length(input)?;
        let name = json::unquote(&input.rest()[..length]).map(|name| name.into_owned());
        let name = name.ok_or_else(|| expected(input, "a field name in double quotes"))?;
        input.consume(length);
        if peek(input)? != Some(b':') {
            return Err(expected(input, ":"));
        }
        input.consume(1);
        Ok(Some(name))
    }
}

/// Passes over a value of any size.
pub fn skip(input: &mut Input, depth: usize) -> Result<(), Failure> {
    if matches!(peek(input)?, Some(b'{' | b'[')) && depth < MAX_DEPTH {
        let mut container = Container::enter(input)?;
        while container.next(input)?.is_some() {
            skip(input, depth + 1)?;
        }
    } else {
        let length = value_length(input)?;
        input.consume(length);
    }
    Ok(())
}
