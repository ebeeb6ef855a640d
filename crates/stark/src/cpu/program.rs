//! Interprets a program on a block of rows at a time, which spreads the cost of decoding.

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use gpu_core::Result;
use rayon::prelude::*;

use super::lanes::{LANES, Lanes, Wide, add, load, mul, store, sub};
use super::{row_tasks, slices};
use crate::air::{Op, Program};
use crate::engine::Run;
use crate::matrix::{Flag, Matrix};
use crate::twiddles::shifted;

const VECTORS: usize = 16;
const BLOCK_ROWS: usize = VECTORS * LANES;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Vector([u32; LANES]);

/// Where a value lives in the scratch vectors. A wide value has its odd lanes `VECTORS` further on.
#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    start: usize,
    /// Zero for a constant, which has one vector for all rows.
    mask: usize,
}

/// Gives each value a slot, reusing those of dead values, and the number of vectors in all.
fn allocate(program: &Program) -> (Vec<Slot>, usize) {
    let mut last_use = vec![0; program.ops.len()];
    for (index, op) in program.ops.iter().enumerate() {
        op.operands().for_each(|operand| last_use[operand as usize] = index);
    }
    let is_wide = |op| usize::from(matches!(op, Op::Widen(_) | Op::MulAdd(..) | Op::Shrink(_)));
    let (mut slots, mut free, mut end) =
        (Vec::<Slot>::new(), [Vec::new(), Vec::new()], program.constants.len());
    for (index, &op) in program.ops.iter().enumerate() {
        for operand in op.operands().map(|operand| operand as usize) {
            if slots[operand].mask != 0 && last_use[operand] == index {
                last_use[operand] = 0;
                free[is_wide(program.ops[operand])].push(slots[operand]);
            }
        }
        slots.push(match op {
            Op::Constant(constant) => Slot { start: constant as usize, mask: 0 },
            Op::Store { .. } | Op::Check { .. } => Slot::default(),
            _ => free[is_wide(op)].pop().unwrap_or_else(|| {
                let start = end;
                end += VECTORS << is_wide(op);
                Slot { start, mask: VECTORS - 1 }
            }),
        });
    }
    (slots, end)
}

pub(super) fn run(simd: Level, run: Run<'_>, out: &mut Matrix, flag: &mut Flag) -> Result<()> {
    let (slots, vectors) = allocate(run.program);
    let interpreter =
        Interpreter { run, slots, columns: slices(run.columns)?, log_rows: out.log_rows };
    let scratch = || {
        let mut scratch: Vec<_> =
            run.program.constants.iter().map(|&constant| Vector([constant; LANES])).collect();
        // Slack, so that any slot can be borrowed as a wide one.
        scratch.resize(vectors + 2 * VECTORS, Vector([0; LANES]));
        scratch
    };
    let failures = row_tasks(out)?.map_init(scratch, |scratch, (rows, mut out)| {
        let scratch = Cell::from_mut(&mut scratch[..]).as_slice_of_cells();
        let blocks = rows.clone().step_by(BLOCK_ROWS);
        blocks.filter_map(|first| dispatch!(simd, simd => interpreter.block(simd, scratch, first, &mut out, first - rows.start))).min()
    });
    flag.raise(failures.flatten().min())
}

struct Interpreter<'a> {
    run: Run<'a>,
    slots: Vec<Slot>,
    columns: Vec<&'a [u32]>,
    log_rows: u32,
}

/// One value of every row of the block.
#[derive(Clone, Copy)]
struct Register<'a, S> {
    simd: S,
    vectors: &'a [Cell<Vector>; 2 * VECTORS],
    mask: usize,
}

impl<S: Simd> Register<'_, S> {
    #[inline(always)]
    fn get(self, i: usize) -> Lanes<S> {
        self.vectors[i & self.mask].get().0.simd_into(self.simd)
    }

    #[inline(always)]
    fn set(self, i: usize, value: Lanes<S>) {
        self.vectors[i].set(Vector(value.into()));
    }

    #[inline(always)]
    fn get_wide(self, i: usize) -> Wide<S> {
        let odd: Lanes<S> = self.vectors[VECTORS + i].get().0.simd_into(self.simd);
        Wide(self.get(i).bitcast(), odd.bitcast())
    }

    #[inline(always)]
    fn set_wide(self, i: usize, value: Wide<S>) {
        self.set(i, value.0.bitcast());
        self.set(VECTORS + i, value.1.bitcast());
    }
}

