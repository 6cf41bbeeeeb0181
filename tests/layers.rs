//! Imports point down the map in src/main.rs, and never run in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::ROOT;
use crate::support::code::{Module, modules};

/// The files that each file imports from. A folder's `mod.rs` is its front door, so what passes
/// between that and the files below it does not count.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let modules = modules();
    let file_of = |from: &Module, mention: &[String]| {
        let ups = mention.iter().take_while(|step| *step == "super").count();
        let path = match mention.first()?.as_str() {
            "crate" => mention[1..].to_vec(),
            "super" => [&from.path[..from.path.len() - ups], &mention[ups..]].concat(),
            _ => return None,
        };
        let holders = modules.iter().filter(|file| path.starts_with(&file.path));
        let file = holders.max_by_key(|file| file.path.len())?;
        (!from.path.starts_with(&file.path)).then(|| file.path.join("::"))
    };
    let of_one = |module: &Module| {
        let files = module
            .mentions
            .iter()
            .filter_map(|mention| file_of(module, mention));
        (module.path.join("::"), files.collect())
    };
    modules.iter().map(of_one).collect()
}

#[test]
fn no_module_imports_one_above_it() {
    let map = std::fs::read_to_string(Path::new(ROOT).join("src/main.rs")).unwrap();
    let rows = map
        .lines()
        .filter_map(|line| line.strip_prefix("//! | `")?.split_once("` |"));
    let layers: Vec<&str> = rows.flat_map(|(names, _)| names.split("`, `")).collect();
    let depth = |file: &str| {
        let top = file.split("::").next().unwrap();
        let depth = layers.iter().position(|layer| *layer == top);
        depth.unwrap_or_else(|| panic!("the map lacks {top}"))
    };
    let mut upward = Vec::new();
    for (file, imported) in imports() {
        let above = imported.iter().filter(|other| depth(other) < depth(&file));
        upward.extend(above.map(|other| format!("{file} imports {other}")));
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left["ops::sync::pass"].contains("error"));
    // A file that imports nothing, or that nothing imports, is in no circle.
    loop {
        let before = left.clone();
        left.retain(|file, imported| {
            imported.retain(|other| before.contains_key(other));
            !imported.is_empty() && before.values().any(|others| others.contains(file))
        });
        if left == before {
            break;
        }
    }
    assert!(left.is_empty(), "{left:#?}");
}
