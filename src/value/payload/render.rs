//! Writes a row through a template.

use super::cell::{self, Cell};
use super::misfit::{Cause, Misfit};
use super::tree::{CellFormat, DateFormat, ITEM, Object, OnNull, Scope, Slot, TemplateNode};
use crate::json::{self, Field, MAX_DEPTH};
use crate::text::{folded, nearest};
use crate::time::{Moment, Zone};
use crate::value::date::DateSpelling;

/// What the placeholders of one scope draw on.
struct ScopeCells<'a> {
    cells: &'a [Cell<'a>],
    /// The members of a JSON object that no placeholder takes.
    rest: &'a [Field<'a>],
    /// The indexes of the names that a JSON object lacks.
    absent: &'a [usize],
    zone: &'a Zone,
}

#[derive(PartialEq, Eq)]
enum Wrote {
    Value,
    /// The member is to be left out.
    Nothing,
}

impl TemplateNode {
    pub(super) fn write_or_null(
        &self,
        cells: &[Cell],
        zone: &Zone,
        out: &mut Vec<u8>,
    ) -> Result<(), Misfit> {
        let row = ScopeCells {
            cells,
            rest: &[],
            absent: &[],
            zone,
        };
        self.write_item(&row, out)
    }

    /// Writes a value that cannot be left out.
    fn write_item(&self, row: &ScopeCells, out: &mut Vec<u8>) -> Result<(), Misfit> {
        if self.write(row, out)? == Wrote::Nothing {
            out.extend_from_slice(b"null");
        }
        Ok(())
    }

    fn write(&self, row: &ScopeCells, out: &mut Vec<u8>) -> Result<Wrote, Misfit> {
        match self {
            TemplateNode::Literal(text) => out.extend_from_slice(text.as_bytes()),
            TemplateNode::Object(object) => object.write(row, out)?,
            TemplateNode::Array(items) => {
                out.push(b'[');
                for item in items {
                    item.write_item(row, out)?;
                    out.push(b',');
                }
                close(b']', out);
            }
            TemplateNode::Slot(slot) => return slot.write(row, out),
            TemplateNode::Unproven(mark) => {
                mark.refuse_if_needed(row.cells, row.zone)?;
                return mark.guess.write(row, out);
            }
        }
        Ok(Wrote::Value)
    }
}

/// Ends a list whose entries each end with a comma.
fn close(bracket: u8, out: &mut Vec<u8>) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

impl Object {
    fn write(&self, row: &ScopeCells, out: &mut Vec<u8>) -> Result<(), Misfit> {
        out.push(b'{');
        for member in &self.members {
            if self.takes_rest
                && let TemplateNode::Slot(slot) = member.value.unmarked()
                && row.absent.contains(&slot.index)
            {
                continue;
            }
            let start = out.len();
            out.extend_from_slice(member.label.as_bytes());
            let wrote = match &member.value {
                TemplateNode::Slot(slot) => slot.write(row, out),
                other => other.write(row, out),
            };
            match wrote.map_err(|misfit| misfit.in_member(&member.name()))? {
                Wrote::Value => out.push(b','),
                Wrote::Nothing => out.truncate(start),
            }
        }
        if self.takes_rest {
            for (name, value) in row.rest {
                json::quote(name, out);
                out.push(b':');
                write_json(value, out)?;
                out.push(b',');
            }
        }
        close(b'}', out);
        Ok(())
    }
}

/// Most wrappers are empty, and copying nothing still costs a call.
#[inline]
fn append(text: &str, out: &mut Vec<u8>) {
    if !text.is_empty() {
        out.extend_from_slice(text.as_bytes());
    }
}

impl Slot {
    /// Whether a cell surely fits it, where that is quicker to tell than by writing.
    #[inline]
    pub(super) fn surely_takes(&self, cell: Cell, zone: &Zone) -> bool {
        match &self.format {
            CellFormat::Own | CellFormat::String => true,
            _ if cell == Cell::Null => true,
            CellFormat::Number(_) => json::is_number(&cell.text()),
            CellFormat::Bool => json::from_boolean_word(&cell.text()).is_some(),
            CellFormat::Date(format) => format.read(&cell.text(), zone).is_ok(),
            _ => false,
        }
    }

    /// What this placeholder alone makes of `cell`, without its wrapper. `None` for null. An `if`
    /// is taken to draw on no other cell.
    pub(in crate::value) fn sample(
        &self,
        cell: Cell,
        zone: &Zone,
    ) -> Result<Option<Vec<u8>>, Misfit> {
        if self.is_null(cell) {
            return Ok(None);
        }
        let mut cells = Vec::new();
        if let CellFormat::If(node) = &self.format {
            let mut add = |slot: &mut Slot| cells.resize(cells.len().max(slot.index + 1), cell);
            node.clone().visit_slots_mut(&mut add);
        }
        let row = ScopeCells {
            cells: &cells,
            rest: &[],
            absent: &[],
            zone,
        };
        let mut out = Vec::new();
        self.write_value(cell, &row, &mut out)?;
        Ok(Some(out))
    }

