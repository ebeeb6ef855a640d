//! Measures of how far a mesh is from a regular grid.

use rayon::prelude::*;

use super::{Mesh, Side};

impl Mesh {
    /// The largest angle, in degrees, between an internal face's normal and the line that joins
    /// its cells' centroids.
    pub fn max_non_orthogonality(&self) -> f64 {
        let angle = |face: usize| {
            let side = 2 * face as Side;
            let d = self.centre(self.cell_of(side + 1)) - self.centre(self.cell_of(side));
            self.outward(side).cross(d).norm().atan2(self.outward(side).dot(d)).to_degrees()
        };
        (0..self.internal_faces()).into_par_iter().map(angle).reduce(|| 0.0, f64::max)
    }

    /// How far, at most, the line between two cells' centroids misses their face's centroid, as a
    /// share of its length.
    pub fn max_skewness(&self) -> f64 {
        let skewness = |face: usize| {
            let side = 2 * face as Side;
            let (area, offset) = (self.outward(side), self.offset(side));
            let d = offset - self.offset(side + 1);
            (offset - d * (area.dot(offset) / area.dot(d))).norm() / d.norm()
        };
        (0..self.internal_faces()).into_par_iter().map(skewness).reduce(|| 0.0, f64::max)
    }

    /// The largest ratio of a cell's distances to the centroids of its farthest and nearest faces.
    pub fn max_aspect_ratio(&self) -> f64 {
        let ratio = |cell: usize| {
            let distances = || self.sides(cell).iter().map(|&side| self.offset(side).norm());
            distances().fold(0.0, f64::max) / distances().fold(f64::INFINITY, f64::min)
        };
        (0..self.cells()).into_par_iter().map(ratio).reduce(|| 0.0, f64::max)
    }
}
