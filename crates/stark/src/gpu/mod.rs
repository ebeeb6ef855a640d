//! The innermost loops on a GPU: one module per `.cu` file, and the kernels generated from AIRs.

mod algebra;
mod cache;
mod fft;
mod hash;
pub(crate) mod params;
mod program;
mod ptx;

use gpu_core::{Binder, Result, Stream, View};
use params::{ColumnsView, Divisor, MAX_COLUMNS};

use crate::QM31;
use crate::air::Program;
use crate::engine::{Absorption, Digest, Engine, Extension, Run, Sampling};
use crate::matrix::{Flag, Matrix, Words};
use crate::twiddles::Twiddles;

const BATCH: usize = MAX_COLUMNS as usize;

#[derive(Debug)]
pub(crate) struct Gpu {
    stream: Stream,
    twiddles: Twiddles,
    kernels: program::Kernels,
}

impl Gpu {
    pub(crate) fn new(stream: &Stream, twiddles: Twiddles) -> Self {
        Self { stream: stream.clone(), twiddles, kernels: program::Kernels::new() }
    }
}

fn views<'a>(columns: impl IntoIterator<Item = Words<'a>>) -> Result<Vec<View<'a, u32>>> {
    columns.into_iter().map(Words::device).collect()
}

/// Binds up to [`BATCH`] columns, to be lifted to `2^log_rows` rows.
fn bind(binder: &mut Binder<'_>, columns: &[View<'_, u32>], log_rows: u32) -> ColumnsView {
    let mut view =
        ColumnsView { columns: [std::ptr::null(); _], lifts: [0; _], count: columns.len() as u32 };
    for (index, &column) in columns.iter().enumerate() {
        view.columns[index] = binder.read(column);
        view.lifts[index] = log_rows.saturating_sub(column.len().ilog2()) as u8;
    }
    view
}

impl Engine for Gpu {
    fn extend(&self, extension: Extension<'_>, target: &mut Matrix, flag: &mut Flag) -> Result<()> {
        fft::extend(self, extension, target, flag)
    }

    fn absorb(&self, absorption: Absorption<'_>, tree: &mut Matrix) -> Result<()> {
        hash::absorb(&self.stream, absorption, tree)
    }

    fn hash_nodes(&self, tree: &mut Matrix) -> Result<Digest> {
        hash::nodes(&self.stream, tree)
    }

    fn grind(&self, seed: Digest, mask: u32, first: u64, count: u64) -> Result<Option<u64>> {
        hash::grind(&self.stream, seed, mask, first, count)
    }

    fn prepare(&self, programs: &[&Program]) -> Result<()> {
        self.kernels.prepare(self.stream.device(), programs)
    }

    fn run(&self, run: Run<'_>, out: &mut Matrix, flag: &mut Flag) -> Result<()> {
        self.kernels.run(&self.stream, run, out, flag)
    }

    fn combine(&self, terms: &[(Words<'_>, QM31)], out: &mut Matrix) -> Result<()> {
        algebra::combine(&self.stream, terms, out)
    }

    fn divide(&self, numerator: &Matrix, divisor: Divisor, out: &mut Matrix) -> Result<()> {
        algebra::divide(self, numerator, divisor, out)
    }

    fn fold(
        &self,
        source: &Matrix,
        challenge: QM31,
        is_circle: bool,
        out: &mut Matrix,
    ) -> Result<()> {
        algebra::fold(self, source, challenge, is_circle, out)
    }

    fn sample(&self, samplings: &[Sampling<'_>]) -> Result<Vec<QM31>> {
        algebra::sample(self, samplings)
    }

    fn run_totals(&self, matrix: &mut Matrix, log_runs: u32) -> Result<Vec<u32>> {
        let mut totals = self.stream.zeros("run totals", 4 << log_runs)?;
        algebra::walk_runs(&self.stream, matrix, &mut totals, None)?;
        self.stream.to_vec(&totals)
    }

    fn run_sums(&self, matrix: &mut Matrix, carries: &[u32], shift: QM31) -> Result<()> {
        let mut carries = self.stream.buffer_from("run totals", carries)?;
        algebra::walk_runs(&self.stream, matrix, &mut carries, Some(shift))
    }

    fn gather(&self, requests: &[(&Matrix, Vec<u32>)]) -> Result<Vec<u32>> {
        algebra::gather(&self.stream, requests)
    }
}
