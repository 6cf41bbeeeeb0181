//! JSON handled as bytes.
//!
//! `serde_json::Value` would turn `19.90` into `19.9` and round long ids, and serde_json refuses
//! what fastjson writes (`1L`, `Set[1]`, `{7:"x"}`). So stored values are located, not parsed.

mod compare;
mod edit;
mod java;
mod respell;
mod scan;
mod write;

pub use compare::{Difference, Tags, differences, is_empty, same_scalar};
pub use edit::{NoSuchMember, assign};
pub use java::{
    class_wrapped, inside_string, is_class_name, is_class_tag, is_lenient, is_typed, lacks_class,
    refers_to_root, unwrapped, without_suffix,
};
pub use respell::{from_boolean_word, from_decimal_comma, from_loose_number};
pub use scan::{
    Field, Kind, Member, Span, elements, fields, is_number, is_strict, items, members, text, trim,
    unquote,
};
pub use write::{Edit, compact, edits_in_string, escape, pretty, quote, quoted, splice};

/// The deepest nesting that a payload may have.
pub const MAX_DEPTH: usize = 128;

/// The path of the member `name` of the object at `parent`, which is empty for the whole value.
pub fn member_path(parent: &str, name: &str) -> String {
    if parent.is_empty() {
        return name.to_owned();
    }
    format!("{parent}.{name}")
}
