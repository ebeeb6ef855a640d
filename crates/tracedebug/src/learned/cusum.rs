//! Page's cumulative sum of log-likelihood ratios, in integers.

use std::ops::Range;

/// One nat of evidence, or a probability of 1.
pub(super) const ONE: i64 = 1 << 16;

/// The natural logarithm of a ratio of positive numbers, in units of [`ONE`].
pub(super) fn ln_ratio(numerator: i64, denominator: i64) -> i64 {
    /// ln 2, in units of 2^-32.
    const LN_2: i64 = 2_977_044_472;
    ((log2(numerator) - log2(denominator)) * LN_2) >> 32
}

/// Each squaring of the mantissa yields one more bit of its logarithm.
fn log2(value: i64) -> i64 {
    let whole = value.ilog2();
    let mut mantissa = (value as u64) << (63 - whole) >> 32;
    (0..ONE.ilog2()).fold(whole.into(), |bits: i64, _| {
        mantissa = (mantissa * mantissa) >> 31;
        let bit = mantissa >> 32;
        mantissa >>= bit;
        2 * bits + bit as i64
    })
}

/// A rise of the sum from zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rise {
    /// From its first window to one past its peak.
    pub(super) windows: Range<u64>,
    /// The end of the window in which the sum passed the threshold.
    pub(super) detected: Option<u64>,
    pub(super) peak: i64,
}

pub(super) struct Cusum {
    threshold: i64,
    sum: i64,
    rise: Option<Rise>,
    passed: Vec<Rise>,
}

impl Cusum {
    pub(super) fn new(threshold: i64) -> Self {
        Self { threshold, sum: 0, rise: None, passed: Vec::new() }
    }

    /// The most evidence that leaves the threshold unpassed.
    pub(super) fn headroom(&self) -> i64 {
        self.threshold - self.sum
    }

    /// Adds the evidence of some windows. A rise ends at zero, or as far below its peak as the
    /// threshold is high: the same evidence that raises an alarm clears it.
    #[inline]
    pub(super) fn add(&mut self, windows: Range<u64>, evidence: i64) {
        if self.rise.is_none() && evidence <= 0 {
            return;
        }
        let rise =
            self.rise.get_or_insert(Rise { windows: windows.clone(), detected: None, peak: 0 });
        self.sum += evidence;
        if self.sum > rise.peak {
            (rise.peak, rise.windows.end) = (self.sum, windows.end);
        }
        if self.sum > self.threshold {
            rise.detected.get_or_insert(windows.end);
        }
        if self.sum <= 0 || self.sum < rise.peak - self.threshold {
            self.reset();
        }
    }

    pub(super) fn reset(&mut self) {
        self.sum = 0;
        self.passed.extend(self.rise.take().filter(|rise| rise.detected.is_some()));
    }

    /// The rises that passed the threshold.
    pub(super) fn finish(mut self) -> Vec<Rise> {
        self.reset();
        self.passed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_are_right_to_two_units() {
        for (a, b) in (1..2000).flat_map(|a| [(a, 7), (3, a), (a * a * a * 977, ONE)]) {
            let exact = (a as f64 / b as f64).ln() * ONE as f64;
            assert!((ln_ratio(a, b) as f64 - exact).abs() <= 2., "{a}/{b}");
        }
    }
}
