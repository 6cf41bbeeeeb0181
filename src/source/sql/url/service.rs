//! libpq's connection service file, which `PGSERVICE` or `service=` names an entry of.

use super::libpq::Environment;
use crate::error::Failure;
use crate::text::excerpt;

/// The options under `[name]`: in the user's own file, or else in the system's.
pub fn entry(name: &str, environment: Environment) -> Result<Vec<(String, String)>, Failure> {
    let in_home = || Some(format!("{}/.pg_service.conf", environment("HOME")?));
    let of_system = environment("PGSYSCONFDIR").map(|folder| format!("{folder}/pg_service.conf"));
    let paths = [environment("PGSERVICEFILE").or_else(in_home), of_system];
    let texts = paths.into_iter().flatten().map(std::fs::read_to_string);
    let found = texts.flatten().find_map(|text| options(name, &text));
    found.ok_or_else(|| {
        Failure::usage(format!(
            "there is no service {} in PostgreSQL's service file",
            excerpt(name, 40)
        ))
        .fix("check PGSERVICE, and ~/.pg_service.conf, PGSERVICEFILE or PGSYSCONFDIR")
    })
}

fn options(name: &str, text: &str) -> Option<Vec<(String, String)>> {
    let mut lines = text.lines().map(str::trim);
    lines.find(|line| *line == format!("[{name}]"))?;
    let own = lines.take_while(|line| !line.starts_with('['));
    let pairs = own.filter(|line| !line.starts_with('#'));
    let pairs = pairs.filter_map(|line| line.split_once('='));
    let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    Some(pairs.map(owned).collect())
}
