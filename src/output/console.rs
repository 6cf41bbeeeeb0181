//! stderr: the progress bar, notes, warnings and the final error.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

use crate::error::Failure;
use crate::event::{Event, Level, Listener};
use crate::key::Fingerprint;
use crate::text::{count, number, printable, without_credentials};

/// A stage that ends sooner than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(150);
/// Distinct notes and warnings that are shown in a run, or in a service's round.
const MOST_SHOWN: usize = 50;
/// An event that recurs is shown no more often.
const REPEAT_AFTER: Duration = Duration::from_secs(1);
/// Beyond these, one that comes again is counted again.
const MOST_REMEMBERED: usize = 100_000;

struct ConsoleState {
    out: Box<dyn Write + Send>,
    /// When each text was last admitted.
    said: HashMap<Fingerprint, Instant>,
    shown: usize,
    hidden: u64,
    /// With when it is to appear, until it has.
    bar: Option<(ProgressBar, Option<Instant>)>,
}

pub struct Console {
    quiet: bool,
    bars: bool,
    colour: bool,
    width: Option<u16>,
    state: Mutex<ConsoleState>,
}

impl Console {
    pub fn new(out: Box<dyn Write + Send>, is_terminal: bool, quiet: bool) -> Console {
        let state = Mutex::new(ConsoleState {
            out,
            said: HashMap::new(),
            shown: 0,
            hidden: 0,
            bar: None,
        });
        Console {
            quiet,
            bars: is_terminal && !quiet,
            width: is_terminal.then(super::terminal_width),
            colour: is_terminal && super::colour_is_welcome(),
            state,
        }
    }

    /// For when results stream to the same terminal.
    pub fn hide_bars(&mut self) {
        self.bars = false;
    }

    fn state(&self) -> MutexGuard<'_, ConsoleState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the bar away before results are printed.
    pub fn end_stage(&self) {
        if let Some((bar, _)) = self.state().bar.take() {
            bar.finish_and_clear();
        }
    }

    fn print(&self, label: &str, colour: u8, text: &str) {
        let label = match label {
            "" => String::new(),
            _ if self.colour => format!("\x1b[1;{colour}m{label}:\x1b[0m "),
            _ => format!("{label}: "),
        };
        let lines: Vec<String> = without_credentials(text)
            .lines()
            .flat_map(|line| self.wrapped(printable(line)))
            .collect();
        let ConsoleState { out, bar, .. } = &mut *self.state();
        // There is nowhere left to report that stderr is closed.
        let mut write = || _ = out.write_all(format!("{label}{}\n", lines.join("\n  ")).as_bytes());
        match bar {
            Some((bar, _)) => bar.suspend(write),
            None => write(),
        }
    }

    /// A line with something to paste in it is left whole.
    fn wrapped(&self, line: String) -> Vec<String> {
        if line.contains(&format!(" {}", crate::platform::QUOTE)) {
            return vec![line];
        }
        self.wrap(line)
    }

    fn wrap(&self, line: String) -> Vec<String> {
        let Some(width) = self.width else {
            return vec![line];
        };
        let options = super::wrapping(width - "warning: ".len() as u16);
        textwrap::wrap(&line, options)
            .into_iter()
            .map(String::from)
            .collect()
    }

    /// Whether an event is new, and there is room to show it.
    fn admits(&self, text: &str, level: Level, recurs: bool) -> bool {
        let state = &mut *self.state();
        let text = Fingerprint::of(text.as_bytes());
        let is_old = |at: &Instant| !recurs || at.elapsed() < REPEAT_AFTER;
        if state.said.get(&text).is_some_and(is_old) {
            return false;
        }
        if state.said.len() < MOST_REMEMBERED || state.said.contains_key(&text) {
            state.said.insert(text, Instant::now());
        }
        if level == Level::Status {
            return true;
        }
        state.shown += 1;
        let has_room = state.shown <= MOST_SHOWN;
        state.hidden += u64::from(!has_room && level == Level::Warning);
        has_room
    }

    /// Ends a run or a round, and says how many warnings it had no room for.
    pub fn conclude(&self) {
        self.end_stage();
        let hidden = {
            let mut state = self.state();
            state.shown = 0;
            std::mem::take(&mut state.hidden)
        };
        if hidden > 0 {
            self.complain(&format!("{} not shown", count(hidden, "more warning")));
        }
    }

    /// One of a series of warnings, each of which is shown.
    pub fn complain(&self, text: &str) {
        self.print("warning", 33, text);
    }

    pub fn error(&self, failure: &Failure) {
        self.end_stage();
        let fix = failure
            .fix
            .as_ref()
            .map_or(String::new(), |fix| format!("\n{fix}"));
        // Only the fix has anything to paste, so quotes in the message do not keep it whole.
        let message = without_credentials(&failure.message);
        let lines: Vec<String> = message
            .lines()
            .flat_map(|line| self.wrap(printable(line)))
            .collect();
        self.print("error", 31, &format!("{}{fix}", lines.join("\n")));
    }
}

impl Listener for Console {
    fn stage(&self, name: &str, total: Option<u64>) {
        self.end_stage();
        if !self.bars {
            return;
        }
        let template = match total {
            Some(_) => "{prefix:<10} {wide_bar} {human_pos}/{human_len}  {rate}  {eta} left",
            None => "{prefix:<10} {spinner} {human_pos}  {rate}",
        };
        let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            _ = write!(out, "{}/s", number(state.per_sec() as u64))
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        let bar = bar
            .with_style(style.with_key("rate", rate))
            .with_prefix(name.to_owned());
        self.state().bar = Some((bar, Some(Instant::now() + BAR_DELAY)));
    }

    fn advance(&self, steps: u64) {
        if let Some((bar, appears)) = &mut self.state().bar {
            if appears.take_if(|at| *at <= Instant::now()).is_some() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(
                steps.min(
                    bar.length()
                        .map_or(steps, |length| length.saturating_sub(bar.position())),
                ),
            );
        }
    }

    fn event(&self, event: &dyn Event) {
        let level = event.level();
        if self.quiet && level != Level::Warning {
            return;
        }
        let text = event.text();
        if !self.admits(&text, level, event.recurs()) {
            return;
        }
        match level {
            Level::Status => self.print("", 0, &text),
            Level::Note => self.print("note", 36, &text),
            Level::Warning => self.complain(&text),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, pipe};

    use super::*;

    struct Numbered(usize);

    impl Event for Numbered {
        fn level(&self) -> Level {
            Level::Warning
        }

        fn text(&self) -> String {
            format!("number {}", self.0)
        }
    }

    #[test]
    fn warnings_that_have_no_room_are_counted_and_the_next_round_has_room_again() {
        let (mut reader, writer) = pipe().unwrap();
        let console = Console::new(Box::new(writer), false, false);
        (0..60)
            .chain(0..60)
            .for_each(|number| console.event(&Numbered(number)));
        console.conclude();
        console.event(&Numbered(60));
        drop(console);
        let mut said = String::new();
        reader.read_to_string(&mut said).unwrap();
        assert_eq!(said.lines().count(), 52);
        assert!(
            said.ends_with("number 49\nwarning: 10 more warnings not shown\nwarning: number 60\n")
        );
    }
}
