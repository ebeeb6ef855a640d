//! Runs a tape on a GPU, by one of two schedules.

mod levels;
pub(crate) mod params;
mod resident;

use std::ops::Range;

use gpu_core::{Binder, Buffer, Result, Stream, View, ViewMut};

use crate::Plan;
use levels::Levels;
use params::{BatchView, Leaf, Op, THREAD_ROWS, TapeView};
use resident::Resident;

/// Working memory beyond which larger chunks gain nothing.
const AMPLE_BYTES: u64 = 4 << 30;
/// The most rows in a chunk, which keeps every grid within its limits.
const MAX_CHUNK_ROWS: usize = 1 << 16;

/// A plan on the device, with room for a chunk of rows.
#[derive(Debug)]
pub(crate) struct Workspace {
    runner: Runner,
    /// Where a chunk from the host is held.
    weights: Buffer<f64>,
    ln_z: Buffer<f64>,
    marginals: Buffer<f64>,
}

#[derive(Debug)]
struct Runner {
    stream: Stream,
    tape: Tape,
    schedule: Schedule,
}

#[derive(Debug)]
enum Schedule {
    Resident(Resident),
    Levels(Levels),
}

/// The arrays of a plan, whose slot numbers the kernels trust.
#[derive(Debug)]
struct Tape {
    ops: Buffer<Op>,
    starts: Buffer<u32>,
    leaves: Buffer<Leaf>,
    forward_levels: u32,
    total: u32,
}

/// At least one row, with arrays of the lengths that the plan implies.
struct Batch<'a> {
    weights: View<'a, f64>,
    ln_z: ViewMut<'a, f64>,
    marginals: Option<ViewMut<'a, f64>>,
}

/// The device memory in which a plan can be run on any GPU.
pub(crate) fn least_bytes(plan: &Plan) -> u64 {
    let tape = size_of_val(&*plan.ops) + size_of_val(&*plan.starts) + size_of_val(&*plan.leaves);
    tape as u64 + u64::from(THREAD_ROWS) * (plan.row_bytes() + plan.array_bytes())
}

impl Workspace {
    pub(crate) fn new(stream: &Stream, plan: &Plan, rows: usize) -> Result<Self> {
        let tape = Tape {
            ops: stream.buffer_from("circuit operations", &plan.ops)?,
            starts: stream.buffer_from("circuit levels", &plan.starts)?,
            leaves: stream.buffer_from("circuit leaves", &plan.leaves)?,
            forward_levels: plan.forward_levels as u32,
            total: plan.total,
        };
        let resident = Resident::fit(stream.device(), plan);
        let row_bytes = plan.array_bytes() + if resident.is_some() { 0 } else { plan.row_bytes() };
        // A little is left for the allocator's rounding.
        let room = (stream.device().available()? / 16 * 15).min(AMPLE_BYTES) / row_bytes;
        let chunk = chunk_rows(rows, (room as usize).min(MAX_CHUNK_ROWS));
        let schedule = match resident {
            Some(resident) => Schedule::Resident(resident),
            None => Schedule::Levels(Levels::new(stream, plan, &tape, chunk)?),
        };
        Ok(Self {
            runner: Runner { stream: stream.clone(), tape, schedule },
            weights: stream.zeros("circuit weights", chunk * plan.weights_per_row())?,
            ln_z: stream.zeros("circuit results", chunk)?,
            marginals: stream.zeros("circuit results", chunk * plan.marginals_per_row())?,
        })
    }

    /// The lengths have been checked.
    pub(crate) fn run(
        &mut self,
        plan: &Plan,
        weights: View<'_, f64>,
        mut ln_z: ViewMut<'_, f64>,
        mut marginals: Option<ViewMut<'_, f64>>,
    ) -> Result<()> {
        let chunk = match self.runner.schedule {
            Schedule::Resident(_) => MAX_CHUNK_ROWS,
            Schedule::Levels(_) => self.ln_z.len(),
        };
        for [of_weights, rows, of_marginals] in chunks(plan, ln_z.len(), chunk) {
            self.runner.run(Batch {
                weights: weights.slice(of_weights)?,
                ln_z: ln_z.slice_mut(rows)?,
                marginals: marginals.as_mut().map(|all| all.slice_mut(of_marginals)).transpose()?,
            })?;
        }
        Ok(())
    }

    /// The lengths have been checked.
    pub(crate) fn run_from_host(
        &mut self,
        plan: &Plan,
        weights: &[f64],
        ln_z: &mut [f64],
        marginals: &mut [f64],
    ) -> Result<()> {
        let stream = self.runner.stream.clone();
        for [of_weights, rows, of_marginals] in chunks(plan, ln_z.len(), self.ln_z.len()) {
            let mut held_weights = self.weights.slice_mut(..of_weights.len())?;
            let mut held_ln_z = self.ln_z.slice_mut(..rows.len())?;
            let mut held_marginals = self.marginals.slice_mut(..of_marginals.len())?;
            stream.upload(&weights[of_weights], &mut held_weights)?;
            self.runner.run(Batch {
                weights: held_weights.view(),
                ln_z: (&mut held_ln_z).into(),
                marginals: Some((&mut held_marginals).into()),
            })?;
            stream.download(&held_ln_z, &mut ln_z[rows])?;
            stream.download(&held_marginals, &mut marginals[of_marginals])?;
        }
        Ok(())
    }
}

/// The size of equal chunks that cover `rows`, in whole threads' worth and if possible within `room`.
fn chunk_rows(rows: usize, room: usize) -> usize {
    let step = THREAD_ROWS as usize;
    let (groups, room) = (rows.div_ceil(step), (room / step).max(1));
    groups.div_ceil(groups.div_ceil(room)) * step
}

/// Each chunk's part of the weights, of ln Z and of the marginals.
fn chunks(plan: &Plan, rows: usize, chunk: usize) -> impl Iterator<Item = [Range<usize>; 3]> {
    let widths = [plan.weights_per_row(), 1, plan.marginals_per_row()];
    (0..rows)
        .step_by(chunk)
        .map(move |first| widths.map(|width| first * width..rows.min(first + chunk) * width))
}

impl Runner {
    fn run(&mut self, batch: Batch) -> Result<()> {
        match &mut self.schedule {
            Schedule::Resident(resident) => resident.run(&self.stream, &self.tape, batch),
            Schedule::Levels(levels) => levels.run(&self.stream, &self.tape, batch),
        }
    }
}

impl Tape {
    fn bind(&self, binder: &mut Binder) -> TapeView {
        TapeView {
            ops: binder.read(&self.ops),
            starts: binder.read(&self.starts),
            leaves: binder.read(&self.leaves),
            op_count: self.ops.len() as u32,
            levels: self.starts.len() as u32 - 1,
            forward_levels: self.forward_levels,
            variables: self.leaves.len() as u32,
            total: self.total,
        }
    }
}

impl Batch<'_> {
    fn has_marginals(&self) -> bool {
        self.marginals.as_ref().is_some_and(|marginals| !marginals.is_empty())
    }

    fn bind(&mut self, binder: &mut Binder) -> BatchView {
        BatchView {
            has_marginals: self.has_marginals().into(),
            rows: self.ln_z.len() as u32,
            weights: binder.read(self.weights),
            ln_z: binder.write(&mut self.ln_z),
            marginals: self
                .marginals
                .as_mut()
                .map_or(std::ptr::null_mut(), |view| binder.write(view)),
        }
    }
}
