//! The coefficients of an equation on the host, and the tables that they become.

use std::borrow::Cow;
use std::collections::HashSet;

use super::boundary::{self, Conditions, Site, WALL};
use crate::gpu::params::BoundaryLaw;
use crate::mesh::sign;
use crate::{Mesh, Plan, Real, Result};

/// A quantity given for the cells.
#[derive(Clone, Debug, PartialEq)]
pub enum CellValues {
    /// The same everywhere.
    Uniform(f64),
    /// One for each cell, in the mesh's order.
    PerCell(Vec<f64>),
}

impl From<f64> for CellValues {
    fn from(value: f64) -> Self {
        Self::Uniform(value)
    }
}

impl From<Vec<f64>> for CellValues {
    fn from(values: Vec<f64>) -> Self {
        Self::PerCell(values)
    }
}

impl CellValues {
    pub(crate) fn as_slice(&self) -> &[f64] {
        match self {
            Self::Uniform(value) => std::slice::from_ref(value),
            Self::PerCell(values) => values,
        }
    }

    pub(super) fn uniform(&self) -> Option<f64> {
        if let Self::Uniform(value) = *self { Some(value) } else { None }
    }

    /// The largest value over the smallest that is positive.
    pub(super) fn contrast(&self) -> f64 {
        let positive = || self.as_slice().iter().copied().filter(|&value| value > 0.0);
        positive().fold(0.0, f64::max) / positive().fold(f64::INFINITY, f64::min)
    }

    /// The value in a cell.
    pub fn at(&self, cell: usize) -> f64 {
        self.uniform().unwrap_or_else(|| self.as_slice()[cell])
    }
}

#[derive(Clone, Debug)]
pub(super) struct Component {
    pub diffusivity: CellValues,
    /// That of the diffusivity.
    pub contrast: f64,
    pub source: CellValues,
    /// Empty if there is none.
    pub face_source: Vec<f64>,
    pub conditions: Conditions,
}

impl Default for Component {
    fn default() -> Self {
        let (diffusivity, source) = (0.0.into(), 0.0.into());
        Self {
            diffusivity,
            contrast: 0.0,
            source,
            face_source: Vec::new(),
            conditions: Conditions::default(),
        }
    }
}

/// The faces of the mesh's periodic pairs.
pub(super) fn periodic_faces(mesh: &Mesh) -> HashSet<usize> {
    mesh.periodic().as_flattened().iter().map(|&face| face as usize).collect()
}

/// A flux through each face, with each periodic pair following its first member.
pub(super) fn paired<'a>(mesh: &Mesh, fluxes: &'a [f64]) -> Cow<'a, [f64]> {
    let mut fluxes = Cow::Borrowed(fluxes);
    for &[first, second] in mesh.periodic() {
        fluxes.to_mut()[second as usize] = -fluxes[first as usize];
    }
    fluxes
}

/// The law of each of the plan's boundary faces, one component after another. `mass` is the flux
/// through each of the mesh's boundary faces.
pub(super) fn laws<R: Real>(
    plan: &Plan<R>,
    mesh: &Mesh,
    components: &[Component],
    mass: &[f64],
) -> Result<Vec<BoundaryLaw>> {
    let periodic = periodic_faces(mesh);
    let mut laws = Vec::new();
    for (index, component) in components.iter().enumerate() {
        let conditions = component.conditions.resolve(mesh)?;
        let law = |&side: &u32| {
            let face = side as usize / 2;
            // Internal and periodic faces are here only because an inactive cell closes them.
            if face < mesh.internal_faces() || periodic.contains(&face) {
                return Ok(WALL);
            }
            let (place, area) = (face - mesh.internal_faces(), mesh.outward(side));
            let condition =
                conditions[place].ok_or_else(|| boundary::missing(mesh, face, index))?;
            condition.law(&Site {
                face,
                area: area.norm(),
                distance: mesh.offset(side).dot(area.unit()),
                diffusivity: component.diffusivity.at(mesh.cell_of(side)),
                mass: mass[place],
            })
        };
        for side in &plan.0.boundary_sides {
            laws.push(law(side)?);
        }
    }
    Ok(laws)
}

/// What cell and face sources together put into each cell, or `None` if there are none.
pub(super) fn sources<R: Real>(
    plan: &Plan<R>,
    mesh: &Mesh,
    components: &[Component],
) -> Option<Vec<R>> {
    if components.iter().all(|c| c.source.uniform() == Some(0.0) && c.face_source.is_empty()) {
        return None;
    }
    let active = |side: u32| mesh.is_active(mesh.cell_of(side));
    let pairs = mesh.periodic().iter().filter(|pair| !pair.iter().all(|face| active(2 * face)));
    let closed: HashSet<u32> = pairs.flatten().copied().collect();
    let open = |&&side: &&u32| match side as usize / 2 < mesh.internal_faces() {
        true => active(side ^ 1),
        false => !closed.contains(&(side / 2)),
    };
    Some(plan.arrange(components.len(), |component, cell| {
        let Component { source, face_source, .. } = &components[component];
        let through = |&side: &u32| Some(sign(side) * face_source.get(side as usize / 2)?);
        let sides = if face_source.is_empty() { &[] } else { mesh.sides(cell) };
        let lost: f64 = sides.iter().filter(open).filter_map(through).sum();
        let gained = source.at(cell) * mesh.volumes()[cell] - lost;
        R::from_f64(if mesh.is_active(cell) { gained } else { 0.0 })
    }))
}
