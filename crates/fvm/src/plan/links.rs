//! What lies beyond each face, once periodic pairs and inactive cells are taken into account.

use std::collections::BTreeMap;

use super::faces::Spans;
use crate::mesh::Side;
use crate::{Defect, Mesh, Result};

/// Points are the cells in the plan's order, followed by shifted images of periodic cells.
pub(super) struct Links<'a> {
    pub mesh: &'a Mesh,
    /// For each of the mesh's cells, its place in the plan.
    pub places: &'a [u32],
    /// The centroid of each image, and the place of the cell that it shows.
    pub image_centres: Vec<[f64; 3]>,
    pub images: Vec<u32>,
    pub spans: Spans,
    /// The point beyond each open periodic face.
    periodic: BTreeMap<Side, u32>,
}

impl<'a> Links<'a> {
    pub(super) fn new(mesh: &'a Mesh, places: &'a [u32]) -> Result<Self> {
        let mut links = Self {
            mesh,
            places,
            image_centres: Vec::new(),
            images: Vec::new(),
            spans: Spans::default(),
            periodic: BTreeMap::new(),
        };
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
                let centre = mesh.centre(mesh.cell_of(near));
                links.periodic.insert(near, (places.len() + links.images.len()) as u32);
                links.image_centres.push((centre + d).0);
                // Rounded as the passes find it, from the two centroids.
                links.spans.0.insert(near, (centre + d) - centre);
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
}
