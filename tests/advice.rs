//! Every command line that a message, the help or the manual advises is one that cachectl parses.

use std::path::Path;

use regex::Regex;

use crate::support::code::{files_below, modules};
use crate::support::*;

/// The command lines in a page's code, with the page's name.
fn in_the_manual() -> Vec<(String, Vec<String>)> {
    let root = Path::new(ROOT);
    let mut pages = [
        files_below(&root.join("docs")),
        files_below(&root.join("examples")),
    ]
    .concat();
    pages.push(root.join("README.md"));
    let command = Regex::new(r"(?m)(?:^    +|^\$ |`|[|&] )cachectl ([a-z-][^`\n]*)").unwrap();
    let mut found = Vec::new();
    for page in pages
        .iter()
        .filter(|page| page.extension() == Some("md".as_ref()))
    {
        let text = std::fs::read_to_string(page).unwrap().replace("\\\n", " ");
        // Every second part is inside a fence, and is indented like the other blocks of code.
        let parts = text.split("```").enumerate();
        let text: String = parts
            .map(|(index, part)| part.replace('\n', ["\n", "\n    "][index % 2]))
            .collect();
        for line in command.captures_iter(&text) {
            let words = shlex::Shlex::new(&line[1])
                .take_while(|word| !word.starts_with(['|', '&', '>', '<', ';']));
            found.push((page.display().to_string(), words.collect()));
        }
    }
    found
}

/// In a sentence, a command line runs to the first word that is no flag and no flag's value.
fn in_messages() -> Vec<(String, Vec<String>)> {
    let command = Regex::new(r"\bcachectl ([a-z](?:'[^'\n]*'|[^\n;,)`&|>])*)").unwrap();
    // What is filled in after a word is further flags.
    let more_flags = Regex::new(r"\{\w*\}$").unwrap();
    let mut found = Vec::new();
    for module in modules() {
        for line in module
            .texts
            .iter()
            .flat_map(|text| command.captures_iter(text))
        {
            let mut words: Vec<String> = Vec::new();
            for word in shlex::Shlex::new(&line[1]) {
                let is_value = words.last().is_none_or(|last| last.starts_with('-'));
                if !is_value && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
                    break;
                }
                let bare = word.trim_end_matches(['.', ':']);
                match more_flags.replace(bare, "") {
                    rest if rest.is_empty() && is_value => words.push(bare.to_owned()),
                    rest => words.extend((!rest.is_empty()).then(|| rest.into_owned())),
                }
                if word.ends_with('.') {
                    break;
                }
            }
            found.push((module.path.join("::"), words));
        }
    }
    found
}

/// Words that follow the program's name in a sentence that gives no command.
const VERBS: &[&str] = &[
    "asks", "backup", "cannot", "does", "for", "itself", "names", "nearer", "needs", "prints",
    "reads", "would",
];

#[test]
fn every_advised_command_line_parses() {
    let cli = Cli::offline();
    let (manual, messages) = (in_the_manual(), in_messages());
    assert!(manual.len() > 20 && messages.len() > 20);
    let stand_in = Regex::new(r"\{\w*\}|\$|\b[A-Z]+\b|\.\.").unwrap();
    let mut wrong = Vec::new();
    for (place, words) in manual.into_iter().chain(messages) {
        if words
            .first()
            .is_none_or(|word| VERBS.contains(&word.as_str()))
        {
            continue;
        }
        // The parser reads every word up to --help, and nothing is run.
        let line = shlex::try_join(words.iter().map(String::as_str)).unwrap();
        let said = cli.run(&format!("{line} --help")).stderr;
        let is_of_a_stand_in =
            said.contains("invalid value") && stand_in.is_match(said.lines().next().unwrap());
        if !said.is_empty() && !is_of_a_stand_in {
            wrong.push(format!("{place}: cachectl {line}\n{said}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_flag_that_a_message_names_exists() {
    const OF_REDIS_CLI: [&str; 1] = ["--cluster"];
    let completions = std::fs::read_to_string(Path::new(ROOT).join("completions/cachectl.bash"));
    let completions = completions.unwrap();
    let flag = Regex::new(r"(?:^|[\s(`])(--[a-z][a-z-]*[a-z])").unwrap();
    let flags_in = |text: &str| -> Vec<String> {
        flag.captures_iter(text)
            .map(|found| found[1].to_owned())
            .collect()
    };
    let known = flags_in(&completions);
    let mut unknown = Vec::new();
    // That one answers the flags of other programs with ours.
    for module in modules()
        .iter()
        .filter(|module| module.path != ["commands", "help"])
    {
        for flag in module.texts.iter().flat_map(|text| flags_in(text)) {
            if !known.contains(&flag) && !OF_REDIS_CLI.contains(&flag.as_str()) {
                unknown.push(format!("{}: {flag}", module.path.join("::")));
            }
        }
    }
    assert!(unknown.is_empty(), "{unknown:#?}");
}

#[test]
fn words_from_other_tools_are_answered_with_ours() {
    let cli = Cli::offline();
    for (typed, advice) in [
        ("inspect --host redis.internal", "--url HOST:PORT"),
        ("-h redis.internal -p 7000 inspect", "--url HOST:PORT"),
        ("inspect -h localhost", "--url HOST:PORT"),
        ("inspect -p 7000", "--url HOST:PORT"),
        ("warm shops.csv", "cachectl preheat"),
        ("status", "cachectl inspect"),
        ("diff", "cachectl sync --dry-run"),
    ] {
        cli.run(typed).exits(2).says(advice);
    }
    cli.run("get -h").ok().prints("Usage");
}

#[test]
fn a_bare_preheat_names_the_config_file_that_has_no_cache() {
    let cli = Cli::offline();
    cli.write("cachectl.toml", "# [cache.shop]\n");
    cli.run("preheat")
        .exits(2)
        .says("cachectl.toml describes no cache");
}
