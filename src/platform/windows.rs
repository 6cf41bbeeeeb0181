//! Windows. unix.rs says what each name is for, and the comments here what is different.

use std::ffi::{OsStr, OsString};
use std::fs::{File, OpenOptions};
use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::task::Poll;
use std::thread;

use process_wrap::std::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::net::TcpStream;
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

use super::windows_text;
pub use super::windows_text::shell_word;

pub const TEMP_VARIABLE: &str = "TMP";
pub const PGPASS: (&str, &str) = ("APPDATA", r"postgresql\pgpass.conf");
pub const QUOTE: char = '"';

/// The numbers that Unix has for them, so that the exit codes are the same.
const SIGINT: u8 = 2;
const SIGTERM: u8 = 15;

/// Among other things, such a process does not get the console's Ctrl-C.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
/// It gets a console of its own, which is never shown.
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
/// The well-known SID of a file's owner, with full control. It is the same in every language.
const OWNER_ONLY: &str = "*S-1-3-4:F";

/// The main thread has only 1 MB of stack here, against 8 MB on Unix.
pub fn with_main_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let roomy = thread::Builder::new().stack_size(8 << 20);
        let running = roomy.spawn_scoped(scope, work).expect("a first thread");
        running
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Ctrl-Break, a console that is closed and a shutdown all count as SIGTERM.
pub fn on_signal(mut receive: impl FnMut(u8) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let (mut interrupts, mut breaks, mut closings, mut shutdowns) = {
        let _inside = runtime.enter();
        (ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_shutdown()?)
    };
    thread::spawn(move || {
        loop {
            receive(runtime.block_on(poll_fn(|context| {
                if interrupts.poll_recv(context).is_ready() {
                    Poll::Ready(SIGINT)
                } else if breaks.poll_recv(context).is_ready()
                    || closings.poll_recv(context).is_ready()
                    || shutdowns.poll_recv(context).is_ready()
                {
                    Poll::Ready(SIGTERM)
                } else {
                    Poll::Pending
                }
            })));
        }
    });
    Ok(())
}

/// A console shows escape codes as text until it is told otherwise, which asking does.
pub fn enable_colour() -> bool {
    let streams = [console::Term::stdout(), console::Term::stderr()];
    let mut terminals = streams.iter().filter(|stream| stream.is_term());
    terminals.all(|terminal| terminal.features().colors_supported())
}

pub fn misquoted(arguments: &[OsString]) -> Option<&str> {
    let mut words = arguments.iter().filter_map(|word| word.to_str());
    words.find(|word| windows_text::is_in_single_quotes(word))
}

/// By its whole path, so that no program of that name beside ours is taken for it.
fn system_program(name: &str) -> Command {
    let root = std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
    Command::new(PathBuf::from(root).join("System32").join(name))
}

pub fn shell(command: &str, folder: &Path) -> io::Result<Command> {
    let mut shell = system_program("cmd.exe");
    // cmd.exe does not follow the usual rules for quoting arguments.
    shell.raw_arg(windows_text::cmd_arguments(command)?);
    if folder != Path::new("") {
        shell.current_dir(folder);
    }
    Ok(shell)
}

pub fn shell_value(bytes: &[u8]) -> io::Result<&OsStr> {
    windows_text::cmd_value(bytes).map(OsStr::new)
}

/// A job object. Windows also ends it when this process dies.
pub struct ProcessGroup(Box<dyn ChildWrapper>);

impl ProcessGroup {
    pub fn spawn(command: Command) -> io::Result<ProcessGroup> {
        CommandWrap::from(command)
            .wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP))
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()
            .map(ProcessGroup)
    }

    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        let child = &mut self.0;
        (
            child.stdin().take(),
            child.stdout().take(),
            child.stderr().take(),
        )
    }

    /// Asks about the command alone: the job would also wait for what it left running.
    pub fn has_exited(&mut self) -> bool {
        !matches!(self.0.inner_mut().try_wait(), Ok(None))
    }

    pub fn end(&mut self) -> io::Result<ExitStatus> {
        self.0.start_kill()?;
        self.0.inner_mut().wait()
    }
}

pub fn spawn_detached(mut command: Command) -> io::Result<()> {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    command.spawn().map(drop)
}

/// A new file has its folder's permissions at first, so nobody else may open it while we have it.
/// icacls then replaces them: the standard library cannot, and the system's calls need `unsafe`.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    let file = options
        .write(true)
        .create_new(true)
        .share_mode(0)
        .open(path)?;
    let restricted = std::path::absolute(path).and_then(|path| {
        let mut icacls = system_program("icacls.exe");
        icacls.arg(path);
        icacls.args(["/inheritance:r", "/grant:r", OWNER_ONLY]);
        icacls.output()
    });
    let why = match restricted {
        Ok(output) if output.status.success() => return Ok(file),
        Ok(output) => output.status.to_string(),
        Err(error) => error.to_string(),
    };
    drop(file);
    std::fs::remove_file(path)?;
    Err(io::Error::other(format!(
        "icacls could not make it private ({why})"
    )))
}

pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let read = file.seek_read(buffer, offset)?;
        if read == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        buffer = &mut buffer[read..];
        offset += read as u64;
    }
    Ok(())
}

pub async fn connect_socket(_path: &Path) -> io::Result<TcpStream> {
    Err(io::Error::new(
        ErrorKind::Unsupported,
        "a Unix socket cannot be used on Windows, so name a host",
    ))
}
