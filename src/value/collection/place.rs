//! A longitude and a latitude as the score that GEOADD gives them, and back.

use crate::error::Failure;

const BITS: u32 = 26;
const CELLS: f64 = (1u64 << BITS) as f64;
const MOST_LONGITUDE: f64 = 180.0;
/// Where the Web Mercator projection ends.
const MOST_LATITUDE: f64 = 85.051_128_78;

/// The bits of a latitude's cell and a longitude's, in turns. A cell is about 60 cm wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geohash(u64);

impl Geohash {
    pub fn of(longitude: f64, latitude: f64) -> Result<Geohash, Failure> {
        if !(longitude.abs() <= MOST_LONGITUDE && latitude.abs() <= MOST_LATITUDE) {
            return Err(Failure::usage(format!(
                "longitude {longitude}, latitude {latitude} is outside Redis's range"
            ))
            .fix("a longitude is from -180 to 180, and comes first; a latitude is from -85.05 to 85.05"));
        }
        let cell = |degrees: f64, most: f64| {
            ((degrees + most) / (2.0 * most) * CELLS).min(CELLS - 1.0) as u64
        };
        let (east, north) = (
            cell(longitude, MOST_LONGITUDE),
            cell(latitude, MOST_LATITUDE),
        );
        let pair = |bit: u32| ((north >> bit & 1) | (east >> bit & 1) << 1) << (2 * bit);
        Ok(Geohash((0..BITS).map(pair).sum()))
    }

    pub fn of_score(score: &[u8]) -> Option<Geohash> {
        let bits: u64 = str::from_utf8(score).ok()?.parse().ok()?;
        (bits >> (2 * BITS) == 0).then_some(Geohash(bits))
    }

    pub fn score(self) -> Vec<u8> {
        self.0.to_string().into_bytes()
    }

    /// `[longitude,latitude]` of the cell's centre, with enough decimals to give the same cell again.
    pub fn json(self) -> Vec<u8> {
        let centre = |first_bit: u32, most: f64| {
            let bit = |bit: u32| (self.0 >> (2 * bit + first_bit) & 1) << bit;
            ((0..BITS).map(bit).sum::<u64>() as f64 + 0.5) / CELLS * 2.0 * most - most
        };
        let (longitude, latitude) = (centre(1, MOST_LONGITUDE), centre(0, MOST_LATITUDE));
        format!("[{longitude:.6},{latitude:.6}]").into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shown_place_is_in_the_same_cell() {
        let mut rng = fastrand::Rng::with_seed(5);
        let corners = [0, (1 << 52) - 1];
        for bits in (0..20_000).map(|_| rng.u64(..1 << 52)).chain(corners) {
            let [longitude, latitude]: [f64; 2] =
                serde_json::from_slice(&Geohash(bits).json()).unwrap();
            assert_eq!(Geohash::of(longitude, latitude).unwrap(), Geohash(bits));
        }
    }
}
