//! The geometry of the tiles' faces. The CPU makes each table when a pass first needs it: conduction
//! on an orthogonal mesh needs only the conductances.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use gpu_core::Array;
use rayon::prelude::*;

use super::{Tables, Uploader};
use crate::gpu::params::FACE_QUANTITIES;
use crate::mesh::Side;
use crate::vector::Vector;
use crate::{Mesh, Real, Result};

/// For each open periodic face, the way from its cell to the image beyond it.
#[derive(Debug, Default)]
pub(crate) struct Spans(pub(super) BTreeMap<Side, Vector>);

impl Spans {
    /// From the side's cell to the point beyond it.
    #[inline(always)]
    fn across(&self, mesh: &Mesh, side: Side) -> Vector {
        match side as usize / 2 < mesh.internal_faces() {
            true => mesh.centre(mesh.cell_of(side ^ 1)) - mesh.centre(mesh.cell_of(side)),
            false => self.0[&side],
        }
    }

    /// A face's entry in `faces` of `TilesView`.
    #[inline(always)]
    pub(crate) fn record(&self, mesh: &Mesh, side: Side) -> [f64; FACE_QUANTITIES as usize] {
        let area = mesh.outward(side);
        let projected = area.dot(self.across(mesh, side));
        let Vector([x, y, z]) = area * projected.sqrt().recip();
        [x, y, z, 1.0 - area.dot(mesh.offset(side)) / projected]
    }

    /// The table `conductances` of `TilesView`.
    pub(super) fn conductances<R: Real>(
        &self,
        upload: &mut Uploader,
        mesh: &Mesh,
        sides: &[Side],
    ) -> Result<Array<R>> {
        let conductance = |side: Side| {
            let area = mesh.outward(side);
            area.dot(area) / area.dot(self.across(mesh, side))
        };
        // In the mesh's own order, the geometry is read without misses of the cache.
        let internal = (0..mesh.internal_faces() as Side).into_par_iter();
        let internal: Vec<f64> = internal.map(|face| conductance(2 * face)).collect();
        upload.faces("conductances", sides, |side| {
            [internal.get(side as usize / 2).map_or_else(|| conductance(side), |&known| known)]
        })
    }
}

impl<R: Real> Tables<R> {
    /// Sees to it that `faces` is there. `mesh` must be the plan's.
    pub(crate) fn need_faces(&self, mesh: &Mesh, upload: &mut Uploader) -> Result<()> {
        let record = |side| self.spans.record(mesh, side);
        once(&self.faces, || upload.faces("face geometry", &self.face_sides, record))
    }

    /// The same for `offsets`.
    pub(crate) fn need_offsets(&self, mesh: &Mesh, upload: &mut Uploader) -> Result<()> {
        let offset = |side| mesh.offset(side).0;
        once(&self.offsets, || upload.faces("face offsets", &self.face_sides, offset))
    }
}

/// `make` runs outside the lock: while it waits for its tasks, this thread may take up another that
/// asks for the same table.
fn once<T>(slot: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<()> {
    if slot.get().is_none() {
        _ = slot.set(make()?);
    }
    Ok(())
}
