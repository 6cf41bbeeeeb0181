//! A study's results, put for someone who did not run it. The terminal and the HTML page show the
//! same `StudyReport`.
//!
//! `choice` picks a strategy, `verdict` says so, and `reasons` says why and what to run next. The
//! `summary` holds all three. `html`
//! lays out the page, with a `chart` of each strategy over time and a `sweep` across a setting.

pub mod chart;
mod choice;
pub mod describe;
pub mod figures;
pub mod file;
pub mod html;
pub mod reasons;
mod summary;
mod sweep;
mod verdict;
pub mod words;

pub use choice::recommended;
pub use summary::StudyReport;
