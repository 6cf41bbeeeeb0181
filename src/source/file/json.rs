//! Cuts JSON into rows of bounded size, each with its line. Only brackets and quotes are looked at
//! here; serde_json judges each row afterwards, on another thread.

use super::input::Input;
use crate::error::Failure;
use crate::json::{self, MAX_DEPTH};
use crate::source::Shape;
use crate::source::block::{Block, Emit, Form};
use crate::text::{excerpt, list, shell_word};

/// How far into an object an array of rows is looked for.
const WRAPPER_DEPTH: usize = 4;
const LIST_NAMES: [&str; 6] = ["rows", "records", "data", "list", "result", "results"];

pub fn lines(input: &mut Input, emit: &mut Emit) -> Result<(), Failure> {
    let mut block = Block::new(Form::Json);
    while peek(input)?.is_some() {
        let length = loop {
            match memchr::memchr2(b'\n', b'\r', input.rest()) {
                Some(length) => break length,
                None if input.more()? => {}
                None => break input.rest().len(),
            }
        };
        input.within_limit(length)?;
        block.push(input.line, &[&input.rest()[..length]]);
        input.consume(length);
        block.flush(false, emit)?;
    }
    block.flush(true, emit)
}

/// Reads the rows at `pointer`: an array's items, an object's members, or objects one after another.
pub fn document(
    input: &mut Input,
    pointer: &str,
    keyed: bool,
    shape: &Shape,
    emit: &mut Emit,
) -> Result<(), Failure> {
    let enclosing = descend(input, pointer)?;
    let opening = peek(input)?;
    input.look_ahead()?;
    let keyed = opening == Some(b'{') && (keyed || is_keyed(input, pointer, shape)?);
    let mut block = Block::new(if keyed { Form::Keyed } else { Form::Json });
    let mut row = |input: &mut Input, name: Option<&[u8]>| {
        let length = value_length(input)?;
        let fields: Vec<&[u8]> = name.into_iter().chain([&input.rest()[..length]]).collect();
        block.push(input.line, &fields);
        input.consume(length);
        block.flush(false, emit)
    };
    match opening {
        Some(b'{') if !keyed => {
            row(input, None)?;
            while enclosing.is_empty() && peek(input)? == Some(b'{') {
                row(input, None)?;
            }
        }
        Some(b'{' | b'[') => {
            let mut container = Container::enter(input)?;
            while let Some(name) = container.next(input)? {
                row(input, keyed.then_some(&name[..]))?;
            }
        }
        _ => return Err(expected(input, "an array or an object")),
    }
    for mut container in enclosing.into_iter().rev() {
        while container.next(input)?.is_some() {
            skip(input, 0)?;
        }
    }
    if peek(input)?.is_some() {
        return Err(expected(input, "the end of the file"));
    }
    block.flush(true, emit)
}

fn peek(input: &mut Input) -> Result<Option<u8>, Failure> {
    input.skip(u8::is_ascii_whitespace)
}

fn expected(input: &Input, what: &str) -> Failure {
    match input
        .rest()
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .next()
    {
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
fn value_length(input: &mut Input) -> Result<usize, Failure> {
    let (mut at, mut depth, mut quoted) = (0, 0usize, false);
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
struct Container {
    close: u8,
    seen: usize,
}

impl Container {
    fn enter(input: &mut Input) -> Result<Container, Failure> {
        let close = match peek(input)? {
            Some(b'[') => b']',
            Some(b'{') => b'}',
            _ => return Err(expected(input, "an array or an object")),
        };
        input.consume(1);
        Ok(Container { close, seen: 0 })
    }

    /// Moves to the next value and gives its name; an item's name is its index.
    fn next(&mut self, input: &mut Input) -> Result<Option<Vec<u8>>, Failure> {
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
        let name = name.ok_or_else(|| expected(input, "a member name in double quotes"))?;
        input.consume(length);
        if peek(input)? != Some(b':') {
            return Err(expected(input, ":"));
        }
        input.consume(1);
        Ok(Some(name))
    }
}

/// Passes over a value of any size.
fn skip(input: &mut Input, depth: usize) -> Result<(), Failure> {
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

fn descend(input: &mut Input, pointer: &str) -> Result<Vec<Container>, Failure> {
    let mut enclosing = Vec::new();
    for step in pointer.split('/').filter(|step| !step.is_empty()) {
        let step = step.replace("~1", "/").replace("~0", "~");
        let (mut container, mut passed) = (Container::enter(input)?, Vec::new());
        loop {
            match container.next(input)? {
                Some(name) if name == step.as_bytes() => break,
                Some(name) if passed.len() < 12 => passed.push(name),
                Some(_) => {}
                None => {
                    return Err(Failure::usage(format!(
                        "{} has no {step} for --root {pointer}",
                        input.source.name()
                    ))
                    .fix(format!("at that level it has: {}", list(passed))));
                }
            }
            skip(input, 0)?;
        }
        enclosing.push(container);
    }
    Ok(enclosing)
}

/// Whether the object that comes next maps keys to payloads, as opposed to being a row itself.
fn is_keyed(input: &Input, pointer: &str, shape: &Shape) -> Result<bool, Failure> {
    let (mut names, mut rows_at) = (Vec::new(), None);
    // The look-ahead may end anywhere; errors are for the real pass to find.
    let _ = survey(
        &mut Input::over(input.source, input.rest(), 1),
        pointer,
        0,
        &mut names,
        &mut rows_at,
    );
    match rows_at {
        None if shape.finds_key_in(&names) => Ok(false),
        // A row may hold a list of objects, but a wrapper may have an id too.
        Some(found)
            if shape.finds_key_in(&names)
                && !LIST_NAMES
                    .iter()
                    .any(|name| found.eq_ignore_ascii_case(&format!("{pointer}/{name}"))) =>
        {
            Ok(false)
        }
        _ if shape.key.is_none() && shape.finds_key_in(&names) => Ok(false),
        None => Ok(true),
        Some(found) => Err(Failure::usage(format!(
            "{}: the rows seem to be wrapped, at {found}",
            input.source.name()
        ))
        .fix(format!(
            "pass --root {}, or --input-format object if the file maps keys to payloads",
            shell_word(&found)
        ))),
    }
}

/// Collects an object's member names, and the pointer to the first array of objects inside it.
fn survey(
    input: &mut Input,
    pointer: &str,
    depth: usize,
    names: &mut Vec<String>,
    rows_at: &mut Option<String>,
) -> Result<(), Failure> {
    let mut container = Container::enter(input)?;
    while let Some(name) = container.next(input)? {
        let name = String::from_utf8_lossy(&name).into_owned();
        let here = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
        // A wrapper's members are words; keys and ids are not.
        let wrapper =
            depth < WRAPPER_DEPTH && !name.contains(':') && !json::is_number(name.as_bytes());
        names.push(name);
        match peek(input)? {
            Some(b'{') if wrapper => survey(input, &here, depth + 1, &mut Vec::new(), rows_at)?,
            opening => {
                if wrapper
                    && opening == Some(b'[')
                    && input.rest()[1..].trim_ascii_start().starts_with(b"{")
                {
                    rows_at.get_or_insert(here);
                }
                skip(input, 0)?;
            }
        }
    }
    Ok(())
}
