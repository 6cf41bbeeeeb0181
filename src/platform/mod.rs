//! Everything that differs between Unix and Windows: signals, the shell and its process trees, file
//! permissions, positioned reads, sockets and the console. Both files offer the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
// It only handles text, so its tests run on every system.
#[cfg(any(windows, test))]
mod windows_text;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
