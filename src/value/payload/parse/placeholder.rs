//! What stands between `<` and `>`: a column, its format and its options.

use super::{Parser, is_bare};
use crate::error::Failure;
use crate::text::nearest;
use crate::time::{DayOrder, Pattern, Zone};
use crate::value::date::{DateSpelling, RFC3339_UTC};
use crate::value::payload::tree::{
    CellFormat, DateFormat, Decimals, OnNull, Scope, Slot, TemplateNode,
};

const PLAIN_FORMATS: [&str; 4] = ["string", "number", "bool", "json"];

impl Parser<'_> {
    pub(super) fn slot_with_suffix(&mut self) -> Result<TemplateNode, Failure> {
        let mut slot = self.slot()?;
        if self.rest().starts_with(['L', 'D', 'F', 'S', 'B']) {
            slot.wrapper.surround("", &self.rest()[..1]);
            self.at += 1;
        }
        Ok(TemplateNode::Slot(Box::new(slot)))
    }

    pub(super) fn slot(&mut self) -> Result<Slot, Failure> {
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
    pub(super) fn name(&mut self, what: &str) -> Result<String, Failure> {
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
