//! M31 and QM31 arithmetic on 16 rows at once. Results are always below the modulus.

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};

use crate::gpu::params::P;
use crate::twiddles::{lift, twiddle};
use crate::{QM31, field};

pub(super) const LANES: usize = 16;
const LOW: u64 = u32::MAX as u64;

pub(super) type Lanes<S> = u32x16<S>;
/// The coordinates of 16 QM31 values.
pub(super) type Secure<S> = [Lanes<S>; 4];

/// Builds an array of four by an expression in an index. Unlike a closure, it is always inlined,
/// and so compiled with the caller's instruction set.
macro_rules! each {
    ($k:ident => $value:expr) => {
        [
            {
                let $k = 0;
                $value
            },
            {
                let $k = 1;
                $value
            },
            {
                let $k = 2;
                $value
            },
            {
                let $k = 3;
                $value
            },
        ]
    };
}
pub(super) use each;

/// Makes a small block a function of its own, with the instruction set of `$simd`. It is then
/// optimised once before it is inlined, not at each use, which saves minutes of compile time.
macro_rules! unit {
    ($simd:expr, $body:block) => {
        $simd.vectorize(
            #[inline(always)]
            move || $body,
        )
    };
}
pub(super) use unit;

/// `words[at..]`, padded with zeros where it ends.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32], at: usize) -> Lanes<S> {
    unit!(simd, {
        match words.get(at..at + LANES) {
            Some(words) => Lanes::from_slice(simd, words),
            None => padded(words, at).simd_into(simd),
        }
    })
}

#[cold]
fn padded(words: &[u32], at: usize) -> [u32; LANES] {
    std::array::from_fn(|lane| words.get(at + lane).copied().unwrap_or(0))
}

/// Writes as many lanes as fit to `words[at..]`.
#[inline(always)]
pub(super) fn store<S: Simd>(value: Lanes<S>, words: &mut [u32], at: usize) {
    unit!(value.simd, {
        match words.get_mut(at..at + LANES) {
            Some(words) => value.store_slice(words),
            None => truncated(value.into(), words, at),
        }
    })
}

#[cold]
fn truncated(value: [u32; LANES], words: &mut [u32], at: usize) {
    words.iter_mut().skip(at).zip(value).for_each(|(word, value)| *word = value);
}

/// The values that rows `row..` read in `column`, lifted `doublings` times.
#[inline(always)]
pub(super) fn load_lifted<S: Simd>(
    simd: S,
    column: &[u32],
    row: usize,
    doublings: u32,
) -> Lanes<S> {
    let first = lift(row, doublings);
    match doublings {
        0 => load(simd, column, row),
        1 | 2 => Lanes::from_fn(simd, |lane| {
            column[(first + lift(lane, doublings)) & (column.len() - 1)]
        }),
        _ => u64x8::splat(simd, bytemuck::cast([column[first], column[first + 1]])).bitcast(),
    }
}

/// The doubled twiddles of layer `layer` for 16 consecutive butterflies, from the one at `node`.
#[inline(always)]
pub(super) fn load_twiddles<S: Simd>(simd: S, table: &[u32], layer: u32, node: usize) -> Lanes<S> {
    let pair = node >> (layer + 1);
    if layer > 0 {
        load(simd, table, pair)
    } else if let Some(xs) =
        table[pair / 2..].first_chunk::<8>().filter(|_| pair.is_multiple_of(LANES))
    {
        let signs = Lanes::from_fn(simd, |lane| ((lane ^ lane >> 1) & 1) as u32 * (2 * P));
        Lanes::from_fn(simd, |lane| xs[(lane >> 1) ^ 1]) ^ signs
    } else {
        Lanes::from_fn(simd, |lane| {
            if (pair + lane) / 2 < table.len() { twiddle(table, 0, node + 2 * lane) } else { 0 }
        })
    }
}

#[inline(always)]
fn reduce_once<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.min(x - P)
}

#[inline(always)]
pub(super) fn add<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    unit!(a.simd, { reduce_once(a + b) })
}

