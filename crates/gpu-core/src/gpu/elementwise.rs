//! Fill, copy, axpy and mask.

use bytemuck::Pod;

use super::params::{AxpyParams, BLOCK, CopyParams, FillParams, MAX_PATTERN, MaskParams};
use crate::driver::Context;
use crate::error::same_len;
use crate::real::by_precision;
use crate::{Grid, Image, Kernel, Real, Result, Stream, View, ViewMut};

static IMAGE: Image = crate::image!("elementwise");

/// Beyond this many blocks, threads loop instead.
const MAX_BLOCKS: usize = 1 << 14;

fn grid(items: usize) -> Grid {
    Grid::blocks(items.div_ceil(BLOCK as usize).min(MAX_BLOCKS), BLOCK)
}

/// Checks that this build's kernels load on the card.
pub(crate) fn probe(context: &'static Context) -> Result<()> {
    Kernel::<FillParams>::new(&IMAGE, "gpu_core_fill_4").load(context).map(drop)
}

impl Stream {
    /// Sets every element of `target` to `value`.
    pub fn fill<'a, T: Pod>(&self, target: impl Into<ViewMut<'a, T>>, value: T) -> Result<()> {
        const { assert!(size_of::<T>() > 0 && size_of::<T>() <= MAX_PATTERN as usize) };
        let (target, size) = (target.into(), size_of::<T>());
        let (word, name) = match (target.as_raw().addr() | size) % 4 {
            0 => (4, "gpu_core_fill_4"),
            _ => (1, "gpu_core_fill_1"),
        };
        let mut pattern = [0; _];
        pattern[..size].copy_from_slice(bytemuck::bytes_of(&value));
        let words = target.len() * size / word;
        // SAFETY: the target is `words` aligned words long.
        unsafe {
            self.launch(&Kernel::new(&IMAGE, name), grid(words.div_ceil(4)), |b| FillParams {
                out: b.write(target).cast(),
                words: words as u64,
                period: (size / word) as u64,
                pattern,
            })
        }
    }

    /// Copies within the device.
    pub fn copy<'a, 'b, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        target: impl Into<ViewMut<'b, T>>,
    ) -> Result<()> {
        let (source, target) = (source.into(), target.into());
        same_len("copy", source.len(), target.len())?;
        let bytes = source.len() * size_of::<T>();
        let (word, name) =
            match (source.as_raw().addr() | target.as_raw().addr() | bytes).trailing_zeros() {
                4.. => (16, "gpu_core_copy_16"),
                2.. => (4, "gpu_core_copy_4"),
                _ => (1, "gpu_core_copy_1"),
            };
        // SAFETY: both views are `bytes / word` aligned words long.
        unsafe {
            self.launch(&Kernel::new(&IMAGE, name), grid(bytes / word), |b| CopyParams {
                input: b.read(source).cast(),
                out: b.write(target).cast(),
                words: (bytes / word) as u64,
            })
        }
    }

    /// Adds `a` times `x` to `y`, rounding the product first.
    pub fn axpy<T: Real>(&self, a: T, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        same_len("axpy", x.len(), y.len())?;
        let kernel =
            Kernel::new(&IMAGE, by_precision::<T>("gpu_core_axpy_f32", "gpu_core_axpy_f64"));
        // SAFETY: the lengths are equal.
        unsafe {
            self.launch(&kernel, grid(x.len()), |b| AxpyParams {
                x: b.read(x),
                y: b.write(y),
                len: x.len() as u64,
                a,
            })
        }
    }

    /// Zeroes the elements of `y` whose entry in `keep` is zero.
    pub fn mask<T: Real>(&self, keep: View<'_, u8>, y: ViewMut<'_, T>) -> Result<()> {
        let len = keep.len();
        same_len("mask", len, y.len())?;
        let kernel =
            Kernel::new(&IMAGE, by_precision::<T>("gpu_core_mask_f32", "gpu_core_mask_f64"));
        // SAFETY: the lengths are equal.
        unsafe {
            self.launch(&kernel, grid(len), |b| MaskParams {
                keep: b.read(keep),
                y: b.write(y),
                len: len as u64,
            })
        }
    }
}
