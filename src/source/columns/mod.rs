//! Gives each CSV column one type for the whole file. An odd cell among numbers makes the column
//! text with a warning, or is refused where it looks like a gap or like a totals or units row.

mod class;
mod doubt;

use super::cell::{self, NullEmpties, Type};
use crate::error::Failure;
use crate::text::{count, excerpt, printable, shell_word};
pub use class::Setting;
use class::{CLASSES, Class, classify, is_dressed_number};
use doubt::Doubt;
pub use doubt::type_flag;

const NUMBERS: &[Class] = &[
    Class::Integer,
    Class::Fraction,
    Class::BareExponent,
    Class::MaybeDotThousands,
    Class::Rounded,
    Class::DecimalComma,
    Class::MaybeCommaThousands,
];
const BOOLS: &[Class] = &[Class::Bool];
const WORDS: &[Class] = &[
    Class::Text,
    Class::Date,
    Class::LetterT,
    Class::LetterF,
    Class::Json,
];

/// A cell that a message can show.
#[derive(Clone)]
pub struct Example {
    pub line: u64,
    pub text: String,
}

/// What a column has held so far.
#[derive(Clone, Default)]
pub struct ColumnTally {
    counts: [u64; CLASSES],
    first: [Option<Example>; CLASSES],
    last_line: [u64; CLASSES],
}

impl ColumnTally {
    #[inline]
    pub fn see(&mut self, cell: &[u8], line: u64, setting: Setting) {
        if cell.is_empty() || cell == cell::NULL_MARK {
            return;
        }
        let class = classify(cell, setting) as usize;
        self.counts[class] += 1;
        self.last_line[class] = line;
        if self.counts[class] == 1 {
            self.keep_first(class, cell, line);
        }
    }

    #[cold]
    fn keep_first(&mut self, class: usize, cell: &[u8], line: u64) {
        let text = excerpt(cell::text(cell), 40);
        self.first[class] = Some(Example { line, text });
    }

    pub fn merge(&mut self, later: ColumnTally) {
        for (class, first) in later.first.into_iter().enumerate() {
            self.counts[class] += later.counts[class];
            self.last_line[class] = self.last_line[class].max(later.last_line[class]);
            self.first[class] = self.first[class].take().or(first);
        }
    }

    fn count(&self, classes: &[Class]) -> u64 {
        classes
            .iter()
            .map(|class| self.counts[*class as usize])
            .sum()
    }

    fn has(&self, class: Class) -> bool {
        self.count(&[class]) > 0
    }

    /// Whether every cell that holds a value is of these classes.
    fn is_all(&self, classes: &[Class]) -> bool {
        let blanks = self.count(&[Class::NullWord, Class::EmptyText]);
        self.count(classes) + blanks == self.counts.iter().sum::<u64>()
    }

    fn earliest(&self, classes: &[Class]) -> Option<&Example> {
        let firsts = classes
            .iter()
            .filter_map(|class| self.first[*class as usize].as_ref());
        firsts.min_by_key(|example| example.line)
    }

    fn last_line(&self, classes: &[Class]) -> u64 {
        let lines = classes.iter().map(|class| self.last_line[*class as usize]);
        lines.max().unwrap_or(0)
    }

    pub fn has_decimal_commas(&self) -> bool {
        self.has(Class::DecimalComma)
    }

    pub fn has_decimal_points(&self) -> bool {
        self.has(Class::Fraction)
    }

    pub fn is_numeric(&self) -> bool {
        self.count(NUMBERS) > 0 && self.is_all(NUMBERS)
    }

    pub fn is_dates(&self) -> bool {
        self.has(Class::Date) && self.is_all(&[Class::Date])
    }
}

/// What the whole file shows, which bears on each column.
#[derive(Clone, Copy)]
pub struct FileFacts {
    pub has_decimal_commas: bool,
    pub has_decimal_points: bool,
    /// Every row has a number for a key, so none is a row of units.
    pub has_numeric_key: bool,
    /// The writer quotes all text, so `""` may be its spelling of null.
    pub is_quoted: bool,
    /// Some cell is `""`.
    pub has_empty_text: bool,
}

pub struct FileColumn<'a> {
    pub name: &'a str,
    pub is_key: bool,
    pub tally: &'a ColumnTally,
    pub file: FileFacts,
}

pub struct TypeVerdict {
    pub kind: Type,
    pub doubt: Option<(Doubt, Example)>,
}

/// The line that stands in the way of a type, and why.
pub type Obstacle = (u64, Failure);