#[inline(always)]
pub(super) fn sub<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    unit!(a.simd, { (a - b).min(a - b + P) })
}

/// `a b`, given `2b`. The doubling puts the bits above the 31st, which weigh 1, in the high word.
#[inline(always)]
pub(super) fn mul_doubled<S: Simd>(a: Lanes<S>, doubled: Lanes<S>) -> Lanes<S> {
    unit!(a.simd, {
        let (low, high) = Wide::product(a, doubled).words();
        reduce_once(high + (low >> 1))
    })
}

#[inline(always)]
pub(super) fn mul<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    mul_doubled(a, b + b)
}

/// The inverses of values that are not zero.
#[inline(always)]
pub(super) fn inverse<S: Simd, const N: usize>(x: [Lanes<S>; N]) -> [Lanes<S>; N] {
    // Montgomery's trick: invert the product, and peel the factors off again.
    let mut products = x;
    for i in 1..N {
        products[i] = mul(products[i - 1], x[i]);
    }
    let mut powers = [products[N - 1]; 9];
    for (step, (squarings, factor)) in field::INVERSION_CHAIN.into_iter().enumerate() {
        let mut raised = powers[step];
        for _ in 0..squarings {
            raised = mul(raised, raised);
        }
        powers[step + 1] = mul(raised, powers[factor]);
    }
    let mut rest = powers[8];
    for i in (1..N).rev() {
        products[i] = mul(rest, products[i - 1]);
        rest = mul(rest, x[i]);
    }
    products[0] = rest;
    products
}

/// Sixteen 64-bit sums: those of the even lanes, and those of the odd.
#[derive(Clone, Copy)]
pub(super) struct Wide<S: Simd>(pub(super) u64x8<S>, pub(super) u64x8<S>);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(super) fn new(words: Lanes<S>) -> Self {
        let pairs: u64x8<S> = words.bitcast();
        Self(pairs & LOW, pairs >> 32)
    }

    #[inline(always)]
    pub(super) fn product(a: Lanes<S>, b: Lanes<S>) -> Self {
        unit!(a.simd, {
            let (a, b) = (Self::new(a), Self::new(b));
            Self(a.0 * b.0, a.1 * b.1)
        })
    }

    /// At most four products may be added to a small value.
    #[inline(always)]
    pub(super) fn mul_add(self, a: Lanes<S>, b: Lanes<S>) -> Self {
        unit!(a.simd, {
            let product = Self::product(a, b);
            Self(self.0 + product.0, self.1 + product.1)
        })
    }

    /// A congruent value below 3 · 2³², which counts as small.
    #[inline(always)]
    pub(super) fn shrink(self) -> Self {
        unit!(self.0.simd, {
            Self((self.0 >> 32 << 1) + (self.0 & LOW), (self.1 >> 32 << 1) + (self.1 & LOW))
        })
    }

    #[inline(always)]
    fn words(self) -> (Lanes<S>, Lanes<S>) {
        (((self.0 & LOW) | (self.1 << 32)).bitcast(), ((self.0 >> 32) | (self.1 & !LOW)).bitcast())
    }

    #[inline(always)]
    pub(super) fn reduce(self) -> Lanes<S> {
        unit!(self.0.simd, {
            let (low, high) = self.shrink().words();
            reduce_once((low & P) + (low >> 31) + high + high)
        })
    }
}

/// Multiplication by a constant QM31, as a matrix over M31.
#[derive(Debug, Clone, Copy)]
pub(super) struct Factor([[u32; 4]; 4]);

impl Factor {
    pub(super) fn new(value: QM31) -> Self {
        Self(std::array::from_fn(|k| field::words(field::basis(k) * value)))
    }

    #[inline(always)]
    pub(super) fn times<S: Simd>(&self, simd: S, x: Secure<S>) -> Secure<S> {
        each!(k => {
            let [a, b, c, d] = each!(j => Lanes::splat(simd, self.0[j][k]));
            Wide::product(x[0], a).mul_add(x[1], b).mul_add(x[2], c).mul_add(x[3], d).reduce()
        })
    }
}
