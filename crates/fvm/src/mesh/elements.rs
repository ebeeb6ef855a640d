//! Cells of standard shapes, and finding the faces that they share.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::geometry::mean;
use super::{MAX_ENTRIES, Mesh, Topology};
use crate::error::{check_finite, check_indices, check_length, check_limit};
use crate::lists::Lists;
use crate::vector::Vector;
use crate::{Defect, Error, Result};

/// A standard cell shape. Corners are numbered as in Gmsh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// Two corners.
    Line,
    /// Three corners, in either direction.
    Triangle,
    /// Four corners, in either direction.
    Quadrilateral,
    /// A triangle, anticlockwise seen from the fourth corner.
    Tetrahedron,
    /// A quadrilateral, anticlockwise seen from the fifth corner.
    Pyramid,
    /// A triangle, anticlockwise seen from the matching triangle that follows.
    Prism,
    /// A quadrilateral, anticlockwise seen from the matching quadrilateral that follows.
    Hexahedron,
}

impl Shape {
    /// The lower-case English name.
    pub fn name(self) -> &'static str {
        ["line", "triangle", "quadrilateral", "tetrahedron", "pyramid", "prism", "hexahedron"]
            [self as usize]
    }

    /// The number of corners.
    pub fn corners(self) -> usize {
        [2, 3, 4, 4, 5, 6, 8][self as usize]
    }

    /// 1, 2 or 3.
    pub fn dimension(self) -> usize {
        self.faces()[0].len().min(3)
    }

    /// The corners of each face, anticlockwise seen from outside.
    fn faces(self) -> &'static [&'static [usize]] {
        match self {
            Self::Line => &[&[0], &[1]],
            Self::Triangle => &[&[0, 1], &[1, 2], &[2, 0]],
            Self::Quadrilateral => &[&[0, 1], &[1, 2], &[2, 3], &[3, 0]],
            Self::Tetrahedron => &[&[0, 2, 1], &[0, 1, 3], &[0, 3, 2], &[1, 2, 3]],
            Self::Pyramid => &[&[0, 3, 2, 1], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]],
            Self::Prism => &[&[0, 2, 1], &[3, 4, 5], &[0, 1, 4, 3], &[0, 3, 5, 2], &[1, 2, 5, 4]],
            Self::Hexahedron => &[
                &[0, 3, 2, 1],
                &[0, 1, 5, 4],
                &[0, 4, 7, 3],
                &[1, 2, 6, 5],
                &[2, 3, 7, 6],
                &[4, 5, 6, 7],
            ],
        }
    }
}

/// A list of cells, each a shape and its corners.
#[derive(Clone, Debug, Default)]
pub struct Elements {
    shapes: Vec<Shape>,
    corners: Lists,
}

/// A face of an element: eight times the cell, plus the face's place in its shape.
type Facet = u32;
const FACETS_PER_CELL: usize = 8;
/// The most face nodes of any shape.
const NODES_PER_CELL: usize = 24;
const UNMATCHED: u32 = u32::MAX;

/// A face's nodes in ascending order, padded: equal for every way of listing them.
type Key = [u32; 4];

fn key(nodes: impl Iterator<Item = u32>) -> Key {
    let mut key = [u32::MAX; 4];
    key.iter_mut().zip(nodes).for_each(|(slot, node)| *slot = node);
    key.sort_unstable();
    key
}

impl Elements {
    /// Appends a cell.
    pub fn push(&mut self, shape: Shape, corners: &[u32]) -> Result<()> {
        check_length("corners", shape.corners(), corners.len())?;
        check_limit("cells", self.shapes.len() + 1, MAX_ENTRIES / NODES_PER_CELL)?;
        self.shapes.push(shape);
        self.corners.push(corners);
        Ok(())
    }

    /// The shape of each cell.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// The corners of a cell.
    pub fn corners(&self, cell: usize) -> &[u32] {
        &self.corners[cell]
    }

    fn facets(&self, cell: usize) -> std::ops::Range<Facet> {
        let first = (cell * FACETS_PER_CELL) as Facet;
        first..first + self.shapes[cell].faces().len() as Facet
    }

    fn nodes(&self, facet: Facet) -> impl ExactSizeIterator<Item = u32> {
        let (cell, place) = (facet as usize / FACETS_PER_CELL, facet as usize % FACETS_PER_CELL);
        let corners = self.corners(cell);
        self.shapes[cell].faces()[place].iter().map(|&corner| corners[corner])
    }

    fn defect(&self, points: &[[f64; 3]], cell: usize) -> Option<Defect> {
        let (shape, corners) = (self.shapes[cell], self.corners(cell));
        if shape.dimension() != self.shapes[0].dimension() {
            return Some(Defect::Dimension);
        }
        if (1..corners.len()).any(|i| corners[..i].contains(&corners[i])) {
            return Some(Defect::RepeatedNode);
        }
        let inside = mean(points, corners);
        let at = |corner: usize| Vector(points[corners[corner] as usize]) - inside;
        // The cross product of the diagonals is twice the area vector, also of a triangle.
        let cone = |face: &&[usize]| {
            let area = (at(face[2]) - at(face[0])).cross(at(face[face.len() - 1]) - at(face[1]));
            area.dot(face.iter().map(|&corner| at(corner)).sum()) / face.len() as f64
        };
        let inverted = shape.dimension() == 3 && shape.faces().iter().map(cone).sum::<f64>() <= 0.0;
        inverted.then_some(Defect::Inverted)
    }

