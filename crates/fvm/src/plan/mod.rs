//! A mesh renumbered, tiled and placed on a backend.

mod faces;
mod links;
mod order;
mod tiles;
mod upload;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gpu_core::{Array, Backend, Job};
use rayon::prelude::*;

use self::faces::Spans;
use self::links::Links;
pub(crate) use self::upload::Uploader;
use crate::error::check_limit;
use crate::gpu::params::{BoundaryFace, Symmetric, Tile};
use crate::linear::Pattern;
use crate::mesh::{Epochs, Side};
use crate::{MAX_ENTRIES, Mesh, Real, Result};

/// What one residual costs a CPU core for each face, in seconds.
const CPU_SECONDS_PER_FACE: f64 = 2e-8;

/// A mesh made ready for a backend, in precision `R`. Clones share their memory.
///
/// A plan serves any number of operators and fields, but only the mesh that it was built from, and
/// only until that mesh changes.
#[derive(Clone, Debug)]
pub struct Plan<R: Real>(pub(crate) Arc<Tables<R>>);

/// The arrays are those of `TilesView`, which describes them.
#[derive(Debug)]
pub(crate) struct Tables<R> {
    pub backend: Backend,
    epochs: Epochs,
    /// The mesh's cell at each place, and the place of each of its cells.
    pub order: Vec<u32>,
    pub places: Vec<u32>,
    /// The mesh's side for each of the tiles' faces and boundary faces.
    pub face_sides: Vec<Side>,
    pub boundary_sides: Vec<Side>,
    pub spans: Spans,
    /// A host copy of `tiles`.
    pub headers: Vec<Tile>,
    pub sizes: crate::gpu::SharedSizes,
    pub unspanned: Symmetric<R>,
    pub tiles: Array<Tile>,
    pub centres: Array<f64>,
    pub images: Array<u32>,
    pub halo: Array<u32>,
    pub neighbours: Array<u32>,
    pub slots: Array<u32>,
    pub ends: Array<u32>,
    /// On a GPU these two are always there.
    pub faces: OnceLock<Array<R>>,
    pub offsets: OnceLock<Array<R>>,
    pub conductances: Array<R>,
    pub volumes: Array<R>,
    pub boundary: Array<BoundaryFace>,
    /// That of the operators' matrices, once one is asked for.
    pub pattern: OnceLock<Arc<Pattern>>,
}

impl<R> Tables<R> {
    /// The tiles that hold any of these places.
    pub(crate) fn tiles_of(&self, places: Range<usize>) -> &[Tile] {
        let before = |tile: &Tile| (tile.first_cell + tile.cells) as usize <= places.start;
        let rest = &self.headers[self.headers.partition_point(before)..];
        &rest[..rest.iter().take_while(|tile| (tile.first_cell as usize) < places.end).count()]
    }
}

fn boundary_faces(links: &Links, headers: &[Tile], sides: &[Side]) -> Vec<BoundaryFace> {
    let of_tile = |&tile: &Tile| {
        sides[tile.first_boundary as usize..][..tile.boundary as usize].iter().map(move |&side| {
            let (area, offset) = (links.mesh.outward(side), links.mesh.offset(side));
            let tangent = links.mesh.tangent(side);
            let cell = u64::from(links.places[links.mesh.cell_of(side)] - tile.first_cell);
            BoundaryFace { area: area.0, offset: offset.0, tangent: tangent.0, cell }
        })
    };
    headers.par_iter().flat_map_iter(of_tile).collect()
}

impl<R: Real> Plan<R> {
    /// An estimate, for [`Backend::select`], of evaluating `residuals` residuals of `components`
    /// components each.
    pub fn job(mesh: &Mesh, components: usize, residuals: usize) -> Job {
        let (real, components) = (size_of::<R>() as f64, components as f64);
        // Faces between tiles are stored twice, which adds about a third.
        let bytes = mesh.internal_faces() as f64 * (12.0 * real + 16.0)
            + mesh.boundary_faces() as f64 * (84.0 + 48.0 * components)
            + mesh.cells() as f64 * (24.0 + real + 8.0 * real * components);
        let faces = mesh.faces() as f64 * components * residuals as f64;
        let cpu_seconds = faces * CPU_SECONDS_PER_FACE / rayon::current_num_threads() as f64;
        Job { device_bytes: bytes as u64, cpu_seconds }
    }

