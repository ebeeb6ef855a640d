//! What can go wrong.

use crate::Convergence;

/// The result of this crate's operations.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a mesh, a plan or an operation was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error(transparent)]
    Backend(#[from] gpu_core::Error),
    #[error("{what}: expected {expected} values, got {found}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("{what} {index} does not exist: there are {count}")]
    Index { what: &'static str, index: usize, count: usize },
    #[error("{count} {what} are more than the limit of {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error("{what} is {value}, but must be {requirement}")]
    Value { what: &'static str, value: f64, requirement: &'static str },
    #[error("cell {cell} near {position:?} {defect}")]
    Cell { cell: usize, position: [f64; 3], defect: Defect },
    #[error("face {face} has {nodes} nodes, which is impossible in {dimension} dimensions")]
    FaceNodes { face: usize, nodes: usize, dimension: usize },
    #[error(
        "the cells do not lie in one line or plane; curved lines and surfaces are not supported"
    )]
    Curved,
    #[error("no group of boundary faces is named {name:?}; the mesh has {known:?}")]
    UnknownGroup { name: String, known: Vec<String> },
    #[error("face {face} is not on the boundary, or is already periodic")]
    NotBoundary { face: usize },
    #[error(
        "periodic face {face} at {position:?} has no partner that is a translated copy of it; \
         rotated and non-matching patches cannot be periodic"
    )]
    Periodic { face: usize, position: [f64; 3] },
    #[error(
        "boundary face {face} at {position:?}, in groups {groups:?}, has no condition for \
         component {component}"
    )]
    MissingCondition { face: usize, position: [f64; 3], groups: Vec<String>, component: usize },
    #[error("boundary face {face} gets different conditions from groups {groups:?}")]
    ConflictingConditions { face: usize, groups: [String; 2] },
    #[error(
        "the Robin condition on face {face} does not fix a boundary value: α δ + β is zero \
         for δ = {distance}"
    )]
    SingularCondition { face: usize, distance: f64 },
    #[error("the mesh's {0} is not the one that the plan was built for; build a new plan")]
    StalePlan(Change),
    #[error("the field belongs to another plan")]
    ForeignField,
    #[error("row starts must begin at zero and never decrease, but that of row {row} does not")]
    RowStart { row: usize },
    #[error("only an operator with deferred correction can freeze it")]
    NotDeferred,
    #[error("the matrix is not the one that this was built for")]
    ForeignMatrix,
    #[error("the solve did not converge: {0}")]
    NotConverged(Convergence),
    #[error(
        "the solve did not converge: after {} iterations, the fluxes are out of balance by {share:.1e} \
         of their size; conductivities or transfer coefficients may differ by too many orders of \
         magnitude",
        convergence.iterations()
    )]
    Imbalanced { share: f64, convergence: Convergence },
    #[error(
        "the solve cannot converge: a good conductor is enclosed by material that conducts up to \
         {0:.0e} times less; bring the diffusivities closer together"
    )]
    Contrast(f64),
    #[error("the solve did not converge ({convergence}), probably because {inflow}")]
    UnstableInflow { inflow: Inflow, convergence: Convergence },
    #[error(
        "the steady problem has no solution: no boundary fixes the value in the region of cell \
         {cell} near {position:?}, and its sources and boundary fluxes add up to {net:e}, not to zero"
    )]
    Unbalanced { cell: usize, position: [f64; 3], net: f64 },
    #[error("the steady problem has no unique solution: {0}")]
    Undetermined(Inflow),
    #[error("the flow enters the region of cell {cell} near {position:?}, but leaves nowhere")]
    NoOutlet { cell: usize, position: [f64; 3] },
    #[error("the point {0:?} is outside the mesh")]
    Outside([f64; 3]),
    #[error("the field is no longer finite")]
    NotFinite,
}

impl Error {
    /// How the iterations went, if this is a solve that did not converge.
    pub fn convergence(&self) -> Option<&Convergence> {
        match self {
            Self::NotConverged(convergence)
            | Self::Imbalanced { convergence, .. }
            | Self::UnstableInflow { convergence, .. } => Some(convergence),
            _ => None,
        }
    }
}

/// A boundary face through which flow enters, although its condition gives no value.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "the flow enters through the boundary {groups:?}, as at {position:?}, whose condition does not \
     say what value it brings; give that boundary a value or an inlet-outlet condition, or keep the \
     flow from crossing it"
)]
pub struct Inflow {
    /// The face's centroid.
    pub position: [f64; 3],
    /// The groups that hold the face.
    pub groups: Vec<String>,
}

/// What is wrong with a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Defect {
    #[error("is inverted or has no volume")]
    Inverted,
    #[error("uses a node twice")]
    RepeatedNode,
    #[error("differs in dimension from the first cell")]
    Dimension,
    #[error("has a face that more than two cells share")]
    SharedFace,
    #[error("has a face without area")]
    CollapsedFace,
    #[error("is not closed by its faces, or overlaps a neighbour")]
    Open,
    #[error("has a face with 90 degrees or more of non-orthogonality")]
    Folded,
    #[error("has more than {} faces", crate::MAX_CELL_FACES)]
    TooManyFaces,
}

/// The aspect of a mesh that changed under a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Change {
    /// Which cells are neighbours: periodic pairs changed, or this is another mesh.
    #[error("topology")]
    Topology,
    /// Which cells are active, and the groups.
    #[error("layout")]
    Layout,
    /// Where the points are.
    #[error("geometry")]
    Geometry,
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

pub(crate) fn check_index(what: &'static str, index: usize, count: usize) -> Result<()> {
    if index < count { Ok(()) } else { Err(Error::Index { what, index, count }) }
}

pub(crate) fn check_indices(what: &'static str, indices: &[u32], count: usize) -> Result<()> {
    indices
        .iter()
        .copied()
        .reduce(u32::max)
        .map_or(Ok(()), |index| check_index(what, index as usize, count))
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Error::TooLarge { what, count, limit }) }
}

pub(crate) fn check_finite(what: &'static str, values: &[f64]) -> Result<()> {
    check_values(what, values, "finite", f64::is_finite)
}

pub(crate) fn check_not_negative(what: &'static str, values: &[f64]) -> Result<()> {
    check_values(what, values, "finite and not negative", |value| value.is_finite() && value >= 0.0)
}

pub(crate) fn check_values(
    what: &'static str,
    values: &[f64],
    requirement: &'static str,
    valid: impl Fn(f64) -> bool,
) -> Result<()> {
    let wrong = values.iter().find(|&&value| !valid(value));
    wrong.map_or(Ok(()), |&value| Err(Error::Value { what, value, requirement }))
}
