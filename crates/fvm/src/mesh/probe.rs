//! Finding the cells around a point.

use rayon::prelude::*;

use super::{Mesh, Side};
use crate::error::check_finite;
use crate::vector::Vector;
use crate::{Error, Result};

/// A point is on a face if it is within this share of the cell's depth of it.
const TOUCHING: f64 = 1e-6;
/// A point may be this many cell depths beyond a face, as points on a curved boundary are.
const NEAR: f64 = 0.5;
/// Cells are tested if they are within this many times the longest way from any centroid to one of
/// its faces'. A tetrahedron's corners are three such ways off, and `NEAR` adds half.
const SEARCHED: f64 = 16.0;

/// A point of a mesh, at which fields can be read.
#[derive(Clone, Debug)]
pub struct Probe {
    pub(crate) point: Vector,
    /// The cells that touch the point.
    pub(crate) cells: Vec<usize>,
    /// The boundary faces that the point is on or beyond.
    pub(crate) faces: Vec<usize>,
}

impl Mesh {
    /// Locates a point. In a mesh of lower dimension, only the coordinates along it matter.
    pub fn probe(&self, point: [f64; 3]) -> Result<Probe> {
        check_finite("a probe's coordinate", &point)?;
        // How far the point is outside a face, in units of the face's distance from the centroid.
        let beyond = |side: Side| {
            let (area, centre) = (self.outward(side), self.centre(self.cell_of(side)));
            let depth = area.dot(self.offset(side));
            if depth > 0.0 { area.dot(Vector(point) - centre) / depth - 1.0 } else { -1.0 }
        };
        let outside = |cell: usize| {
            let worst = |worst: f64, &side| Some(worst.max(beyond(side))).filter(|&w| w <= NEAR);
            Some((cell, self.sides(cell).iter().try_fold(0.0, worst)?))
        };
        let radius = SEARCHED * self.geometry.reach;
        let candidate = |&cell: &usize| {
            let way = Vector(point) - self.centre(cell);
            let along = |[x, y, z]: [Vector; 3]| way - Vector([x.dot(way), y.dot(way), z.dot(way)]);
            let way = self.geometry.unspanned.map_or(Vector::default(), along);
            way.dot(way) <= radius * radius && self.is_active(cell)
        };
        let active = (0..self.cells()).into_par_iter().filter(candidate);
        let near: Vec<_> = active.filter_map(outside).collect();
        let least = near.iter().map(|cell| cell.1).reduce(f64::min).ok_or(Error::Outside(point))?;
        let cells: Vec<_> = near.iter().filter(|c| c.1 <= least + TOUCHING).map(|c| c.0).collect();
        let sides = cells.iter().flat_map(|&cell| self.sides(cell));
        let faces = sides.filter(|&&side| beyond(side) >= -TOUCHING).map(|&side| side as usize / 2);
        let faces = faces.filter(|&face| face >= self.internal_faces()).collect();
        Ok(Probe { point: Vector(point), cells, faces })
    }
}
