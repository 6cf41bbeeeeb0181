//! Cuts JSON into rows of bounded size, each with its line.

use super::input::Input;
use super::json_text::{Container, expected, peek, skip, value_length};
use super::wrapper;
use crate::error::Failure;
use crate::run::Run;
use crate::source::Shape;
use crate::source::block::{Block, Emit, RecordForm};

/// How an object that stands where the rows should be is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objects {
    /// It maps keys to payloads.
    Keyed,
    /// It may be a row itself.
    ToldByContent,
}

pub fn lines(input: &mut Input, emit: &mut Emit) -> Result<(), Failure> {
    let mut block = Block::new(RecordForm::Json);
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
        block.emit_if_full(emit)?;
    }
    block.finish(emit)
}

/// Reads the rows at `--root`: an array's items, an object's members, or objects one after another.
pub fn document(
    input: &mut Input,
    objects: Objects,
    shape: &Shape,
    run: &Run,
    emit: &mut Emit,
) -> Result<(), Failure> {
    let pointer = input.source.root.as_deref().unwrap_or("");
    let enclosing = wrapper::descend(input, pointer)?;
    let opening = peek(input)?;
    input.look_ahead()?;
    if opening == Some(b'[') {
        wrapper::check_array(input, pointer, shape, run)?;
    }
    let keyed = opening == Some(b'{')
        && (objects == Objects::Keyed || wrapper::is_keyed(input, pointer, shape)?);
    let mut block = Block::new(if keyed {
        RecordForm::Keyed
    } else {
        RecordForm::Json
    });
    let mut row = |input: &mut Input, name: Option<&[u8]>| {
        let length = value_length(input)?;
        let fields: Vec<&[u8]> = name.into_iter().chain([&input.rest()[..length]]).collect();
        block.push(input.line, &fields);
        input.consume(length);
        block.emit_if_full(emit)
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
    block.finish(emit)
}