    #[inline]
    pub(in crate::value) fn is_null(&self, cell: Cell) -> bool {
        if let Cell::Untyped(text) | Cell::Text(text) = cell
            && let Some(null_text) = &self.null_text
            && text == null_text.as_bytes()
        {
            return true;
        }
        if let Some(value) = &self.for_empty
            && cell.is_empty_text()
        {
            return value == "null";
        }
        match self.format {
            CellFormat::Own | CellFormat::String => cell == Cell::Null,
            CellFormat::Json if matches!(cell, Cell::Json(_)) => false,
            _ => cell.is_blank(),
        }
    }

    #[inline]
    fn write(&self, row: &ScopeCells, out: &mut Vec<u8>) -> Result<Wrote, Misfit> {
        let cell = row.cells[self.index];
        let start = out.len();
        append(&self.wrapper.before, out);
        let inside = out.len();
        if self.is_null(cell) {
            match &self.on_null {
                OnNull::Write(fallback) if fallback != "null" => {
                    self.write_literal(fallback, out);
                }
                OnNull::Keep | OnNull::Write(_) => {
                    out.truncate(start);
                    out.extend_from_slice(b"null");
                    return Ok(Wrote::Value);
                }
                OnNull::Omit | OnNull::OmitEmpty => {
                    out.truncate(start);
                    return Ok(Wrote::Nothing);
                }
            }
        } else {
            self.write_value(cell, row, out)
                .map_err(|misfit| self.place(misfit))?;
        }
        if self.on_null == OnNull::OmitEmpty && self.is_empty(cell, &out[inside..], row) {
            out.truncate(start);
            return Ok(Wrote::Nothing);
        }
        append(&self.wrapper.after, out);
        Ok(Wrote::Value)
    }

    /// Between quotes the text `0` looks like the number, so it is judged as it would be without them.
    fn is_empty(&self, cell: Cell, written: &[u8], row: &ScopeCells) -> bool {
        let looks_empty = json::is_empty(written);
        if !looks_empty || !self.wrapper.in_string || self.is_null(cell) {
            return looks_empty;
        }
        let bare = Slot {
            wrapper: Default::default(),
            ..self.clone()
        };
        let mut value = Vec::new();
        bare.write_value(cell, row, &mut value).is_ok() && json::is_empty(&value)
    }

    fn place(&self, misfit: Misfit) -> Misfit {
        match self.format {
            CellFormat::If(_) => misfit,
            _ => misfit.within(&self.column),
        }
    }

    fn write_value(&self, cell: Cell, row: &ScopeCells, out: &mut Vec<u8>) -> Result<(), Misfit> {
        let misfit = |cause| Misfit::new(&cell.text(), cause);
        if let Some(value) = &self.for_empty
            && cell.is_empty_text()
        {
            self.write_literal(value, out);
            return Ok(());
        }
        match (&self.format, cell) {
            (CellFormat::Own, Cell::Json(value)) if !self.wrapper.in_string => {
                write_json(value, out)?
            }
            (CellFormat::Own, Cell::Untyped(text)) if json::is_number(text) => {
                out.extend_from_slice(text);
            }
            (CellFormat::Own | CellFormat::String, _) => self.write_text(&cell.text(), out),
            (CellFormat::Number(decimals), _) => {
                if !cell::write_number(cell, *decimals, out) {
                    return Err(misfit(Cause::NotNumber));
                }
            }
            (CellFormat::Bool, _) => match json::from_boolean_word(&cell.text()) {
                Some(true) => out.extend_from_slice(b"true"),
                Some(false) => out.extend_from_slice(b"false"),
                None => return Err(misfit(Cause::NotBool)),
            },
            (CellFormat::Json, _) => match (cell.json(), cell) {
                (Some(value), _) => write_json(&value, out)?,
                (None, Cell::Json(text)) if !matches!(text, [b'"', b'{' | b'[', ..]) => {
                    out.extend_from_slice(text);
                }
                (None, _) => return Err(misfit(Cause::NotJson)),
            },
            (CellFormat::Date(format), _) => {
                let moment = format.read(&cell.text(), row.zone).map_err(misfit)?;
                self.write_date(format, &format.shown(moment, row.zone), row.zone, out);
            }
            (CellFormat::Enum(entries), _) => {
                let found = enum_value(entries, cell);
                self.write_literal(found.ok_or_else(|| misfit(Cause::NotInEnum))?, out);
            }
            (CellFormat::Each(scope), _) => scope.write_each(cell, row.zone, out)?,
            (CellFormat::Within(scope), _) => scope.write_one(cell, row.zone, out)?,
            (CellFormat::If(node), _) => node.write_item(row, out)?,
        }
        Ok(())
    }