    /// For each facet, the cell on its other side. Fails with a cell whose face is shared thrice.
    fn adjacent_cells(&self, points: usize) -> Result<Vec<u32>, usize> {
        let cells = self.shapes.len();
        let mut lowest = vec![u32::MAX; cells * FACETS_PER_CELL];
        lowest.par_chunks_mut(FACETS_PER_CELL).enumerate().for_each(|(cell, lowest)| {
            for (lowest, facet) in lowest.iter_mut().zip(self.facets(cell)) {
                *lowest = self.nodes(facet).fold(u32::MAX, u32::min);
            }
        });
        let buckets = Lists::group(points, lowest.len(), |facet| lowest[facet]);
        drop(lowest);
        let facets = (0..cells * FACETS_PER_CELL).into_par_iter();
        let adjacent: Vec<_> = facets.map(|_| AtomicU32::new(UNMATCHED)).collect();
        let crowded = (0..points).into_par_iter().map_init(Vec::new, |keyed, point| {
            keyed.clear();
            keyed.extend(buckets[point].iter().map(|&f| (key(self.nodes(f)), f as usize)));
            keyed.sort_unstable();
            for same in keyed.chunk_by(|a, b| a.0 == b.0) {
                match *same {
                    [_] => {}
                    [(_, a), (_, b)] => {
                        adjacent[a].store((b / FACETS_PER_CELL) as u32, Relaxed);
                        adjacent[b].store((a / FACETS_PER_CELL) as u32, Relaxed);
                    }
                    _ => return Some(same[2].1 / FACETS_PER_CELL),
                }
            }
            None
        });
        match crowded.flatten().min() {
            Some(cell) => Err(cell),
            None => Ok(adjacent.into_iter().map(AtomicU32::into_inner).collect()),
        }
    }

    /// Numbers the faces by owner, which is the lower of their cells.
    fn topology(&self, adjacent: &[u32]) -> Topology {
        let cells = self.shapes.len();
        // List `cell` has the internal faces that the cell owns, list `cells + cell` the others.
        let owned = |list: usize| {
            let cell = list % cells;
            self.facets(cell).filter(move |&facet| match adjacent[facet as usize] {
                UNMATCHED => list >= cells,
                other => list < cells && other as usize > cell,
            })
        };
        let counts = (0..2 * cells).into_par_iter().map(|list| owned(list).count() as u32);
        let faces = Lists::build(counts, |list, out| {
            out.iter_mut().zip(owned(list)).for_each(|(slot, facet)| *slot = facet);
        });
        let faces = faces.items();
        let internal = faces.partition_point(|&facet| adjacent[facet as usize] != UNMATCHED);
        let sizes = faces.par_iter().map(|&facet| self.nodes(facet).len() as u32);
        let nodes = Lists::build(sizes, |face, out| {
            out.iter_mut().zip(self.nodes(faces[face])).for_each(|(slot, node)| *slot = node);
        });
        let owner = faces.par_iter().map(|facet| facet / FACETS_PER_CELL as u32).collect();
        let neighbour = faces[..internal].par_iter().map(|&f| adjacent[f as usize]).collect();
        let dimension = self.shapes.first().map_or(3, |shape| shape.dimension());
        Topology::new(dimension, cells, nodes, owner, neighbour)
    }
}

impl Mesh {
    /// Builds a mesh from cells of standard shapes, all of one dimension.
    pub fn from_elements(points: Vec<[f64; 3]>, elements: Elements) -> Result<Self> {
        check_indices("point", elements.corners.items(), points.len())?;
        check_finite("a coordinate", points.as_flattened())?;
        let refuse = |cell, defect| Error::Cell {
            cell,
            position: mean(&points, elements.corners(cell)).0,
            defect,
        };
        let cells = (0..elements.shapes.len()).into_par_iter();
        if let Some(error) = cells.find_map_first(|c| Some(refuse(c, elements.defect(&points, c)?)))
        {
            return Err(error);
        }
        let adjacent = elements.adjacent_cells(points.len());
        let topology = elements.topology(&adjacent.map_err(|c| refuse(c, Defect::SharedFace))?);
        Ok(Self { elements: Some(elements), ..Self::new(topology, points)? })
    }
}

/// Looks up faces of up to four nodes.
pub(crate) struct FaceFinder(Vec<(Key, u32)>);

impl FaceFinder {
    /// Indexes the faces whose nodes are all among `nodes`.
    pub(crate) fn new(mesh: &Mesh, nodes: impl Iterator<Item = u32>) -> Self {
        let mut wanted = vec![false; mesh.points().len()];
        nodes.for_each(|node| wanted[node as usize] = true);
        let mut faces: Vec<_> = (0..mesh.faces())
            .into_par_iter()
            .filter(|&face| mesh.face_nodes(face).iter().all(|&node| wanted[node as usize]))
            .map(|face| (key(mesh.face_nodes(face).iter().copied()), face as u32))
            .collect();
        faces.par_sort_unstable();
        Self(faces)
    }

    pub(crate) fn find(&self, nodes: &[u32]) -> Option<u32> {
        let found = self.0.binary_search_by_key(&key(nodes.iter().copied()), |face| face.0);
        found.ok().map(|place| self.0[place].1)
    }

    /// The faces whose smallest node is `node`.
    pub(crate) fn starting_at(&self, node: u32) -> impl Iterator<Item = u32> {
        let first = self.0.partition_point(|face| face.0[0] < node);
        self.0[first..].iter().take_while(move |face| face.0[0] == node).map(|face| face.1)
    }
}
