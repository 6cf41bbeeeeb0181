//! Tells a file's format from its first bytes and its name.

use super::input::Input;
use super::{FileFormat, FileSource};
use crate::error::Failure;
use crate::json;
use crate::text::shell_word;

pub fn format(input: &mut Input, source: &FileSource) -> Result<FileFormat, Failure> {
    refuse_binary(input.rest(), &source.name())?;
    // A leading tab is an empty cell, so only whole blank lines may be consumed.
    input.skip(|byte| matches!(byte, b'\r' | b'\n'))?;
    input.look_ahead()?;
    let head = input.rest().trim_ascii_start();
    if head.is_empty() && input.rest().len() < 1024 {
        let message = format!("{} is empty", source.name());
        return Err(Failure::usage(message).fix("check the export that made it"));
    }
    if let Some(format) = source.format {
        return Ok(format);
    }

    let name = source.name().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let is_named_lines = name.ends_with(".jsonl") || name.ends_with(".ndjson");
    let after_bracket = head.get(1..).unwrap_or_default().trim_ascii_start().first();
    let starts_object = head.starts_with(b"{");
    let starts_array =
        head.starts_with(b"[") && matches!(after_bracket, Some(b'{' | b']' | b'[') | None);
    if starts_object && source.root.is_none() {
        let is_indented = first_line(head).trim_ascii() == b"{";
        if is_lines(head) || is_named_lines && !is_indented {
            return Ok(FileFormat::Jsonl);
        }
    }
    if starts_object || starts_array || is_named_lines || name.ends_with(".json") {
        return Ok(FileFormat::Json);
    }
    Ok(FileFormat::Csv)
}

fn refuse_binary(head: &[u8], name: &str) -> Result<(), Failure> {
    let refuse = |what: &str, fix: &str| Err(Failure::usage(format!("{name} is {what}")).fix(fix));
    let unpack = |tool: &str| {
        format!(
            "unpack it on the way in: {tool} {} | cachectl ... -",
            shell_word(name)
        )
    };
    match head {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => refuse(
            "an Excel workbook (xlsx, xls) or a zip archive",
            "open it and use Save As with the type CSV UTF-8, or unzip it",
        ),
        [0x1f, 0x8b, ..] => refuse("gzip-compressed twice", &unpack("gunzip -c")),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => refuse("zstd-compressed", &unpack("zstd -dc")),
        _ if head.starts_with(b"SQLite format 3\0") => {
            let url = shell_word(&format!("sqlite:{name}"));
            let fix = format!("read it with --sql-url {url} --query 'select ...'");
            refuse("a SQLite database", &fix)
        }
        _ if head
            .get(257..263)
            .is_some_and(|mark| matches!(mark, b"ustar\0" | b"ustar "))
            && head[..257].contains(&0) =>
        {
            refuse("a tar archive", &unpack("tar -xOf"))
        }
        _ if head.iter().take(8).any(|byte| *byte == 0) => refuse(
            "not UTF-8 text",
            "if it is UTF-16 with no byte-order mark, pass --encoding utf-16le",
        ),
        _ => Ok(()),
    }
}

fn first_line(head: &[u8]) -> &[u8] {
    &head[..memchr::memchr2(b'\n', b'\r', head).unwrap_or(head.len())]
}

/// An object on the first line, and more after it.
fn is_lines(head: &[u8]) -> bool {
    let line = first_line(head);
    json::members(line, json::trim(line)).is_some() && !head[line.len()..].trim_ascii().is_empty()
}
