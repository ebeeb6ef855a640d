//! What the host derives from a problem and its solution: fluxes, probes and well-posedness.

use rayon::prelude::*;

use super::{Operator, Pass, problem};
use crate::error::check_indices;
use crate::gpu::params::BoundaryLaw;
use crate::mesh::Side;
use crate::vector::Vector;
use crate::{Correction, Error, Field, Mesh, Probe, Result};

/// Sources balance if their sum is below this share of the sum of their sizes.
const BALANCED: f64 = 1e-11;

/// A solution on the host.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The value in each of the mesh's cells.
    pub values: Vec<f64>,
    /// The value at each probe.
    pub probes: Vec<f64>,
    /// What convection and diffusion carry out through each boundary face; zero on periodic ones.
    pub boundary_flux: Vec<f64>,
    /// The totals, which should close.
    pub balance: Balance,
}

/// Rates of change over the whole mesh.
#[derive(Clone, Copy, Debug)]
pub struct Balance {
    /// What the sources put in.
    pub source: f64,
    /// What leaves through the boundary.
    pub outflow: f64,
    /// What the cells store.
    pub storage: f64,
}

impl Balance {
    /// What is unaccounted for: source less outflow and storage.
    pub fn imbalance(&self) -> f64 {
        self.source - self.outflow - self.storage
    }
}

/// For each cell, the lowest cell that `links` connect it to.
fn regions(cells: usize, links: impl Iterator<Item = [usize; 2]>) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..cells as u32).collect();
    for link in links {
        let [a, b] = link.map(|mut cell| {
            while parents[cell] as usize != cell {
                parents[cell] = parents[parents[cell] as usize];
                cell = parents[cell] as usize;
            }
            cell
        });
        parents[a.max(b)] = a.min(b) as u32;
    }
    (0..cells).for_each(|cell| parents[cell] = parents[parents[cell] as usize]);
    parents
}

fn on_face(law: &BoundaryLaw, inner: f64) -> f64 {
    inner + law.pull * (law.target - inner) + law.lift
}

/// These are for an operator of one component, after a refresh.
impl Operator<f64> {
    fn walls(&self) -> impl Iterator<Item = (Side, &BoundaryLaw)> {
        self.plan.0.boundary_sides.iter().copied().zip(&self.laws)
    }

    /// The mean of the values that the boundaries pull towards.
    pub(crate) fn boundary_mean(&self) -> f64 {
        let targets = || self.laws.iter().filter(|law| law.pull != 0.0).map(|law| law.target);
        targets().next().map_or(0.0, |first| {
            first + targets().map(|target| target - first).sum::<f64>() / targets().count() as f64
        })
    }

    /// The largest tangent of a face's angle of non-orthogonality, where that is corrected.
    pub(crate) fn skew(&self, mesh: &Mesh) -> f64 {
        if self.inputs.scheme.correction == Correction::Off {
            return 0.0;
        }
        let tangent =
            |side: Side, d: Vector| mesh.outward(side).cross(d).norm() / mesh.outward(side).dot(d);
        let internal = (0..2 * mesh.internal_faces() as Side)
            .into_par_iter()
            .step_by(2)
            .map(|s| tangent(s, mesh.centre(mesh.cell_of(s + 1)) - mesh.centre(mesh.cell_of(s))));
        let periodic = mesh.periodic().iter();
        let periodic =
            periodic.map(|&[a, b]| tangent(2 * a, mesh.offset(2 * a) - mesh.offset(2 * b)));
        let walls = self.plan.0.boundary_sides.iter().map(|&side| tangent(side, mesh.offset(side)));
        periodic.chain(walls).fold(internal.reduce(|| 0.0, f64::max), f64::max)
    }

    /// Fails if the steady problem has no solution. If no boundary fixes the level of some regions,
    /// returns for each cell in one of those the lowest cell of its region.
    pub(crate) fn floating_regions(&self, mesh: &Mesh) -> Result<Option<Vec<Option<u32>>>> {
        let component = &self.components[0];
        let conducts = |&cell: &usize| {
            mesh.is_active(cell) && (self.has_flow() || component.diffusivity.at(cell) > 0.0)
        };
        let internal = mesh.owners().iter().zip(mesh.neighbours()).map(|(&a, &b)| [a, b]);
        let periodic = mesh.periodic().iter().map(|pair| pair.map(|f| mesh.owners()[f as usize]));
        let links = internal.chain(periodic).map(|link| link.map(|cell| cell as usize));
        let region = regions(mesh.cells(), links.filter(|link| link.iter().all(conducts)));
        let mut fixed = vec![false; mesh.cells()];
        for (side, law) in self.walls() {
            fixed[region[mesh.cell_of(side)] as usize] |=
                law.conductance != 0.0 || (law.mass < 0.0 && law.pull != 0.0);
        }
        if region.iter().all(|&root| fixed[root as usize]) {
            return Ok(None);
        }

        let sources = problem::sources(&self.plan, mesh, &self.components);
        let sources = sources.map(|sources| self.plan.restore(&sources)).unwrap_or_default();
        let mut totals = vec![(0.0, 0.0); mesh.cells()];
        let mut add = |cell: usize, gain: f64, size: f64| {
            let total = &mut totals[region[cell] as usize];
            *total = (total.0 + gain, total.1 + size);
        };
        sources.iter().enumerate().for_each(|(cell, &gain)| add(cell, gain, gain.abs()));
        for (&cell, flux) in mesh.owners().iter().zip(&component.face_source) {
            add(cell as usize, 0.0, flux.abs());
        }
        for (side, law) in self.walls() {
            let cell = mesh.cell_of(side);
            if law.mass < 0.0 && !fixed[region[cell] as usize] {
                return Err(Error::Undetermined { cell, position: mesh.cell_centres()[cell] });
            }
            add(cell, -law.flux, law.flux.abs());
        }
        for (cell, (net, size)) in totals.into_iter().enumerate() {
            if !fixed[cell] && net.abs() > BALANCED * size {
                return Err(Error::Unbalanced { cell, position: mesh.cell_centres()[cell], net });
            }
        }
        Ok(Some(region.into_iter().map(|root| (!fixed[root as usize]).then_some(root)).collect()))
    }

