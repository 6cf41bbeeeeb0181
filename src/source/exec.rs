//! Runs the user's `--exec` command for one key. The key reaches it only through the environment.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::Patience;
use crate::error::Failure;
use crate::interrupt::POLL;
use crate::text::{excerpt, size};

const MOST_STDERR: usize = 4096;

/// The command and whatever it started, none of which outlives this.
struct Group(Child);

impl Group {
    /// Does not reap, so that the group's id cannot be reused before it is killed.
    fn has_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(waitid(WaitId::Pid(Pid::from_child(&self.0)), options), Ok(None))
    }

    fn kill(&self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
    }
}

fn drain(
    pipe: Option<impl Read + Send + 'static>,
    most: usize,
    to_the_end: bool,
) -> Receiver<Vec<u8>> {
    let (send, receive) = channel();
    std::thread::spawn(move || {
        let (mut pipe, mut bytes) = (pipe?, Vec::new());
        pipe.by_ref().take(most as u64).read_to_end(&mut bytes).ok()?;
        if to_the_end {
            std::io::copy(&mut pipe, &mut std::io::sink()).ok()?;
        }
        send.send(bytes).ok()
    });
    receive
}

/// What the command printed.
pub fn run(
    command: &str,
    folder: Option<&Path>,
    key: &[u8],
    fields: &[(String, &[u8])],
    most: usize,
    patience: &mut Patience,
) -> Result<Vec<u8>, Failure> {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(command).env("CACHECTL_KEY", OsStr::from_bytes(key));
    for (name, value) in fields {
        let name = name.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_");
        shell.env(format!("CACHECTL_FIELD_{name}"), OsStr::from_bytes(value));
    }
    if let Some(folder) = folder {
        shell.current_dir(folder);
    }
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let spawned = shell
        .spawn()
        .map_err(|error| Failure::failed(format!("cannot start the --exec command: {error}")));
    let mut group = Group(spawned?);
    let stdout = drain(group.0.stdout.take(), most + 1, false);
    let stderr = drain(group.0.stderr.take(), MOST_STDERR, true);

    let mut output = None;
    let waited = (|| {
        while !group.has_exited()
            && output.as_ref().is_none_or(|bytes: &Vec<u8>| bytes.len() <= most)
        {
            patience.tick()?;
            match output {
                None => output = stdout.recv_timeout(POLL).ok(),
                Some(_) => std::thread::sleep(Duration::from_micros(500)),
            }
        }
        Ok(())
    })();
    group.kill();
    let status = group
        .0
        .wait()
        .map_err(|error| Failure::failed(format!("the --exec command was lost: {error}")));
    waited?;

    // The pipes close as the group dies, unless something left the group and still holds them.
    let last =
        |pipe: &Receiver<Vec<u8>>| pipe.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
    let (status, output) = (status?, output.unwrap_or_else(|| last(&stdout)));
    if output.len() > most {
        return Err(Failure::failed(format!(
            "the --exec command printed more than {}",
            size(most as u64)
        ))
        .fix("raise --max-row-size if that is right"));
    }
    if !status.success() {
        let said = excerpt(last(&stderr).trim_ascii(), 300);
        let said = if said.is_empty() { said } else { format!(": {said}") };
        return Err(Failure::failed(format!("the --exec command failed ({status}){said}")));
    }
    Ok(output)
}
