//! Boundary conditions, and their reduction to the one law that the inner loops know.

use std::collections::{BTreeMap, HashMap};

use crate::error::{check_finite, check_not_negative};
use crate::gpu::params::BoundaryLaw;
use crate::{Error, Mesh, Result};

/// A Robin denominator counts as zero below this share of its terms.
const CANCELLED: f64 = 1e-12;

/// A condition on a boundary face, for one component. Normals point outwards.
///
/// Gradient, convection and diffusion all use the one boundary value that it implies. Periodic
/// faces need none: see [`Mesh::join_periodic`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    /// `φ` is this (Dirichlet).
    Value(f64),
    /// `∂φ/∂n` is this (Neumann).
    Gradient(f64),
    /// The outward diffusive flux per unit area, `−Γ ∂φ/∂n`, is this.
    Flux(f64),
    /// `−Γ ∂φ/∂n = coefficient (φ − ambient)`: a convective wall.
    Transfer {
        /// The heat transfer coefficient.
        coefficient: f64,
        /// The value far from the wall.
        ambient: f64,
    },
    /// `alpha φ + beta ∂φ/∂n = gamma`.
    #[expect(missing_docs, reason = "the equation describes the fields")]
    Robin { alpha: f64, beta: f64, gamma: f64 },
    /// This value where the mass flux enters, and zero gradient elsewhere.
    InletOutlet(f64),
    /// A mirror plane: zero gradient, and nothing crosses, whatever the mass flux.
    Symmetry,
    /// The front or back of a mesh that is one cell thick. For a scalar it acts as a mirror plane.
    Empty,
}

/// What a law depends on besides its condition.
pub(super) struct Site {
    pub face: usize,
    pub area: f64,
    /// From the cell's centroid to the face's plane.
    pub distance: f64,
    pub diffusivity: f64,
    pub mass: f64,
}

/// No flux and zero gradient.
pub(super) const WALL: BoundaryLaw =
    BoundaryLaw { pull: 0.0, target: 0.0, lift: 0.0, conductance: 0.0, flux: 0.0, mass: 0.0 };

impl Condition {
    pub(super) fn check(self) -> Result<()> {
        let numbers = match self {
            Self::Value(x) | Self::Gradient(x) | Self::Flux(x) | Self::InletOutlet(x) => [x; 3],
            Self::Transfer { coefficient, ambient } => {
                check_not_negative("a transfer coefficient", &[coefficient])?;
                [ambient; 3]
            }
            Self::Robin { alpha, beta, gamma } => [alpha, beta, gamma],
            Self::Symmetry | Self::Empty => [0.0; 3],
        };
        check_finite("a number in a boundary condition", &numbers)
    }

    pub(super) fn law(self, site: &Site) -> Result<BoundaryLaw> {
        let &Site { face, area, distance, diffusivity, mass } = site;
        let open = BoundaryLaw { mass, ..WALL };
        // Measuring from the target, not from zero, keeps a field that equals it exactly at rest.
        let towards = |target, alpha: f64, beta: f64| {
            let pull = alpha * distance / (alpha * distance + beta);
            BoundaryLaw { pull, target, conductance: diffusivity * area * pull / distance, ..open }
        };
        Ok(match self {
            Self::Value(value) => towards(value, 1.0, 0.0),
            Self::InletOutlet(value) if mass < 0.0 => towards(value, 1.0, 0.0),
            Self::InletOutlet(_) | Self::Transfer { coefficient: 0.0, .. } => open,
            Self::Transfer { coefficient, ambient } => towards(ambient, coefficient, diffusivity),
            Self::Gradient(slope) => {
                BoundaryLaw { lift: slope * distance, flux: -diffusivity * area * slope, ..open }
            }
            Self::Flux(flux) => {
                let lift = if diffusivity > 0.0 { -flux * distance / diffusivity } else { 0.0 };
                BoundaryLaw { lift, flux: flux * area, ..open }
            }
            Self::Robin { alpha, beta, .. }
                if (alpha * distance + beta).abs() <= CANCELLED * beta.abs() =>
            {
                return Err(Error::SingularCondition { face, distance });
            }
            Self::Robin { alpha: 0.0, beta, gamma } => Self::Gradient(gamma / beta).law(site)?,
            Self::Robin { alpha, beta, gamma } => towards(gamma / alpha, alpha, beta),
            Self::Symmetry | Self::Empty => WALL,
        })
    }
}

/// One component's conditions. A face's own comes first, then its patch's, then the default.
#[derive(Clone, Debug, Default)]
pub(super) struct Conditions {
    pub faces: HashMap<usize, Condition>,
    pub patches: BTreeMap<String, Condition>,
    pub default: Option<Condition>,
}

impl Conditions {
    /// The condition on each boundary face, if it has one.
    pub(super) fn resolve(&self, mesh: &Mesh) -> Result<Vec<Option<Condition>>> {
        let first = mesh.internal_faces();
        let mut conditions = vec![self.default; mesh.boundary_faces()];
        let mut claimed: Vec<Option<&String>> = vec![None; mesh.boundary_faces()];
        for (name, &condition) in &self.patches {
            for face in mesh.patch(name)?.iter().map(|&face| face as usize) {
                if let Some(other) = claimed[face - first].replace(name)
                    && conditions[face - first] != Some(condition)
                    && !self.faces.contains_key(&face)
                {
                    let groups = [other.clone(), name.clone()];
                    return Err(Error::ConflictingConditions { face, groups });
                }
                conditions[face - first] = Some(condition);
            }
        }
        for (&face, &condition) in &self.faces {
            conditions[face - first] = Some(condition);
        }
        Ok(conditions)
    }
}

pub(super) fn missing(mesh: &Mesh, face: usize, component: usize) -> Error {
    let groups = mesh.groups_of_face(face);
    Error::MissingCondition { face, position: mesh.face_centres()[face], groups, component }
}
