//! Everything that needs a Unix system: signals, process groups, file modes and positioned reads.

use std::ffi::OsStr;
use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Once;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::cancel::Cancel;

/// Signals this close together are one request: `timeout` signals its child and then its group.
const ECHO: Duration = Duration::from_millis(300);

/// From now on the first Ctrl-C or SIGTERM cancels the work, and the second leaves. Until then they
/// end the process at once, which is what a user wants while it is blocked on a terminal's stdin
/// and has nothing to clean up.
pub fn catch_signals(cancel: &Cancel) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // nohup takes the terminal away, and its wish to ignore a hang-up must stand.
        let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
        // If this fails, signals go on ending the process at once.
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) else {
            return;
        };
        let cancel = cancel.clone();
        std::thread::spawn(move || {
            let mut first = None;
            for signal in &mut signals {
                cancel.request(signal as u8);
                if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                    std::process::exit(128 + signal);
                }
            }
        });
    });
}

/// The user's command line, to be run in `folder` or, if that is empty, in ours.
pub fn shell(command: &str, folder: &Path) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(command);
    if folder != Path::new("") {
        shell.current_dir(folder);
    }
    shell
}

/// A command and whatever it starts, apart from the terminal's signals.
pub struct ProcessGroup(pub Child);

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<ProcessGroup> {
        command.process_group(0).spawn().map(ProcessGroup)
    }

    /// Does not reap, so that the group's id cannot be reused before it is killed.
    pub fn has_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(
            waitid(WaitId::Pid(Pid::from_child(&self.0)), options),
            Ok(None)
        )
    }

    pub fn kill(&self) {
        // It fails only if the group has already gone.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
    }
}

/// A new file that only its owner can read. It never replaces one.
pub fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)
}

/// Reads without moving the file's position, so that threads can share it.
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub fn os_text(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}
