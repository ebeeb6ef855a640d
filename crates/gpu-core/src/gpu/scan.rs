//! Prefix sums.

use super::chunk_len;
use super::params::{BLOCK, MAX_CHUNKS, ScanParams};
use crate::error::same_len;
use crate::{Binder, Buffer, Grid, Image, Kernel, Result, Stream, View, ViewMut};

static IMAGE: Image = crate::image!("scan");
static TOTALS: Kernel<ScanParams> = Kernel::new(&IMAGE, "gpu_core_scan_totals");
static CHUNKS: Kernel<ScanParams> = Kernel::new(&IMAGE, "gpu_core_scan_chunks");

/// Exclusive prefix sums of any length on the device, without allocating. Sums wrap at 2³².
///
/// To get the total as well, give the input one more element.
#[derive(Debug)]
pub struct Scan {
    totals: Buffer<u32>,
}

impl Scan {
    /// Allocates the scratch space, 4 KiB.
    pub fn new(stream: &Stream) -> Result<Self> {
        Ok(Self { totals: stream.zeros("scan scratch", MAX_CHUNKS as usize)? })
    }

    /// Sets `output[i]` to the sum of `input[..i]`.
    pub fn exclusive<'a, 'b>(
        &mut self,
        stream: &Stream,
        input: impl Into<View<'a, u32>>,
        output: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        let (input, output) = (input.into(), output.into());
        same_len("scan", input.len(), output.len())?;
        self.run(stream, Some(input), output)
    }

    /// Replaces each of `values` by the sum of those before it.
    pub fn exclusive_in_place<'a>(
        &mut self,
        stream: &Stream,
        values: impl Into<ViewMut<'a, u32>>,
    ) -> Result<()> {
        self.run(stream, None, values.into())
    }

    fn run(
        &mut self,
        stream: &Stream,
        input: Option<View<'_, u32>>,
        mut output: ViewMut<'_, u32>,
    ) -> Result<()> {
        let (len, chunk) = (output.len(), chunk_len(output.len()));
        let chunks = len.div_ceil(chunk);
        let mut params = |b: &mut Binder<'_>| ScanParams {
            input: b.read(input.unwrap_or(output.view())),
            out: b.write(&mut output),
            totals: b.write(&mut self.totals),
            len: len as u64,
            chunk: chunk as u64,
        };
        // SAFETY: both views hold `len` elements, and there is a total for each chunk.
        unsafe {
            // Nothing follows the last chunk, so its total is not needed.
            stream.launch(&TOTALS, Grid::blocks(chunks.saturating_sub(1), BLOCK), &mut params)?;
            stream.launch(&CHUNKS, Grid::blocks(chunks, BLOCK), params)
        }
    }
}
