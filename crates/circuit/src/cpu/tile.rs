//! The innermost loops: each operation of the tape, on `ROWS` rows at once.

use super::Batch;
use super::wide::{Wide, divide, leaf_derivative, leaf_marginals, leaf_values};
use crate::gpu::params::{ONE, Op, PRODUCT, ZERO};
use crate::{Plan, Query, Real};

/// The slots of `ROWS` rows.
#[derive(Debug)]
pub(crate) struct Tile<T, const ROWS: usize> {
    /// Longer than the slots need, so that they can start on a cache line.
    reals: Vec<T>,
    exponents: Vec<[i32; ROWS]>,
}

struct Slots<'a, T, const ROWS: usize> {
    reals: &'a mut [[T; ROWS]],
    exponents: &'a mut [[i32; ROWS]],
}

impl<T: Real, const ROWS: usize> Tile<T, ROWS> {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            reals: vec![T::zero(); (plan.slots + 1) * ROWS],
            exponents: vec![[0; ROWS]; plan.wide_slots],
        }
    }

    /// Evaluates between 1 and `ROWS` rows.
    #[inline(always)]
    pub(super) fn run(&mut self, plan: &Plan, batch: Batch<T>) {
        let skip = self.reals.as_ptr().align_offset(size_of::<[T; ROWS]>()).min(ROWS);
        let reals = self.reals[skip..].as_chunks_mut().0;
        let mut slots = Slots { reals, exponents: &mut self.exponents };
        slots.reals[ONE as usize] = [T::one(); ROWS];
        slots.enter(plan, &batch);
        let (forward, backward) = plan.ops.split_at(plan.starts[plan.forward_levels] as usize);
        for op in forward {
            slots.forward(op, plan.query == Query::Explanation);
        }
        for op in backward {
            slots.backward(op);
        }
        slots.leave(plan, batch);
    }
}

/// A wide number for each row.
#[derive(Clone, Copy)]
struct Lanes<T, const ROWS: usize> {
    mantissas: [T; ROWS],
    exponents: [i32; ROWS],
}

impl<T: Real, const ROWS: usize> Lanes<T, ROWS> {
    #[inline(always)]
    fn zero() -> Self {
        Self { mantissas: [T::zero(); ROWS], exponents: [0; ROWS] }
    }

    #[inline(always)]
    fn get(&self, row: usize) -> Wide<T> {
        Wide { mantissa: self.mantissas[row], exponent: self.exponents[row] }
    }

    #[inline(always)]
    fn set(&mut self, row: usize, value: Wide<T>) {
        (self.mantissas[row], self.exponents[row]) = (value.mantissa, value.exponent);
    }
}

/// A variable's weights in each row. Rows past the batch repeat its last.
#[inline(always)]
fn column<T: Real, const ROWS: usize>(
    plan: &Plan,
    batch: &Batch<T>,
    variable: usize,
) -> [[T; 2]; ROWS] {
    let mut weights = [[T::zero(); 2]; ROWS];
    for (row, pair) in weights.iter_mut().enumerate() {
        *pair = batch.weights[row.min(batch.rows - 1) * plan.leaves.len() + variable];
    }
    weights
}

