//! Launches `csr.cu`.

use gpu_core::{Array, Grid, Image, Kernel, Stream};

use super::WARP;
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
    let kernel = Kernel::new(&IMAGE, super::instance::<R>(MULTIPLY));
    let (starts, columns) = (matrix.starts.device()?, matrix.columns.device()?);
    let (values, x, y) = (matrix.values.device()?, x.device()?, y.device_mut()?);
    // SAFETY: `Csr` checked its row starts and columns, and the lengths of `x` and `y`.
    unsafe {
        stream.launch(&kernel, Grid::covering(rows << log_lanes, CSR_BLOCK), |b| CsrParams {
            starts: b.read(starts),
            columns: b.read(columns),
            values: b.read(values),
            x: b.read(x),
            y: b.write(y),
            rows: rows as u32,
            log_lanes,
        })?;
    }
    Ok(())
}
