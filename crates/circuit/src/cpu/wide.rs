//! Non-negative numbers with the precision of an `f32` or `f64` and a range that no circuit exhausts.
//!
//! `cuda/wide.cuh` performs the same roundings in the same order. Nothing here branches on a
//! value, so loops over rows become vector instructions.

use std::f64::consts::LN_2;
use std::ops::Mul;

use crate::gpu::params::ZERO_EXPONENT;
use crate::real::Layout;
use crate::{Query, Real};

/// `mantissa * 2^(UNIT * exponent)`. Normalised, the mantissa is 0, NaN or in `[1, 2^UNIT)`, so an
/// operation's inputs multiply without overflow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wide<T> {
    pub(super) mantissa: T,
    pub(super) exponent: i32,
}

/// Whether a number is finite and not negative.
#[inline(always)]
pub(crate) fn is_weight<T: Real>(weight: T) -> bool {
    (weight >= T::zero()) & (weight < T::infinity())
}

impl<T: Real> Mul for Wide<T> {
    type Output = Self;

    /// Not normalised.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { mantissa: self.mantissa * other.mantissa, exponent: self.exponent + other.exponent }
    }
}

#[inline(always)]
fn divisor<T: Real>(value: T) -> T {
    if value == T::zero() { T::one() } else { value }
}

impl<T: Real> Wide<T> {
    /// NaN for a weight that is negative, infinite or NaN.
    #[inline(always)]
    fn from_weight(weight: T) -> Self {
        let checked = if is_weight(weight) { weight.abs() } else { T::nan() };
        let exponent = if checked < T::one() { -3 } else { 0 };
        Self { mantissa: checked * T::power_of_two(-T::UNIT * exponent), exponent }.normalised()
    }

    /// For a mantissa that is 0, NaN or at least 2^(-7 UNIT).
    #[inline(always)]
    pub(super) fn normalised(self) -> Self {
        let shift = (self.mantissa.binary_exponent() >> T::UNIT.ilog2()).clamp(-7, 7);
        let is_zero = self.mantissa == T::zero();
        Self {
            mantissa: self.mantissa * T::power_of_two(-T::UNIT * shift),
            exponent: if is_zero { ZERO_EXPONENT } else { self.exponent + shift },
        }
    }

    /// `self / 2^(UNIT * exponent)`, for an `exponent` at most 15 below its own.
    #[inline(always)]
    fn aligned(self, exponent: i32) -> T {
        let half = T::power_of_two(T::UNIT / 2 * (self.exponent - exponent).max(-15));
        self.mantissa * half * half
    }

    /// The normalised sum, or the larger term. Also the smaller term's part of that, negated if it
    /// is `other`.
    #[inline(always)]
    pub(super) fn sum(self, other: Self, maximise: bool) -> (Self, T) {
        let exponent = self.exponent.max(other.exponent);
        let (x, y) = (self.aligned(exponent), other.aligned(exponent));
        // A product, so that NaN survives.
        let smaller = if x <= y { x } else { -y } * if maximise { T::zero() } else { T::one() };
        let total = if x <= y { y } else { x } + smaller.abs();
        (Self { mantissa: total, exponent }.normalised(), smaller / divisor(total))
    }

    /// The natural logarithm. What an `f64` can hold goes through `ln` whole, so nothing cancels.
    pub(super) fn ln(self) -> f64 {
        let near = self.exponent.clamp(-6, 6);
        (self.mantissa.into() * f64::power_of_two(T::UNIT * near)).ln()
            + f64::from(self.exponent - near) * (f64::from(T::UNIT) * LN_2)
    }
}

/// Divides `flow` between two terms. Only the larger part comes from a subtraction.
#[inline(always)]
pub(super) fn divide<T: Real>(flow: T, share: T) -> (T, T) {
    let smaller = flow * share.abs();
    let larger = flow - smaller;
    if share.is_sign_negative() { (larger, smaller) } else { (smaller, larger) }
}

/// A variable's two weights over their scale, then that scale, which is NaN if a weight is bad.
#[inline(always)]
pub(super) fn leaf_values<T: Real>(
    [yes, no]: [T; 2],
    is_scaled: bool,
    query: Query,
) -> [Wide<T>; 3] {
    let (yes, no) = (Wide::from_weight(yes), Wide::from_weight(no));
    let (mut scale, _) = yes.sum(no, query == Query::Explanation);
    if !is_scaled {
        scale = Wide { mantissa: scale.mantissa * T::zero() + T::one(), exponent: 0 };
    }
    let part = |weight: Wide<T>| Wide {
        mantissa: weight.mantissa / divisor(scale.mantissa),
        exponent: weight.exponent - scale.exponent,
    };
    [part(yes).normalised(), part(no).normalised(), scale]
}

/// The probabilities of a variable's literals, from the flows into them and into their gap.
/// `z` is the mantissa of Z.
#[inline(always)]
pub(super) fn leaf_marginals<T: Real>(
    weights: [T; 2],
    is_scaled: bool,
    query: Query,
    [mut yes, mut no, gap]: [T; 3],
    z: T,
) -> [T; 2] {
    if is_scaled {
        let values = leaf_values(weights, true, query);
        let best = if weights[0] > weights[1] { T::one() } else { T::zero() };
        let maximise = query == Query::Explanation;
        yes = yes + gap * if maximise { best } else { values[0].aligned(0) };
        no = no + gap * if maximise { T::one() - best } else { values[1].aligned(0) };
    }
    let total = if is_scaled { yes + no } else { T::one() };
    if z > T::zero() { [yes / total, no / total] } else { [z; 2] }
}

/// A derivative of Z, as `query` gives it.
#[inline(always)]
pub(super) fn leaf_derivative<T: Real>(derivative: Wide<T>, z: Wide<T>, query: Query) -> T {
    if query == Query::LnDerivatives {
        return T::rounded(derivative.ln()) + z.mantissa * T::zero();
    }
    let exponent = (derivative.exponent - z.exponent).min(15);
    let ratio = Wide { mantissa: derivative.mantissa / z.mantissa, exponent }.aligned(0);
    if z.mantissa > T::zero() { ratio } else { z.mantissa }
}
