//! The inner loops on a GPU: one module for each `.cu` file.

pub(crate) mod csr;
pub(crate) mod flux;
pub(crate) mod gradient;
pub(crate) mod params;

use std::ptr;

use gpu_core::{Array, Binder, Grid, View};

use self::params::{TILE_CELLS, Tile, TilesView};
use crate::operator::Pass;
use crate::plan::Tables;
use crate::{Real, Result};

/// The most that any of a plan's tiles keeps in shared memory.
#[derive(Debug)]
pub(crate) struct SharedSizes {
    /// Cells, halo and ghosts.
    samples: usize,
    /// The pairs of staged points and fluxes that no other tile exceeds in both.
    frontier: Vec<(usize, usize)>,
}

impl SharedSizes {
    pub(crate) fn new(tiles: &[Tile]) -> Self {
        let samples = tiles.iter().map(|tile| tile.cells + tile.halo + tile.boundary).max();
        let sizes = |tile: &Tile| (tile.cells + tile.halo, tile.faces + tile.boundary + 1);
        let mut frontier: Vec<_> = tiles.iter().map(sizes).map(|s| (s.0 as _, s.1 as _)).collect();
        frontier.sort_unstable_by(|a, b| b.cmp(a));
        frontier.dedup_by(|later, kept| later.1 <= kept.1);
        Self { samples: samples.unwrap_or(0) as usize, frontier }
    }
}

/// The name of a kernel's instance for `R`, from those for `f32` and `f64`.
fn instance<R: Real>([single, double]: [&'static str; 2]) -> &'static str {
    if size_of::<R>() == size_of::<f32>() { single } else { double }
}

/// A block for each tile and component.
fn grid<R: Real>(pass: &Pass<R>, shared_bytes: usize) -> Grid {
    Grid::blocks(pass.plan.headers.len() * pass.inputs.components, TILE_CELLS)
        .shared_bytes(shared_bytes)
}

fn optional<R: Real>(array: &Option<Array<R>>) -> Result<Option<View<'_, R>>> {
    Ok(array.as_ref().map(Array::device).transpose()?)
}

fn read_optional<R: Real>(binder: &mut Binder, view: Option<View<R>>) -> *const R {
    view.map_or(ptr::null(), |view| binder.read(view))
}

/// A function that binds the plan's tables to a launch.
fn tiles<R: Real>(plan: &Tables<R>) -> Result<impl FnOnce(&mut Binder) -> TilesView<R>> {
    let (tiles, centres, images) =
        (plan.tiles.device()?, plan.centres.device()?, plan.images.device()?);
    let (halo, neighbours) = (plan.halo.device()?, plan.neighbours.device()?);
    let (slots, ends, faces) = (plan.slots.device()?, plan.ends.device()?, plan.faces.device()?);
    let (offsets, conductances) = (plan.offsets.device()?, plan.conductances.device()?);
    let (volumes, boundary) = (plan.volumes.device()?, plan.boundary.device()?);
    Ok(move |b: &mut Binder| TilesView {
        tiles: b.read(tiles),
        centres: b.read(centres),
        images: b.read(images),
        halo: b.read(halo),
        neighbours: b.read(neighbours),
        slots: b.read(slots),
        ends: b.read(ends),
        faces: b.read(faces),
        offsets: b.read(offsets),
        conductances: b.read(conductances),
        volumes: b.read(volumes),
        boundary: b.read(boundary),
        cells: plan.order.len() as u32,
        boundary_faces: plan.boundary_sides.len() as u32,
    })
}
