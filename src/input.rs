//! The one way to open a file that the user names: `-` is stdin, gzip is unpacked, and text comes out
//! as UTF-8.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::text::printable;

const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// For a message.
pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        return "stdin".to_owned();
    }
    printable(path.as_os_str().as_encoded_bytes())
}

pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    text(open_raw(path)?, None)
}

/// A byte-order mark outranks `encoding`. With neither, the bytes pass unchecked.
pub fn text(
    mut raw: Box<dyn Read>,
    encoding: Option<&'static Encoding>,
) -> io::Result<Box<dyn Read>> {
    let mut mark = Vec::new();
    raw.by_ref()
        .take(GZIP_MARK.len() as u64)
        .read_to_end(&mut mark)?;
    let is_gzip = mark == GZIP_MARK;
    let mut bytes: Box<dyn Read> = Box::new(io::Cursor::new(mark).chain(raw));
    if is_gzip {
        bytes = Box::new(MultiGzDecoder::new(bytes));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(encoding)
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true);
    Ok(Box::new(decoder.build(bytes)))
}

/// For keeping a copy of a pipe, which [`text`] then reads.
pub fn open_raw(path: &Path) -> io::Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path)?))
}
