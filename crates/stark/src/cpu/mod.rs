//! The innermost loops on the CPU: rayon's threads, and vectors chosen at run time.

mod algebra;
mod fft;
mod hash;
mod lanes;
mod program;

use std::ops::Range;

use fearless_simd::Level;
use gpu_core::Result;
use rayon::prelude::*;

use crate::QM31;
use crate::air::Program;
use crate::engine::{Absorption, Digest, Engine, Extension, Run, Sampling};
use crate::gpu::params::Divisor;
use crate::matrix::{Flag, Matrix, Words};
use crate::twiddles::Twiddles;

/// Rows per task.
const TASK_ROWS: usize = 2048;

#[derive(Debug)]
pub(crate) struct Cpu {
    level: Level,
    twiddles: Twiddles,
}

impl Cpu {
    pub(crate) fn new(twiddles: Twiddles) -> Self {
        Self { level: Level::new(), twiddles }
    }
}

fn slices<'a>(columns: &[Words<'a>]) -> Result<Vec<&'a [u32]>> {
    columns.iter().map(|column| column.host()).collect()
}

fn columns(matrix: &Matrix) -> Result<Vec<&[u32]>> {
    matrix.columns().map(Words::host).collect()
}

fn columns_mut(matrix: &mut Matrix) -> Result<Vec<&mut [u32]>> {
    Ok(matrix.array.host_mut()?.chunks_mut(1 << matrix.log_rows).collect())
}

/// Cuts `rows` rows of `columns` into tasks: each has its rows, and that part of every column.
fn tasks(
    columns: Vec<&mut [u32]>,
    rows: usize,
) -> impl IndexedParallelIterator<Item = (Range<usize>, Vec<&mut [u32]>)> {
    let mut pieces: Vec<_> =
        columns.into_iter().map(|column| column.chunks_mut(TASK_ROWS)).collect();
    let task = |first: usize| {
        (first..rows.min(first + TASK_ROWS), pieces.iter_mut().flat_map(Iterator::next).collect())
    };
    (0..rows).step_by(TASK_ROWS).map(task).collect::<Vec<_>>().into_par_iter()
}

/// The tasks for all of `matrix`.
fn row_tasks(
    matrix: &mut Matrix,
) -> Result<impl IndexedParallelIterator<Item = (Range<usize>, Vec<&mut [u32]>)>> {
    let rows = 1 << matrix.log_rows;
    Ok(tasks(columns_mut(matrix)?, rows))
}

impl Engine for Cpu {
    fn extend(&self, extension: Extension<'_>, target: &mut Matrix, flag: &mut Flag) -> Result<()> {
        fft::extend(self, extension, target, flag)
    }

    fn absorb(&self, absorption: Absorption<'_>, tree: &mut Matrix) -> Result<()> {
        hash::absorb(self.level, absorption, tree)
    }

    fn hash_nodes(&self, tree: &mut Matrix) -> Result<Digest> {
        hash::nodes(self.level, tree)
    }

    fn grind(&self, seed: Digest, mask: u32, first: u64, count: u64) -> Result<Option<u64>> {
        Ok(hash::grind(self.level, seed, mask, first..first + count))
    }

    fn prepare(&self, _: &[&Program]) -> Result<()> {
        Ok(())
    }

    fn run(&self, run: Run<'_>, out: &mut Matrix, flag: &mut Flag) -> Result<()> {
        program::run(self.level, run, out, flag)
    }

    fn combine(&self, terms: &[(Words<'_>, QM31)], out: &mut Matrix) -> Result<()> {
        algebra::combine(self.level, terms, out)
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
        let values: Result<Vec<_>> =
            samplings.par_iter().map(|sampling| algebra::sample(self, sampling)).collect();
        Ok(values?.concat())
    }

    fn run_totals(&self, matrix: &mut Matrix, log_runs: u32) -> Result<Vec<u32>> {
        let mut totals = vec![0; 4 << log_runs];
        algebra::walk_runs(self.level, matrix, &mut totals, None)?;
        Ok(totals)
    }

    fn run_sums(&self, matrix: &mut Matrix, carries: &[u32], shift: QM31) -> Result<()> {
        algebra::walk_runs(self.level, matrix, &mut carries.to_vec(), Some(shift))
    }

    fn gather(&self, requests: &[(&Matrix, Vec<u32>)]) -> Result<Vec<u32>> {
        let gather = |(matrix, rows): &(&Matrix, Vec<u32>)| {
            let columns = columns(matrix)?;
            Ok(rows
                .iter()
                .flat_map(|&row| columns.iter().map(move |column| column[row as usize]))
                .collect())
        };
        Ok(requests.par_iter().map(gather).collect::<Result<Vec<Vec<u32>>>>()?.concat())
    }
}
