//! The inner loops on the CPU. A task stages one tile, which then stays in its core's cache, and
//! works through it with a face or a cell in each vector lane.

pub(crate) mod assemble;
mod coarsen;
pub(crate) mod csr;
mod cycle;
pub(crate) mod flux;
pub(crate) mod gradient;

use std::ops::Range;

use fearless_simd::{Level, Simd, SimdBase, SimdFloatElement, dispatch};
use gpu_core::Array;
use rayon::prelude::*;

use crate::gpu::params::{BoundaryFace, BoundaryLaw, FACE_RUN, TILE_CELLS, Tile};
use crate::linear::SLICE;
use crate::plan::Tables;
use crate::vector::Vector;
use crate::{Real, Result};

/// The fewest tiles that are worth a task.
const TILES_PER_TASK: usize = 4;
/// The fewest rows of a matrix that are worth a task: whole slices.
const ROWS_PER_TASK: usize = 128 * SLICE;
const RUN: usize = FACE_RUN as usize;
const CELLS: usize = TILE_CELLS as usize;

/// The widest vector of `R` that instruction set `S` has. Its length divides `RUN`.
type Lanes<R, S> = <R as SimdFloatElement>::Native<S>;

/// The solvers' loops on the CPU.
pub(crate) struct Cpu;

/// The instructions for loops over rows. With AVX-512 the compiler gathers by instruction, which is
/// slower than loading each lane.
fn row_level() -> Level {
    let level = Level::new();
    #[cfg(target_arch = "x86_64")]
    let level = level.as_avx2().map_or(level, Level::Avx2);
    level
}

/// Calls `work(first, piece)` for pieces of `out`, on all cores.
fn share_out<T: Send>(out: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
    if out.len() <= ROWS_PER_TASK {
        return work(0, out);
    }
    out.par_chunks_mut(ROWS_PER_TASK).enumerate().for_each(|(i, p)| work(i * ROWS_PER_TASK, p));
}

/// The same, with vector instructions.
fn pieces<T: Send>(out: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
    let level = row_level();
    share_out(out, |first, piece| dispatch!(level, _ => work(first, piece)));
}

/// Calls `work(slice, entries)` for each slice of a matrix, on all cores and with the widest
/// instructions.
fn for_each_slice<T: Send>(
    starts: &[u32],
    mut entries: &mut [T],
    work: impl Fn(usize, &mut [[T; SLICE]]) + Sync,
) {
    let level = Level::new();
    let split = |ends: &[u32]| entries.split_off_mut(..(ends[1] - ends[0]) as usize * SLICE);
    let slices: Vec<_> = starts.windows(2).filter_map(split).collect();
    let slices = slices.into_par_iter().enumerate().with_min_len(ROWS_PER_TASK / SLICE / 4);
    slices
        .for_each(|(slice, entries)| dispatch!(level, _ => work(slice, entries.as_chunks_mut().0)));
}

/// The runs of a table of entries that belong to a slice.
#[inline(always)]
fn runs<'a, T>(starts: &[u32], entries: &'a [T], slice: usize) -> &'a [[T; SLICE]] {
    &entries.as_chunks().0[starts[slice] as usize..starts[slice + 1] as usize]
}

fn host<R: Real>(array: Option<&Array<R>>) -> Result<Option<&[R]>> {
    Ok(array.map(Array::host).transpose()?)
}

/// The plan's tables in host memory. See `TilesView`.
struct Tiles<'a, R> {
    cells: usize,
    centres: &'a [[f64; 3]],
    images: &'a [u32],
    halo: &'a [u32],
    neighbours: &'a [[u32; CELLS]],
    slots: &'a [[u32; CELLS]],
    ends: &'a [u32],
    /// These two are empty until a pass asks the plan for them.
    faces: &'a [R],
    offsets: &'a [R],
    conductances: &'a [R],
    volumes: &'a [R],
    boundary: &'a [BoundaryFace],
    laws: &'a [BoundaryLaw],
}

