//! Area vectors, centroids and volumes, and the checks that they describe a valid mesh.

use rayon::prelude::*;

use super::{MAX_CELL_FACES, Side, Topology, sign};
use crate::vector::Vector;
use crate::{Defect, Error, Result};

/// The sine of the angle by which a line or surface may bend and still count as flat. It allows
/// for coordinates that were saved with few digits.
const FLAT: f64 = 1e-6;
/// How much of a cell's surface may be missing from the sum of its area vectors.
const CLOSED: f64 = 10.0 * FLAT;
/// A cell has no volume if it fills less than this share of what its surface could enclose.
const EMPTY: f64 = 1e-14;

#[derive(Clone, Debug)]
pub(super) struct Geometry {
    pub areas: Vec<[f64; 3]>,
    pub face_centres: Vec<[f64; 3]>,
    pub cell_centres: Vec<[f64; 3]>,
    pub volumes: Vec<f64>,
    /// The projector on the directions in which the mesh has no extent; `None` if it is curved.
    pub unspanned: Option<[Vector; 3]>,
}

#[inline]
pub(super) fn mean(points: &[[f64; 3]], nodes: &[u32]) -> Vector {
    let sum: Vector = nodes.iter().map(|&node| Vector(points[node as usize])).sum();
    sum * (nodes.len() as f64).recip()
}

/// The area vector and centroid of a polygon, from a fan of triangles about its vertex mean.
/// Areas are signed, so the polygon may be concave.
pub(super) fn polygon(points: &[[f64; 3]], nodes: &[u32]) -> (Vector, Vector) {
    let apex = mean(points, nodes);
    let spoke = |node: &u32| Vector(points[*node as usize]) - apex;
    let last = nodes.last().map(spoke).unwrap_or_default();
    let fan = || nodes.iter().map(spoke).scan(last, |a, b| Some((std::mem::replace(a, b), b)));
    let twice: Vector = fan().map(|(a, b)| a.cross(b)).sum();
    let moment: Vector = fan().map(|(a, b)| (a + b) * a.cross(b).dot(twice)).sum();
    (twice * 0.5, apex + moment * (3.0 * twice.dot(twice)).recip())
}

/// The nodes of a two-dimensional cell in the order of its edges, or `None` if those do not close.
pub(super) fn outline(topology: &Topology, cell: usize) -> Option<Vec<u32>> {
    let sides = &topology.cell_sides[cell];
    let mut edges: Vec<_> = sides.iter().map(|&s| &topology.face_nodes[s as usize / 2]).collect();
    let mut nodes = edges.pop()?.to_vec();
    while !edges.is_empty() {
        let end = nodes[nodes.len() - 1];
        let edge = edges.swap_remove(edges.iter().position(|edge| edge.contains(&end))?);
        nodes.push(if edge[0] == end { edge[1] } else { edge[0] });
    }
    (nodes.pop() == Some(nodes[0])).then_some(nodes)
}

/// The area vector and centroid of a face.
fn face(topology: &Topology, points: &[[f64; 3]], face: usize) -> (Vector, Vector) {
    let nodes = &topology.face_nodes[face];
    if topology.dimension == 3 {
        return polygon(points, nodes);
    }
    let at = |node: u32| Vector(points[node as usize]);
    let owner = topology.owner[face] as usize;
    let area = if topology.dimension == 2 {
        outline(topology, owner).map(|outline| {
            let mut edges = outline.iter().zip(outline.iter().cycle().skip(1));
            let along = if edges.any(|(&a, &b)| nodes == [a, b]) { 1.0 } else { -1.0 };
            (at(nodes[1]) - at(nodes[0])).cross(polygon(points, &outline).0.unit()) * along
        })
    } else {
        let opposite = topology.cell_sides[owner].iter().find(|&&s| s as usize / 2 != face);
        opposite.map(|&s| (at(nodes[0]) - at(topology.face_nodes[s as usize / 2][0])).unit())
    };
    (area.unwrap_or_default(), mean(points, nodes))
}

impl Geometry {
    pub(super) fn new(topology: &Topology, points: &[[f64; 3]]) -> Result<Self> {
        let cells = || (0..topology.cell_sides.len()).into_par_iter();
        let refuse = |(cell, defect): (usize, Defect)| {
            let faces = topology.cell_sides[cell].iter().map(|&s| s as usize / 2);
            let nodes: Vec<u32> = faces.flat_map(|f| &topology.face_nodes[f]).copied().collect();
            Err(Error::Cell { cell, position: mean(points, &nodes).0, defect })
        };
        let crowded = cells().find_first(|&cell| topology.cell_sides[cell].len() > MAX_CELL_FACES);
        crowded.map(|cell| (cell, Defect::TooManyFaces)).map_or(Ok(()), refuse)?;

        let faces = (0..topology.owner.len()).into_par_iter().map(|f| face(topology, points, f));
        let (areas, face_centres) = faces.map(|(area, centre)| (area.0, centre.0)).unzip();
        let mut geometry = Self {
            areas,
            face_centres,
            cell_centres: Vec::new(),
            volumes: Vec::new(),
            unspanned: None,
        };
        (geometry.volumes, geometry.cell_centres) =
            cells().map(|cell| geometry.cell(topology, points, cell)).unzip();
        let empty = cells().find_map_first(|c| Some((c, geometry.degeneracy(topology, c)?)));
        empty.map_or(Ok(()), refuse)?;
        geometry.unspanned = geometry.flat_complement(topology);
        if geometry.unspanned.is_some() {
            let tangled = cells().find_map_first(|c| Some((c, geometry.tangle(topology, c)?)));
            tangled.map_or(Ok(()), refuse)?;
        }
        Ok(geometry)
    }

