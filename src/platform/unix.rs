//! Linux, macOS and the other Unix systems.

use std::ffi::{OsStr, OsString};
use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tokio::net::UnixStream;

/// The variable that names the folder for temporary files.
pub const TEMP_VARIABLE: &str = "TMPDIR";
/// The variable that names a folder, and the place of PostgreSQL's password file in it.
pub const PGPASS: (&str, &str) = ("HOME", ".pgpass");
/// What a word that [`shell_word`] has quoted usually starts with.
pub const QUOTE: char = '\'';

/// Runs `work` where it has a stack of 8 MB, as a main thread has here.
pub fn with_main_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}

/// From now on a request to stop calls `receive` with its signal, and does not end the process.
pub fn on_signal(mut receive: impl FnMut(u8) + Send + 'static) -> io::Result<()> {
    // nohup takes the terminal away, and its wish to ignore a hang-up must stand.
    let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
    std::thread::spawn(move || signals.forever().for_each(|signal| receive(signal as u8)));
    Ok(())
}

/// Readies a terminal for colour, and says whether it takes any.
pub fn enable_colour() -> bool {
    true
}

/// An argument that still has the quotes which the user's shell was meant to remove.
pub fn misquoted(_arguments: &[OsString]) -> Option<&str> {
    None
}

pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-+.,/:=%@".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The user's command line, to be run in `folder` or, if that is empty, in ours.
pub fn shell(command: &str, folder: &Path) -> io::Result<Command> {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(command);
    if folder != Path::new("") {
        shell.current_dir(folder);
    }
    Ok(shell)
}

/// Text for a variable of [`shell`], which the shell never takes for a command.
pub fn shell_value(bytes: &[u8]) -> io::Result<&OsStr> {
    Ok(OsStr::from_bytes(bytes))
}

/// A command and whatever it starts, apart from the terminal's signals.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    pub fn spawn(mut command: Command) -> io::Result<ProcessGroup> {
        command.process_group(0).spawn().map(ProcessGroup)
    }

    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        let child = &mut self.0;
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    }

    /// Does not reap, so that the group's id cannot be reused before it is killed.
    pub fn has_exited(&mut self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(
            waitid(WaitId::Pid(Pid::from_child(&self.0)), options),
            Ok(None)
        )
    }

    /// Kills whatever still runs, and gives the command's status. It must be called only once.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        // It fails only if the group has already gone.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        self.0.wait()
    }
}

/// Starts a command that outlives this process and the terminal's Ctrl-C.
pub fn spawn_detached(mut command: Command) -> io::Result<()> {
    command.process_group(0).spawn().map(drop)
}

/// A new file that only its owner can read. It never replaces one.
pub fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)
}

/// Threads may share the file. Its position is unknown afterwards, so all writing must come first.
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub async fn connect_socket(path: &Path) -> io::Result<UnixStream> {
    UnixStream::connect(path).await
}
