//! `cachectl.toml`, flags and the environment, merged into a server and typed caches.
//!
//! [`option`] lists every option once. `definition` says what an entry of that list holds, and
//! `options` keeps the values from one place: the command line, or a `table` of the `file`.
//! `settings` lays those over each other, and `caches`, `sources` and `server` make sense of them.

mod caches;
mod definition;
mod edit;
mod environment;
mod file;
mod key_type;
pub mod option;
mod options;
pub mod parse;
mod remembered;
mod server;
mod settings;
mod sources;
mod table;
#[cfg(test)]
pub mod tests;

pub use edit::ConfigText;
pub use file::DEFAULT_FILE;
pub use options::Options;
pub use remembered::Remembered;
pub use settings::Settings;
pub use sources::SourceNeed;
