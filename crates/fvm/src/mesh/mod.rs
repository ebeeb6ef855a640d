//! A face-based mesh of general polyhedra, polygons or segments.

mod block;
mod elements;
mod geometry;
mod groups;
mod periodic;
mod probe;
mod quality;

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

pub use self::block::Block;
pub(crate) use self::elements::FaceFinder;
pub use self::elements::{Elements, Shape};
use self::geometry::Geometry;
pub use self::groups::Group;
use self::groups::Groups;
pub use self::probe::Probe;
use crate::error::{check_finite, check_indices, check_length, check_limit};
use crate::lists::Lists;
use crate::vector::Vector;
use crate::{Change, Defect, Error, Result};

/// The most faces that one cell may have.
pub const MAX_CELL_FACES: usize = 255;
/// The most entries in any index table: nodes of all faces, faces of all cells, matrix entries.
pub const MAX_ENTRIES: usize = i32::MAX as usize;

/// One side of a face: twice its index, plus one on the neighbour's side.
pub(crate) type Side = u32;

/// Stamps that change with the mesh. No two states of any meshes share one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Epochs {
    topology: u64,
    layout: u64,
    geometry: u64,
}

fn new_epoch() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Cells bounded by faces, in one to three dimensions, with their geometry.
///
/// Cells keep the order in which they were given. Internal faces come first, and a face's area
/// vector points out of its owner. Meshes of lower dimension have unit depth.
#[derive(Clone, Debug)]
pub struct Mesh {
    topology: Topology,
    points: Vec<[f64; 3]>,
    geometry: Geometry,
    elements: Option<Elements>,
    face_groups: Groups,
    cell_groups: Groups,
    periodic: Vec<[u32; 2]>,
    active: Option<Vec<bool>>,
    epochs: Epochs,
}

#[derive(Clone, Debug)]
struct Topology {
    dimension: usize,
    face_nodes: Lists,
    owner: Vec<u32>,
    neighbour: Vec<u32>,
    cell_sides: Lists,
}

impl Topology {
    fn new(
        dimension: usize,
        cells: usize,
        face_nodes: Lists,
        owner: Vec<u32>,
        neighbour: Vec<u32>,
    ) -> Self {
        let cell_sides = Lists::group(cells, 2 * owner.len(), |side| {
            [&owner, &neighbour][side % 2].get(side / 2).map_or(u32::MAX, |&cell| cell)
        });
        Self { dimension, face_nodes, owner, neighbour, cell_sides }
    }
}

impl Mesh {
    /// Builds a mesh of general cells from its faces, internal ones first.
    ///
    /// `owner` has a cell for every face and `neighbour` one for every internal face. In three
    /// dimensions a face's nodes run anticlockwise seen from outside its owner; in two, a face is
    /// the two ends of an edge, in either order; in one, it is a node.
    pub fn from_faces(
        dimension: usize,
        points: Vec<[f64; 3]>,
        faces: impl IntoIterator<Item = impl AsRef<[u32]>>,
        owner: Vec<u32>,
        neighbour: Vec<u32>,
    ) -> Result<Self> {
        let mut face_nodes = Lists::default();
        for nodes in faces {
            let nodes = nodes.as_ref();
            check_limit("face nodes", face_nodes.items().len() + nodes.len(), MAX_ENTRIES)?;
            face_nodes.push(nodes);
        }
        Self::from_lists(dimension, points, face_nodes, owner, neighbour)
    }