impl FileColumn<'_> {
    pub fn decide(&self) -> Result<TypeVerdict, Obstacle> {
        let tally = self.tally;
        if tally.is_all(&[]) && tally.has(Class::EmptyText) && !self.file.is_quoted {
            return Ok(self.verdict(Type::String, Doubt::NullWord, &[Class::NullWord]));
        }
        if tally.is_all(NUMBERS) {
            return self.numbers();
        }
        if tally.is_all(&[Class::LetterF]) {
            return Ok(self.verdict(Type::Bool, Doubt::OnlyF, &[Class::LetterF]));
        }
        if tally.is_all(BOOLS) || tally.is_all(&[Class::LetterT, Class::LetterF]) {
            return Ok(TypeVerdict::sure(Type::Bool));
        }
        if tally.is_all(&[Class::Json]) {
            return Ok(TypeVerdict::sure(Type::Json));
        }
        self.mixed()
    }

    pub fn null_empties(&self) -> NullEmpties {
        if self.tally.is_dates() {
            NullEmpties::All
        } else if self.file.has_empty_text {
            NullEmpties::Bare
        } else {
            NullEmpties::None
        }
    }

    /// `kind`, with `doubt` if the column has a cell of these classes.
    fn verdict(&self, kind: Type, doubt: Doubt, classes: &[Class]) -> TypeVerdict {
        let example = self.tally.earliest(classes);
        TypeVerdict {
            kind,
            doubt: example.map(|example| (doubt, example.clone())),
        }
    }

    fn numbers(&self) -> Result<TypeVerdict, Obstacle> {
        let tally = self.tally;
        if let Some(example) = tally.earliest(&[Class::MaybeCommaThousands])
            && !tally.has(Class::DecimalComma)
        {
            return Err(self.decimals_or_thousands(example));
        }
        if let Some(example) = tally.earliest(&[Class::MaybeDotThousands]) {
            let is_among_integers = tally.has(Class::Integer) && !self.file.has_decimal_points;
            if self.file.has_decimal_commas || is_among_integers {
                return Err(self.decimals_or_thousands(example));
            }
            if !self.file.has_decimal_points {
                return Ok(self.verdict(
                    Type::Number,
                    Doubt::Thousands,
                    &[Class::MaybeDotThousands],
                ));
            }
        }
        if tally.has(Class::Rounded) || tally.has(Class::Fraction) {
            return Ok(self.verdict(Type::Number, Doubt::Rounded, &[Class::Rounded]));
        }
        Ok(self.verdict(Type::Number, Doubt::Exponent, &[Class::BareExponent]))
    }

    /// A column whose cells are not all of one type.
    fn mixed(&self) -> Result<TypeVerdict, Obstacle> {
        let tally = self.tally;
        let text = self.verdict(Type::String, Doubt::NullWord, &[Class::NullWord]);
        let made_text = |classes: &[Class]| self.verdict(Type::String, Doubt::MadeText, classes);
        let codes = tally.count(&[Class::Code, Class::HexCode]);
        let words = tally.count(WORDS);
        let numeric = tally.count(NUMBERS) + tally.count(&[Class::Formatted]);
        let bools = tally.count(BOOLS);

        if codes > tally.count(&[Class::Fraction, Class::DecimalComma]) {
            let are_few = tally.count(NUMBERS) > codes + words;
            let all_read_as_numbers = tally.has(Class::HexCode) && words == 0;
            if text.doubt.is_none() && (are_few || all_read_as_numbers) {
                return Ok(made_text(&[Class::Code, Class::HexCode]));
            }
            return Ok(text);
        }
        let (kind, usual, other) = if numeric > 0 && numeric >= words + bools {
            (Type::Number, NUMBERS, BOOLS)
        } else if bools > 0 && bools >= words + numeric {
            (Type::Bool, BOOLS, NUMBERS)
        } else {
            let first_text = tally.earliest(&[Class::Text]);
            if numeric > 0 && first_text.is_some_and(|example| is_dressed_number(&example.text)) {
                return Ok(made_text(&[Class::Text]));
            }
            return Ok(text);
        };
        let misfits = tally.earliest(&[Class::Gap, Class::Formatted, Class::Code, Class::Date]);
        match misfits.or_else(|| self.stray_label(usual)) {
            Some(example) => Err(self.misfit(example, kind, usual)),
            None => Ok(made_text(&[WORDS, other, &[Class::HexCode]].concat())),
        }
    }

    /// The column's first text, if it is no value of its own: a number in some dress, or the
    /// label of a totals or units row.
    fn stray_label(&self, usual: &[Class]) -> Option<&Example> {
        let tally = self.tally;
        let example = tally.earliest(&[Class::Text])?;
        let text = &example.text;
        if is_dressed_number(text) || text.split(' ').any(|word| cell::is_total(word.as_bytes())) {
            return Some(example);
        }
        let is_code = !text.contains(' ') && text.contains(|c: char| c.is_ascii_digit());
        let is_above = tally.last_line(&[Class::Text]) < tally.earliest(usual)?.line;
        let is_below = example.line > tally.last_line(usual);
        let is_label = if self.is_key {
            is_above || is_below
        } else {
            is_above && !self.file.has_numeric_key
        };
        (is_label && !is_code).then_some(example)
    }

    fn type_flag(&self, kind: Type) -> String {
        format!(
            "--type {}",
            shell_word(&format!("{}={}", self.name, kind.name()))
        )
    }

    fn decimals_or_thousands(&self, example: &Example) -> Obstacle {
        let message = format!(
            "in column {}, {} is ambiguous: it could have decimals or thousands",
            printable(self.name),
            example.text
        );
        let fix = format!(
            "pass {} to read it as decimals, or export without thousands separators",
            self.type_flag(Type::Number)
        );
        (example.line, Failure::usage(message).fix(fix))
    }

    fn misfit(&self, example: &Example, kind: Type, usual: &[Class]) -> Obstacle {
        let noun = if kind == Type::Bool {
            "boolean"
        } else {
            "number"
        };
        let mut message = format!(
            "column {} holds {}, which is not a plain {noun}",
            printable(self.name),
            example.text
        );
        let fitting = self.tally.count(usual);
        if fitting > 0 {
            message += &format!(", among {}", count(fitting, noun));
        }
        let fix = format!(
            "mend the cell or remove a totals or units row; or pass {} to store the column as text, \
             or {} --skip-bad to leave such rows out",
            self.type_flag(Type::String),
            self.type_flag(kind)
        );
        (example.line, Failure::usage(message).fix(fix))
    }
}

impl TypeVerdict {
    pub fn sure(kind: Type) -> TypeVerdict {
        TypeVerdict { kind, doubt: None }
    }
}
