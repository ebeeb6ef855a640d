//! Launches `series.cu`: residuals and signs.

use gpu_core::{Binder, Image, Kernel, Result};

use super::params::SignsParams;
use super::{Workspace, grid};
use crate::parameters::Parameters;

static IMAGE: Image = gpu_core::image!("series");
static RESIDUALS: Kernel<SignsParams> = Kernel::new(&IMAGE, "tracedebug_residuals");
static DRIFT: Kernel<SignsParams> = Kernel::new(&IMAGE, "tracedebug_drift");

pub(super) fn series(w: &mut Workspace, parameters: &Parameters) -> Result<()> {
    let rows = w.windows.len();
    w.residuals.fit(&w.stream, rows)?;
    w.signs.fit(&w.stream, rows)?;
    let mut params = |b: &mut Binder<'_>| SignsParams {
        windows: b.write(&mut w.windows),
        residuals: b.write(&mut w.residuals),
        signs: b.write(&mut w.signs),
        rows: rows as u32,
        baseline_us: parameters.baseline_us,
        max_gap: parameters.max_gap,
    };
    // SAFETY: the three tables hold `rows` elements.
    unsafe {
        w.stream.launch(&RESIDUALS, grid(rows), &mut params)?;
        w.stream.launch(&DRIFT, grid(rows), params)
    }
}