    /// Renumbers `mesh` for locality and copies it to `backend`.
    pub fn new(backend: &Backend, mesh: &Mesh) -> Result<Self> {
        let _stage = backend.stage("plan");
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] =
            mesh.unspanned()?.map(|row| row.0.map(R::from_f64));
        if backend.stream().is_none() {
            backend.check_memory("the plan", Self::job(mesh, 0, 0).device_bytes)?;
        }
        let order = order::cell_order(mesh);
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&cell, place)| places[cell as usize] = place);
        let links = Links::new(mesh, &places)?;
        let drafts = tiles::drafts(&links, &order);
        let entries = drafts.iter().map(|draft| draft.ends.len() + draft.boundary.len()).sum();
        check_limit("faces of tiles", entries, MAX_ENTRIES)?;
        let headers = tiles::headers(&drafts);
        let table = |pick: fn(&tiles::Draft) -> &[u32]| drafts.iter().map(pick).collect::<Vec<_>>();
        let face_sides = table(|draft| &draft.sides).concat();
        let boundary_sides = table(|draft| &draft.boundary).concat();
        let mut upload = Uploader::new(backend);
        let halo = upload.joined("halo", &table(|draft| &draft.halo))?;
        let neighbours = upload.joined("neighbours", &table(|draft| &draft.neighbours))?;
        let slots = upload.joined("flux slots", &table(|draft| &draft.slots))?;
        let ends = upload.joined("face ends", &table(|draft| &draft.ends))?;
        drop(drafts);

        let volume = |place: usize| R::from_f64(mesh.volumes()[order[place] as usize]);
        let coordinate = |at: usize| match order.get(at / 3) {
            Some(&cell) => mesh.cell_centres()[cell as usize][at % 3],
            None => links.image_centres[at / 3 - order.len()][at % 3],
        };
        let points = order.len() + links.images.len();
        let boundary = boundary_faces(&links, &headers, &boundary_sides);
        let tables = Tables {
            backend: backend.clone(),
            epochs: mesh.epochs(),
            tiles: backend.array_from("tiles", &headers)?,
            centres: upload.tabulate("centroids", 3 * points, coordinate)?,
            conductances: links.spans.conductances(&mut upload, mesh, &face_sides)?,
            images: backend.array_from("periodic images", &links.images)?,
            volumes: upload.tabulate("volumes", order.len(), volume)?,
            boundary: backend.array_from("boundary faces", &boundary)?,
            sizes: crate::gpu::SharedSizes::new(&headers),
            pattern: OnceLock::new(),
            faces: OnceLock::new(),
            offsets: OnceLock::new(),
            spans: links.spans,
            order,
            places,
            face_sides,
            boundary_sides,
            headers,
            unspanned: Symmetric { xx, xy, xz, yy, yz, zz },
            halo,
            neighbours,
            slots,
            ends,
        };
        if backend.stream().is_some() {
            tables.need_faces(mesh, &mut upload)?;
            tables.need_offsets(mesh, &mut upload)?;
        }
        Ok(Self(Arc::new(tables)))
    }

    /// Where the plan lives.
    pub fn backend(&self) -> &Backend {
        &self.0.backend
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.0.order.len()
    }

    /// The mesh's cell at each place of the arrays behind this plan's fields.
    pub fn cell_order(&self) -> &[u32] {
        &self.0.order
    }

    /// Fails unless `mesh` is the one that this plan was built from, unchanged since.
    pub fn check(&self, mesh: &Mesh) -> Result<()> {
        mesh.check_epochs(self.0.epochs)
    }

    /// Puts values, given for the mesh's cells one component after another, in the plan's order.
    pub(crate) fn arrange<T: Send>(
        &self,
        components: usize,
        value: impl Fn(usize, usize) -> T + Sync,
    ) -> Vec<T> {
        let mut arranged = Vec::with_capacity(components * self.cells());
        for component in 0..components {
            arranged
                .par_extend(self.0.order.par_iter().map(|&cell| value(component, cell as usize)));
        }
        arranged
    }

    /// The inverse of [`Self::arrange`].
    pub(crate) fn restore<T: Copy + Send + Sync>(&self, arranged: &[T]) -> Vec<T> {
        let mut values = Vec::with_capacity(arranged.len());
        for component in arranged.chunks(self.cells().max(1)) {
            values.par_extend(self.0.places.par_iter().map(|&place| component[place as usize]));
        }
        values
    }
}
