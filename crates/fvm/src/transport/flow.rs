//! Making a mass flux conservative.

use rayon::prelude::*;

use super::Transport;
use crate::error::{check_finite, check_length};
use crate::mesh::{Side, sign};
use crate::{Condition, Convection, Correction, Error, Mesh, Plan, Result, Scheme, Tolerance};

/// A boundary face is a wall if it has less than this share of what passes through its cell.
const WALL: f64 = 1e-9;
/// The net outflow that a cell may keep, as a share of what passes through it.
const LEAK: f64 = 1e-14;

/// Adds to `mass` the least potential flow that leaves no cell a net outflow.
///
/// A flux sampled from a velocity is seldom conservative, and would then create and destroy what
/// it carries. Inlets, walls and cells without flow keep their fluxes; outlets give way.
pub fn conservative_flux(plan: &Plan<f64>, mesh: &Mesh, mass: &[f64]) -> Result<Vec<f64>> {
    let _stage = plan.backend().stage("conservative flux");
    plan.check(mesh)?;
    check_length("the mass flux", mesh.faces(), mass.len())?;
    check_finite("a mass flux", mass)?;
    let mut mass = mass.to_vec();
    let (first, mut partners) = (mesh.internal_faces(), vec![None; mesh.boundary_faces()]);
    for &[a, b] in mesh.periodic() {
        mass[b as usize] = -mass[a as usize];
        (partners[a as usize - first], partners[b as usize - first]) = (Some(2 * b), Some(2 * a));
    }
    let beyond = |face: usize| {
        if face < first { Some(2 * face as Side + 1) } else { partners[face - first] }
    };
    let totals = |mass: &[f64], term: fn(f64) -> f64| -> Vec<f64> {
        let of_cell =
            |cell| mesh.sides(cell).iter().map(|&s| term(sign(s) * mass[s as usize / 2])).sum();
        (0..mesh.cells()).into_par_iter().map(of_cell).collect()
    };
    let passing = totals(&mass, f64::abs);
    mass.par_iter_mut().zip(mesh.owners()).enumerate().for_each(|(face, (mass, &cell))| {
        let closed = match beyond(face) {
            Some(side) => !mesh.is_active(mesh.cell_of(side)),
            None => mass.abs() <= WALL * passing[cell as usize],
        };
        if closed || !mesh.is_active(cell as usize) {
            *mass = 0.0;
        }
    });
    let passing = totals(&mass, f64::abs);
    let norm = |values: &[f64]| values.iter().fold(0.0, |sum: f64, &value| sum.hypot(value));
    let (allowed, leak) = (LEAK * norm(&passing), norm(&totals(&mass, |outflow| outflow)));
    if leak <= 10.0 * allowed {
        return Ok(mass);
    }

    let scheme =
        Scheme { convection: Convection::Upwind, correction: Correction::Off, ..Scheme::default() };
    let tolerance = Tolerance { relative: allowed / leak, ..Tolerance::default() };
    let mut potential = Transport::new(plan, scheme, tolerance)?;
    let is_outlet = |face: usize| beyond(face).is_none() && mass[face] > 0.0;
    let outlets = (first..mesh.faces()).filter(|&face| is_outlet(face));
    let operator = potential.operator();
    operator
        .set_diffusivity(0, passing.iter().map(|&all| f64::from(all > 0.0)).collect::<Vec<_>>())?;
    operator.set_face_source(mesh, 0, &mass)?;
    operator.set_default_boundary(0, Condition::Flux(0.0))?;
    operator.override_boundary(mesh, 0, outlets.map(|face| (face, Condition::Value(0.0))))?;
    potential.solve_steady(mesh, |_| ()).map_err(|error| match error {
        Error::Unbalanced { cell, position, .. } => Error::NoOutlet { cell, position },
        other => other,
    })?;
    let potential = potential.field.to_vec()?;
    let corrected = |face: usize| {
        let side = 2 * face as Side;
        let (cell, area) = (mesh.cell_of(side), mesh.outward(side));
        let (d, far) = match beyond(face).map(|other| (other, mesh.cell_of(other))) {
            Some((other, far)) if passing[cell] > 0.0 && passing[far] > 0.0 => {
                (mesh.offset(side) - mesh.offset(other), potential[far])
            }
            None if is_outlet(face) => (mesh.offset(side), 0.0),
            _ => return mass[face],
        };
        mass[face] + area.dot(area) / area.dot(d) * (potential[cell] - far)
    };
    Ok((0..mesh.faces()).into_par_iter().map(corrected).collect())
}
