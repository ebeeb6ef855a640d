//! Launches `runs.cu`: consensus and candidates.

use gpu_core::{Image, Kernel, Result};

use super::params::{CandidatesParams, RunsParams};
use super::{Workspace, grid};

static IMAGE: Image = gpu_core::image!("runs");
static CONSENSUS: Kernel<RunsParams> = Kernel::new(&IMAGE, "tracedebug_consensus");
static CANDIDATES: Kernel<CandidatesParams> = Kernel::new(&IMAGE, "tracedebug_candidates");

pub(super) fn runs(w: &mut Workspace) -> Result<()> {
    let rows = w.windows.len();
    let column_bits = (2 * rows).next_power_of_two().ilog2();
    w.columns.clear(&w.stream, 1 << column_bits)?;
    w.flags.fit(&w.stream, rows + 1)?;
    // SAFETY: there are `rows + 1` flags and `rows` of the rest, and probing ends because the
    // columns stay at least half empty.
    unsafe {
        w.stream.launch(&CONSENSUS, grid(rows + 1), |b| RunsParams {
            windows: b.read(&w.windows),
            signs: b.read(&w.signs),
            consensus: b.write(&mut w.consensus),
            columns: b.write(&mut w.columns),
            opens_run: b.write(&mut w.flags),
            rows: rows as u32,
            column_bits,
        })
    }?;
    w.candidates.fit(&w.stream, w.flags.number(&w.stream, &mut w.scan)?)?;
    // SAFETY: there is a candidate for each flag, and every row's window is among the columns.
    unsafe {
        w.stream.launch(&CANDIDATES, grid(rows), |b| CandidatesParams {
            windows: b.read(&w.windows),
            signs: b.read(&w.signs),
            consensus: b.read(&w.consensus),
            columns: b.read(&w.columns),
            runs_before: b.read(&w.flags),
            candidates: b.write(&mut w.candidates),
            rows: rows as u32,
            column_bits,
            entities: w.entities,
        })
    }
}
