//! Fills large arrays on a backend without first holding them whole on the host.

use bytemuck::Pod;
use gpu_core::{Array, Backend, Staging};
use rayon::prelude::*;

use super::tiles::NO_SIDE;
use crate::gpu::params::FACE_RUN;
use crate::mesh::Side;
use crate::{Real, Result};

/// Shorter arrays do not repay pinning memory.
const STAGED_BYTES: usize = 16 << 20;
/// Elements for one task.
const PIECE: usize = 1 << 14;
const RUN: usize = FACE_RUN as usize;

pub(crate) struct Uploader<'a> {
    backend: &'a Backend,
    staging: Option<Staging>,
}

impl<'a> Uploader<'a> {
    pub(crate) fn new(backend: &'a Backend) -> Self {
        Self { backend, staging: None }
    }

    /// `fill(first, piece)` writes the elements from `first` on.
    fn fill<T: Pod + Send + Sync>(
        &mut self,
        array: &mut Array<T>,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<()> {
        let fill_all = |values: &mut [T]| {
            values.par_chunks_mut(PIECE).enumerate().for_each(|(i, piece)| fill(i * PIECE, piece));
        };
        match self.backend.stream() {
            None => fill_all(array.host_mut()?),
            Some(_) if array.len() * size_of::<T>() < STAGED_BYTES => {
                let mut values = bytemuck::zeroed_vec(array.len());
                fill_all(&mut values);
                array.write(&values)?;
            }
            Some(stream) => {
                let staging = self.staging.take().map_or_else(|| Staging::new(stream), Ok)?;
                let staging = self.staging.insert(staging);
                rayon::scope(|_| staging.produce(array.device_mut()?, &fill, |_, _| Ok(())))?;
            }
        }
        Ok(())
    }

    /// An array of `value(i)` for each `i` below `len`.
    pub(super) fn tabulate<T: Pod + Send + Sync>(
        &mut self,
        label: &'static str,
        len: usize,
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<Array<T>> {
        let mut array = self.backend.zeros(label, len)?;
        self.fill(&mut array, |first, piece| {
            piece.iter_mut().zip(first..).for_each(|(out, i)| *out = value(i));
        })?;
        Ok(array)
    }

    /// An array of `parts`, end to end.
    pub(super) fn joined<T: Pod + Send + Sync>(
        &mut self,
        label: &'static str,
        parts: &[&[T]],
    ) -> Result<Array<T>> {
        let mut starts = vec![0];
        parts.iter().for_each(|part| starts.push(starts[starts.len() - 1] + part.len()));
        let mut array = self.backend.zeros(label, starts[parts.len()])?;
        self.fill(&mut array, |first, piece| {
            let from = starts.partition_point(|&start| start <= first) - 1;
            let end = first + piece.len();
            for (part, &start) in
                parts[from..].iter().zip(&starts[from..]).take_while(|p| *p.1 < end)
            {
                copy_overlap(part, start, piece, first);
            }
        })?;
        Ok(array)
    }

    /// Writes `N` quantities for each face, in runs.
    pub(crate) fn write_faces<R: Real, const N: usize>(
        &mut self,
        table: &mut Array<R>,
        sides: &[Side],
        quantities: impl Fn(Side) -> [f64; N] + Sync,
    ) -> Result<()> {
        self.fill(table, |first, piece| {
            for index in first / (N * RUN)..(first + piece.len()).div_ceil(N * RUN) {
                let run = run_of::<R, N>(&sides[index * RUN..][..RUN], &quantities);
                copy_overlap(run.as_flattened(), index * N * RUN, piece, first);
            }
        })
    }

    /// A new table for [`Self::write_faces`].
    pub(crate) fn faces<R: Real, const N: usize>(
        &mut self,
        label: &'static str,
        sides: &[Side],
        quantities: impl Fn(Side) -> [f64; N] + Sync,
    ) -> Result<Array<R>> {
        let mut table = self.backend.zeros(label, N * sides.len())?;
        self.write_faces(&mut table, sides, quantities)?;
        Ok(table)
    }
}

/// The quantities of one run of faces, which are zero for its padding.
#[inline(always)]
fn run_of<R: Real, const N: usize>(
    sides: &[Side],
    quantities: impl Fn(Side) -> [f64; N],
) -> [[R; RUN]; N] {
    let mut run = [[R::default(); RUN]; N];
    for (lane, &side) in (0..RUN).zip(sides).filter(|face| *face.1 != NO_SIDE) {
        for (row, value) in run.iter_mut().zip(quantities(side)) {
            row[lane] = R::from_f64(value);
        }
    }
    run
}

/// Copies what two stretches of one array have in common, given where each starts.
fn copy_overlap<T: Copy>(source: &[T], source_at: usize, target: &mut [T], target_at: usize) {
    let start = source_at.max(target_at);
    let len = (source_at + source.len()).min(target_at + target.len()) - start;
    target[start - target_at..][..len].copy_from_slice(&source[start - source_at..][..len]);
}
