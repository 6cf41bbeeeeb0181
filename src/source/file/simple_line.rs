//! The quick way to cut a CSV record, for the kind that nearly all are: one line, with no blanks
//! around its cells and no quotes inside its quotes. The line is copied whole, not cell by cell.

use crate::search::first_of;
use crate::source::MAX_COLUMNS;
use crate::source::block::Block;

/// Appends the fields of the record that starts `text`, and gives its length with the line's end.
/// For any other kind of record it adds nothing.
#[inline]
pub fn fields(text: &[u8], delimiter: u8, has_quoting: bool, block: &mut Block) -> Option<usize> {
    let line = &text[..memchr::memchr2(b'\n', b'\r', text)?];
    let first = block.fields.len();
    if cut(line, delimiter, has_quoting, block).is_none()
        || block.fields.len() - first > MAX_COLUMNS
    {
        block.fields.truncate(first);
        return None;
    }
    block.bytes.extend_from_slice(line);
    Some(line.len() + 1)
}

/// Notes where each cell will be once the line is in the block.
#[inline(never)]
fn cut(line: &[u8], delimiter: u8, has_quoting: bool, block: &mut Block) -> Option<()> {
    let base = block.bytes.len();
    let mut start = 0;
    loop {
        let rest = &line[start..];
        let length;
        if has_quoting && rest.first() == Some(&b'"') {
            let inside = first_of([b'"'], &rest[1..])?;
            length = inside + 2;
            // `""` has to be marked as text.
            if inside == 0 || rest.get(length).is_some_and(|next| *next != delimiter) {
                return None;
            }
            block
                .fields
                .push(base + start + 1..base + start + 1 + inside);
        } else {
            length = first_of([delimiter], rest).unwrap_or(rest.len());
            if let [0..=b' ', ..] | [.., 0..=b' '] = rest[..length] {
                return None;
            }
            block.fields.push(base + start..base + start + length);
        }
        if length == rest.len() {
            return Some(());
        }
        start += length + 1;
    }
}
