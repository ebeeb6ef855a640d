//! One pass of a reduction.

use super::params::{BLOCK, ReduceParams};
use crate::error::same_len;
use crate::real::by_precision;
use crate::reducer::Fold;
use crate::{Grid, Image, Kernel, Real, Result, Stream, View, ViewMut};

static IMAGE: Image = crate::image!("reduce");

/// Folds each `chunk` elements of the inputs into one element of `out`.
pub(crate) fn chunks<T: Real>(
    stream: &Stream,
    fold: Fold,
    [x, y]: [View<'_, T>; 2],
    chunk: usize,
    out: ViewMut<'_, f64>,
) -> Result<()> {
    same_len("a reduction", x.len(), y.len())?;
    let kernel =
        Kernel::new(&IMAGE, by_precision::<T>("gpu_core_reduce_f32", "gpu_core_reduce_f64"));
    // SAFETY: reads stop at the inputs' common length, and each block writes one element of `out`.
    unsafe {
        stream.launch(&kernel, Grid::blocks(out.len(), BLOCK), |b| ReduceParams {
            x: b.read(x),
            y: b.read(y),
            out: b.write(out),
            len: x.len() as u64,
            chunk: chunk as u64,
            scale: fold.scale,
            kind: fold.kind,
        })
    }
}
