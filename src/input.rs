//! A path from the command line, where `-` is stdin.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::text::printable;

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
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path)?))
}
