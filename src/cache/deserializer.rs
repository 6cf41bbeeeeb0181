//! `--reader`: the application's own deserializer, as a process that gets a value a line and answers
//! each with `ok` or a reason.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::cancel::{Cancel, POLL};
use crate::error::Failure;
use crate::platform::{ProcessGroup, shell};
use crate::text::excerpt;
use crate::time::duration;

const LONGEST_ANSWER: u64 = 1 << 20;
const MOST_STDERR: usize = 2000;
/// A banner or a stack trace on stdout would shift every later answer to the wrong value. It shows
/// as a line too many, so the first answers and the first refusals are followed by this wait.
const WAIT_FOR_SURPLUS: Duration = Duration::from_millis(100);
const REFUSALS_WAITED_AFTER: u32 = 3;
const PROTOCOL: &str = "for each line on its stdin it must print and flush one line: ok, or why it \
    cannot read that value; anything else belongs on stderr";

pub struct Deserializer {
    command: String,
    folder: PathBuf,
    /// The longest wait for one answer.
    timeout: Duration,
    /// Started by the first question, and again by the first one after a failure.
    process: Mutex<Option<Process>>,
}

impl Deserializer {
    pub fn new(command: &str, folder: &Path, timeout: Duration) -> Deserializer {
        Deserializer {
            command: command.to_owned(),
            folder: folder.to_owned(),
            timeout,
            process: Mutex::new(None),
        }
    }

    /// For each value, why the application cannot read it, if it cannot.
    pub fn objections(
        &self,
        values: &[&[u8]],
        cancel: &Cancel,
    ) -> Result<Vec<Option<String>>, Failure> {
        if values.is_empty() {
            return Ok(Vec::new());
        }
        let mut slot = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        let mut process = match slot.take() {
            Some(process) => process,
            None => Process::start(&self.command, &self.folder)?,
        };
        let objections = process.ask(values, self.timeout, cancel)?;
        *slot = Some(process);
        Ok(objections)
    }

    /// The same for one value, as the fault of its row.
    pub fn refusal(&self, value: &[u8], cancel: &Cancel) -> Result<Option<Failure>, Failure> {
        let objection = self.objections(&[value], cancel)?.pop().flatten();
        Ok(objection.as_deref().map(Deserializer::refused))
    }

    pub fn refused(reason: &str) -> Failure {
        Failure::usage(format!(
            "the --reader command cannot read the new value: {reason}"
        ))
        .fix("correct the payload or its template; cachectl preheat --dry-run shows new values")
    }
}

struct Process {
    group: ProcessGroup,
    /// Threads stand between it and us, so that a full pipe blocks nobody.
    questions: Sender<Vec<u8>>,
    answers: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<Vec<u8>>>,
    has_answered: bool,
    has_ended: bool,
    refusals: u32,
}

