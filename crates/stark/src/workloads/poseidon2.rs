//! The Poseidon2 permutation on 16 elements of M31: x⁵, 8 full rounds and 14 partial ones.
//!
//! The round constants are this crate's own, so it is a workload and not a standard hash.

use std::ops::{Add, AddAssign, Mul};
use std::sync::LazyLock;

use stwo::core::fields::m31::M31;
use stwo::core::vcs::blake2_hash::Blake2sHasher;

pub(super) const WIDTH: usize = 16;
const HALF_FULL_ROUNDS: usize = 4;
const PARTIAL_ROUNDS: usize = 14;
pub(super) const SBOXES: usize = 2 * HALF_FULL_ROUNDS * WIDTH + PARTIAL_ROUNDS;

/// The internal matrix is all ones, plus a diagonal of −2 and then these powers of two.
const DIAGONAL_LOGS: [u32; WIDTH - 1] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 13, 14, 15, 16];

/// Constant `n` is the first little-endian word of Blake2s of the text `poseidon2 n`, reduced.
static CONSTANTS: LazyLock<[M31; SBOXES]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let [a, b, c, d, ..] = Blake2sHasher::hash(format!("poseidon2 {index}").as_bytes()).0;
        M31::reduce(u32::from_le_bytes([a, b, c, d]).into())
    })
});

/// Permutes `state`, leaving each fifth power to `sbox`.
pub(super) fn permute<F>(mut state: [F; WIDTH], mut sbox: impl FnMut(F) -> F) -> [F; WIDTH]
where
    F: Clone + Add<Output = F> + AddAssign<M31> + Mul<M31, Output = F>,
{
    let mut constants = CONSTANTS.iter();
    external(&mut state);
    for round in 0..2 * HALF_FULL_ROUNDS + PARTIAL_ROUNDS {
        let is_partial = (HALF_FULL_ROUNDS..HALF_FULL_ROUNDS + PARTIAL_ROUNDS).contains(&round);
        for (x, &constant) in
            state[..if is_partial { 1 } else { WIDTH }].iter_mut().zip(&mut constants)
        {
            *x += constant;
            *x = sbox(x.clone());
        }
        if is_partial { internal(&mut state) } else { external(&mut state) }
    }
    state
}

/// Multiplies each four by the matrix with rows (2 3 1 1), (1 2 3 1), …, then adds to each element
/// those in the same place of every four.
fn external<F: Clone + Add<Output = F>>(state: &mut [F; WIDTH]) {
    for four in state.as_chunks_mut::<4>().0 {
        let pairs: [F; 4] = std::array::from_fn(|i| four[i].clone() + four[(i + 1) % 4].clone());
        let total = pairs[0].clone() + pairs[2].clone();
        *four =
            std::array::from_fn(|i| total.clone() + pairs[i].clone() + four[(i + 1) % 4].clone());
    }
    let sums: [F; 4] = std::array::from_fn(|i| {
        (1..4).fold(state[i].clone(), |sum, four| sum + state[4 * four + i].clone())
    });
    for (x, sum) in state.iter_mut().zip(sums.iter().cycle()) {
        *x = x.clone() + sum.clone();
    }
}

fn internal<F: Clone + Add<Output = F> + Mul<M31, Output = F>>(state: &mut [F; WIDTH]) {
    let total = state[1..].iter().cloned().fold(state[0].clone(), Add::add);
    let diagonal = [-M31(2)].into_iter().chain(DIAGONAL_LOGS.map(|log| M31(1 << log)));
    for (x, factor) in state.iter_mut().zip(diagonal) {
        *x = total.clone() + x.clone() * factor;
    }
}
