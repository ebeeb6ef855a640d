//! Launches `series.cu`: windows, residuals and signs.

use gpu_core::{Binder, Image, Kernel, Result};

use super::params::{SignsParams, WindowsParams};
use super::{Workspace, grid};
use crate::parameters::Parameters;

static IMAGE: Image = gpu_core::image!("series");
static WINDOWS: Kernel<WindowsParams> = Kernel::new(&IMAGE, "tracedebug_windows");
static RESIDUALS: Kernel<SignsParams> = Kernel::new(&IMAGE, "tracedebug_residuals");
static DRIFT: Kernel<SignsParams> = Kernel::new(&IMAGE, "tracedebug_drift");

pub(super) fn series(w: &mut Workspace, parameters: &Parameters) -> Result<()> {
    let (count, rows) = (w.events.len(), w.counts.rows as usize);
    w.windows.clear(&w.stream, rows)?;
    w.residuals.fit(&w.stream, rows)?;
    w.signs.fit(&w.stream, rows)?;
    w.scan.exclusive(&w.stream, &w.opens_row, &mut w.indices)?;
    // SAFETY: there is a flag and a sum for each event, and the flags add up to `rows`.
    unsafe {
        w.stream.launch(&WINDOWS, grid(count), |b| WindowsParams {
            sorted: b.read(&w.events),
            opens_row: b.read(&w.opens_row),
            rows_before: b.read(&w.indices),
            windows: b.write(&mut w.windows),
            window_ns: parameters.window_ns(),
            count: count as u32,
        })
    }?;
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
