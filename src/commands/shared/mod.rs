//! What the subcommands have in common.

mod context;
mod flags;
mod outcomes;
mod records;
mod rounds;
mod selectors;
mod sources;

pub use context::Context;
pub use flags::{AllowFlag, BulkFlags, FileArgument, Guard, WriteFlags};
pub use outcomes::{Outcomes, as_shown, sentence};
pub use rounds::{ListenFlag, Monitor, warn_of_schedule};
pub use selectors::{Bare, Selectors, one_key};
pub use sources::{min_rows_rule, one_cache_a_source, row_caches};