    pub(crate) fn from_lists(
        dimension: usize,
        points: Vec<[f64; 3]>,
        face_nodes: Lists,
        owner: Vec<u32>,
        neighbour: Vec<u32>,
    ) -> Result<Self> {
        if !(1..=3).contains(&dimension) {
            let value = dimension as f64;
            return Err(Error::Value { what: "the dimension", value, requirement: "1, 2 or 3" });
        }
        check_limit("face nodes", face_nodes.items().len(), MAX_ENTRIES)?;
        let mut sizes =
            face_nodes.starts().windows(2).map(|ends| (ends[1] - ends[0]) as usize).enumerate();
        if let Some((face, nodes)) = sizes.find(|&(_, nodes)| nodes.min(3) != dimension) {
            return Err(Error::FaceNodes { face, nodes, dimension });
        }
        check_length("owners", face_nodes.len(), owner.len())?;
        check_limit("neighbours", neighbour.len(), owner.len())?;
        check_indices("point", face_nodes.items(), points.len())?;
        let last = |cells: &[u32]| cells.par_iter().copied().reduce(|| 0, u32::max) as usize;
        let cells = if owner.is_empty() { 0 } else { last(&owner).max(last(&neighbour)) + 1 };
        check_limit("cells for these faces", cells, owner.len())?;
        Self::new(Topology::new(dimension, cells, face_nodes, owner, neighbour), points)
    }

    fn new(topology: Topology, points: Vec<[f64; 3]>) -> Result<Self> {
        check_finite("a coordinate", points.as_flattened())?;
        Ok(Self {
            geometry: Geometry::new(&topology, &points)?,
            topology,
            points,
            elements: None,
            face_groups: Groups::default(),
            cell_groups: Groups::default(),
            periodic: Vec::new(),
            active: None,
            epochs: Epochs { topology: new_epoch(), layout: new_epoch(), geometry: new_epoch() },
        })
    }

    /// Moves the points, which makes plans stale. On an error the mesh is unchanged.
    pub fn move_points(&mut self, points: Vec<[f64; 3]>) -> Result<()> {
        check_length("points", self.points.len(), points.len())?;
        check_finite("a coordinate", points.as_flattened())?;
        self.geometry = Geometry::new(&self.topology, &points)?;
        self.points = points;
        self.epochs.geometry = new_epoch();
        Ok(())
    }

    /// Switches cells on and off, which makes plans stale. An inactive cell has zero residual, its
    /// value is never used, and its faces become walls that nothing crosses.
    pub fn set_active(&mut self, active: Vec<bool>) -> Result<()> {
        check_length("the cell mask", self.cells(), active.len())?;
        self.active = Some(active);
        self.epochs.layout = new_epoch();
        Ok(())
    }

    /// Whether a cell takes part.
    #[inline]
    pub fn is_active(&self, cell: usize) -> bool {
        self.active.as_ref().is_none_or(|active| active[cell])
    }

    /// The dimension of the cells.
    pub fn dimension(&self) -> usize {
        self.topology.dimension
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.topology.cell_sides.len()
    }

    /// The number of faces.
    pub fn faces(&self) -> usize {
        self.topology.owner.len()
    }

    /// The number of faces between two cells, periodic ones excluded.
    pub fn internal_faces(&self) -> usize {
        self.topology.neighbour.len()
    }

    /// The number of faces with one cell, periodic ones included.
    pub fn boundary_faces(&self) -> usize {
        self.faces() - self.internal_faces()
    }

    /// The coordinates of the nodes.
    pub fn points(&self) -> &[[f64; 3]] {
        &self.points
    }

    /// The cells' shapes and corners, if the mesh was built from them.
    pub fn elements(&self) -> Option<&Elements> {
        self.elements.as_ref()
    }

    /// The nodes of a face.
    #[inline]
    pub fn face_nodes(&self, face: usize) -> &[u32] {
        &self.topology.face_nodes[face]
    }

    /// For each face, the cell that its area vector leaves.
    pub fn owners(&self) -> &[u32] {
        &self.topology.owner
    }

    /// For each internal face, the cell that its area vector enters.
    pub fn neighbours(&self) -> &[u32] {
        &self.topology.neighbour
    }

    /// The faces' normals, each as long as its face is large.
    pub fn area_vectors(&self) -> &[[f64; 3]] {
        &self.geometry.areas
    }

