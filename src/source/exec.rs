//! Runs the user's `--exec` command for one key. The key reaches it only through the environment.

use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::LoadTimer;
use crate::cancel::POLL;
use crate::error::Failure;
use crate::platform::{ProcessGroup, shell, shell_value};
use crate::text::{excerpt, size};

const MOST_STDERR: usize = 4096;

fn drain(
    pipe: Option<impl Read + Send + 'static>,
    most: usize,
    to_the_end: bool,
) -> Receiver<Vec<u8>> {
    let (send, receive) = channel();
    std::thread::spawn(move || {
        let mut pipe = pipe?;
        let mut bytes = Vec::new();
        pipe.by_ref()
            .take(most as u64)
            .read_to_end(&mut bytes)
            .ok()?;
        if to_the_end {
            io::copy(&mut pipe, &mut io::sink()).ok()?;
        }
        send.send(bytes).ok()
    });
    receive
}

fn start(
    command: &str,
    folder: &Path,
    key: &[u8],
    fields: &[(String, &[u8])],
) -> io::Result<ProcessGroup> {
    let mut shell = shell(command, folder)?;
    shell.env("CACHECTL_KEY", shell_value(key)?);
    for (name, value) in fields {
        let name = name
            .to_uppercase()
            .replace(|c: char| !c.is_alphanumeric(), "_");
        shell.env(format!("CACHECTL_FIELD_{name}"), shell_value(value)?);
    }
    shell
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    ProcessGroup::spawn(shell)
}

/// What the command printed.
pub fn run(
    command: &str,
    folder: &Path,
    key: &[u8],
    fields: &[(String, &[u8])],
    most: usize,
    timer: &mut LoadTimer,
) -> Result<Vec<u8>, Failure> {
    let mut group = start(command, folder, key, fields)
        .map_err(|error| Failure::failed(format!("cannot start the --exec command: {error}")))?;
    let (_, stdout, stderr) = group.take_pipes();
    let stdout = drain(stdout, most + 1, false);
    let stderr = drain(stderr, MOST_STDERR, true);

    let mut output = None;
    let waited: Result<(), Failure> = (|| {
        while !group.has_exited()
            && output
                .as_ref()
                .is_none_or(|bytes: &Vec<u8>| bytes.len() <= most)
        {
            timer.tick()?;
            match output {
                None => output = stdout.recv_timeout(POLL).ok(),
                Some(_) => std::thread::sleep(Duration::from_micros(500)),
            }
        }
        Ok(())
    })();
    let status = group
        .end()
        .map_err(|error| Failure::failed(format!("the --exec command was lost: {error}")));
    waited?;

    // The pipes close as the group dies, unless something left the group and still holds them.
    let last = |pipe: &Receiver<Vec<u8>>| {
        pipe.recv_timeout(Duration::from_secs(1))
            .unwrap_or_default()
    };
    let status = status?;
    let output = output.unwrap_or_else(|| last(&stdout));
    if output.len() > most {
        return Err(Failure::failed(format!(
            "the --exec command printed more than {}",
            size(most as u64)
        ))
        .fix("raise --max-row-size if that is right"));
    }
    if !status.success() {
        let said = excerpt(last(&stderr).trim_ascii(), 300);
        let said = if said.is_empty() {
            said
        } else {
            format!(": {said}")
        };
        return Err(Failure::failed(format!(
            "the --exec command failed ({status}){said}"
        )));
    }
    Ok(output)
}
