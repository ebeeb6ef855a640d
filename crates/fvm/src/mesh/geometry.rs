//! Area vectors, centroids and volumes, and the checks that they describe a valid mesh.

use rayon::prelude::*;

use super::{MAX_CELL_FACES, Side, Topology, sign};
use crate::lists::Lists;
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
    /// The largest distance from a cell's centroid to that of one of its faces.
    pub reach: f64,
    /// The largest tangent of the angle between `S` and `d` on an internal face.
    pub skew: f64,
}

/// What the checks of some cells find.
#[derive(Default)]
struct Survey {
    degenerate: Option<(usize, Defect)>,
    open: Option<(usize, Defect)>,
    squared_reach: f64,
}

impl Survey {
    fn then(self, later: Self) -> Self {
        Self {
            degenerate: self.degenerate.or(later.degenerate),
            open: self.open.or(later.open),
            squared_reach: self.squared_reach.max(later.squared_reach),
        }
    }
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

/// Writes the nodes of a two-dimensional cell in the order of its edges, or returns `None` if those
/// do not close. `nodes` has a place for each edge.
pub(super) fn trace(topology: &Topology, cell: usize, nodes: &mut [u32]) -> Option<()> {
    // The places that have no node yet hold the sides that are left.
    nodes.copy_from_slice(&topology.cell_sides[cell]);
    let edge = |side: Side| &topology.face_nodes[side as usize / 2];
    let mut end = edge(*nodes.last()?)[0];
    for place in 0..nodes.len() {
        let ahead = nodes[place..].iter().rposition(|&side| edge(side).contains(&end))?;
        nodes.swap(place, place + ahead);
        let next = edge(std::mem::replace(&mut nodes[place], end));
        end = if next[0] == end { next[1] } else { next[0] };
    }
    (end == nodes[0]).then_some(())
}

/// The outlines of a two-dimensional mesh's cells.
struct Outlines(Lists);

impl Outlines {
    /// Marks an outline that does not close.
    const OPEN: u32 = u32::MAX;

    fn new(topology: &Topology) -> Self {
        let cells = 0..if topology.dimension == 2 { topology.cell_sides.len() } else { 0 };
        let edges = cells.into_par_iter().map(|cell| topology.cell_sides[cell].len() as u32);
        Self(Lists::build(edges, |cell, nodes| {
            trace(topology, cell, nodes).unwrap_or_else(|| nodes.fill(Self::OPEN));
        }))
    }