    fn write_text(&self, text: &[u8], out: &mut Vec<u8>) {
        if self.wrapper.in_string {
            json::escape(text, out);
        } else {
            json::quote(text, out);
        }
    }

    fn write_literal(&self, literal: &str, out: &mut Vec<u8>) {
        if self.wrapper.in_string {
            json::escape(&Cell::Json(literal.as_bytes()).text(), out);
        } else {
            out.extend_from_slice(literal.as_bytes());
        }
    }

    fn write_date(&self, format: &DateFormat, moment: &Moment, zone: &Zone, out: &mut Vec<u8>) {
        let zone = format.shown_in.as_ref().unwrap_or(zone);
        let quoted = matches!(format.spelling, DateSpelling::Text(_)) && !self.wrapper.in_string;
        if quoted {
            out.push(b'"');
        }
        format.spelling.write(moment, zone, out);
        if quoted {
            out.push(b'"');
        }
    }
}

fn write_json(value: &[u8], out: &mut Vec<u8>) -> Result<(), Misfit> {
    if json::compact(value, out) >= MAX_DEPTH {
        return Err(Misfit::new(value, Cause::NotJson));
    }
    Ok(())
}

fn enum_value<'a>(entries: &'a [(String, String)], cell: Cell) -> Option<&'a str> {
    let text = cell.text();
    let code = cell.code();
    let is_entry = |key: &[u8]| *key == *text || *key == *code;
    let entry = entries.iter().find(|entry| is_entry(entry.0.as_bytes()))?;
    Some(&entry.1)
}

impl Scope {
    /// A list is a JSON array, or text with commas as `GROUP_CONCAT` makes it.
    fn write_each(&self, cell: Cell, zone: &Zone, out: &mut Vec<u8>) -> Result<(), Misfit> {
        let text = cell.text();
        out.push(b'[');
        if matches!(text.trim_ascii_start(), [b'[' | b'{', ..]) {
            let not_list = || Misfit::new(&text, Cause::NotList);
            let array = cell.json().ok_or_else(not_list)?;
            for item in json::items(&array, 0..array.len()).ok_or_else(not_list)? {
                match Cell::from_json(&array[item]) {
                    Cell::Null => out.extend_from_slice(b"null"),
                    item => self.write_one(item, zone, out)?,
                }
                out.push(b',');
            }
        } else {
            for item in text.split(|byte| *byte == b',') {
                self.write_one(Cell::Untyped(item), zone, out)?;
                out.push(b',');
            }
        }
        close(b']', out);
        Ok(())
    }

    fn write_one(&self, cell: Cell, zone: &Zone, out: &mut Vec<u8>) -> Result<(), Misfit> {
        if self.names == [ITEM] {
            return self.node.write_or_null(&[cell], zone, out);
        }
        let not_object = || Misfit::new(&cell.text(), Cause::NotObject);
        let object = cell.json().ok_or_else(not_object)?;
        let mut rest = json::fields(&object).ok_or_else(not_object)?;
        let mut cells = Vec::with_capacity(self.names.len());
        let mut absent = Vec::new();
        for (index, name) in self.names.iter().enumerate() {
            match take_member(&mut rest, name) {
                Some(value) => cells.push(Cell::from_json(value)),
                None if name == ITEM => cells.push(cell),
                None => {
                    absent.push(index);
                    cells.push(Cell::Null);
                }
            }
        }
        if let Some(cause) = self.misspelled(&absent, &rest) {
            return Err(Misfit::new(&object, cause));
        }
        let row = ScopeCells {
            cells: &cells,
            rest: &rest,
            absent: &absent,
            zone,
        };
        self.node.write_item(&row, out)
    }

    /// An absent member is null, unless an unused one beside it shows a slip in the template.
    fn misspelled(&self, absent: &[usize], rest: &[Field]) -> Option<Cause> {
        let takes_rest = matches!(&self.node, TemplateNode::Object(object) if object.takes_rest);
        if absent.is_empty() || takes_rest {
            return None;
        }
        let lacking = self.node.slots().into_iter();
        lacking
            .filter(|slot| absent.contains(&slot.index) && slot.on_null == OnNull::Keep)
            .find_map(|slot| {
                let unused = rest
                    .iter()
                    .filter_map(|field| str::from_utf8(&field.0).ok());
                Some(Cause::NoMember {
                    wanted: slot.column.clone(),
                    nearest: nearest(&slot.column, unused)?.to_owned(),
                })
            })
    }
}

/// Removes the member of that name, or else of that name in another case, and gives its value.
fn take_member<'a>(fields: &mut Vec<Field<'a>>, name: &str) -> Option<&'a [u8]> {
    let exact = fields.iter().position(|field| *field.0 == *name.as_bytes());
    let at = exact.or_else(|| {
        let wanted = folded(name);
        let is_wanted = |field: &Field| folded(&String::from_utf8_lossy(&field.0)) == wanted;
        fields.iter().position(is_wanted)
    })?;
    Some(fields.remove(at).1)
}
