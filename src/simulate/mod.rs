//! Sends the same arrivals through each caching strategy, and reports on them. Imports point down
//! this list.
//!
//! | Module | Owns |
//! |---|---|
//! | `report` | The recommendation, its reasons, the table of figures and the HTML page |
//! | `search` | `--find-max` |
//! | `study`, `assertion` | Every run that was asked for, and its checks |
//! | `system` | One strategy at work: readers, threads, pools and the origin |
//! | `metrics` | What a run measures |
//! | `engine` | The clock and the cache, which are all that differs between the model and a live run |
//! | `workload` | Who asks for what, and when: generated, or replayed from a `trace` |
//! | `scenario`, `setup`, `settings`, `strategy` | What a simulation is described by |

pub mod assertion;
mod engine;
pub mod metrics;
pub mod report;
pub mod scenario;
pub mod search;
pub mod settings;
pub mod setup;
pub mod strategy;
pub mod study;
mod system;
pub mod trace;
pub mod workload;
