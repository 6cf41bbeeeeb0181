//! A study's results, put for someone who did not run it. The terminal and the HTML page show the
//! same `Report`.

mod chart;
mod choice;
mod contents;
pub mod describe;
pub mod figures;
pub mod file;
pub mod html;
mod verdict;
pub mod words;

pub use choice::recommended;
pub use contents::Report;
