//! Launches `windows.cu`: the window stage of every profile.

use gpu_core::{Binder, Image, Kernel, Result, Scan, Stream};

use super::grid;
use super::params::{Event, Observation, WindowsParams};
use super::table::Table;
use crate::windows::Timed;

static IMAGE: Image = gpu_core::image!("windows");

/// Records for which the kernels' templates are instantiated, with their own kind of row.
pub(super) trait Summed: Timed {
    /// One kernel flags the records that open a row, and the other sums.
    fn kernels() -> &'static [Kernel<WindowsParams>; 2];
}

impl Summed for Event {
    fn kernels() -> &'static [Kernel<WindowsParams>; 2] {
        static KERNELS: [Kernel<WindowsParams>; 2] = [
            Kernel::new(&IMAGE, "tracedebug_open_events"),
            Kernel::new(&IMAGE, "tracedebug_sum_events"),
        ];
        &KERNELS
    }
}

impl Summed for Observation {
    fn kernels() -> &'static [Kernel<WindowsParams>; 2] {
        static KERNELS: [Kernel<WindowsParams>; 2] = [
            Kernel::new(&IMAGE, "tracedebug_open_observations"),
            Kernel::new(&IMAGE, "tracedebug_sum_observations"),
        ];
        &KERNELS
    }
}

/// Makes `rows` hold a row for each entity and window of the sorted records, of which there is at
/// least one.
pub(super) fn sum<R: Summed>(
    stream: &Stream,
    scan: &mut Scan,
    flags: &mut Table<u32>,
    records: &Table<R>,
    window_ns: u64,
    rows: &mut Table<R::Row>,
) -> Result<()> {
    let ([open, sum], count) = (R::kernels(), records.len());
    let params =
        |b: &mut Binder<'_>, flags: &mut Table<u32>, rows: &mut Table<R::Row>| WindowsParams {
            records: b.read(records).cast(),
            rows_before: b.write(flags),
            rows: b.write(rows).cast(),
            window_ns,
            count: count as u32,
        };
    flags.fit(stream, count + 1)?;
    // SAFETY: the kernel is that of `R`. It writes one more flag than there are records, and no row.
    unsafe { stream.launch(open, grid(count + 1), |b| params(b, flags, rows)) }?;
    rows.clear(stream, flags.number(stream, scan)?)?;
    // SAFETY: the kernel is that of `R` and its rows, and the sums after the first run from 1 to the
    // number of rows.
    unsafe { stream.launch(sum, grid(count), |b| params(b, flags, rows)) }
}
