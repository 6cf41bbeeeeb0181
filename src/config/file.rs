//! Reads `cachectl.toml` into typed options.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use super::definition::Definition;
use super::environment::read_text;
use super::option::GLOBAL;
use super::options::Options;
use super::table::Document;
use crate::error::Failure;

pub const DEFAULT_FILE: &str = "cachectl.toml";

#[derive(Default)]
pub struct ConfigFile {
    pub path: PathBuf,
    /// The server's options, and those that every cache starts from.
    pub top: Options,
    /// In the file's order.
    pub caches: Vec<(String, Options)>,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<ConfigFile, Failure> {
        ConfigFile::parse(Document {
            path,
            text: &read_text(path)?,
        })
    }

    pub fn parse(document: Document) -> Result<ConfigFile, Failure> {
        // The parser's own display would quote the line, which may hold a password.
        let entries = DeTable::parse(document.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            Failure::usage(error.message().trim())
                .fix("this must be TOML, with text values in quotes")
                .at(document.place(offset))
        })?;
        let mut entries = entries.into_inner();
        let tables = entries.remove("cache");
        let top = document.options(&entries, |_| Ok(()))?;
        let caches = match tables
            .as_ref()
            .map(|tables| (tables.get_ref(), tables.span()))
        {
            None => Vec::new(),
            Some((DeValue::Table(tables), _)) => caches(document, tables)?,
            Some((_, span)) => return Err(nameless().at(document.place(span.start))),
        };
        Ok(ConfigFile {
            path: document.path.into(),
            top,
            caches,
        })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

fn caches<'a>(
    document: Document<'a>,
    tables: &'a DeTable<'a>,
) -> Result<Vec<(String, Options)>, Failure> {
    let mut tables: Vec<_> = tables.iter().collect();
    tables.sort_by_key(|(name, _)| name.span().start);
    let mut caches = Vec::new();
    for (name, entries) in tables {
        let DeValue::Table(entries) = entries.get_ref() else {
            return Err(nameless().at(document.place(name.span().start)));
        };
        caches.push((
            name.get_ref().to_string(),
            document.options(entries, refuse_server_option)?,
        ));
    }
    Ok(caches)
}

fn refuse_server_option(definition: &Definition) -> Result<(), Failure> {
    if definition.commands != GLOBAL {
        return Ok(());
    }
    let failure = Failure::usage(format!("{} is about the server", definition.name));
    Err(failure.fix("move it above the first [cache.NAME]"))
}

fn nameless() -> Failure {
    Failure::usage("a cache needs a name").fix("write [cache.shop] above its options")
}
