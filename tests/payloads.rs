//! Values in the application's own format: templates, learning, comparing, and no envelope.

pub mod cases;
mod drift;
mod learning;
mod plain;
mod templates;
mod times;
