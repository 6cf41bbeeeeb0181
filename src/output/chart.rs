//! Small charts made of characters.

/// A bar of up to `width` characters. Anything above zero shows.
pub fn bar(value: u64, most: u64, width: usize) -> String {
    "█".repeat((value as f64 / most.max(1) as f64 * width as f64).ceil() as usize)
}

/// One character a value, with a dot for zero.
pub fn sparkline(values: impl Iterator<Item = f64>, most: f64) -> String {
    const LEVELS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    values
        .map(|value| LEVELS[((value / most * 8.0).ceil() as usize).min(8)])
        .collect()
}
