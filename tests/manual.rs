//! The README and docs/: their commands run, print what the page shows, and their links lead somewhere.
//!
//! A `console` block is a session in `examples/sandbox`. An `sh` block runs beside an empty Redis.
//! A `text` block needs servers of the reader's own, so `advice` only parses its commands.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Instant;

use regex::Regex;

use crate::support::code::files_below;
use crate::support::*;

const WITH_SESSIONS: [&str; 4] = [
    "README.md",
    "docs/README.zh-CN.md",
    "docs/tutorial.md",
    "docs/recipes.md",
];

fn pages() -> Vec<PathBuf> {
    let mut pages = files_below(&Path::new(ROOT).join("docs"));
    pages.retain(|page| page.extension() == Some("md".as_ref()));
    pages.push(Path::new(ROOT).join("README.md"));
    pages
}

fn text_of(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap()
}

fn blocks(page: &str, language: &str) -> String {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// A command, and the lines that the page shows under it.
struct Step {
    command: String,
    shown: Vec<String>,
}

impl Step {
    fn all_in(page: &str) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for line in blocks(page, "console").replace("\\\n", "").lines() {
            match line.strip_prefix("$ ") {
                Some(command) => steps.push(Step {
                    command: command.to_owned(),
                    shown: Vec::new(),
                }),
                None => steps.last_mut().unwrap().shown.push(line.to_owned()),
            }
        }
        steps
    }

    fn exit(&self) -> &str {
        let stated = self.command.split_once("# exits ");
        stated.map_or("0", |(_, code)| code)
    }

    /// Whether it only looks at what a service in the background may not have done yet.
    fn may_be_early(&self) -> bool {
        ["cachectl get ", "cat "]
            .iter()
            .any(|start| self.command.starts_with(start))
    }

    /// The first line that is shown but was not printed. `...` stands for what a page leaves out.
    fn first_untrue(&self, printed: &str) -> Option<&String> {
        let times = r"\d{4}-\d\d-\d\d[ T][\d:.]+( ?(UTC|Z|[+-][\d:]+))?|\b\d{13}\b";
        let durations = r"\b(\d+(\.\d+)?(ms|s|m|h))+\b";
        let varying = Regex::new(&format!(r"{times}|{durations}|\S*/cachectl-sandbox\S*")).unwrap();
        let steady = |text: &str| {
            let text = varying.replace_all(text, "_");
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let printed = steady(printed);
        let mut rest = printed.as_str();
        self.shown.iter().find(|line| {
            !line.split("...").all(|part| {
                let found = rest.split_once(&steady(part));
                found.inspect(|(_, after)| rest = after).is_some()
            })
        })
    }
}

/// The shell of `examples/sandbox`, typed into one command at a time.
struct Sandbox {
    cli: Cli,
    shell: Child,
    typed: usize,
}

impl Sandbox {
    fn start() -> Sandbox {
        let cli = Cli::offline();
        let mut command = cli.command(&format!("{ROOT}/examples/sandbox"));
        command.stdin(Stdio::piped()).stdout(Stdio::null());
        Sandbox {
            shell: command.spawn().unwrap(),
            cli,
            typed: 0,
        }
    }

    /// The exit code, and all that was printed.
    fn run(&mut self, command: &str) -> (String, String) {
        self.typed += 1;
        let [printed, exit] = ["printed", "exit"].map(|name| format!("{}.{name}", self.typed));
        writeln!(
            self.shell.stdin.as_mut().unwrap(),
            "{{ {command}\n}} </dev/null &>'{}'; echo $? >'{}'",
            self.cli.path(&printed).display(),
            self.cli.path(&exit).display()
        )
        .unwrap();
        wait_until(&format!("`{command}` ends"), || {
            assert_eq!(self.shell.try_wait().unwrap(), None, "the sandbox ended");
            self.cli.read(&exit).ends_with('\n')
        });
        let exit = self.cli.read(&exit).trim().to_owned();
        (exit, self.cli.read(&printed))
    }
}

impl Drop for Sandbox {
    /// At the end of its input the shell leaves, and the sandbox stops its servers.
    fn drop(&mut self) {
        if let Some(mut input) = self.shell.stdin.take() {
            _ = writeln!(input, "jobs -p | xargs -r kill");
        }
        _ = self.shell.wait();
    }
}

fn follow(page: &str) {
    let steps = Step::all_in(&text_of(page));
    assert!(steps.len() >= 3, "{page}");
    let mut sandbox = Sandbox::start();
    for step in steps {
        let started = Instant::now();
        loop {
            let (exit, printed) = sandbox.run(&step.command);
            let untrue = step.first_untrue(&printed);
            if exit == step.exit() && untrue.is_none() {
                break;
            }
            assert!(
                step.may_be_early() && started.elapsed() < PATIENCE,
                "{page}: `{}` gave {exit}; not printed: {untrue:?}\n{printed}",
                step.command
            );
        }
    }
}

#[test]
fn the_readme_shows_real_output() {
    follow(WITH_SESSIONS[0]);
}

#[test]
fn the_chinese_readme_has_the_same_commands_and_output() {
    let [english, chinese] = [WITH_SESSIONS[0], WITH_SESSIONS[1]].map(text_of);
    assert_eq!(blocks(&english, "console"), blocks(&chinese, "console"));
}

#[test]
fn the_tutorial_works_as_written() {
    follow(WITH_SESSIONS[2]);
}

#[test]
fn the_recipes_work_as_written() {
    follow(WITH_SESSIONS[3]);
}

#[test]
fn no_other_page_shows_a_session_that_nothing_runs() {
    for page in pages() {
        let is_run = WITH_SESSIONS.iter().any(|name| page.ends_with(name));
        let has_session = !blocks(&text_of(&page), "console").is_empty();
        assert_eq!(has_session, is_run, "{}", page.display());
    }
}

#[test]
fn the_shell_blocks_run() {
    for page in pages() {
        let script = blocks(&text_of(&page), "sh").replace("\\\n", "");
        let ours = script.lines().filter(|line| line.starts_with("cachectl "));
        let script: String = ours.map(|line| format!("{line}\n")).collect();
        if !script.is_empty() {
            let (_redis, cli) = setup();
            cli.shell(&format!("cp -r '{ROOT}/examples' .\nset -x\n{script}"))
                .ok();
        }
    }
}

/// As GitHub makes them from the headings.
fn anchors(page: &str) -> Vec<String> {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        let kept: String = title.chars().filter(is_kept).collect();
        kept.replace(' ', "-")
    };
    let prose = prose(page);
    let headings = prose.lines().filter(|line| line.starts_with('#'));
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r#"(?:\]\(|src=")([^)"\s]+)"#).unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        for found in link.captures_iter(&prose(&text_of(&page))) {
            let (file, anchor) = found[1].split_once('#').unwrap_or((&found[1], ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let has_anchor = || anchors(&text_of(&target)).contains(&anchor.to_owned());
            let is_sound = target.exists() && (anchor.is_empty() || has_anchor());
            if !is_sound && !file.starts_with("https://") {
                broken.push(format!("{}: {}", page.display(), &found[1]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page_and_messages_name_only_pages_that_exist() {
    let readme = text_of("README.md");
    for page in pages().iter().filter(|page| !page.ends_with("README.md")) {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(readme.contains(&format!("(docs/{name})")), "{name}");
    }
    let named = Regex::new(r"docs/[\w.-]+\.md").unwrap();
    for file in files_below(&Path::new(ROOT).join("src")) {
        let code = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        for page in named.find_iter(&code) {
            let exists = Path::new(ROOT).join(page.as_str()).exists();
            assert!(exists, "{}: {}", file.display(), page.as_str());
        }
    }
}
