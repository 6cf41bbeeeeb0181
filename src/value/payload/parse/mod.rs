//! Reads a template, and marks the place where a bad one goes wrong.

mod placeholder;

use super::tree::{CellFormat, Condition, Object, TemplateMember, TemplateNode, Test, Wrapper};
use crate::error::Failure;
use crate::json::{self, MAX_DEPTH};
use crate::text::{excerpt, printable};
use crate::value::date::DateSpelling;

const EXAMPLE: &str = r#"a template looks like '{"id":<id>,"name":<name:string>}'"#;
/// What fastjson writes before a value, and after it.
const FASTJSON_WRAPPERS: [(&str, &str); 3] = [("new Date(", ")"), ("Set", ""), ("TreeSet", "")];

/// Whether a name with this character needs no quotes.
pub fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || "_-.$@#".contains(c)
}

pub fn parse(template: &str) -> Result<TemplateNode, Failure> {
    let mut parser = Parser {
        text: template,
        at: 0,
        depth: 0,
        scopes: 0,
    };
    let root = parser.value()?;
    parser.skip_space();
    if !parser.rest().is_empty() {
        return Err(parser.error_ahead("the template goes on after its end"));
    }
    Ok(root)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// How many JSON cells the place is inside.
    scopes: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// An error in what was read last.
    fn error(&self, problem: &str) -> Failure {
        let read: Vec<char> = self.text[..self.at].chars().collect();
        let start = read.len().saturating_sub(40);
        let cut = if start > 0 { "..." } else { "" };
        let shown = printable(read[start..].iter().collect::<String>());
        let place = read.len().max(1);
        Failure::usage(format!(
            "{problem}, at character {place}: {cut}{shown} <-- here"
        ))
        .fix(EXAMPLE)
    }

    /// An error in the character that comes next.
    fn error_ahead(&mut self, problem: &str) -> Failure {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
        self.error(problem)
    }

    fn skip_space(&mut self) {
        self.take_while(char::is_whitespace);
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip_space();
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), Failure> {
        if self.take(token) {
            return Ok(());
        }
        Err(self.error_ahead(&format!("expected {token}")))
    }

    fn value(&mut self) -> Result<TemplateNode, Failure> {
        if self.depth >= MAX_DEPTH {
            return Err(self.error(&format!("it nests more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        self.skip_space();
        let node = match self.rest().chars().next() {
            Some('{') => self.object().map(object_or_wrapper),
            Some('[') => self.array(),
            Some('"') => self.string(),
            Some('<') => self.slot_with_suffix(),
            _ if self.take("unproven") => self.unproven(),
            _ => self.word(),
        };
        self.depth -= 1;
        node
    }

    /// What follows the word `unproven`: any conditions, and the guess.
    fn unproven(&mut self) -> Result<TemplateNode, Failure> {
        let mut when = Vec::new();
        if self.take("(") {
            self.entries(")", |parser| {
                when.push(parser.condition()?);
                Ok(())
            })?;
        }
        let guess = self.value()?;
        let has_rival = when.iter().any(|when| when.test == Test::Rival);
        if has_rival && !matches!(guess, TemplateNode::Slot(_)) {
            let failure =
                self.error("only a placeholder can have another beside it in unproven(..)");
            return Err(failure.fix("to settle it, delete unproven(..) as well"));
        }
        Ok(TemplateNode::unproven(when, guess))
    }

    fn condition(&mut self) -> Result<Condition, Failure> {
        self.skip_space();
        if self.take("<") {
            self.at -= 1;
            return self.slot().map(Condition::rival);
        }
        let column = self.name("a condition such as stock=0")?;
        let is_negated = self.take("!");
        self.expect("=")?;
        let value = self.constant_value()?;
        Ok(match is_negated {
            true => Condition::is_not(&column, &value),
            false => Condition::is(&column, &value),
        })
    }

    /// Reads entries with commas between them, up to `close`.
    fn entries(
        &mut self,
        close: &str,
        mut entry: impl FnMut(&mut Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if self.take(close) {
            return Ok(());
        }
        loop {
            entry(self)?;
            if self.take(close) {
                return Ok(());
            }
            if !self.take(",") {
                return Err(self.error_ahead(&format!("expected a comma or {close}")));
            }
        }
    }

    fn object(&mut self) -> Result<Object, Failure> {
        let mut object = Object::default();
        self.expect("{")?;
        self.entries("}", |parser| {
            if parser.take("...") {
                if parser.scopes == 0 {
                    return Err(parser.error("... stands only for the fields of a JSON column"));
                }
                object.takes_rest = true;
                return Ok(());
            }
            let start = parser.at;
            let label = parser.label()?;
            if object.members.iter().any(|member| member.label == label) {
                return Err(parser.error("this field is there twice"));
            }
            parser.skip_space();
            let value_start = parser.at;
            let value = parser.value()?;
            object.members.push(TemplateMember {
                label,
                value,
                span: value_start..parser.at,
                start,
            });
            Ok(())
        })?;
        Ok(object)
    }

    /// A member's name and colon. fastjson writes integer names bare.
    fn label(&mut self) -> Result<String, Failure> {
        let mut name = self.take_while(|c| c.is_ascii_digit() || c == '-');
        if name.is_empty() {
            if !self.rest().starts_with('"') {
                return Err(self.error_ahead("expected a field's name in double quotes"));
            }
            name = self.quoted()?;
        }
        self.expect(":")?;
        Ok(format!("{name}:"))
    }

    fn array(&mut self) -> Result<TemplateNode, Failure> {
        let mut items = Vec::new();
        self.expect("[")?;
        self.entries("]", |parser| {
            items.push(parser.value()?);
            Ok(())
        })?;
        if let [TemplateNode::Literal(class), TemplateNode::Slot(slot)] = &mut items[..]
            && json::is_class_name(class.trim_matches('"').as_bytes())
        {
            slot.wrapper.surround(&format!("[{class},"), "]");
            return Ok(items.remove(1));
        }
        Ok(TemplateNode::Array(items))
    }

    /// The inside of a string, up to its closing quote or one of `stops`.
    fn string_part(&mut self, stops: &[char]) -> Result<&'a str, Failure> {
        let rest = self.rest();
        let mut chars = rest.char_indices();
        while let Some((length, c)) = chars.next() {
            if c == '\\' {
                chars.next();
            } else if c == '"' || stops.contains(&c) {
                self.at += length;
                if !json::is_strict(format!("\"{}\"", &rest[..length]).as_bytes()) {
                    return Err(self.error("this string has a bad escape or a control character"));
                }
                return Ok(&rest[..length]);
            }
        }
        Err(self.error("this string is never closed"))
    }

    /// A string with its quotes, in which `<` is only itself.
    fn quoted(&mut self) -> Result<&'a str, Failure> {
        let start = self.at;
        self.expect("\"")?;
        self.string_part(&[])?;
        self.expect("\"")?;
        Ok(&self.text[start..self.at])
    }

    fn string(&mut self) -> Result<TemplateNode, Failure> {
        self.expect("\"")?;
        let before = self.string_part(&['<'])?;
        if self.take("\"") {
            return Ok(TemplateNode::Literal(format!("\"{before}\"")));
        }
        let literal_bracket = r"for a literal < in a string, write \u003c";
        let mut slot = self
            .slot()
            .map_err(|failure| failure.fix(literal_bracket))?;
        if !fits_in_string(&slot.format) {
            return Err(self.error("this format cannot stand inside a string"));
        }
        let after = self.string_part(&['<'])?;
        if !self.take("\"") {
            let failure = self.error_ahead("a string takes one placeholder");
            return Err(failure.fix(format!("join columns in the query; {literal_bracket}")));
        }
        slot.wrapper = Wrapper {
            before: format!("\"{before}"),
            after: format!("{after}\""),
            in_string: true,
        };
        Ok(TemplateNode::Slot(Box::new(slot)))
    }

    /// A number, `true`, `false`, `null`, or one of fastjson's forms.
    fn word(&mut self) -> Result<TemplateNode, Failure> {
        for (before, after) in FASTJSON_WRAPPERS {
            if self.take(before) {
                let inner = self.value()?;
                self.expect(after)?;
                return self.wrapped(inner, before, after);
            }
        }
        let word = self.take_while(|c| c.is_alphanumeric() || "+-._".contains(c));
        if word.is_empty() {
            return Err(self.error_ahead("expected a value or a placeholder"));
        }
        if !json::is_lenient(word.as_bytes()) {
            let failure = self.error("this is not a JSON value");
            let word = excerpt(word, 40);
            return Err(failure.fix(format!(
                "write <{word}> for a column, or \"{word}\" for text"
            )));
        }
        Ok(TemplateNode::Literal(word.to_owned()))
    }

    fn wrapped(
        &self,
        inner: TemplateNode,
        before: &str,
        after: &str,
    ) -> Result<TemplateNode, Failure> {
        if let TemplateNode::Slot(mut slot) = inner {
            slot.wrapper.surround(before, after);
            return Ok(TemplateNode::Slot(slot));
        }
        Ok(TemplateNode::Literal(format!(
            "{before}{}{after}",
            self.constant(&inner)?
        )))
    }

    /// The JSON of a node that may hold no placeholder.
    fn constant(&self, node: &TemplateNode) -> Result<String, Failure> {
        if !node.outermost().is_empty() {
            return Err(self.error("a placeholder cannot stand here"));
        }
        Ok(node.to_string())
    }

    fn constant_value(&mut self) -> Result<String, Failure> {
        let value = self.value()?;
        self.constant(&value)
    }
}

/// `{"java.util.Date":<at>}` is a wrapper, which a null takes with it.
fn object_or_wrapper(mut object: Object) -> TemplateNode {
    if let [
        TemplateMember {
            label,
            value: TemplateNode::Slot(slot),
            ..
        },
    ] = &mut object.members[..]
        && json::is_class_name(label.trim_matches(['"', ':']).as_bytes())
    {
        slot.wrapper.surround(&format!("{{{label}"), "}");
        return object.members.remove(0).value;
    }
    TemplateNode::Object(object)
}

fn fits_in_string(format: &CellFormat) -> bool {
    match format {
        CellFormat::Date(date) => !matches!(
            date.spelling,
            DateSpelling::Gson(_) | DateSpelling::GsonInstant
        ),
        CellFormat::Json | CellFormat::Each(_) | CellFormat::Within(_) | CellFormat::If(_) => false,
        _ => true,
    }
}
