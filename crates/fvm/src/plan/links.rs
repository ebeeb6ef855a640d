//! What lies beyond each face, once periodic pairs and inactive cells are taken into account.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::mesh::Side;
use crate::vector::Vector;
use crate::{Defect, Mesh, Result};

/// Points are the cells in the plan's order, followed by shifted images of periodic cells.
pub(super) struct Links<'a> {
    pub mesh: &'a Mesh,
    /// For each of the mesh's cells, its place in the plan.
    pub places: &'a [u32],
    pub centres: Vec<[f64; 3]>,
    /// The place of the cell that each image shows.
    pub images: Vec<u32>,
    /// The point beyond each open periodic face.
    periodic: BTreeMap<Side, u32>,
}

impl<'a> Links<'a> {
    pub(super) fn new(mesh: &'a Mesh, order: &[u32], places: &'a [u32]) -> Result<Self> {
        let centres = order.par_iter().map(|&cell| mesh.cell_centres()[cell as usize]).collect();
        let mut links =
            Self { mesh, places, centres, images: Vec::new(), periodic: BTreeMap::new() };
        for &pair in mesh.periodic() {
            mesh.check_translated(pair)?;
            let [a, b] = pair.map(|face| 2 * face);
            if !(mesh.is_active(mesh.cell_of(a)) && mesh.is_active(mesh.cell_of(b))) {
                continue;
            }
            for (near, far) in [(a, b), (b, a)] {
                let d = mesh.offset(near) - mesh.offset(far);
                if mesh.outward(near).dot(d) <= 0.0 {
                    return Err(mesh.defect(mesh.cell_of(near), Defect::Folded));
                }
                links.periodic.insert(near, links.centres.len() as u32);
                links.centres.push((mesh.centre(mesh.cell_of(near)) + d).0);
                links.images.push(places[mesh.cell_of(far)]);
            }
        }
        Ok(links)
    }

    /// The point on the other side of a face, or `None` at a boundary or an inactive cell.
    #[inline]
    pub(super) fn beyond(&self, side: Side) -> Option<u32> {
        if side as usize / 2 >= self.mesh.internal_faces() {
            return self.periodic.get(&side).copied();
        }
        let cell = self.mesh.cell_of(side ^ 1);
        self.mesh.is_active(cell).then(|| self.places[cell])
    }

    /// A face's entries in `faces`, `offsets` and `conductances` of `TilesView`.
    #[inline(always)]
    pub(super) fn geometry(&self, side: Side) -> ([f64; 4], [f64; 3], f64) {
        let (area, offset) = (self.mesh.outward(side), self.mesh.offset(side));
        let projected = area.dot(self.span(side));
        let Vector([x, y, z]) = area * projected.sqrt().recip();
        ([x, y, z, 1.0 - area.dot(offset) / projected], offset.0, area.dot(area) / projected)
    }

    /// From the side's cell to the point beyond it.
    #[inline(always)]
    fn span(&self, side: Side) -> Vector {
        let end = if side as usize / 2 < self.mesh.internal_faces() {
            self.mesh.centre(self.mesh.cell_of(side ^ 1))
        } else {
            Vector(self.centres[self.periodic[&side] as usize])
        };
        end - self.mesh.centre(self.mesh.cell_of(side))
    }
}
