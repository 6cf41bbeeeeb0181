//! JSON handled as bytes.
//!
//! `serde_json::Value` would turn `19.90` into `19.9` and round long ids, and serde_json refuses
//! what fastjson writes (`1L`, `Set[1]`, `{7:"x"}`). So stored values are located, not parsed.

mod compare;
mod java;
mod respell;
mod scan;
mod write;

pub use compare::{Difference, Tags, differences, is_empty, same_scalar};
pub use java::{
    class_wrapped, inside_string, is_class_name, is_class_tag, is_lenient, is_typed, lacks_class,
    refers_to_root, unwrapped, without_suffix,
};
pub use respell::{from_boolean_word, from_decimal_comma, from_loose_number};
pub use scan::{
    Field, Kind, Member, Span, elements, fields, is_number, is_strict, items, members, text, trim,
    unquote,
};
pub use write::{compact, escape, pretty, quote, raw_offset};

/// The deepest nesting that a payload may have.
pub const MAX_DEPTH: usize = 128;
