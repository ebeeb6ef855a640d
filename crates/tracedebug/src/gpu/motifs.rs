//! Launches `motifs.cu`: the detectors.

use bytemuck::Zeroable;
use gpu_core::{Image, Kernel, Result};

use super::params::{MAX_VARIANTS, MotifsParams, Variant};
use super::{Workspace, grid};

static IMAGE: Image = gpu_core::image!("motifs");
static MOTIFS: Kernel<MotifsParams> = Kernel::new(&IMAGE, "tracedebug_motifs");

pub(super) fn motifs(w: &mut Workspace, variants: &[Variant]) -> Result<()> {
    let rows = w.windows.len();
    w.masks.fit(&w.stream, rows * variants.len())?;
    w.consensus.fit(&w.stream, rows)?;
    let mut padded = [Variant::zeroed(); MAX_VARIANTS as usize];
    padded[..variants.len()].copy_from_slice(variants);
    // SAFETY: there is a mask for each row and variant, the other tables hold `rows` elements, and
    // a row looks back no further than its position.
    unsafe {
        w.stream.launch(&MOTIFS, grid(rows), |b| MotifsParams {
            windows: b.read(&w.windows),
            residuals: b.read(&w.residuals),
            signs: b.read(&w.signs),
            masks: b.write(&mut w.masks),
            consensus: b.write(&mut w.consensus),
            rows: rows as u32,
            variant_count: variants.len() as u32,
            variants: padded,
        })
    }
}
