//! Non-negative numbers with the precision of an `f64` and a range that no circuit exhausts.
//!
//! `cuda/wide.cuh` performs the same roundings in the same order. Nothing here branches, so loops
//! over rows become vector instructions.

use std::f64::consts::LN_2;
use std::ops::Mul;

use crate::gpu::params::{EXPONENT_UNIT, ZERO_EXPONENT};

/// `mantissa * 2^(EXPONENT_UNIT * exponent)`. Normalised, the mantissa is 0, NaN or in
/// `[1, 2^EXPONENT_UNIT)`, so an operation's inputs multiply without overflow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wide {
    pub(super) mantissa: f64,
    pub(super) exponent: i32,
}

/// Whether a number is finite and not negative.
#[inline(always)]
pub(crate) fn is_weight(weight: f64) -> bool {
    (0.0..f64::INFINITY).contains(&weight)
}

/// 2^n, for n in -1022..=1023.
#[inline(always)]
fn power_of_two(n: i32) -> f64 {
    f64::from_bits(((n + 1023) as u64) << 52)
}

impl Mul for Wide {
    type Output = Self;

    /// Not normalised.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { mantissa: self.mantissa * other.mantissa, exponent: self.exponent + other.exponent }
    }
}

impl Wide {
    /// NaN for a weight that is negative, infinite or NaN.
    #[inline(always)]
    fn from_weight(weight: f64) -> Self {
        let checked = if is_weight(weight) { weight.abs() } else { f64::NAN };
        let exponent = if checked < 1.0 { -2 } else { 0 };
        Self { mantissa: checked * power_of_two(-EXPONENT_UNIT * exponent), exponent }.normalised()
    }

    /// For a mantissa that is 0, NaN or at least 2^-896.
    #[inline(always)]
    pub(super) fn normalised(self) -> Self {
        let binary = (self.mantissa.to_bits() >> 52 & 0x7ff) as i32 - 1023;
        let shift = (binary >> EXPONENT_UNIT.ilog2()).clamp(-7, 7);
        Self {
            mantissa: self.mantissa * power_of_two(-EXPONENT_UNIT * shift),
            exponent: if self.mantissa == 0.0 { ZERO_EXPONENT } else { self.exponent + shift },
        }
    }

    /// `self / 2^(EXPONENT_UNIT * exponent)`, for an `exponent` not below its own.
    #[inline(always)]
    fn aligned(self, exponent: i32) -> f64 {
        let half = power_of_two(EXPONENT_UNIT / 2 * (self.exponent - exponent).max(-15));
        self.mantissa * half * half
    }

    /// The normalised sum, and the smaller term's part of it, negated if that is `other`.
    #[inline(always)]
    pub(super) fn sum(self, other: Self) -> (Self, f64) {
        let exponent = self.exponent.max(other.exponent);
        let (x, y) = (self.aligned(exponent), other.aligned(exponent));
        let total = x + y;
        let share = if x <= y { x } else { -y } / if total == 0.0 { 1.0 } else { total };
        (Self { mantissa: total, exponent }.normalised(), share)
    }

    /// The natural logarithm. What an `f64` can hold goes through `ln` whole, so nothing cancels.
    pub(super) fn ln(self) -> f64 {
        let near = self.exponent.clamp(-6, 6);
        (self.mantissa * power_of_two(EXPONENT_UNIT * near)).ln()
            + f64::from(self.exponent - near) * (f64::from(EXPONENT_UNIT) * LN_2)
    }
}

/// Divides `flow` between two terms. Only the larger part comes from a subtraction.
#[inline(always)]
pub(super) fn divide(flow: f64, share: f64) -> (f64, f64) {
    let smaller = flow * share.abs();
    let larger = flow - smaller;
    if share.is_sign_negative() { (larger, smaller) } else { (smaller, larger) }
}

/// A variable's two weights over their sum, then that sum.
#[inline(always)]
pub(super) fn leaf_values([yes, no]: [f64; 2]) -> [Wide; 3] {
    let (yes, no) = (Wide::from_weight(yes), Wide::from_weight(no));
    let (total, _) = yes.sum(no);
    let divisor = if total.mantissa == 0.0 { 1.0 } else { total.mantissa };
    let part = |Wide { mantissa, exponent }| {
        Wide { mantissa: mantissa / divisor, exponent: exponent - total.exponent }.normalised()
    };
    [part(yes), part(no), total]
}

/// The probabilities of a variable's literals, from the flows into them and into their gap.
/// `z` is the mantissa of Z.
#[inline(always)]
pub(super) fn leaf_marginals(weights: [f64; 2], flows: [f64; 3], z: f64) -> [f64; 2] {
    let values = leaf_values(weights);
    let yes = flows[0] + flows[2] * values[0].aligned(0);
    let no = flows[1] + flows[2] * values[1].aligned(0);
    if z > 0.0 { [yes / (yes + no), no / (yes + no)] } else { [z; 2] }
}
