//! Finds a byte that is near. Most cells and JSON strings end before a call of `memchr` would pay.

const ONES: u64 = u64::from_le_bytes([0x01; 8]);
const TOP_BITS: u64 = u64::from_le_bytes([0x80; 8]);

/// The place of the first byte that is one of `wanted`. It looks at eight at a time.
#[inline]
pub fn first_of<const N: usize>(wanted: [u8; N], text: &[u8]) -> Option<usize> {
    let mut at = 0;
    while let Some(word) = text[at..].first_chunk::<8>() {
        let mut found = 0;
        for byte in &wanted {
            // The wanted bytes become zero, and the first zero is the first to borrow its top bit.
            let word = u64::from_le_bytes(*word) ^ (ONES * u64::from(*byte));
            found |= word.wrapping_sub(ONES) & !word & TOP_BITS;
        }
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    let is_wanted = |byte: &u8| wanted.iter().any(|wanted| wanted == byte);
    Some(at + text[at..].iter().position(is_wanted)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_memchr() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..10_000 {
            let bytes = (0..rng.usize(..30)).map(|_| *rng.choice(b",-+\xac\x00\xffaaaaa").unwrap());
            let text: Vec<u8> = bytes.collect();
            assert_eq!(first_of([b','], &text), memchr::memchr(b',', &text));
            assert_eq!(first_of([0, 0xff], &text), memchr::memchr2(0, 0xff, &text));
        }
    }
}
