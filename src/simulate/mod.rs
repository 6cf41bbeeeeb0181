//! Sends the same arrivals through each caching strategy, and reports on them. Imports point down
//! this list.
//!
//! | Module | Owns |
//! |---|---|
//! | `report` | The recommendation, the table of figures and the HTML page |
//! | `study`, `assertion`, `unused` | Every run that was asked for, its checks, and flags that change nothing |
//! | `system` | One strategy at work: readers, threads, pools and the origin |
//! | `metrics` | What a run measures |
//! | `engine` | The clock and the cache, which are all that differs between the model and a live run |
//! | `workload` | Who asks for what, and when: generated, or replayed from a `trace` |
//! | `strategy`, `scenario`, `setup`, `units` | What a simulation is described by |

pub mod assertion;
mod engine;
pub mod metrics;
pub mod report;
pub mod scenario;
pub mod setup;
pub mod strategy;
pub mod study;
mod system;
pub mod trace;
mod units;
pub mod unused;
pub mod workload;
