//! The precisions that fields and operators come in.

use fearless_simd::SimdFloatElement;

/// `f32` or `f64`. Meshes and coefficients are always given in `f64`.
pub trait Real: gpu_core::Real + SimdFloatElement + std::ops::Div<Output = Self> {
    /// The distance from 1 to the next number.
    const EPSILON: Self;
    /// The smallest positive normal number.
    const MIN_POSITIVE: Self;

    /// The nearest number of this precision.
    fn from_f64(value: f64) -> Self;
}

impl Real for f32 {
    const EPSILON: Self = f32::EPSILON;
    const MIN_POSITIVE: Self = f32::MIN_POSITIVE;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const EPSILON: Self = f64::EPSILON;
    const MIN_POSITIVE: Self = f64::MIN_POSITIVE;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}
