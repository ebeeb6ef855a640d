//! The passes of a low-degree extension.

use gpu_core::{Grid, Image, Kernel, Result};

use super::params::{BLOCK, FftParams, LOG_TILE, STRIDED_LAYERS};
use super::{BATCH, Gpu, bind, views};
use crate::engine::Extension;
use crate::matrix::{Flag, Matrix};

static IMAGE: Image = gpu_core::image!("fft");

pub(super) fn extend(
    gpu: &Gpu,
    extension: Extension<'_>,
    target: &mut Matrix,
    flag: &mut Flag,
) -> Result<()> {
    let (log_source, log_target) = (extension.sources[0].log_rows(), target.log_rows);
    let (forward, inverse) = (gpu.twiddles.forward.device()?, gpu.twiddles.inverse.device()?);
    assert!(extension.node >> log_target <= 1 && forward.len() >= 1 << (log_target - 1));
    assert!(
        extension.sources.iter().all(|source| source.len() == 1 << log_source)
            && log_source < log_target
    );
    let (mut target, mut flag) = (target.array.device_mut()?, flag.0.device_mut()?);
    for (sources, first) in views(extension.sources.iter().copied())?
        .chunks(BATCH)
        .zip((extension.first..).step_by(BATCH))
    {
        let count = sources.len();
        let mut target = target.slice_mut(first << log_target..(first + count) << log_target)?;
        let mut pass = |name, grid, layers: std::ops::Range<u32>| {
            // SAFETY: sources, target and tables have the lengths checked above, and the grid has a
            // block for each tile of what the kernel transforms.
            unsafe {
                gpu.stream.launch(&Kernel::new(&IMAGE, name), grid, |b| FftParams {
                    sources: bind(b, sources, log_source),
                    target: b.write(&mut target),
                    forward: b.read(forward),
                    inverse: b.read(inverse),
                    flag: b.write(&mut flag),
                    first_column: first as u32,
                    source_node: extension.node as u32,
                    log_source,
                    log_target,
                    first_layer: layers.start,
                    end_layer: layers.end,
                })
            }
        };
        if log_source < LOG_TILE {
            pass(
                "stark_fft_small",
                Grid::blocks(1 << (log_target - log_source), BLOCK).rows(count),
                0..log_source,
            )?;
            continue;
        }
        let contiguous = |log_rows: u32| Grid::blocks(count << (log_rows - LOG_TILE), BLOCK);
        let strided = |log_rows: u32| Grid::blocks(1 << (log_rows - LOG_TILE), BLOCK).rows(count);
        let middle = LOG_TILE..log_source.saturating_sub(STRIDED_LAYERS).max(LOG_TILE);
        pass("stark_fft_low_inverse", contiguous(log_source), 0..LOG_TILE)?;
        if !middle.is_empty() {
            pass("stark_fft_mid_inverse", strided(log_source), middle.clone())?;
        }
        pass("stark_fft_turn", strided(log_source), middle.end..log_source)?;
        if !middle.is_empty() {
            pass("stark_fft_mid_forward", strided(log_target), middle)?;
        }
        pass("stark_fft_low_forward", contiguous(log_target), 0..LOG_TILE)?;
    }
    Ok(())
}
