//! The innermost loops: each operation of the tape, on `ROWS` rows at once.

use super::Batch;
use super::wide::{Wide, divide, leaf_marginals, leaf_values};
use crate::Plan;
use crate::gpu::params::{ONE, Op, PRODUCT, ZERO};

/// The slots of `ROWS` rows.
#[derive(Debug)]
pub(crate) struct Tile<const ROWS: usize> {
    /// Longer than the slots need, so that they can start on a cache line.
    reals: Vec<f64>,
    exponents: Vec<[i32; ROWS]>,
}

struct Slots<'a, const ROWS: usize> {
    reals: &'a mut [[f64; ROWS]],
    exponents: &'a mut [[i32; ROWS]],
}

impl<const ROWS: usize> Tile<ROWS> {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            reals: vec![0.0; (plan.slots + 1) * ROWS],
            exponents: vec![[0; ROWS]; plan.wide_slots],
        }
    }

    /// Evaluates between 1 and `ROWS` rows.
    #[inline(always)]
    pub(super) fn run(&mut self, plan: &Plan, batch: Batch) {
        let skip = self.reals.as_ptr().align_offset(size_of::<[f64; ROWS]>()).min(ROWS);
        let reals = self.reals[skip..].as_chunks_mut().0;
        let mut slots = Slots { reals, exponents: &mut self.exponents };
        slots.reals[ONE as usize] = [1.0; ROWS];
        slots.enter(plan, &batch);
        let (forward, backward) = plan.ops.split_at(plan.starts[plan.forward_levels] as usize);
        for op in forward {
            slots.forward(op);
        }
        for op in backward {
            slots.backward(op);
        }
        slots.leave(plan, batch);
    }
}

/// A wide number for each row.
#[derive(Clone, Copy)]
struct Lanes<const ROWS: usize> {
    mantissas: [f64; ROWS],
    exponents: [i32; ROWS],
}

impl<const ROWS: usize> Lanes<ROWS> {
    const ZERO: Self = Self { mantissas: [0.0; ROWS], exponents: [0; ROWS] };

    #[inline(always)]
    fn get(&self, row: usize) -> Wide {
        Wide { mantissa: self.mantissas[row], exponent: self.exponents[row] }
    }

    #[inline(always)]
    fn set(&mut self, row: usize, value: Wide) {
        (self.mantissas[row], self.exponents[row]) = (value.mantissa, value.exponent);
    }
}

/// A variable's weights in each row. Rows past the batch repeat its last.
#[inline(always)]
fn column<const ROWS: usize>(plan: &Plan, batch: &Batch, variable: usize) -> [[f64; 2]; ROWS] {
    let mut weights = [[0.0; 2]; ROWS];
    for (row, pair) in weights.iter_mut().enumerate() {
        *pair = batch.weights[row.min(batch.ln_z.len() - 1) * plan.leaves.len() + variable];
    }
    weights
}

#[expect(clippy::needless_range_loop, reason = "loops over rows index several arrays alike")]
impl<const ROWS: usize> Slots<'_, ROWS> {
    #[inline(always)]
    fn load(&self, slot: u32) -> Lanes<ROWS> {
        Lanes { mantissas: self.reals[slot as usize], exponents: self.exponents[slot as usize] }
    }

    #[inline(always)]
    fn store(&mut self, slot: u32, value: Lanes<ROWS>) {
        self.reals[slot as usize] = value.mantissas;
        self.exponents[slot as usize] = value.exponents;
    }

    #[inline(always)]
    fn enter(&mut self, plan: &Plan, batch: &Batch) {
        for (variable, leaf) in plan.leaves.iter().enumerate() {
            let weights = column::<ROWS>(plan, batch, variable);
            let mut values = [Lanes::ZERO; 3];
            for row in 0..ROWS {
                let [yes, no, total] = leaf_values(weights[row]);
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
    fn term(&self, slots: &[u32]) -> Lanes<ROWS> {
        let (mut a, b, c) = (self.load(slots[0]), self.load(slots[1]), self.load(slots[2]));
        for row in 0..ROWS {
            a.set(row, a.get(row) * b.get(row) * c.get(row));
        }
        a
    }

    #[inline(always)]
    fn forward(&mut self, op: &Op) {
        let (a, b) = (self.term(&op.inputs[..3]), self.term(&op.inputs[3..]));
        let mut out = Lanes::ZERO;
        if op.share == PRODUCT {
            for row in 0..ROWS {
                out.set(row, (a.get(row) * b.get(row)).normalised());
            }
        } else {
            let mut shares = [0.0; ROWS];
            for row in 0..ROWS {
                let (sum, share) = a.get(row).sum(b.get(row));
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
    fn inflow(&self, slots: &[u32]) -> [f64; ROWS] {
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
            out[row] += rest[row];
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
    fn leave(&self, plan: &Plan, batch: Batch) {
        let z = self.load(plan.total);
        for (row, ln_z) in batch.ln_z.iter_mut().enumerate() {
            *ln_z = z.get(row).ln();
        }
        if batch.marginals.is_empty() {
            return;
        }
        for (variable, leaf) in plan.leaves.iter().enumerate() {
            let mut pairs = column::<ROWS>(plan, &batch, variable);
            let [yes, no, gap] = leaf.flows.map(|slot| self.reals[slot as usize]);
            for row in 0..ROWS {
                pairs[row] =
                    leaf_marginals(pairs[row], [yes[row], no[row], gap[row]], z.mantissas[row]);
            }
            for row in 0..batch.ln_z.len() {
                batch.marginals[row * plan.leaves.len() + variable] = pairs[row];
            }
        }
    }
}
