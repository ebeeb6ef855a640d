//! Runs a tape on a GPU, by one of two schedules.

mod levels;
pub(crate) mod params;
mod resident;

use std::ops::Range;

use gpu_core::{Binder, Buffer, Result, Stream, View, ViewMut};

use crate::{Plan, Real};
use levels::Levels;
use params::{BatchView, Leaf, Op, Outlet, THREAD_BYTES, TapeView};
use resident::Resident;

/// Working memory beyond which larger chunks gain nothing.
const AMPLE_BYTES: u64 = 4 << 30;
/// The most rows in a chunk, which keeps every grid within its limits.
const MAX_CHUNK_ROWS: usize = 1 << 16;

/// A plan on the device, with room for a chunk of rows.
#[derive(Debug)]
pub(crate) struct Workspace<T> {
    runner: Runner<T>,
    /// The rows of a chunk.
    chunk: usize,
    /// Where a chunk from the host is held.
    weights: Buffer<T>,
    ln_z: Buffer<f64>,
    results: Buffer<T>,
}

#[derive(Debug)]
struct Runner<T> {
    stream: Stream,
    tape: Tape,
    schedule: Schedule<T>,
}

#[derive(Debug)]
enum Schedule<T> {
    Resident(Resident),
    Levels(Levels<T>),
}

/// The arrays of a plan, whose slot numbers the kernels trust.
#[derive(Debug)]
struct Tape {
    ops: Buffer<Op>,
    starts: Buffer<u32>,
    leaves: Buffer<Leaf>,
    totals: Buffer<u32>,
    outlets: Buffer<Outlet>,
    forward_levels: u32,
    query: u32,
}

/// At least one row, with arrays of the lengths that the plan implies.
struct Batch<'a, T> {
    rows: usize,
    weights: View<'a, T>,
    ln_z: ViewMut<'a, f64>,
    results: Option<ViewMut<'a, T>>,
}

/// The device memory in which a plan can be run on any GPU.
pub(crate) fn least_bytes(plan: &Plan) -> u64 {
    let tape = size_of_val(&*plan.ops) + size_of_val(&*plan.starts) + size_of_val(&*plan.leaves);
    let exits = size_of_val(&*plan.totals) + size_of_val(&*plan.outlets);
    (tape + exits) as u64 + plan.row_bytes::<f64>() + plan.array_bytes::<f64>()
}

impl<T: Real> Workspace<T> {
    pub(crate) fn new(stream: &Stream, plan: &Plan, rows: usize) -> Result<Self> {
        let tape = Tape {
            ops: stream.buffer_from("circuit operations", &plan.ops)?,
            starts: stream.buffer_from("circuit levels", &plan.starts)?,
            leaves: stream.buffer_from("circuit leaves", &plan.leaves)?,
            forward_levels: plan.forward_levels as u32,
            totals: stream.buffer_from("circuit leaves", &plan.totals)?,
            outlets: stream.buffer_from("circuit leaves", &plan.outlets)?,
            query: plan.query as u32,
        };
        let resident = Resident::fit::<T>(stream.device(), plan);
        let row_bytes =
            plan.array_bytes::<T>() + if resident.is_some() { 0 } else { plan.row_bytes::<T>() };
        // A little is left for the allocator's rounding.
        let room = (stream.device().available()? / 16 * 15).min(AMPLE_BYTES) / row_bytes;
        let chunk = chunk_rows::<T>(rows, (room as usize).min(MAX_CHUNK_ROWS));
        let schedule = match resident {
            Some(resident) => Schedule::Resident(resident),
            None => Schedule::Levels(Levels::new(stream, plan, &tape, chunk)?),
        };
        Ok(Self {
            runner: Runner { stream: stream.clone(), tape, schedule },
            chunk,
            weights: stream.zeros("circuit weights", chunk * plan.weights_per_row())?,
            ln_z: stream.zeros("circuit results", chunk * plan.totals.len())?,
            results: stream.zeros("circuit results", chunk * plan.results_per_row())?,
        })
    }

