//! Lines of TOML that stay what they are, whatever text is put into them.

use std::fmt::Write;

use crate::text::{printable, toml_string};

const WIDTH: usize = 80;

#[derive(Default)]
pub struct TomlLines {
    text: String,
    /// Options and headings are written as comments, for the user to finish.
    pub is_commented_out: bool,
}

impl TomlLines {
    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    pub fn comment(&mut self, text: &str) {
        let options = textwrap::Options::new(WIDTH)
            .initial_indent("# ")
            .subsequent_indent("# ")
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        self.text += &textwrap::fill(&printable(text), options);
        self.blank();
    }

    pub fn heading(&mut self, cache: &str) {
        let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '-';
        if !cache.is_empty() && cache.chars().all(is_bare) {
            self.line(&format!("[cache.{cache}]"));
        } else {
            self.line(&format!("[cache.{}]", toml_string(cache)));
        }
    }

    pub fn option(&mut self, name: &str, value: impl Into<toml::Value>) {
        self.line(&assignment(name, value.into()));
    }

    pub fn remarked(&mut self, name: &str, value: impl Into<toml::Value>, remark: &str) {
        self.line(&format!(
            "{}  # {}",
            assignment(name, value.into()),
            printable(remark)
        ));
    }

    /// An option for the user to fill in.
    pub fn example(&mut self, name: &str, value: impl Into<toml::Value>) {
        _ = writeln!(self.text, "#{}", assignment(name, value.into()));
    }

    /// What is commented out has no space after its `#`, which tells it from prose.
    pub fn line(&mut self, line: &str) {
        let mark = if self.is_commented_out { "#" } else { "" };
        _ = writeln!(self.text, "{mark}{line}");
    }

    pub fn finish(self) -> String {
        self.text
    }
}

fn assignment(name: &str, value: toml::Value) -> String {
    match value {
        toml::Value::String(text) => format!("{name} = {}", toml_string(&text)),
        other => format!("{name} = {other}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back_and_comments_add_nothing() {
        let mut rng = fastrand::Rng::with_seed(4);
        let pieces = [
            "a", "茶", " ", "'", "\"", "\\", "\n", "\r", "\t", "\0", "\u{7f}", "\u{9b}",
            "\u{202e}", "#", "]", ".", "x = 1",
        ];
        for _ in 0..2000 {
            let text: String = (0..rng.u8(1..8))
                .map(|_| rng.choice(pieces).unwrap())
                .collect();
            let mut lines = TomlLines::default();
            lines.comment(&text.repeat(20));
            lines.heading(&text);
            lines.remarked("key", text.as_str(), &text);
            lines.example("other", text.as_str());
            lines.is_commented_out = true;
            lines.heading(&text);
            lines.option("more", text.as_str());
            let file = lines.finish();
            let read: toml::Table = file.parse().expect(&file);
            let expected = serde_json::json!({ "cache": { &text: { "key": &text } } });
            assert_eq!(serde_json::to_value(read).unwrap(), expected);
        }
    }
}
