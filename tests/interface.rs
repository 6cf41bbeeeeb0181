//! Help, completions, manual pages, and what fits on a screen.

use crate::support::*;

fn project_file(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{name}")).unwrap()
}

fn subcommands(cli: &Cli) -> Vec<String> {
    let help = cli.run("--help").ok().stdout;
    let (jobs, _) = help.split_once("\nOptions:").unwrap();
    let lines = jobs.lines().filter(|line| line.starts_with("  "));
    let names: Vec<String> = lines
        .map(|line| line.split_whitespace().next().unwrap().to_owned())
        .collect();
    assert_eq!(names.len(), 18);
    names
}

#[test]
fn every_command_has_examples_a_manual_page_and_a_section() {
    let (cli, manual) = (Cli::offline(), project_file("docs/commands.md"));
    cli.run("man pages").ok();
    for name in subcommands(&cli) {
        let help = cli.run(&format!("{name} --help")).ok().stdout;
        let examples = help.split_once("\nExamples:\n").expect(&name).1;
        assert!(
            examples.contains(&format!("cachectl {name}"))
                && examples.lines().all(|line| line.starts_with("  ")),
            "{name}"
        );
        assert!(
            cli.read(&format!("pages/cachectl-{name}.1"))
                .contains(r"\-\-help"),
            "{name}"
        );
        assert!(manual.contains(&format!("cachectl {name}")), "{name}");
    }
    assert!(
        cli.read("pages/cachectl-preheat.1")
            .contains(r"\-\-skip\-bad")
    );
}

/// The flags that a help text names.
fn flags_in(help: &str) -> Vec<&str> {
    let words = help.split([' ', '\n', '[']);
    words.filter(|word| word.starts_with("--")).collect()
}

#[test]
fn short_help_fits_a_screen_and_hides_no_flag() {
    let cli = Cli::offline().with("COLUMNS", "80");
    let top = cli.run("--help").ok().stdout;
    let shared = flags_in(top.split_once("\nExamples:").unwrap().0);
    let names = subcommands(&cli);
    assert_eq!(names[..4], ["preheat", "inspect", "refresh", "simulate"]);
    for name in names.iter().map(String::as_str).chain([""]) {
        let short = cli.run(&format!("{name} -h")).ok().stdout;
        assert!(short.lines().count() <= 40, "{short}");
        assert!(
            short.lines().all(|line| line.chars().count() <= 80),
            "{short}"
        );
        let examples = short
            .split_once("\nExamples:\n")
            .unwrap()
            .1
            .replace("\\\n", "");
        assert_eq!(examples.lines().count(), 2, "{short}");

        let full = cli.run(&format!("{name} --help")).ok().stdout;
        let is_flag_line = |line: &&str| line.starts_with("      --") || line.starts_with("  -");
        let (explained, examples) = full.split_once("\nExamples:\n").unwrap();
        for flag in explained.lines().filter(is_flag_line).flat_map(flags_in) {
            assert!(
                shared.contains(&flag) || flags_in(&short).contains(&flag),
                "{name} {flag}"
            );
        }
        for example in examples.replace("\\\n", "").lines() {
            assert!(
                example.contains("cachectl "),
                "broken by wrapping: {example}"
            );
        }
    }
}

#[test]
fn full_help_says_what_the_command_does_and_ends_with_the_shared_flags() {
    let cli = Cli::offline();
    let top = cli.run("--help").ok().stdout;
    for name in subcommands(&cli) {
        let help = cli.run(&format!("{name} --help")).ok().stdout;
        assert!(top.contains(help.lines().next().unwrap()), "{help}");
        assert_eq!(cli.run(&format!("help {name}")).ok().stdout, help);
        let is_heading = |line: &&str| line.ends_with(':') && !line.starts_with(' ');
        let headings: Vec<&str> = help.lines().filter(is_heading).collect();
        assert!(matches!(headings[0], "Arguments:" | "Options:"), "{name}");
        assert!(
            headings.ends_with(&["Server:", "General:", "Examples:"]),
            "{name}"
        );
    }
}

#[test]
fn the_parser_s_errors_are_wrapped_to_the_terminal() {
    let cli = Cli::offline().with("NO_COLOR", "1");
    for line in [
        "preheat --ttl soon",
        "preheat --value a --columns b",
        "simulate --scenario none",
    ] {
        let shown = cli
            .shell(&format!(
                "script -qec 'stty cols 60 rows 24; cachectl {line}' /dev/null"
            ))
            .exits(2)
            .prints("error: ")
            .stdout;
        assert!(shown.lines().all(|line| line.len() <= 60), "{shown}");
    }
}

#[test]
fn the_checked_in_completions_are_current() {
    let cli = Cli::offline();
    for (shell, file) in [
        ("bash", "cachectl.bash"),
        ("zsh", "_cachectl"),
        ("fish", "cachectl.fish"),
        ("powershell", "_cachectl.ps1"),
    ] {
        let script = cli
            .run(&format!("completions {shell}"))
            .ok()
            .prints("skip-bad")
            .stdout;
        assert!(
            script == project_file(&format!("completions/{file}")),
            "run: cachectl completions {shell} > completions/{file}"
        );
    }
    assert_eq!(
        cli.shell("cachectl completions bash | head -1").ok().stderr,
        ""
    );
}

#[test]
fn a_bad_command_line_is_still_one_json_document() {
    let cli = Cli::offline();
    assert_eq!(
        cli.run("inspect --json --limt 5")
            .exits(2)
            .says("--limit")
            .json()["error"]["code"],
        2
    );
    assert_eq!(
        cli.run("inspect --format json").exits(3).json()["error"]["code"],
        3
    );
    cli.shell("cachectl simulate > /dev/full")
        .exits(3)
        .says("cannot write the output");
}

#[test]
fn a_large_cache_fills_one_screen_and_a_pipe_gets_fifty_keys() {
    let (redis, cli) = setup();
    cli.write("shops.csv", shops(300));
    cli.run("preheat shops.csv $K --jitter 50%").ok();
    for family in 'a'..='t' {
        redis.fill(&format!("other{family}:"), 3, |_| "{}".to_owned());
    }
    let verify = "verify shops.csv --key cache:shop:{id} --fresh-for 2h";
    for (line, exit, advice) in [
        ("inspect", 0, "--limit N lists more"),
        ("inspect --key cache:shop:{id}", 0, "--limit N lists more"),
        (verify, 1, "--json lists them all"),
    ] {
        let on_a_terminal =
            format!("script -qec 'stty cols 100 rows 40; cachectl -q {line}' /dev/null");
        let shown = cli.shell(&on_a_terminal).exits(exit).prints(advice).stdout;
        assert!(shown.lines().count() <= 40, "{shown}");
        cli.run(line).exits(exit).prints("... and 250 more");
    }
}