impl Interpreter<'_> {
    /// Runs the rows from `first`, which are at `at` in `out`. Gives the first failed check and row.
    #[inline(always)]
    fn block<S: Simd>(
        &self,
        simd: S,
        scratch: &[Cell<Vector>],
        first: usize,
        out: &mut [&mut [u32]],
        at: usize,
    ) -> Option<(usize, usize)> {
        let rows = 1 << self.log_rows;
        let register = |value: u32| {
            let Slot { start, mask } = self.slots[value as usize];
            Register {
                simd,
                vectors: scratch[start..].first_chunk().expect("the scratch has slack"),
                mask,
            }
        };
        let mut failure = None;
        let mut shifts: Vec<(u32, [u32; BLOCK_ROWS])> = Vec::new();
        for (op, index) in self.run.program.ops.iter().zip(0..) {
            let result = register(index);
            // Binds the operands' registers, and evaluates the expression for each vector `$i`.
            macro_rules! compute {
                ($set:ident, $i:ident $(, $operand:ident)* => $value:expr) => {{
                    $(let $operand = register($operand);)*
                    for $i in 0..VECTORS {
                        result.$set($i, $value);
                    }
                }};
            }
            match *op {
                Op::Constant(_) => {}
                Op::Load { input, offset: 0 } => {
                    let column = &self.columns[input as usize][first..];
                    compute!(set, i => load(simd, column, i * LANES));
                }
                Op::Load { input, offset } => {
                    let known =
                        shifts.iter().position(|shift| shift.0 == offset).unwrap_or(shifts.len());
                    if known == shifts.len() {
                        let row = |row: usize| {
                            shifted(((first + row) % rows) as u32, self.log_rows, offset)
                        };
                        shifts.push((offset, std::array::from_fn(row)));
                    }
                    let (column, rows) = (self.columns[input as usize], &shifts[known].1);
                    compute!(set, i => Lanes::from_fn(simd, |lane| column[rows[i * LANES + lane] as usize]));
                }
                Op::Halves(a, b) => compute!(set, i, a, b => {
                    let row = Lanes::from_fn(simd, |lane| lane as u32) + (first + i * LANES) as u32;
                    row.simd_lt(rows as u32 / 2).select(a.get(i), b.get(i))
                }),
                Op::Add(a, b) => compute!(set, i, a, b => add(a.get(i), b.get(i))),
                Op::Sub(a, b) => compute!(set, i, a, b => sub(a.get(i), b.get(i))),
                Op::Mul(a, b) => compute!(set, i, a, b => mul(a.get(i), b.get(i))),
                Op::Widen(a) => compute!(set_wide, i, a => Wide::new(a.get(i))),
                Op::MulAdd(None, a, b) => {
                    compute!(set_wide, i, a, b => Wide::product(a.get(i), b.get(i)))
                }
                Op::MulAdd(Some(sum), a, b) => {
                    compute!(set_wide, i, sum, a, b => sum.get_wide(i).mul_add(a.get(i), b.get(i)))
                }
                Op::Shrink(a) => compute!(set_wide, i, a => a.get_wide(i).shrink()),
                Op::Reduce(a) => compute!(set, i, a => a.get_wide(i).reduce()),
                Op::Store { output, value } => {
                    let (value, column) = (register(value), &mut out[output as usize][at..]);
                    for i in 0..VECTORS {
                        let before = if self.run.accumulate {
                            load(simd, column, i * LANES)
                        } else {
                            Lanes::splat(simd, 0)
                        };
                        store(add(before, value.get(i)), column, i * LANES);
                    }
                }
                Op::Check { item, value } => {
                    let (value, mut any) = (register(value), Lanes::splat(simd, 0));
                    for i in 0..VECTORS {
                        any |= value.get(i);
                    }
                    if any.reduce_max() != 0 {
                        let row = (0..BLOCK_ROWS.min(rows))
                            .find(|row| value.get(row / LANES)[row % LANES] != 0);
                        failure = row
                            .map(|row| (item as usize, first + row))
                            .into_iter()
                            .chain(failure)
                            .min();
                    }
                }
            }
        }
        failure
    }
}
