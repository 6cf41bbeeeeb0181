//! Help, completions, manual pages, and the commands that the documents show.

use crate::support::*;

fn project_file(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{name}")).unwrap()
}

fn subcommands(cli: &Cli) -> Vec<String> {
    let help = cli.run("--help").ok().stdout;
    let lines = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<String> = lines
        .map(|line| line.split_whitespace().next().unwrap().to_owned())
        .filter(|name| name != "help")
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

/// The commands in a page's `sh` and `console` blocks, less those that build or test.
fn commands_in(page: &str) -> String {
    let blocks = page
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'));
    let lines = blocks.flat_map(|(language, body)| {
        body.lines().filter_map(move |line| match language {
            "sh" => Some(line),
            "console" => line.strip_prefix("$ "),
            _ => None,
        })
    });
    let builds = |line: &&str| {
        ["cargo ", "examples/demo", "tests/run"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    lines
        .filter(|line| !builds(line))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn the_commands_in_the_readmes_and_the_runbooks_work() {
    for page in [
        "README.md",
        "docs/README.zh-CN.md",
        "docs/runbooks.md",
        "docs/simulation.md",
    ] {
        let (_redis, cli) = setup();
        let script = commands_in(&project_file(page));
        assert!(script.matches("cachectl ").count() >= 3, "{page}");
        cli.shell(&format!("cp -r '{ROOT}/examples' .\nset -x\n{script}"))
            .ok();
    }
}
