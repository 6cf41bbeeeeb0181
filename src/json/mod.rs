//! JSON handled as bytes.
//!
//! `serde_json::Value` would turn `19.90` into `19.9` and round long ids, and serde_json refuses
//! what fastjson writes (`1L`, `Set[1]`, `{7:"x"}`). So stored values are located, not parsed.

mod compare;
mod scan;
mod write;

pub use compare::{Difference, differences};
pub use scan::{Kind, Member, Span, class_wrapped, is_class_tag, is_number, items, members, trim};
pub use write::{compact, escape, pretty, quote, raw_offset, unquote};

/// The deepest nesting that a payload may have.
pub const MAX_DEPTH: usize = 128;
