//! Launches `csr.cu`.

use gpu_core::{Array, Grid, Image, Stream};

use super::WARP;
use super::arguments::launch;
use super::params::{CSR_BLOCK, CsrParams};
use crate::{Csr, Real, Result};

static IMAGE: Image = gpu_core::image!("csr");
const MULTIPLY: [&str; 2] = ["fvm_csr_f32", "fvm_csr_f64"];

/// The entries that a thread should have in an average row.
const ENTRIES_PER_THREAD: usize = 3;

pub(crate) fn run<R: Real>(
    stream: &Stream,
    matrix: &Csr<R>,
    x: &Array<R>,
    y: &mut Array<R>,
) -> Result<()> {
    let rows = matrix.rows();
    let log_lanes =
        (matrix.values.len() / (ENTRIES_PER_THREAD * rows.max(1))).clamp(1, WARP).ilog2();
    let grid = Grid::covering(rows << log_lanes, CSR_BLOCK);
    let Csr { starts, columns, values, .. } = matrix;
    // SAFETY: `Csr` checked its row starts and columns, and the lengths of `x` and `y`.
    unsafe {
        launch!(
            stream,
            super::instance::<R>(MULTIPLY),
            grid,
            CsrParams { starts, columns, values, x, y, rows: rows as u32, log_lanes }
        )?;
    }
    Ok(())
}
