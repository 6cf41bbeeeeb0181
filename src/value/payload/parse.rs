//! Reads a template, and marks the place where a bad one goes wrong.

use super::tree::{
    CellFormat, Condition, DateFormat, Decimals, Object, OnNull, Scope, Slot, TemplateMember,
    TemplateNode, Test, Wrapper,
};
use crate::error::Failure;
use crate::json::{self, MAX_DEPTH};
use crate::text::{excerpt, nearest, printable};
use crate::time::{DayOrder, Pattern, Zone};
use crate::value::date::{DateSpelling, RFC3339_UTC};

const EXAMPLE: &str = r#"a template looks like '{"id":<id>,"name":<name:string>}'"#;
const PLAIN_FORMATS: [&str; 4] = ["string", "number", "bool", "json"];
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

    fn slot_with_suffix(&mut self) -> Result<TemplateNode, Failure> {
        let mut slot = self.slot()?;
        if self.rest().starts_with(['L', 'D', 'F', 'S', 'B']) {
            slot.wrapper.surround("", &self.rest()[..1]);
            self.at += 1;
        }
        Ok(TemplateNode::Slot(Box::new(slot)))
    }

    fn slot(&mut self) -> Result<Slot, Failure> {
        self.expect("<")?;
        let column = self.name("a column's name")?;
        let mut slot = Slot::new(&column, CellFormat::Own);
        if self.take(":") {
            slot.format = self.format()?;
        }
        while self.option(&mut slot)? {}
        if self.take("??") {
            slot.on_null = OnNull::OmitEmpty;
        } else if self.take("?") {
            slot.on_null = OnNull::Omit;
        } else if self.take("|") {
            slot.on_null = OnNull::Write(self.constant_value()?);
        }
        self.expect(">")?;
        Ok(slot)
    }

    /// A bare word, or any text as a JSON string.
    fn name(&mut self, what: &str) -> Result<String, Failure> {
        self.skip_space();
        if self.rest().starts_with('"') {
            let quoted = self.quoted()?;
            return serde_json::from_str(quoted).map_err(|_| self.error("this is not text"));
        }
        match self.take_while(is_bare) {
            "" => Err(self.error_ahead(&format!("expected {what}"))),
            word => Ok(word.to_owned()),
        }
    }

    fn scope(&mut self) -> Result<Scope, Failure> {
        self.scopes += 1;
        let node = self.value()?;
        self.scopes -= 1;
        Ok(Scope::new(node))
    }

    fn format(&mut self) -> Result<CellFormat, Failure> {
        if self.take("[") {
            let item = self.scope()?;
            self.expect("]")?;
            return Ok(CellFormat::Each(item));
        }
        if self.rest().starts_with(['{', '<']) {
            return self.scope().map(CellFormat::Within);
        }
        let name = self.take_while(is_bare);
        Ok(match name {
            "string" | "text" => CellFormat::String,
            "number" if self.take("(") => CellFormat::Number(self.decimals()?),
            "number" => CellFormat::Number(Decimals::Kept),
            "bool" | "boolean" => CellFormat::Bool,
            "json" => CellFormat::Json,
            "enum" => CellFormat::Enum(self.enum_entries()?),
            "if" => CellFormat::If(self.value()?),
            "date" if self.take("(") => CellFormat::Date(DateFormat::new(self.pattern()?)),
            _ => match DateSpelling::named(name) {
                Some(spelling) => CellFormat::Date(DateFormat {
                    shown_in: (name == RFC3339_UTC).then(Zone::utc),
                    ..DateFormat::new(spelling.clone())
                }),
                None => return Err(self.unknown_format(name)),
            },
        })
    }

    fn unknown_format(&self, name: &str) -> Failure {
        let known: Vec<&str> = PLAIN_FORMATS
            .into_iter()
            .chain(DateSpelling::names())
            .collect();
        let guess = match nearest(name, known.iter().copied()) {
            Some(guess) => format!("did you mean {guess}? "),
            None => String::new(),
        };
        self.error("there is no such format").fix(format!(
            "{guess}the formats are {}, date(PATTERN) and enum(..)",
            known.join(", ")
        ))
    }

    fn decimals(&mut self) -> Result<Decimals, Failure> {
        let Ok(least @ ..=30) = self.take_while(|c| c.is_ascii_digit()).parse() else {
            return Err(self.error("expected a count of decimals up to 30"));
        };
        self.expect(")")?;
        Ok(Decimals::AtLeast(least))
    }

    fn pattern(&mut self) -> Result<DateSpelling, Failure> {
        let start = self.at;
        let text = self.take_while(|c| c != ')');
        self.expect(")")?;
        Pattern::parse(text).map(DateSpelling::Text).map_err(|at| {
            self.at = start + at;
            self.error_ahead("this is not part of a date pattern")
                .fix("the letters are Java's, as in date(yyyy/MM/dd HH:mm:ss.SSS)")
        })
    }

    fn enum_entries(&mut self) -> Result<Vec<(String, String)>, Failure> {
        let mut entries = Vec::new();
        self.expect("(")?;
        self.entries(")", |parser| {
            let cell = parser.name("a cell's text")?;
            parser.expect("=")?;
            entries.push((cell, parser.constant_value()?));
            Ok(())
        })?;
        Ok(entries)
    }

    /// Reads a word after the format, if there is one.
    fn option(&mut self, slot: &mut Slot) -> Result<bool, Failure> {
        self.skip_space();
        match (self.take_while(is_bare), &mut slot.format) {
            ("", _) => return Ok(false),
            ("null", _) => {
                self.expect("=")?;
                slot.null_text = Some(self.name("the text that means null")?);
            }
            ("empty", _) => {
                self.expect("=")?;
                slot.for_empty = Some(self.constant_value()?);
            }
            ("from", CellFormat::Date(format)) => format.from = Some(self.zone()?),
            ("in", CellFormat::Date(format)) => format.shown_in = Some(self.zone()?),
            ("dmy", CellFormat::Date(format)) => format.order = DayOrder::DayFirst,
            ("mdy", CellFormat::Date(format)) => format.order = DayOrder::MonthFirst,
            _ => {
                return Err(self.error("this word does not belong here").fix(
                    "a date takes from ZONE, in ZONE, dmy or mdy; \
                     quote a column's name that has spaces, as in <\"unit price\">",
                ));
            }
        }
        Ok(true)
    }

    fn zone(&mut self) -> Result<Zone, Failure> {
        self.skip_space();
        let name = self.take_while(|c| is_bare(c) || "/+:".contains(c));
        Zone::parse(name).map_err(|failure| Failure {
            fix: failure.fix,
            ..self.error(&failure.message)
        })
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
