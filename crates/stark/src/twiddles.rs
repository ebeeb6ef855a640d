//! Positions in circle domains, and the FFT's twiddles.
//!
//! Position `i` of the domain of `2^n` points is *heap node* `2^n + i`. The butterfly of layer
//! `k > 0` at that node uses table entry `node >> (k + 1)`, the x of a point doubled `k - 1` times,
//! so one table serves every domain and every aligned block of one. Layer 0 uses y, which symmetry
//! derives from layer 1's entries. Entries are doubled, which makes multiplying by them cheaper.

use gpu_core::{Array, Backend};
use rayon::prelude::*;
use stwo::core::circle::{CirclePoint, Coset};
use stwo::core::fields::FieldExpOps;
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::utils::{bit_reverse_index, coset_index_to_circle_domain_index};

use crate::gpu::params::P;
use crate::{M31, Result};

/// Log of the entries that one task computes and inverts together.
const LOG_BATCH: u32 = 10;

/// Where step `step` of a trace of `2^log_rows` rows is stored in its columns. A mask offset of one
/// leads from `storage_row(step, ..)` to `storage_row(step + 1, ..)`, and wraps at the end.
pub fn storage_row(step: usize, log_rows: u32) -> usize {
    bit_reverse_index(
        coset_index_to_circle_domain_index(step % (1 << log_rows), log_rows),
        log_rows,
    )
}

/// The row `offset` steps after `row`, in a domain of `2^log_rows` points.
#[inline(always)]
pub(crate) fn shifted(row: u32, log_rows: u32, offset: u32) -> u32 {
    // Steps are kept in the top bits, where they wrap. Odd steps are stored complemented.
    let unused = 32 - log_rows;
    let flip = |bits: u32, odd: u32| bits ^ (odd & 1).wrapping_neg();
    let step = flip(row.reverse_bits() << 1, row).wrapping_add(offset << unused);
    let odd = step >> unused & 1;
    (flip(step, odd) >> unused << unused >> 1).reverse_bits() | odd
}

/// The row that `row` reads in a column that is `doublings` times lower.
#[inline(always)]
pub(crate) fn lift(row: usize, doublings: u32) -> usize {
    (row >> (doublings + 1) << 1) | (row & 1)
}

/// The doubled twiddle of layer `layer` at heap node `node`, from either table.
#[inline(always)]
pub(crate) fn twiddle(table: &[u32], layer: u32, node: usize) -> u32 {
    match node >> (layer + 1) {
        pair if layer > 0 => table[pair],
        1 => 2 * (P - 1),
        pair => table[(pair >> 1) ^ 1] ^ (((pair ^ (pair >> 1)) & 1) as u32 * (2 * P)),
    }
}

/// The undoubled twiddles of one level of the heap: x on half of a coset, in bit-reversed order.
pub(crate) fn level(level: u32) -> impl IndexedParallelIterator<Item = Vec<M31>> {
    let coset = Coset::half_odds(level + 1);
    let log_batch = level.min(LOG_BATCH);
    let step = coset.step.repeated_double(level - log_batch);
    let next = |&point: &CirclePoint<M31>| Some(point + step);
    let mut offsets: Vec<_> =
        std::iter::successors(Some(CirclePoint::zero()), next).take(1 << log_batch).collect();
    stwo::core::utils::bit_reverse(&mut offsets);
    (0..1 << (level - log_batch)).into_par_iter().map(move |batch| {
        let start = coset.at(bit_reverse_index(batch, level - log_batch));
        offsets.iter().map(|offset| start.x * offset.x - start.y * offset.y).collect()
    })
}

/// Twiddles and their inverses.
#[derive(Debug)]
pub(crate) struct Twiddles {
    pub(crate) forward: Array<u32>,
    pub(crate) inverse: Array<u32>,
}

impl Twiddles {
    /// Tables for domains of up to `2^log_size` points, with `log_size` at least 2.
    pub(crate) fn new(backend: &Backend, log_size: u32) -> Result<Self> {
        let [mut forward, mut inverse] = [(); 2].map(|()| vec![0; 1 << (log_size - 1)]);
        // Entry 0 is no node's x. It gives layer 0 of the four-point domain its y.
        let y = -CanonicCoset::new(2).circle_domain().at(0).y;
        (forward[0], inverse[0]) = (2 * y.0, 2 * y.inverse().0);
        for depth in 0..log_size - 1 {
            let [forward, inverse] = [&mut forward, &mut inverse]
                .map(|table| table[1 << depth..2 << depth].par_chunks_mut(1 << LOG_BATCH));
            (forward, inverse, level(depth)).into_par_iter().for_each(|(forward, inverse, xs)| {
                for (table, values) in [(inverse, &M31::batch_inverse(&xs)), (forward, &xs)] {
                    table.iter_mut().zip(values).for_each(|(entry, value)| *entry = 2 * value.0);
                }
            });
        }
        Ok(Self {
            forward: backend.array_from("twiddles", &forward)?,
            inverse: backend.array_from("twiddles", &inverse)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twiddles_are_the_coordinates_of_upstreams_domains() {
        let twiddles = Twiddles::new(&Backend::cpu(), 14).unwrap();
        let [forward, inverse] =
            [&twiddles.forward, &twiddles.inverse].map(|table| table.host().unwrap());
        for log_size in [1, 2, 3, 4, 14] {
            for row in (0..1 << log_size).step_by(2) {
                let point = CanonicCoset::new(log_size)
                    .circle_domain()
                    .at(bit_reverse_index(row, log_size));
                for layer in (0..log_size).filter(|layer| row % (2 << layer) == 0) {
                    let expected =
                        if layer == 0 { point.y } else { point.repeated_double(layer - 1).x };
                    assert_eq!(twiddle(forward, layer, (1 << log_size) + row), 2 * expected.0);
                    assert_eq!(
                        twiddle(inverse, layer, (1 << log_size) + row),
                        2 * expected.inverse().0
                    );
                }
            }
        }
    }

    #[test]
    fn shifts_follow_the_order_of_steps() {
        for log_rows in 1..7 {
            for (step, offset) in
                (0..1usize << log_rows).flat_map(|step| (-70..70).map(move |offset| (step, offset)))
            {
                let moved = shifted(storage_row(step, log_rows) as u32, log_rows, offset as u32);
                assert_eq!(moved as usize, storage_row(step.wrapping_add_signed(offset), log_rows));
            }
        }
    }
}
