//! What trying a source has shown.

use crate::error::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckLevel {
    Ok,
    /// It could not be tried.
    Skipped,
    Warning,
    Problem,
}

#[derive(Debug)]
pub struct SourceCheck {
    /// What was tried: `source`, `file`, `command`, `login`, `query`, `load`, `index` or `follow`.
    pub step: &'static str,
    pub level: CheckLevel,
    pub message: String,
    pub fix: Option<String>,
}

impl SourceCheck {
    pub fn new(step: &'static str, level: CheckLevel, message: impl Into<String>) -> Self {
        SourceCheck {
            step,
            level,
            message: message.into(),
            fix: None,
        }
    }

    pub fn failed(step: &'static str, level: CheckLevel, failure: Failure) -> Self {
        SourceCheck {
            step,
            level,
            message: failure.message,
            fix: failure.fix,
        }
    }
}
