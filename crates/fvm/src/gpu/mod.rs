//! The inner loops on a GPU: one module for each `.cu` file.

mod arguments;
pub(crate) mod assemble;
mod coarsen;
pub(crate) mod csr;
mod cycle;
pub(crate) mod flux;
pub(crate) mod gradient;
pub(crate) mod params;

use gpu_core::{Binder, Grid, Result};

use self::arguments::Argument;
use self::params::{ROW_BLOCK, TILE_CELLS, Tile, TilesView};
use crate::Real;
use crate::operator::Pass;
use crate::plan::Tables;

const WARP: usize = 32;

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

/// A thread for each of `rows`.
fn threads(rows: usize) -> Grid {
    Grid::covering(rows, ROW_BLOCK)
}

impl<R: Real> Argument for &Tables<R> {
    type Raw = TilesView<R>;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        let (tiles, centres, images) =
            (self.tiles.device()?, self.centres.device()?, self.images.device()?);
        let (halo, neighbours) = (self.halo.device()?, self.neighbours.device()?);
        let (slots, ends) = (self.slots.device()?, self.ends.device()?);
        let (faces, offsets) = (self.faces.get().resolve()?, self.offsets.get().resolve()?);
        let conductances = self.conductances.device()?;
        let (volumes, boundary) = (self.volumes.device()?, self.boundary.device()?);
        Ok(move |b: &mut Binder| TilesView {
            tiles: b.read(tiles),
            centres: b.read(centres),
            images: b.read(images),
            halo: b.read(halo),
            neighbours: b.read(neighbours),
            slots: b.read(slots),
            ends: b.read(ends),
            faces: faces(b),
            offsets: offsets(b),
            conductances: b.read(conductances),
            volumes: b.read(volumes),
            boundary: b.read(boundary),
            cells: self.order.len() as u32,
            boundary_faces: self.boundary_sides.len() as u32,
        })
    }
}
