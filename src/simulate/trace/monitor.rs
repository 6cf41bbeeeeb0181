//! `redis-cli monitor`: `1700000000.123456 [0 10.0.0.1:50000] "GET" "cache:shop:1"`.

use std::ops::Range;

use memchr::{memchr, memchr2};

use super::format::{LineKeys, LogFormat, Parsed, Suggestion, split_at_id};
use super::lines::TraceLine;
use super::stamp::{self, LogTime, Unit};

const READS_ONE_KEY: [&str; 6] = ["GET", "GETEX", "HGET", "HMGET", "HGETALL", "JSON.GET"];
/// Their arguments may be passwords, so they are never shown.
const SECRET: [&str; 5] = ["AUTH", "HELLO", "CONFIG", "ACL", "MIGRATE"];

pub struct MonitorLog;

fn is_one_of(command: &[u8], names: &[&str]) -> bool {
    names
        .iter()
        .any(|name| command.eq_ignore_ascii_case(name.as_bytes()))
}

/// What is inside the next pair of quotes, still escaped.
fn word(line: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + memchr(b'"', line.get(from..)?)? + 1;
    let mut end = start;
    loop {
        end += memchr2(b'"', b'\\', line.get(end..)?)?;
        if line[end] == b'"' {
            return Some(start..end);
        }
        end += 2;
    }
}

fn hex_byte(text: &[u8]) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(text.get(..2)?).ok()?, 16).ok()
}

fn unescape(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr(b'\\', text) {
        out.extend_from_slice(&text[..at]);
        let Some((&letter, rest)) = text[at + 1..].split_first() else {
            return;
        };
        text = rest;
        match (letter, hex_byte(rest)) {
            (b'x', Some(byte)) => {
                out.push(byte);
                text = &rest[2..];
            }
            (b'n', _) => out.push(b'\n'),
            (b'r', _) => out.push(b'\r'),
            (b't', _) => out.push(b'\t'),
            (b'a', _) => out.push(0x07),
            (b'b', _) => out.push(0x08),
            _ => out.push(letter),
        }
    }
    out.extend_from_slice(text);
}

fn time_and_command(line: &[u8]) -> Option<(LogTime, Range<usize>)> {
    // Through nc or telnet, each line starts with the protocol's own mark.
    let start = usize::from(line.starts_with(b"+"));
    let space = memchr(b' ', line)?;
    if line.get(space + 1) != Some(&b'[') {
        return None;
    }
    let stamp = stamp::number(&line[start..space], Unit::Seconds)?;
    Some((stamp, word(line, space)?))
}

impl LogFormat for MonitorLog {
    fn parse(&mut self, line: &[u8], keys: &mut LineKeys) -> Option<Parsed> {
        let (stamp, command) = time_and_command(line)?;
        let name = &line[command.clone()];
        let wanted = if is_one_of(name, &READS_ONE_KEY) {
            1
        } else if is_one_of(name, &["MGET"]) {
            usize::MAX
        } else {
            // A rebuild's SET names the key too. It counts only if the pattern names the command.
            let off_limits = command.end..line.len();
            return Some(Parsed { stamp, off_limits });
        };
        let mut end = command.end;
        while keys.len() < wanted
            && let Some(argument) = word(line, end + 1)
        {
            end = argument.end;
            keys.add(|key| unescape(&line[argument], key));
        }
        Some(Parsed {
            stamp,
            off_limits: 0..0,
        })
    }

    fn is_heading(&mut self, line: &TraceLine) -> bool {
        matches!(&line.text[..], b"OK" | b"+OK")
    }

    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion> {
        let (_, command) = time_and_command(line)?;
        let key = word(line, command.end + 1)?;
        let name = &line[command];
        if is_one_of(name, &SECRET) {
            return None;
        }
        let name = regex::escape(&String::from_utf8_lossy(name));
        let (stem, id) = split_at_id(&line[key.clone()]);
        Some(Suggestion {
            pattern: format!(r#""{name}" "({stem}{id})"#),
            shown: key.end + 1,
        })
    }
}