    /// The outward area vector and the centroid of a face.
    #[inline]
    fn side(&self, side: Side) -> (Vector, Vector) {
        let face = side as usize / 2;
        (Vector(self.areas[face]) * sign(side), Vector(self.face_centres[face]))
    }

    /// The volume and centroid of a cell: in three dimensions, from pyramids on its faces.
    fn cell(&self, topology: &Topology, points: &[[f64; 3]], cell: usize) -> (f64, [f64; 3]) {
        let faces = || topology.cell_sides[cell].iter().map(|&side| self.side(side));
        let count = faces().len();
        let apex = faces().map(|(_, centre)| centre).sum::<Vector>() * (count as f64).recip();
        let (volume, centre) = match topology.dimension {
            1 if count == 2 => (faces().map(|(_, end)| (end - apex).norm()).sum(), apex),
            1 => (f64::NAN, apex),
            2 => outline(topology, cell).map_or((f64::NAN, apex), |outline| {
                let (area, centre) = polygon(points, &outline);
                (area.norm(), centre)
            }),
            _ => {
                let (mut volume, mut moment) = (0.0, Vector::default());
                for (area, centre) in faces() {
                    let pyramid = area.dot(centre - apex) / 3.0;
                    volume += pyramid;
                    moment = moment + (centre - apex) * pyramid;
                }
                (volume, apex + moment * (0.75 / volume))
            }
        };
        (volume, centre.0)
    }

    fn surface(&self, sides: &[Side]) -> f64 {
        sides.iter().map(|&side| self.side(side).0.norm()).sum()
    }

    fn degeneracy(&self, topology: &Topology, cell: usize) -> Option<Defect> {
        let (sides, volume) = (&topology.cell_sides[cell], self.volumes[cell]);
        let surface = self.surface(sides);
        let room = match topology.dimension {
            1 => 0.0,
            2 => surface * surface,
            _ => surface * surface.sqrt(),
        };
        if volume <= 0.0 || volume <= EMPTY * room {
            Some(Defect::Inverted)
        } else if volume.is_nan() && topology.dimension < 3 {
            Some(Defect::Open)
        } else {
            let sound =
                volume.is_finite() && sides.iter().all(|&s| self.side(s).0 != Vector::default());
            (!sound).then_some(Defect::CollapsedFace)
        }
    }

    fn tangle(&self, topology: &Topology, cell: usize) -> Option<Defect> {
        let sides = &topology.cell_sides[cell];
        let gap: Vector = sides.iter().map(|&side| self.side(side).0).sum();
        if gap.norm() > CLOSED * self.surface(sides) {
            return Some(Defect::Open);
        }
        let faces_outwards = |&side: &Side| {
            let (area, centre) = self.side(side);
            let across = if side & 1 == 0 { &topology.neighbour } else { &topology.owner };
            let other = across.get(side as usize / 2);
            let end = other.map_or(centre, |&other| Vector(self.cell_centres[other as usize]));
            area.dot(end - Vector(self.cell_centres[cell])) > 0.0
        };
        (!sides.iter().all(faces_outwards)).then_some(Defect::Folded)
    }

    fn flat_complement(&self, topology: &Topology) -> Option<[Vector; 3]> {
        if topology.dimension == 3 || self.areas.is_empty() {
            return Some(Default::default());
        }
        let first = Vector(self.areas[0]).unit();
        let projector = if topology.dimension == 1 {
            let axis = |i: usize| Vector([0, 1, 2].map(|j| f64::from(i == j)));
            [0, 1, 2].map(|i| axis(i) - first * first.0[i])
        } else {
            let normals = self.areas.iter().map(|&area| first.cross(Vector(area).unit()));
            let normal = normals.max_by(|a, b| a.dot(*a).total_cmp(&b.dot(*b)))?.unit();
            normal.0.map(|entry| normal * entry)
        };
        let flat = |&area: &[f64; 3]| {
            Vector(projector.map(|row| row.dot(Vector(area)))).norm() <= FLAT * Vector(area).norm()
        };
        self.areas.par_iter().all(flat).then_some(projector)
    }
}
