//! Tells a file's format from its first bytes and its name.

use super::input::Input;
use super::{FileSource, Format};
use crate::error::Failure;
use crate::json;
use crate::text::shell_word;

pub fn format(input: &mut Input, source: &FileSource) -> Result<Format, Failure> {
    let name = source.name();
    let not_text =
        |what: &str, fix: String| Err(Failure::usage(format!("{name} is {what}")).fix(fix));
    let unpack = |tool: &str| {
        format!(
            "unpack it on the way in: {tool} {} | cachectl ... -",
            shell_word(&name)
        )
    };
    let extension = source
        .path
        .extension()
        .map(|text| text.to_string_lossy().to_lowercase());
    match (input.rest(), extension.as_deref()) {
        ([b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..], _) => {
            let fix = "open it and use Save As with the type CSV UTF-8, or unzip it";
            return not_text("an Excel workbook (xlsx, xls) or a zip archive", fix.into());
        }
        ([0x1f, ..], Some("gz")) | ([0x1f, 0x8b, ..], _) => {
            return not_text("gzip-compressed", unpack("gunzip -c"));
        }
        ([0x28, 0xb5, 0x2f, 0xfd, ..], _) => {
            return not_text("zstd-compressed", unpack("zstd -dc"));
        }
        (head, _) if head.starts_with(b"SQLite format 3\0") => {
            let fix = format!(
                "read it with --sql-url {} --query 'select ...'",
                shell_word(&format!("sqlite:{name}"))
            );
            return not_text("a SQLite database", fix);
        }
        (head, _) if head.iter().take(8).any(|byte| *byte == 0) => {
            let fix = "if it is UTF-16 with no byte-order mark, pass --encoding utf-16le";
            return not_text("not UTF-8 text", fix.into());
        }
        _ => {}
    }

    // A leading tab is an empty cell, so only whole blank lines may be consumed.
    input.skip(|byte| matches!(byte, b'\r' | b'\n'))?;
    input.look_ahead()?;
    let head = input.rest().trim_ascii_start();
    if head.is_empty() && input.rest().len() < 1024 {
        return Err(Failure::usage(format!("{name} is empty")).fix("check the export that made it"));
    }
    let after_bracket = head.get(1..).unwrap_or_default().trim_ascii_start().first();
    let looks_like_json = matches!(
        (head.first(), after_bracket),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b']' | b'[') | None)
    );
    Ok(match (source.format, extension.as_deref()) {
        (Some(format), _) => format,
        (None, Some("jsonl" | "ndjson")) if head.starts_with(b"{") && source.root.is_none() => {
            if first_line_is_whole(head) || !looks_like_json {
                Format::Jsonl
            } else {
                Format::Json
            }
        }
        _ if looks_like_json
            && head.starts_with(b"{")
            && is_lines(head)
            && source.root.is_none() =>
        {
            Format::Jsonl
        }
        _ if looks_like_json => Format::Json,
        (None, Some("json" | "jsonl" | "ndjson")) => Format::Json,
        (None, _) if head.starts_with(b"{") => Format::Json,
        (None, _) => Format::Csv,
    })
}

fn first_line(head: &[u8]) -> &[u8] {
    &head[..memchr::memchr2(b'\n', b'\r', head).unwrap_or(head.len())]
}

fn first_line_is_whole(head: &[u8]) -> bool {
    first_line(head).trim_ascii() != b"{"
}

/// An object on the first line, and more after it.
fn is_lines(head: &[u8]) -> bool {
    let line = first_line(head);
    json::members(line, json::trim(line)).is_some() && !head[line.len()..].trim_ascii().is_empty()
}
