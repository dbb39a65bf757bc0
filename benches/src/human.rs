//! Figures as a table gives them.

/// Two significant digits, or the whole number if that has more.
pub fn number(value: f64) -> String {
    let decimals = if value > 0.0 { 1.0 - value.log10().floor() } else { 0.0 };
    format!("{value:.*}", decimals.clamp(0.0, 6.0) as usize)
}

/// Such as `1.5 ms`.
pub fn time(nanoseconds: f64) -> String {
    scaled(nanoseconds, 1000.0, ["ns", "µs", "ms", "s"])
}

/// Such as `32 KiB`.
pub fn bytes(bytes: usize) -> String {
    scaled(bytes as f64, 1024.0, ["B", "KiB", "MiB", "GiB"])
}

fn scaled(value: f64, step: f64, units: [&str; 4]) -> String {
    let power = (value.log(step) as usize).min(units.len() - 1);
    format!("{} {}", number(value / step.powi(power as i32)), units[power])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_two_digits_in_the_largest_unit_that_fits() {
        assert_eq!(
            [0.0, 0.0123, 0.95, 1.26, 1234.4].map(number),
            ["0", "0.012", "0.95", "1.3", "1234"]
        );
        assert_eq!([0.5, 1500.0, 4e12].map(time), ["0.50 ns", "1.5 µs", "4000 s"]);
        assert_eq!([0, 32 << 10].map(bytes), ["0 B", "32 KiB"]);
    }
}
