//! Numbers and booleans as exports spell them, in JSON's own spelling.

use super::is_number;

/// `.55`, `5.`, `+5` or `007` respelled as JSON requires.
pub fn from_loose_number(cell: &[u8]) -> Option<Vec<u8>> {
    let (sign, unsigned): (&[u8], _) = match cell {
        [b'-', rest @ ..] => (b"-", rest),
        [b'+', rest @ ..] => (b"", rest),
        _ => (b"", cell),
    };
    if !matches!(unsigned, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
        return None;
    }
    let is_digits = |text: &[u8]| text.iter().all(u8::is_ascii_digit);
    let zeros = unsigned.iter().take_while(|byte| **byte == b'0').count();
    let digits = &unsigned[zeros..];
    let mut number = sign.to_vec();
    if !digits.first().is_some_and(u8::is_ascii_digit) {
        number.push(b'0');
    }
    number.extend(digits);
    if !digits.is_empty() && unsigned.strip_suffix(b".").is_some_and(is_digits) {
        number.pop();
    }
    is_number(&number).then_some(number)
}

/// `19,90` or `1.234,5` respelled with a decimal point.
pub fn from_decimal_comma(cell: &[u8]) -> Option<Vec<u8>> {
    let comma = memchr::memchr(b',', cell)?;
    let whole = &cell[..comma];
    let fraction = &cell[comma + 1..];
    let grouped = whole
        .split(|byte| *byte == b'.')
        .skip(1)
        .all(|group| group.len() == 3);
    let mut number: Vec<u8> = whole.iter().copied().filter(|byte| *byte != b'.').collect();
    if matches!(whole, b"" | b"-") {
        number.push(b'0');
    }
    number.push(b'.');
    number.extend(fraction);
    (grouped && is_number(&number)).then_some(number)
}

#[inline]
pub fn from_boolean_word(cell: &[u8]) -> Option<bool> {
    let is = |word: &str| cell.eq_ignore_ascii_case(word.as_bytes());
    // MySQL exports a BIT(1) as the byte itself.
    match cell {
        [b'1' | b't' | b'T' | b'y' | b'Y' | 1] => Some(true),
        [b'0' | b'f' | b'F' | b'n' | b'N' | 0] => Some(false),
        _ if is("true") || is("yes") => Some(true),
        _ if is("false") || is("no") => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loose_numbers_keep_their_digits() {
        let respelled = |text: &str| {
            from_loose_number(text.as_bytes()).map(|number| String::from_utf8(number).unwrap())
        };
        for (loose, strict) in [
            (".55", "0.55"),
            ("-.50", "-0.50"),
            ("+5", "5"),
            ("5.", "5"),
            ("0.", "0"),
            ("007", "7"),
            ("00", "0"),
            ("00.10", "0.10"),
            (".5e3", "0.5e3"),
        ] {
            assert_eq!(respelled(loose).as_deref(), Some(strict));
        }
        for text in [".", "-", "+", "+-5", "1.2.", ".e5", "0x10", "1,5"] {
            assert_eq!(respelled(text), None, "{text}");
        }
    }
}
