//! Changes single options in the text of a config file, and keeps every other byte.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use super::environment::read_text;
use super::file::ConfigFile;
use super::table::Document;
use crate::error::Failure;
use crate::json::Span;
use crate::text::{steers_terminal, toml_string};

pub struct ConfigText {
    path: PathBuf,
    text: String,
}

impl ConfigText {
    pub fn read(path: &Path) -> Result<ConfigText, Failure> {
        Ok(ConfigText {
            path: path.to_owned(),
            text: read_text(path)?,
        })
    }

    /// The text of an option in a cache's own table.
    pub fn option(&self, cache: &str, name: &str) -> Option<String> {
        Some(self.find(cache, name)?.0)
    }

    fn find(&self, cache: &str, name: &str) -> Option<(String, Span)> {
        let top = DeTable::parse(&self.text).ok()?;
        let caches = top.get_ref().get("cache")?.get_ref().as_table()?;
        let value = caches.get(cache)?.get_ref().as_table()?.get(name)?;
        match value.get_ref() {
            DeValue::String(text) => Some((text.to_string(), value.span())),
            _ => None,
        }
    }

    /// Gives an option that is there another text.
    pub fn replace(&mut self, cache: &str, name: &str, text: &str) {
        let Some((_, span)) = self.find(cache, name) else {
            return;
        };
        let is_plain = |c: char| c.is_whitespace() || !steers_terminal(c);
        let spelled = if text.contains('\n') && text.chars().all(is_plain) && !text.contains("'''")
        {
            format!("'''\n{text}'''")
        } else {
            toml_string(text)
        };
        self.text.replace_range(span, &spelled);
    }

    /// Adds a line below the option `after`.
    pub fn insert(&mut self, cache: &str, after: &str, line: &str) {
        if let Some((_, span)) = self.find(cache, after) {
            let rest = &self.text[span.end..];
            let end = span.end + rest.find(['\r', '\n']).unwrap_or(rest.len());
            self.text
                .insert_str(end, &format!("{}{line}", self.line_end()));
        }
    }

    pub fn append(&mut self, lines: &str) {
        if !lines.is_empty() && !self.text.ends_with('\n') {
            self.text += self.line_end();
        }
        self.text += &lines.replace('\n', self.line_end());
    }

    fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// Whether a `key` option with that template is commented out.
    pub fn has_key_in_comment(&self, template: &str) -> bool {
        let mut comments = self
            .text
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix('#'));
        comments.any(|comment| {
            let option = comment.parse::<toml::Table>().unwrap_or_default();
            option.get("key").and_then(toml::Value::as_str) == Some(template)
        })
    }

    /// The new text, which is sure to be read.
    pub fn finish(self) -> Result<String, Failure> {
        let document = Document {
            path: &self.path,
            text: &self.text,
        };
        ConfigFile::parse(document).map_err(|failure| {
            let failure =
                failure.at("the file would not be readable after the update, so it stays as it is");
            failure.fix("give each cache a [cache.NAME] table of its own, with one option a line")
        })?;
        Ok(self.text)
    }
}
