//! Failures, each with its kind and its fix, and the exit codes that follow from them.

use std::fmt;

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    #[default]
    Done,
    /// It ran, and the answer is no.
    No,
    /// Someone else holds the lock or wrote first.
    Contended,
    /// Bad flags, config or input. Nothing was written.
    Usage,
    /// Redis or the origin failed.
    Failed,
    Signal(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Exit::Done => 0,
            Exit::No => 1,
            Exit::Usage => 2,
            Exit::Failed => 3,
            Exit::Contended => 4,
            Exit::Signal(number) => 128 + number,
        }
    }

    /// Where outcomes are mixed, the run ends with the gravest.
    pub fn gravity(self) -> u8 {
        match self {
            Exit::Done => 0,
            Exit::No => 1,
            Exit::Contended => 2,
            Exit::Usage => 3,
            Exit::Failed => 4,
            Exit::Signal(_) => 5,
        }
    }

    pub fn worse(self, other: Exit) -> Exit {
        std::cmp::max_by_key(self, other, |exit| exit.gravity())
    }

    /// Whether it comes with an error message, and is not just an answer.
    pub fn is_error(self) -> bool {
        matches!(self, Exit::Usage | Exit::Failed | Exit::Signal(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// Bad flags, config or input, or a server that does not allow what was asked.
    Usage,
    /// A guard holds that a write would do harm.
    Refused,
    /// Redis, the source or this machine failed. Another try may succeed.
    Failed,
    /// Someone else holds the lock or wrote first.
    Contended,
    /// A condition that the user set does not hold.
    Unmet,
    /// By this signal.
    Interrupted(u8),
}

/// What happened and where, then what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub fix: Option<String>,
}

// A call of a cold function marks its whole branch as rare. The compiler then inlines little there,
// which shortens the build, and keeps it out of the way of the work on each row.
impl Failure {
    #[cold]
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Failure {
            kind,
            message: message.into(),
            fix: None,
        }
    }

    #[cold]
    pub fn usage(message: impl Into<String>) -> Self {
        Failure::new(FailureKind::Usage, message)
    }

    #[cold]
    pub fn refused(message: impl Into<String>) -> Self {
        Failure::new(FailureKind::Refused, message)
    }

    #[cold]
    pub fn failed(message: impl Into<String>) -> Self {
        Failure::new(FailureKind::Failed, message)
    }

    /// Whether only the user can mend it, so that trying again is of no use.
    pub fn needs_the_user(&self) -> bool {
        matches!(self.kind, FailureKind::Usage | FailureKind::Refused)
    }

    /// How a run ends with this failure.
    pub fn exit(&self) -> Exit {
        match self.kind {
            FailureKind::Usage | FailureKind::Refused => Exit::Usage,
            FailureKind::Failed => Exit::Failed,
            FailureKind::Contended => Exit::Contended,
            FailureKind::Unmet => Exit::No,
            FailureKind::Interrupted(signal) => Exit::Signal(signal),
        }
    }

    #[cold]
    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    /// Puts the place where it happened in front of the message.
    #[cold]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Names the cache in which it happened, if that has a name.
    pub fn in_cache(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.at(format!("cache {name}")),
            None => self,
        }
    }

    /// Says in front of the fix that nothing was written.
    pub fn before_any_write(self) -> Self {
        let fix = match &self.fix {
            Some(fix) => format!("nothing was written; {fix}"),
            None => "nothing was written".to_owned(),
        };
        self.fix(fix)
    }

    /// Any error that is not a `Failure` comes from the machine, such as a full disk.
    pub fn of(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<Failure>() {
            Some(failure) => failure.clone(),
            None => Failure::failed(format!("{error:#}")),
        }
    }

    /// The message and the fix as one line, for a table cell or a list.
    pub fn line(&self) -> String {
        match &self.fix {
            Some(fix) => format!("{}; {fix}", self.message),
            None => self.message.clone(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line())
    }
}

impl std::error::Error for Failure {}