    /// The faces' centroids.
    pub fn face_centres(&self) -> &[[f64; 3]] {
        &self.geometry.face_centres
    }

    /// The cells' centroids.
    pub fn cell_centres(&self) -> &[[f64; 3]] {
        &self.geometry.cell_centres
    }

    /// The cells' volumes: areas in two dimensions, lengths in one.
    pub fn volumes(&self) -> &[f64] {
        &self.geometry.volumes
    }

    /// Whether this is a line or surface that bends in space. Such a mesh can be inspected, but
    /// not solved on.
    pub fn is_curved(&self) -> bool {
        self.geometry.unspanned.is_none()
    }

    /// The mass flux through each face, by the midpoint rule, from `ρu` as a function of position.
    pub fn mass_flux(&self, momentum: impl Fn([f64; 3]) -> [f64; 3] + Sync) -> Vec<f64> {
        let faces = self.face_centres().par_iter().zip(self.area_vectors());
        faces.map(|(&centre, &area)| Vector(momentum(centre)).dot(Vector(area))).collect()
    }

    #[inline]
    pub(crate) fn sides(&self, cell: usize) -> &[Side] {
        &self.topology.cell_sides[cell]
    }

    /// The nodes of a two-dimensional cell, in the order of its edges.
    pub(crate) fn outline(&self, cell: usize) -> Vec<u32> {
        let mut nodes = vec![0; self.sides(cell).len()];
        geometry::trace(&self.topology, cell, &mut nodes).map_or(Vec::new(), |()| nodes)
    }

    #[inline]
    pub(crate) fn cell_of(&self, side: Side) -> usize {
        let cells = if side & 1 == 0 { self.owners() } else { self.neighbours() };
        cells[side as usize / 2] as usize
    }

    #[inline]
    pub(crate) fn centre(&self, cell: usize) -> Vector {
        Vector(self.cell_centres()[cell])
    }

    /// The area vector that points out of the side's cell.
    #[inline]
    pub(crate) fn outward(&self, side: Side) -> Vector {
        Vector(self.area_vectors()[side as usize / 2]) * sign(side)
    }

    /// From the centroid of the side's cell to that of the face.
    #[inline]
    pub(crate) fn offset(&self, side: Side) -> Vector {
        Vector(self.face_centres()[side as usize / 2]) - self.centre(self.cell_of(side))
    }

    /// The part of [`Self::offset`] that is parallel to the face.
    pub(crate) fn tangent(&self, side: Side) -> Vector {
        let (normal, offset) = (self.outward(side).unit(), self.offset(side));
        offset - normal * offset.dot(normal)
    }

    /// The projector on the directions in which the mesh has no extent.
    pub(crate) fn unspanned(&self) -> Result<[Vector; 3]> {
        self.geometry.unspanned.ok_or(Error::Curved)
    }

    /// The largest tangent of an internal face's angle of non-orthogonality.
    pub(crate) fn internal_skew(&self) -> f64 {
        self.geometry.skew
    }

    pub(crate) fn defect(&self, cell: usize, defect: Defect) -> Error {
        Error::Cell { cell, position: self.cell_centres()[cell], defect }
    }

    pub(crate) fn epochs(&self) -> Epochs {
        self.epochs
    }

    pub(crate) fn check_epochs(&self, planned: Epochs) -> Result<()> {
        let changes = [
            (self.epochs.topology != planned.topology, Change::Topology),
            (self.epochs.layout != planned.layout, Change::Layout),
            (self.epochs.geometry != planned.geometry, Change::Geometry),
        ];
        let first = changes.into_iter().find(|&(changed, _)| changed);
        first.map_or(Ok(()), |(_, change)| Err(Error::StalePlan(change)))
    }
}

/// 1 on the owner's side and −1 on the neighbour's.
#[inline]
pub(crate) fn sign(side: Side) -> f64 {
    if side & 1 == 0 { 1.0 } else { -1.0 }
}