    /// The limiter is taken as the last residual left it.
    pub(crate) fn snapshot(
        &mut self,
        mesh: &Mesh,
        field: &Field<f64>,
        probes: &[Probe],
        storage: f64,
    ) -> Result<Snapshot> {
        Pass::new(&self.plan.0, &self.inputs, field.array()).gradients(&mut self.work, false)?;
        let (values, slopes) = (field.to_vec()?, self.work.slopes.to_vec()?);
        let limits = self.work.limits.as_ref().map(|limits| limits.to_vec()).transpose()?;
        let place = |cell: usize| self.plan.0.places[cell] as usize;
        let gradient = |cell: usize| Vector([0, 1, 2].map(|axis| slopes[4 * place(cell) + axis]));
        // The change from a face's cell to the point behind `offset`, at the cell's depth.
        let sideways = |side: Side, offset: Vector| {
            let normal = mesh.outward(side).unit();
            gradient(mesh.cell_of(side)).dot(offset - normal * offset.dot(normal))
        };
        let unlimited = f64::from(!self.convection().is_upwind());
        let corrected = f64::from(self.inputs.scheme.correction == Correction::Full);

        let (first, component) = (mesh.internal_faces(), &self.components[0]);
        let mut boundary_flux = vec![0.0; mesh.boundary_faces()];
        let mut laws = vec![None; mesh.boundary_faces()];
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (side, law) in self.walls().filter(|wall| wall.0 as usize / 2 >= first) {
            let (cell, shift) = (mesh.cell_of(side), corrected * sideways(side, mesh.offset(side)));
            let limit = limits.as_ref().map_or(unlimited, |limits| limits[place(cell)]);
            let (face, carried) = (side as usize / 2, on_face(law, values[cell] + limit * shift));
            boundary_flux[face - first] = law.mass * carried
                + law.conductance * (values[cell] + shift - law.target)
                + law.flux
                + component.face_source.get(face).unwrap_or(&0.0);
            laws[face - first] = Some(law);
            (low, high) = (low.min(carried), high.max(carried));
        }
        // A slope can overshoot at a front, which only convection makes.
        let (low, high) = match self.has_flow() && limits.is_some() {
            true => values.iter().fold((low, high), |(a, b), &v| (a.min(v), b.max(v))),
            false => (f64::NEG_INFINITY, f64::INFINITY),
        };

        let read = |probe: &Probe| {
            let indices: Vec<u32> = probe.cells.iter().map(|&cell| cell as u32).collect();
            check_indices("a probe's cell", &indices, mesh.cells())?;
            let offset = |cell: usize| probe.point - mesh.centre(cell);
            let on_boundary = probe.faces.iter().filter_map(|&face| {
                let (law, side) = ((*laws.get(face.checked_sub(first)?)?)?, 2 * face as Side);
                let cell = mesh.cell_of(side);
                // The face's value, carried on to the point.
                let centre = on_face(law, values[cell] + sideways(side, mesh.offset(side)));
                Some(centre + gradient(cell).dot(offset(cell) - mesh.offset(side)))
            });
            let mut estimates: Vec<f64> = on_boundary.collect();
            if estimates.is_empty() {
                estimates
                    .extend(probe.cells.iter().map(|&c| values[c] + gradient(c).dot(offset(c))));
            }
            Ok((estimates.iter().sum::<f64>() / estimates.len() as f64).max(low).min(high))
        };
        let probes = probes.iter().map(read).collect::<Result<_>>()?;
        let active = (0..mesh.cells()).filter(|&cell| mesh.is_active(cell));
        let source = active.map(|cell| component.source.at(cell) * mesh.volumes()[cell]).sum();
        let balance = Balance { source, outflow: boundary_flux.iter().sum(), storage };
        Ok(Snapshot { values, probes, boundary_flux, balance })
    }
}