impl Process {
    fn start(command: &str, folder: &Path) -> Result<Process, Failure> {
        let started = shell(command, folder).and_then(|mut shell| {
            shell
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            ProcessGroup::spawn(shell)
        });
        let mut group = started.map_err(|error| {
            Failure::failed(format!("cannot start the --reader command: {error}"))
        })?;
        let (stdin, stdout, stderr_pipe) = group.take_pipes();

        let (questions, to_write) = channel::<Vec<u8>>();
        thread::spawn(move || {
            let mut stdin = stdin?;
            to_write
                .iter()
                .try_for_each(|lines| stdin.write_all(&lines))
                .ok()
        });
        let (answer, answers) = sync_channel(1024);
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout?);
            loop {
                let mut line = Vec::new();
                let mut limited = stdout.by_ref().take(LONGEST_ANSWER);
                if limited.read_until(b'\n', &mut line).ok()? == 0 {
                    return Some(());
                }
                answer.send(line).ok()?;
            }
        });
        let stderr = Arc::new(Mutex::new(Vec::new()));
        let kept = stderr.clone();
        thread::spawn(move || {
            for byte in BufReader::new(stderr_pipe?).bytes() {
                let byte = byte.ok()?;
                let mut kept = kept.lock().ok()?;
                if kept.len() < MOST_STDERR {
                    kept.push(byte);
                }
            }
            Some(())
        });
        Ok(Process {
            group,
            questions,
            answers,
            stderr,
            has_answered: false,
            has_ended: false,
            refusals: 0,
        })
    }

    fn ask(
        &mut self,
        values: &[&[u8]],
        timeout: Duration,
        cancel: &Cancel,
    ) -> Result<Vec<Option<String>>, Failure> {
        self.expect_silence(Duration::ZERO)?;
        let mut lines = Vec::new();
        for value in values {
            // In JSON a line break can only be spacing.
            let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
            lines.extend(
                value
                    .iter()
                    .map(|byte| if is_break(byte) { b' ' } else { *byte }),
            );
            lines.push(b'\n');
        }
        // If it has gone, the wait for its answer says so.
        let _ = self.questions.send(lines);

        let mut objections = Vec::with_capacity(values.len());
        for value in values {
            let answer = self.next_answer(timeout, cancel)?;
            objections.push(objection(&answer, value)?);
        }
        let has_refused = objections.iter().any(Option::is_some);
        self.refusals = self.refusals.saturating_add(has_refused.into());
        let is_early = !self.has_answered || has_refused && self.refusals <= REFUSALS_WAITED_AFTER;
        self.has_answered = true;
        self.expect_silence(if is_early {
            WAIT_FOR_SURPLUS
        } else {
            Duration::ZERO
        })?;
        Ok(objections)
    }

    fn next_answer(&mut self, timeout: Duration, cancel: &Cancel) -> Result<Vec<u8>, Failure> {
        let started = Instant::now();
        loop {
            cancel.check()?;
            match self.answers.recv_timeout(POLL) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Disconnected) => return Err(self.ended()),
                Err(RecvTimeoutError::Timeout) if started.elapsed() > timeout => {
                    let waited = duration::show_length(timeout);
                    let failure =
                        Failure::failed(format!("the --reader command gave no answer in {waited}"));
                    return Err(failure.fix(format!(
                        "{PROTOCOL}\nif it is only slow, raise load-timeout"
                    )));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn expect_silence(&self, wait: Duration) -> Result<(), Failure> {
        match self.answers.recv_timeout(wait) {
            Ok(line) => Err(nonsense(&format!(
                "more lines than it was given values, such as \"{}\"",
                excerpt(line.trim_ascii(), 80)
            ))),
            Err(_) => Ok(()),
        }
    }

    fn ended(&mut self) -> Failure {
        // Its status and the last of its stderr come a moment after its stdout closes.
        thread::sleep(WAIT_FOR_SURPLUS);
        self.has_ended = true;
        let status = self.group.end().map(|status| format!(" ({status})"));
        let stderr = self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        let said = match stderr.trim_ascii() {
            [] => String::new(),
            said => format!(": {}", excerpt(said, 300)),
        };
        let status = status.unwrap_or_default();
        Failure::failed(format!("the --reader command ended{status} before it had answered{said}"))
            .fix("it must keep running, and catch what its library throws; try it by hand with one value")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.has_ended {
            let _ = self.group.end();
        }
    }
}

fn nonsense(what: &str) -> Failure {
    Failure::failed(format!("the --reader command printed {what}")).fix(PROTOCOL)
}

fn objection(answer: &[u8], value: &[u8]) -> Result<Option<String>, Failure> {
    if answer.len() as u64 == LONGEST_ANSWER {
        return Err(nonsense("a line with no end"));
    }
    match answer.trim_ascii() {
        [] => Err(nonsense("an empty line")),
        answer if answer.eq_ignore_ascii_case(b"ok") => Ok(None),
        answer if answer == value => Err(nonsense("the value that it was given")),
        answer
            if answer.contains(&0) || !answer[0].is_ascii() && str::from_utf8(answer).is_err() =>
        {
            Err(nonsense("binary data"))
        }
        answer => Ok(Some(excerpt(answer, 300))),
    }
}