    /// The lengths have been checked.
    pub(crate) fn run(
        &mut self,
        plan: &Plan,
        weights: View<'_, T>,
        mut ln_z: ViewMut<'_, f64>,
        mut results: Option<ViewMut<'_, T>>,
    ) -> Result<()> {
        let chunk = match self.runner.schedule {
            Schedule::Resident(_) => MAX_CHUNK_ROWS,
            Schedule::Levels(_) => self.chunk,
        };
        for [rows, of_weights, of_ln_z, of_results] in chunks(plan, ln_z.len(), chunk) {
            self.runner.run(Batch {
                rows: rows.len(),
                weights: weights.slice(of_weights)?,
                ln_z: ln_z.slice_mut(of_ln_z)?,
                results: results.as_mut().map(|all| all.slice_mut(of_results)).transpose()?,
            })?;
        }
        Ok(())
    }

    /// The lengths have been checked.
    pub(crate) fn run_from_host(
        &mut self,
        plan: &Plan,
        weights: &[T],
        ln_z: &mut [f64],
        results: &mut [T],
    ) -> Result<()> {
        let stream = self.runner.stream.clone();
        for [rows, of_weights, of_ln_z, of_results] in chunks(plan, ln_z.len(), self.chunk) {
            let mut held_weights = self.weights.slice_mut(..of_weights.len())?;
            let mut held_ln_z = self.ln_z.slice_mut(..of_ln_z.len())?;
            let mut held_results = self.results.slice_mut(..of_results.len())?;
            stream.upload(&weights[of_weights], &mut held_weights)?;
            self.runner.run(Batch {
                rows: rows.len(),
                weights: held_weights.view(),
                ln_z: (&mut held_ln_z).into(),
                results: Some((&mut held_results).into()),
            })?;
            stream.download(&held_ln_z, &mut ln_z[of_ln_z])?;
            stream.download(&held_results, &mut results[of_results])?;
        }
        Ok(())
    }
}

/// The rows that one thread takes of a chunk of `rows`.
fn thread_rows<T>(rows: usize) -> usize {
    let most = THREAD_BYTES as usize / size_of::<T>();
    if rows < most { 1 } else { most }
}

/// The size of equal chunks that cover `rows`, in whole threads' worth and if possible within `room`.
fn chunk_rows<T>(rows: usize, room: usize) -> usize {
    let step = thread_rows::<T>(rows.min(room));
    let (groups, room) = (rows.div_ceil(step), (room / step).max(1));
    groups.div_ceil(groups.div_ceil(room)) * step
}

/// Each chunk's part of the rows, the weights, the `totals` values of ln Z, and the results.
fn chunks(plan: &Plan, totals: usize, chunk: usize) -> impl Iterator<Item = [Range<usize>; 4]> {
    let widths = [1, plan.weights_per_row(), plan.totals.len(), plan.results_per_row()];
    let rows = totals / plan.totals.len();
    (0..rows)
        .step_by(chunk)
        .map(move |first| widths.map(|width| first * width..rows.min(first + chunk) * width))
}

impl<T: Real> Runner<T> {
    fn run(&mut self, batch: Batch<T>) -> Result<()> {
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
            totals: binder.read(&self.totals),
            outlets: binder.read(&self.outlets),
            roots: self.totals.len() as u32,
            query: self.query,
        }
    }
}

impl<T: Real> Batch<'_, T> {
    fn bind(&mut self, binder: &mut Binder) -> BatchView {
        let results = self.results.as_mut().map(|view| binder.write(view).cast());
        BatchView {
            rows: self.rows as u32,
            weights: binder.read(self.weights).cast(),
            ln_z: binder.write(&mut self.ln_z),
            results: results.unwrap_or_default(),
        }
    }
}
