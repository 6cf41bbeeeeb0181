//! Imports point down the map in src/lib.rs.

use std::path::{Path, PathBuf};

use crate::support::ROOT;

fn files(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| files(&entry.unwrap().path()))
            .collect(),
        Err(_) if path.is_file() => vec![path.to_owned()],
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_module_imports_one_above_it() {
    let source = Path::new(ROOT).join("src");
    let map = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let rows = map
        .lines()
        .filter_map(|line| line.strip_prefix("//! | `")?.split_once("` |"));
    let modules: Vec<&str> = rows.flat_map(|(names, _)| names.split("`, `")).collect();
    let declared = map.lines().filter(|line| line.starts_with("mod ")).count();
    assert_eq!(modules.len(), declared, "the map lacks a module");

    let mut upward = Vec::new();
    for (level, module) in modules.iter().enumerate() {
        for file in files(&source.join(module))
            .iter()
            .filter(|file| !file.to_string_lossy().contains("tests"))
        {
            let code = std::fs::read_to_string(file).unwrap();
            let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for above in &modules[..level] {
                if code.contains(&format!("crate::{above}::"))
                    || code.contains(&format!("crate::{above};"))
                {
                    upward.push(format!("{} imports {above}", file.display()));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
