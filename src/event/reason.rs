//! Why a key had its outcome.

use std::fmt;

use crate::error::Failure;
use crate::text::{excerpt, printable};
use crate::time::duration::{relative, show};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Error(Box<Failure>),
    /// Completes "it ...", as in "is a null marker".
    Holds(String),
    /// The same, for a key of another Redis type than its cache.
    HoldsOtherType(String),

    // Any write.
    ChangedSinceRead,
    ChangedSinceLostReply,
    Unconfirmed,
    NotReached,

    // Reloading.
    Created,
    CreatedInDefaultLayout,
    Overwritten,
    DeletedSinceScan,
    NotDue,
    OwnedByApplication,
    /// `--reader` has refused the new value.
    ReaderRefused(Box<Failure>),
    TooManyGone,
    RowVanished,
    NoRoom,
    BackedOff,
    LockHeld {
        lock: Vec<u8>,
        ttl: Option<i64>,
    },
    LockKeptChangingHands {
        lock: Vec<u8>,
    },
    LockNotReleased {
        before: Option<Box<Reason>>,
        failure: Box<Failure>,
    },
    MayBeAnotherCaches,
    MarkedAsGone,
    NeverInSource,
    GoneAndKept,
    GoneAndDeleted,
    GoneAndMarked {
        ttl: i64,
    },

    NothingToSet,

    // Reading.
    NullMarker,
    EmptyEnvelope,
    NotFreshEnough,
    /// What `--reader` says of a live value.
    ReaderSays(String),
    RedisDeletesIn(i64),

    // `expire`, `promote` and `sweep`.
    OldExpiry {
        from_now: i64,
    },
    AlreadyStale,
    LastsLonger,
    AlreadyEnvelope,
    MayBeEnvelope,
    NotAnObject,
    RefersToRoot,
    NotStaleFor(i64),
    NotCoveredBySource,
    StillInSource,

    // `unlock`.
    IsALock,
    LockNotHeld {
        lock: Vec<u8>,
    },
    LockIsEnvelope {
        lock: Vec<u8>,
    },
    LockExpires {
        lock: Vec<u8>,
        ttl: i64,
    },
    HolderMayBeAlive {
        lock: Vec<u8>,
        ttl: i64,
    },
    LockRemoved {
        lock: Vec<u8>,
        holder: Vec<u8>,
    },

    // `restore`.
    ChangedSinceBackup,
    AlreadyRestored,
    OldTtlEnded,
    DidNotExist,
}

impl From<Failure> for Reason {
    fn from(failure: Failure) -> Reason {
        Reason::Error(Box::new(failure))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Reason::*;
        let text = match self {
            Error(failure) | ReaderRefused(failure) => {
                &failure.line().replace(":\n", ": ").replace('\n', "; ")
            }
            Holds(what) | HoldsOtherType(what) => &format!("it {what}"),

            ChangedSinceRead => {
                "someone changed or deleted it after it was read, and that was kept"
            }
            ChangedSinceLostReply => {
                "the write's reply was lost, and someone has changed the key since; that was kept"
            }
            Unconfirmed => "Redis did not confirm the write",
            NotReached => "the run ended before its turn",

            Created => "created",
            CreatedInDefaultLayout => "created in the default layout",
            Overwritten => "written over a value of another kind",
            DeletedSinceScan => "it has been deleted",
            NotDue => "not due",
            OwnedByApplication => "it exists, and its cache has only = \"missing\"",
            RowVanished => "its row vanished during the full scan",
            NoRoom => "the missing keys would not fit in memory",
            TooManyGone => {
                "the source no longer has it; it was kept, since more are gone than --max-gone"
            }
            BackedOff => "it failed lately, and waits for its next try",
            LockHeld { lock, ttl: None } => &format!(
                "{} is held by someone else and has no TTL; if its holder is dead, use cachectl unlock",
                printable(lock)
            ),
            LockHeld {
                lock,
                ttl: Some(ttl),
            } => &format!(
                "{} is held by someone else for up to {} more; try again, or raise --wait",
                printable(lock),
                show(*ttl)
            ),
            LockKeptChangingHands { lock } => {
                &format!("{} is held by someone else; try again", printable(lock))
            }
            LockNotReleased {
                before: None,
                failure,
            } => &format!("its lock will expire by itself: {failure}"),
            LockNotReleased {
                before: Some(before),
                failure,
            } => &format!("{before}; and its lock will expire by itself: {failure}"),
            MayBeAnotherCaches => {
                "it was kept: with a colon in its id it may be another cache's; name it to be sure"
            }
            MarkedAsGone => "its null marker already says so",
            NeverInSource => "the source does not have it",
            GoneAndKept => "the source no longer has it, and the old value was kept; see --on-gone",
            GoneAndDeleted => "the source no longer has it, so it is deleted",
            GoneAndMarked { ttl } => &format!(
                "the source does not have it; a null marker says so for {}",
                show(*ttl)
            ),

            NothingToSet => {
                "--set changes a value that exists; give the whole payload to create one"
            }

            NullMarker => "a null marker says that there is no such item",
            EmptyEnvelope => "its envelope holds no data",
            ReaderSays(reason) => reason,
            NotFreshEnough => "not fresh for as long as asked",
            RedisDeletesIn(ttl) => &format!("Redis deletes it in {}", show(*ttl)),

            OldExpiry { from_now } => &format!("old expiry: {}", relative(*from_now)),
            AlreadyStale => "already stale",
            LastsLonger => "it already lasts longer",
            AlreadyEnvelope => "already an envelope",
            MayBeEnvelope => {
                "it has data and expiry fields of its own, so it may already be an envelope"
            }
            NotAnObject => "it is not a JSON object",
            RefersToRoot => {
                "it has a $ref that counts from its root, which an envelope would break"
            }
            NotStaleFor(length) => &format!("not stale for {}", show(*length)),
            NotCoveredBySource => "the source does not cover this key",
            StillInSource => "the source still has it",

            IsALock => "this is itself a lock; name the key that it locks",
            LockNotHeld { lock } => &format!("{} is not held", printable(lock)),
            LockIsEnvelope { lock } => &format!(
                "{} holds an envelope, not a lock; check --lock",
                printable(lock)
            ),
            LockExpires { lock, ttl } => {
                &format!("{} expires by itself in {}", printable(lock), show(*ttl))
            }
            HolderMayBeAlive { lock, ttl } => &format!(
                "{} expires by itself in {}, so its holder may be alive; pass --yes to remove it",
                printable(lock),
                show(*ttl)
            ),
            LockRemoved { lock, holder } => {
                &format!("{}, held by {}", printable(lock), excerpt(holder, 60))
            }

            ChangedSinceBackup => {
                "someone has changed its data or its expiry since; refresh or put can still mend it"
            }
            AlreadyRestored => "it is already as it was",
            OldTtlEnded => "deleted: its old Redis TTL has ended",
            DidNotExist => "deleted: it did not exist before",
        };
        f.write_str(text)
    }
}