    fn get(&self, cell: usize) -> Option<&[u32]> {
        Some(&self.0[cell]).filter(|nodes| nodes.first().is_some_and(|&node| node != Self::OPEN))
    }
}

/// The area vector and centroid of a face.
fn face(
    topology: &Topology,
    outlines: &Outlines,
    points: &[[f64; 3]],
    face: usize,
) -> (Vector, Vector) {
    let nodes = &topology.face_nodes[face];
    if topology.dimension == 3 {
        return polygon(points, nodes);
    }
    let at = |node: u32| Vector(points[node as usize]);
    let owner = topology.owner[face] as usize;
    let area = if topology.dimension == 2 {
        outlines.get(owner).map(|outline| {
            let mut edges = outline.iter().zip(outline.iter().cycle().skip(1));
            let along = if edges.any(|(&a, &b)| nodes == [a, b]) { 1.0 } else { -1.0 };
            (at(nodes[1]) - at(nodes[0])).cross(polygon(points, outline).0.unit()) * along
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

        let outlines = &Outlines::new(topology);
        let faces =
            (0..topology.owner.len()).into_par_iter().map(|f| face(topology, outlines, points, f));
        let (areas, face_centres) = faces.map(|(area, centre)| (area.0, centre.0)).unzip();
        let mut geometry = Self {
            areas,
            face_centres,
            cell_centres: Vec::new(),
            volumes: Vec::new(),
            unspanned: None,
            reach: 0.0,
            skew: 0.0,
        };
        let (mut volumes, mut centres) = (vec![0.0; cells().len()], vec![[0.0; 3]; cells().len()]);
        let measure = |(cell, volume, centre): (usize, &mut f64, &mut [f64; 3])| {
            (*volume, *centre) = geometry.cell(topology, outlines, points, cell);
            geometry.survey(topology, cell, *volume, Vector(*centre))
        };
        let surveys = (cells(), &mut volumes, &mut centres).into_par_iter().map(measure);
        let survey = surveys.reduce(Survey::default, Survey::then);
        survey.degenerate.map_or(Ok(()), refuse)?;
        (geometry.volumes, geometry.cell_centres) = (volumes, centres);
        geometry.reach = survey.squared_reach.sqrt();
        geometry.unspanned = geometry.flat_complement(topology);
        if geometry.unspanned.is_some() {
            let folded;
            (folded, geometry.skew) = geometry.angles(topology);
            let tangled = survey.open.into_iter().chain(folded.map(|cell| (cell, Defect::Folded)));
            tangled.min_by_key(|found| found.0).map_or(Ok(()), refuse)?;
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
    fn cell(
        &self,
        topology: &Topology,
        outlines: &Outlines,
        points: &[[f64; 3]],
        cell: usize,
    ) -> (f64, [f64; 3]) {
        let faces = || topology.cell_sides[cell].iter().map(|&side| self.side(side));
        let count = faces().len();
        let apex = faces().map(|(_, centre)| centre).sum::<Vector>() * (count as f64).recip();
        let (volume, centre) = match topology.dimension {
            1 if count == 2 => (faces().map(|(_, end)| (end - apex).norm()).sum(), apex),
            1 => (f64::NAN, apex),
            2 => outlines.get(cell).map_or((f64::NAN, apex), |outline| {
                let (area, centre) = polygon(points, outline);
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

    fn survey(&self, topology: &Topology, cell: usize, volume: f64, centre: Vector) -> Survey {
        let (mut surface, mut gap, mut squared_reach) = (0.0, Vector::default(), 0.0_f64);
        let mut collapsed = !volume.is_finite();
        for &side in &topology.cell_sides[cell] {
            let (area, end) = self.side(side);
            (surface, gap) = (surface + area.norm(), gap + area);
            squared_reach = squared_reach.max((end - centre).dot(end - centre));
            collapsed |= area == Vector::default();
        }
        let room = match topology.dimension {
            1 => 0.0,
            2 => surface * surface,
            _ => surface * surface.sqrt(),
        };
        let defect = if volume <= 0.0 || volume <= EMPTY * room {
            Some(Defect::Inverted)
        } else if volume.is_nan() && topology.dimension < 3 {
            Some(Defect::Open)
        } else {
            collapsed.then_some(Defect::CollapsedFace)
        };
        Survey {
            degenerate: defect.map(|defect| (cell, defect)),
            open: (gap.norm() > CLOSED * surface).then_some((cell, Defect::Open)),
            squared_reach,
        }
    }

    /// The lowest cell with a face where `S·d` is not positive, and [`Self::skew`].
    fn angles(&self, topology: &Topology) -> (Option<usize>, f64) {
        let centre = |cell: u32| Vector(self.cell_centres[cell as usize]);
        let angle = |(face, (&owner, &area)): (usize, (&u32, &[f64; 3]))| {
            let (area, other) = (Vector(area), topology.neighbour.get(face).copied());
            let d = other.map_or_else(|| Vector(self.face_centres[face]), centre) - centre(owner);
            let folded =
                if area.dot(d) > 0.0 { u32::MAX } else { owner.min(other.unwrap_or(owner)) };
            (folded, other.map_or(0.0, |_| area.tangent_to(d)))
        };
        let angles = topology.owner.par_iter().zip(&self.areas).enumerate().map(angle);
        let (folded, skew) = angles.reduce(|| (u32::MAX, 0.0), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        ((folded != u32::MAX).then_some(folded as usize), skew)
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
