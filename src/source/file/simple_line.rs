//! The quick way to cut a CSV record, for the kind that nearly all are: one line, with no blanks
//! around its cells and no quotes inside its quotes. The line is copied whole, not cell by cell.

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
#[inline]
fn cut(line: &[u8], delimiter: u8, has_quoting: bool, block: &mut Block) -> Option<()> {
    let base = block.bytes.len();
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let mut start = 0;
    loop {
        let rest = &line[start..];
        let length;
        if has_quoting && rest.first() == Some(&b'"') {
            let inside = find(b'"', &rest[1..])?;
            length = inside + 2;
            // `""` has to be marked as text.
            if inside == 0 || rest.get(length).is_some_and(|next| *next != delimiter) {
                return None;
            }
            block
                .fields
                .push(base + start + 1..base + start + 1 + inside);
        } else {
            length = find(delimiter, rest).unwrap_or(rest.len());
            let cell = &rest[..length];
            if cell.first().is_some_and(is_blank) || cell.last().is_some_and(is_blank) {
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

/// Looks at eight bytes at a time. Most cells end before a call of `memchr` would have paid.
#[inline]
fn find(wanted: u8, text: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([0x01; 8]);
    const TOP_BITS: u64 = u64::from_le_bytes([0x80; 8]);
    let (words, tail) = text.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        // The wanted bytes become zero, and the first zero is the first to borrow its top bit.
        let word = u64::from_le_bytes(*word) ^ (ONES * u64::from(wanted));
        let zeros = word.wrapping_sub(ONES) & !word & TOP_BITS;
        if zeros != 0 {
            return Some(index * 8 + zeros.trailing_zeros() as usize / 8);
        }
    }
    let in_tail = tail.iter().position(|byte| *byte == wanted)?;
    Some(words.len() * 8 + in_tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_where_it_first_is() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..10_000 {
            let bytes = (0..rng.usize(..30)).map(|_| *rng.choice(b",-+\xac\x00\xffaaaaa").unwrap());
            let text: Vec<u8> = bytes.collect();
            assert_eq!(find(b',', &text), memchr::memchr(b',', &text));
        }
    }
}