#[expect(clippy::needless_range_loop, reason = "loops over rows index several arrays alike")]
impl<T: Real, const ROWS: usize> Slots<'_, T, ROWS> {
    #[inline(always)]
    fn load(&self, slot: u32) -> Lanes<T, ROWS> {
        Lanes { mantissas: self.reals[slot as usize], exponents: self.exponents[slot as usize] }
    }

    #[inline(always)]
    fn store(&mut self, slot: u32, value: Lanes<T, ROWS>) {
        self.reals[slot as usize] = value.mantissas;
        self.exponents[slot as usize] = value.exponents;
    }

    #[inline(always)]
    fn enter(&mut self, plan: &Plan, batch: &Batch<T>) {
        for (variable, leaf) in plan.leaves.iter().enumerate() {
            let weights = column::<T, ROWS>(plan, batch, variable);
            let mut values = [Lanes::zero(); 3];
            for row in 0..ROWS {
                let [yes, no, total] = leaf_values(weights[row], leaf.is_scaled != 0, plan.query);
                values[0].set(row, yes);
                values[1].set(row, no);
                values[2].set(row, total);
            }
            for (slot, value) in leaf.values.into_iter().zip(values) {
                if slot != ZERO {
                    self.store(slot, value);
                }
            }
        }
    }

    #[inline(always)]
    fn term(&self, slots: &[u32]) -> Lanes<T, ROWS> {
        let (mut a, b, c) = (self.load(slots[0]), self.load(slots[1]), self.load(slots[2]));
        for row in 0..ROWS {
            a.set(row, a.get(row) * b.get(row) * c.get(row));
        }
        a
    }

    #[inline(always)]
    fn forward(&mut self, op: &Op, maximise: bool) {
        let (a, b) = (self.term(&op.inputs[..3]), self.term(&op.inputs[3..]));
        let mut out = Lanes::zero();
        if op.share == PRODUCT {
            for row in 0..ROWS {
                out.set(row, (a.get(row) * b.get(row)).normalised());
            }
        } else {
            let mut shares = [T::zero(); ROWS];
            for row in 0..ROWS {
                let (sum, share) = a.get(row).sum(b.get(row), maximise);
                out.set(row, sum);
                shares[row] = share;
            }
            if op.share > ONE {
                self.reals[op.share as usize] = shares;
            }
        }
        self.store(op.out, out);
    }

    #[inline(always)]
    fn inflow(&self, slots: &[u32]) -> [T; ROWS] {
        let mut sum = self.reals[slots[0] as usize];
        let (b, c) = (self.reals[slots[1] as usize], self.reals[slots[2] as usize]);
        for row in 0..ROWS {
            sum[row] = sum[row] + b[row] + c[row];
        }
        sum
    }

    #[inline(always)]
    fn backward(&mut self, op: &Op) {
        let (mut out, rest) = (self.inflow(&op.inputs[..3]), self.inflow(&op.inputs[3..]));
        for row in 0..ROWS {
            out[row] = out[row] + rest[row];
        }
        if op.share > ONE {
            let mut shares = self.reals[op.share as usize];
            for row in 0..ROWS {
                (shares[row], out[row]) = divide(out[row], shares[row]);
            }
            self.reals[op.share as usize] = shares;
        }
        self.reals[op.out as usize] = out;
    }

    #[inline(always)]
    fn leave(&self, plan: &Plan, batch: Batch<T>) {
        let (roots, variables) = (plan.totals.len(), plan.leaves.len());
        for (index, ln_z) in batch.ln_z.iter_mut().enumerate() {
            *ln_z = self.load(plan.totals[index % roots]).get(index / roots).ln();
        }
        for (index, outlet) in plan.outlets.iter().enumerate() {
            let (z, variable) = (self.load(plan.totals[index / variables]), index % variables);
            let mut pairs = column::<T, ROWS>(plan, &batch, variable);
            if plan.query.needs_derivatives() {
                for side in 0..2 {
                    let derivatives = self.load(outlet.slots[side]);
                    for row in 0..ROWS {
                        pairs[row][side] =
                            leaf_derivative(derivatives.get(row), z.get(row), plan.query);
                    }
                }
            } else {
                let is_scaled = plan.leaves[variable].is_scaled != 0;
                let [yes, no, gap] = outlet.slots.map(|slot| self.reals[slot as usize]);
                for row in 0..ROWS {
                    let flows = [yes[row], no[row], gap[row]];
                    pairs[row] =
                        leaf_marginals(pairs[row], is_scaled, plan.query, flows, z.mantissas[row]);
                }
            }
            for row in 0..batch.rows {
                batch.results[row * plan.outlets.len() + index] = pairs[row];
            }
        }
    }
}
