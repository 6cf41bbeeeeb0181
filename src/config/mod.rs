//! `cachectl.toml`, flags and the environment, merged into a server and typed caches.
//!
//! Each group of options is one struct. clap fills it from the command line, its `read` fills it
//! from a table of the file with the same parsers, and its `over` merges two of them.

mod caches;
mod connection;
mod database;
mod edit;
mod environment;
mod file;
mod format;
mod input;
mod keys;
mod options;
mod origin;
pub mod parse;
mod policy;
mod server;
mod settings;
mod shape;
mod table;
#[cfg(test)]
pub mod tests;

pub use connection::{LoginFlags, Remembered};
pub use edit::ConfigText;
pub use file::DEFAULT_FILE;
pub use format::{LifetimeFlags, NullFlags, SpreadFlags};
pub use keys::WaitFlag;
pub use options::{CacheFlags, CacheOptions, ReaderFlag};
pub use origin::{FileArgument, FromFlags, MinRowsFlag, Need, SourceFlags};
pub use policy::{RateFlag, ReloadFlags, SyncFlags, TableFlags};
pub use server::ServerFlags;
pub use settings::Settings;
