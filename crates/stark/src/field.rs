//! QM31 as a vector space over M31.

use crate::gpu::params::Secure;
use crate::{M31, QM31};

/// The element whose coordinate `k` is one: 1, i, u or iu.
pub(crate) fn basis(k: usize) -> QM31 {
    from_words(std::array::from_fn(|index| u32::from(index == k)))
}

pub(crate) fn words(value: QM31) -> [u32; 4] {
    value.to_m31_array().map(|coordinate| coordinate.0)
}

/// The words must be below the modulus.
pub(crate) fn from_words(words: [u32; 4]) -> QM31 {
    QM31::from_m31_array(words.map(M31))
}

impl From<QM31> for Secure {
    fn from(value: QM31) -> Self {
        Self { words: words(value) }
    }
}

impl From<Secure> for QM31 {
    fn from(value: Secure) -> Self {
        from_words(value.words)
    }
}

/// Raises x to p − 2, whose bits are 29 ones, a zero and a one. Each step squares the latest power
/// so many times, and multiplies by an earlier one, x being number 0.
pub(crate) const INVERSION_CHAIN: [(u32, usize); 8] =
    [(1, 0), (2, 1), (4, 2), (8, 3), (8, 3), (4, 2), (1, 0), (2, 0)];
