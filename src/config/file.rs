//! Reads `cachectl.toml` into typed options.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use super::environment::read_text;
use super::options::CacheOptions;
use super::server::ServerFlags;
use super::table::{Document, Table};
use crate::error::Failure;

pub const DEFAULT_FILE: &str = "cachectl.toml";

#[derive(Default)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub server: ServerFlags,
    /// Cache options at the top level, which every cache starts from.
    pub defaults: CacheOptions,
    /// In the file's order.
    pub caches: Vec<(String, CacheOptions)>,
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
        let mut top = Table::new(document, entries.get_ref());
        let server = ServerFlags::read(&mut top)?;
        let defaults = CacheOptions::read(&mut top)?;
        let caches = match top.raw("cache") {
            None => Vec::new(),
            Some(DeValue::Table(tables)) => caches(document, tables)?,
            Some(_) => return Err(top.at("cache", nameless())),
        };
        top.finish()?;
        Ok(ConfigFile {
            path: document.path.into(),
            server,
            defaults,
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
) -> Result<Vec<(String, CacheOptions)>, Failure> {
    let mut tables: Vec<_> = tables.iter().collect();
    tables.sort_by_key(|(name, _)| name.span().start);
    let mut caches = Vec::new();
    for (name, entries) in tables {
        let DeValue::Table(entries) = entries.get_ref() else {
            return Err(nameless().at(document.place(name.span().start)));
        };
        caches.push((
            name.get_ref().to_string(),
            cache(Table::new(document, entries))?,
        ));
    }
    Ok(caches)
}

fn cache(mut table: Table) -> Result<CacheOptions, Failure> {
    ServerFlags::read(&mut table)?;
    if let Some(name) = table.first_known() {
        let failure = Failure::usage(format!("{name} is about the server"));
        return Err(table.at(name, failure.fix("move it above the first [cache.NAME]")));
    }
    let options = CacheOptions::read(&mut table)?;
    table.finish()?;
    Ok(options)
}

fn nameless() -> Failure {
    Failure::usage("a cache needs a name").fix("write [cache.shop] above its options")
}
