//! Everything that the user sees: results on stdout, and progress and messages on stderr.

pub mod chart;
mod console;
mod document;
mod listen;
mod metrics;
pub mod record;
pub mod table;

pub use console::Console;
pub use document::{Output, OutputFormat};
pub use listen::{Site, listen};
pub use metrics::{Metrics, cache_label};

/// Whether a stream that is a terminal may be coloured.
fn colour_is_welcome() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
        && crate::platform::enable_colour()
}

fn terminal_width() -> u16 {
    comfy_table::Table::new()
        .width()
        .filter(|width| *width >= 40)
        .unwrap_or(80)
}

/// Breaks only at spaces, so that keys and flags stay whole.
fn wrapping<'a>(width: u16) -> textwrap::Options<'a> {
    textwrap::Options::new(width.into())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}