impl<'a, R: Real> Tiles<'a, R> {
    fn new(plan: &'a Tables<R>, laws: &'a [BoundaryLaw]) -> Result<Self> {
        Ok(Self {
            cells: plan.order.len(),
            centres: plan.centres.host()?.as_chunks().0,
            images: plan.images.host()?,
            halo: plan.halo.host()?,
            neighbours: plan.neighbours.host()?.as_chunks().0,
            slots: plan.slots.host()?.as_chunks().0,
            ends: plan.ends.host()?,
            faces: host(plan.faces.get())?.unwrap_or_default(),
            offsets: host(plan.offsets.get())?.unwrap_or_default(),
            conductances: plan.conductances.host()?,
            volumes: plan.volumes.host()?,
            boundary: plan.boundary.host()?,
            laws,
        })
    }

    /// The cell whose value a halo point has.
    #[inline(always)]
    fn cell_at(&self, point: u32) -> usize {
        let image = (point as usize).checked_sub(self.cells);
        image.map_or(point, |image| self.images[image]) as usize
    }

    /// For the tile's cells and then its halo, the index of the centroid and that of the value.
    #[inline(always)]
    fn points(&self, tile: &Tile, component: usize) -> impl Iterator<Item = (usize, usize)> {
        let halo = self.halo[span(tile.first_halo, tile.halo)].iter();
        let halo = halo.map(|&point| (point as usize, self.cell_at(point)));
        let cells = span(tile.first_cell, tile.cells).map(|cell| (cell, cell));
        cells.chain(halo).map(move |(point, cell)| (point, component * self.cells + cell))
    }

    fn boundary(
        &self,
        tile: &Tile,
        component: usize,
    ) -> impl Iterator<Item = (&BoundaryFace, &BoundaryLaw)> {
        let range = span(tile.first_boundary, tile.boundary);
        self.boundary[range.clone()]
            .iter()
            .zip(&self.laws[component * self.boundary.len()..][range])
    }
}

#[inline(always)]
fn span(first: u32, len: u32) -> Range<usize> {
    first as usize..first as usize + len as usize
}

/// The two 16-bit entries of a word.
#[inline(always)]
fn halves(word: u32) -> [usize; 2] {
    [word as usize & 0xffff, word as usize >> 16]
}

/// Where a quantity of a face is, in a table of runs of `quantities`.
#[inline(always)]
fn in_run(quantities: u32, face: usize, quantity: usize) -> usize {
    (face / RUN * quantities as usize + quantity) * RUN + face % RUN
}

#[inline(always)]
fn narrow<R: Real>(Vector([x, y, z]): Vector) -> Vector<R> {
    Vector([R::from_f64(x), R::from_f64(y), R::from_f64(z)])
}

#[inline(always)]
fn splat<R: Real, S: Simd>(simd: S, value: f64) -> Lanes<R, S> {
    SimdBase::splat(simd, R::from_f64(value))
}

#[inline(always)]
fn load<R: Real, S: Simd>(simd: S, table: &[R], at: usize) -> Lanes<R, S> {
    SimdBase::from_slice(simd, &table[at..at + Lanes::<R, S>::LEN])
}

/// `N` vectors, whose lane `i` holds `lane(i)`.
#[inline(always)]
fn gather<R: Real, S: Simd, const N: usize>(
    simd: S,
    lane: impl Fn(usize) -> [R; N],
) -> [Lanes<R, S>; N] {
    let mut vectors = [splat::<R, S>(simd, 0.0); N];
    for index in 0..Lanes::<R, S>::LEN {
        for (vector, value) in vectors.iter_mut().zip(lane(index)) {
            vector[index] = value;
        }
    }
    vectors
}

/// How far a boundary face's value lies above `inner`.
fn boundary_step<R: Real>(law: &BoundaryLaw, inner: R) -> R {
    R::from_f64(law.pull) * (R::from_f64(law.target) - inner) + R::from_f64(law.lift)
}

/// Splits an array of cells into the share of each tile, for one component after another.
fn shares<'a, T>(
    plan: &'a Tables<impl Real>,
    components: usize,
    mut array: &'a mut [T],
) -> impl Iterator<Item = (&'a Tile, usize, &'a mut [T])> {
    let work = (0..components).flat_map(|k| plan.headers.iter().map(move |tile| (tile, k)));
    work.map(move |(tile, k)| {
        (tile, k, array.split_off_mut(..tile.cells as usize).unwrap_or_default())
    })
}
