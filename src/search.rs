//! Finds a byte that is near. Most cells and JSON strings end before a call of `memchr` would pay.

const ONES: u64 = u64::from_le_bytes([0x01; 8]);
const TOP_BITS: u64 = u64::from_le_bytes([0x80; 8]);

/// The place of the first byte that is one of `wanted`. It looks at eight at a time.
#[inline]
pub fn first_of<const N: usize>(wanted: [u8; N], text: &[u8]) -> Option<usize> {
    first_below_or_of(0, wanted, text)
}

/// The place of the first byte that a JSON string cannot hold as it is.
#[inline]
pub fn first_to_escape(text: &[u8]) -> Option<usize> {
    first_below_or_of(b' ', [b'"', b'\\'], text)
}

/// `limit` is at most 128.
#[inline]
fn first_below_or_of<const N: usize>(limit: u8, wanted: [u8; N], text: &[u8]) -> Option<usize> {
    // The first byte that is below the limit is the first to borrow its top bit.
    let below =
        |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & TOP_BITS;
    let mut at = 0;
    while let Some(word) = text[at..].first_chunk::<8>() {
        let word = u64::from_le_bytes(*word);
        let mut found = below(word, limit);
        for byte in &wanted {
            found |= below(word ^ (ONES * u64::from(*byte)), 1);
        }
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    let is_wanted = |byte: &u8| *byte < limit || wanted.iter().any(|wanted| wanted == byte);
    Some(at + text[at..].iter().position(is_wanted)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_memchr() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..10_000 {
            let bytes = (0..rng.usize(..30))
                .map(|_| *rng.choice(b",-+\xac\x00\xff\"\\\x1f aaaaaaa").unwrap());
            let text: Vec<u8> = bytes.collect();
            assert_eq!(first_of([b','], &text), memchr::memchr(b',', &text));
            assert_eq!(first_of([0, 0xff], &text), memchr::memchr2(0, 0xff, &text));
            let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' ');
            assert_eq!(first_to_escape(&text), text.iter().position(is_special));
        }
    }
}
