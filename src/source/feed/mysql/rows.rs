//! The events that hold changed rows.
//!
//! The driver's own reader of rows does not know MariaDB's compressed events, and describes every
//! column again for each row. So rows are walked here, and it reads only the values.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::read::ZlibDecoder;
use mysql_async::Value;
use mysql_async::binlog::value::BinlogValue;
use mysql_async::consts::ColumnType;
use mysql_common::io::ParseBuf;

/// No event can be larger than the largest packet.
const MOST_INFLATED: u64 = 1 << 30;
/// The option which says that a bitmap of patched JSON columns follows.
const PARTIAL_JSON: u64 = 1;
/// The length of the extra header counts its own bytes.
const EXTRA_LENGTH_BYTES: usize = 2;
/// A TIME without its fraction, which takes a byte for two digits.
const TIME_BYTES: usize = 3;
/// How far a MEDIUMINT's sign is from that of an `i64`.
const MEDIUMINT_SHIFT: u32 = i64::BITS - 24;
/// In the first byte of compressed data, the count of the bytes that give its length.
const LENGTH_BYTES_MASK: u8 = 0b111;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowAction {
    Insert,
    Update,
    /// MySQL's update that holds only what changed inside JSON values.
    PartialUpdate,
    Delete,
}

#[derive(Clone, Copy)]
pub struct ColumnForm {
    action: RowAction,
    has_extra_header: bool,
    is_compressed: bool,
}

impl ColumnForm {
    pub fn v1(action: RowAction) -> ColumnForm {
        ColumnForm {
            action,
            has_extra_header: false,
            is_compressed: false,
        }
    }

    pub fn v2(action: RowAction) -> ColumnForm {
        ColumnForm {
            has_extra_header: true,
            ..ColumnForm::v1(action)
        }
    }

    pub fn compressed(self) -> ColumnForm {
        ColumnForm {
            is_compressed: true,
            ..self
        }
    }
}

/// How a column is stored in the log.
#[derive(PartialEq)]
pub struct Storage {
    pub kind: ColumnType,
    pub metadata: Vec<u8>,
    pub is_unsigned: bool,
}

/// The value of each column. `None` where the log leaves it out, or it is JSON or a TIME.
pub type Image = Vec<Option<Value>>;

pub struct RowsEvent<'a> {
    pub table_id: u64,
    form: ColumnForm,
    /// Which columns the rows have. An update has a second set, for after the change.
    present: [&'a [u8]; 2],
    data: &'a [u8],
}

impl<'a> RowsEvent<'a> {
    pub fn parse(form: ColumnForm, event: &'a [u8]) -> Option<RowsEvent<'a>> {
        let mut event = ParseBuf(event);
        let table_id = event.checked_eat_u48_le()?;
        let _flags = event.checked_eat_u16_le()?;
        if form.has_extra_header {
            let length = usize::from(event.checked_eat_u16_le()?);
            event.checked_eat(length.checked_sub(EXTRA_LENGTH_BYTES)?)?;
        }
        let columns = usize::try_from(event.checked_eat_lenenc_int()?).ok()?;
        let first = event.checked_eat(columns.div_ceil(8))?;
        let second = match form.action {
            RowAction::Insert | RowAction::Delete => first,
            RowAction::Update | RowAction::PartialUpdate => event.checked_eat(first.len())?,
        };
        Some(RowsEvent {
            table_id,
            form,
            present: [first, second],
            data: event.0,
        })
    }

    pub fn action(&self) -> RowAction {
        self.form.action
    }

    /// Gives `take` each row, and for an update also the row after it. `None` if they cannot be read.
    pub fn each(
        &self,
        columns: &[Storage],
        mut take: impl FnMut(&Image, Option<&Image>),
    ) -> Option<()> {
        let data = match self.form.is_compressed {
            true => Cow::Owned(inflate(self.data)?),
            false => Cow::Borrowed(self.data),
        };
        let mut data = ParseBuf(&data);
        let mut row = Image::new();
        let mut after = Image::new();
        while !data.is_empty() {
            let left = data.len();
            read_image(&mut data, columns, self.present[0], &mut row)?;
            if self.form.action == RowAction::PartialUpdate {
                skip_json_options(&mut data, columns)?;
            }
            if matches!(
                self.form.action,
                RowAction::Update | RowAction::PartialUpdate
            ) {
                read_image(&mut data, columns, self.present[1], &mut after)?;
                take(&row, Some(&after));
            } else {
                take(&row, None);
            }
            if data.len() == left {
                return None;
            }
        }
        Some(())
    }
}

fn is_set(bits: &[u8], index: usize) -> bool {
    bits.get(index / 8)
        .is_some_and(|byte| byte >> (index % 8) & 1 == 1)
}

fn read_image(
    data: &mut ParseBuf,
    columns: &[Storage],
    present: &[u8],
    image: &mut Image,
) -> Option<()> {
    let count = (0..columns.len()).filter(|at| is_set(present, *at)).count();
    let nulls = data.checked_eat(count.div_ceil(8))?;
    image.clear();
    let mut place = 0;
    for (index, column) in columns.iter().enumerate() {
        if !is_set(present, index) {
            image.push(None);
            continue;
        }
        if is_set(nulls, place) {
            image.push(Some(Value::NULL));
        } else {
            image.push(read_value(data, column).ok()?);
        }
        place += 1;
    }
    Some(())
}

fn read_value(data: &mut ParseBuf, column: &Storage) -> io::Result<Option<Value>> {
    let is_whole = match column.kind {
        ColumnType::MYSQL_TYPE_JSON => data.checked_eat_u32_str().is_some(),
        // The driver's arithmetic overflows on a negative time with a fraction.
        ColumnType::MYSQL_TYPE_TIME2 => {
            let fraction_digits = column.metadata.first().copied().unwrap_or(0);
            data.checked_skip(TIME_BYTES + usize::from(fraction_digits.div_ceil(2)))
        }
        _ => return parse_value(data, column),
    };
    if is_whole {
        Ok(None)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

fn parse_value(data: &mut ParseBuf, column: &Storage) -> io::Result<Option<Value>> {
    let context = (column.kind, &column.metadata[..], column.is_unsigned, false);
    let mut rest = ParseBuf(data.0);
    let value = rest.parse::<BinlogValue>(context)?.try_into().ok();
    data.skip(data.len() - rest.len());
    Ok(match value {
        // The driver does not extend the sign of a MEDIUMINT.
        Some(Value::Int(number))
            if column.kind == ColumnType::MYSQL_TYPE_INT24 && !column.is_unsigned =>
        {
            Some(Value::Int(number << MEDIUMINT_SHIFT >> MEDIUMINT_SHIFT))
        }
        other => other,
    })
}

fn skip_json_options(data: &mut ParseBuf, columns: &[Storage]) -> Option<()> {
    if data.checked_eat_lenenc_int()? & PARTIAL_JSON != 0 {
        let is_json = |column: &&Storage| column.kind == ColumnType::MYSQL_TYPE_JSON;
        data.checked_eat(columns.iter().filter(is_json).count().div_ceil(8))?;
    }
    Some(())
}

/// MariaDB's compression: a byte that says how many bytes of length follow, then zlib.
pub fn inflate(compressed: &[u8]) -> Option<Vec<u8>> {
    let length_bytes = usize::from(compressed.first()? & LENGTH_BYTES_MASK);
    let stream = compressed.get(1 + length_bytes..)?;
    let mut plain = Vec::new();
    let mut decoder = ZlibDecoder::new(stream).take(MOST_INFLATED);
    decoder.read_to_end(&mut plain).ok()?;
    Some(plain)
}
