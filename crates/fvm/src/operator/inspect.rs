//! What the host derives from a problem and its solution: fluxes and probes.

use gpu_core::Array;

use super::{Operator, Pass};
use crate::error::check_indices;
use crate::gpu::params::BoundaryLaw;
use crate::mesh::Side;
use crate::vector::Vector;
use crate::{Correction, Field, Mesh, Probe, Result};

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

fn on_face(law: &BoundaryLaw, inner: f64) -> f64 {
    inner + law.pull * (law.target - inner) + law.lift
}

/// These are for an operator of one component, after a refresh.
impl Operator<f64> {
    pub(super) fn walls(&self) -> impl Iterator<Item = (Side, &BoundaryLaw)> {
        self.plan.0.boundary_sides.iter().copied().zip(&self.laws)
    }

    /// The mean of the values that the boundaries pull towards.
    pub(crate) fn boundary_mean(&self) -> f64 {
        let targets = || self.laws.iter().filter(|law| law.pull != 0.0).map(|law| law.target);
        targets().next().map_or(0.0, |first| {
            first + targets().map(|target| target - first).sum::<f64>() / targets().count() as f64
        })
    }

    /// The sum of the sizes of the sources and of the two-point boundary fluxes. `values` and their
    /// `remainder`, which may be empty, are in the plan's order.
    pub(crate) fn throughput(&self, mesh: &Mesh, values: &[f64], remainder: &[f64]) -> f64 {
        let flux = |(side, law): (Side, &BoundaryLaw)| {
            let place = self.plan.0.places[mesh.cell_of(side)] as usize;
            let excess = values[place] - law.target + remainder.get(place).unwrap_or(&0.0);
            (law.mass * values[place]).abs() + (law.conductance * excess + law.flux).abs()
        };
        let component = &self.components[0];
        let source = |(cell, volume)| f64::abs(component.source.at(cell) * volume);
        (self.walls().map(flux))
            .chain(mesh.volumes().iter().enumerate().map(source))
            .chain(component.face_source.iter().map(|flux| flux.abs()))
            .sum()
    }

    /// The largest tangent of a face's angle of non-orthogonality, where that is corrected.
    pub(crate) fn skew(&self, mesh: &Mesh) -> f64 {
        if self.inputs.scheme.correction == Correction::Off {
            return 0.0;
        }
        let tangent = |side: Side, d: Vector| mesh.outward(side).tangent_to(d);
        let periodic = mesh.periodic().iter();
        let periodic =
            periodic.map(|&[a, b]| tangent(2 * a, mesh.offset(2 * a) - mesh.offset(2 * b)));
        let walls = self.plan.0.boundary_sides.iter().map(|&side| tangent(side, mesh.offset(side)));
        periodic.chain(walls).fold(mesh.internal_skew(), f64::max)
    }

    /// What a `remainder` of the field adds to the diffusion through each boundary face.
    fn remainder_flux(&mut self, mesh: &Mesh, remainder: &Array<f64>) -> Result<Vec<f64>> {
        let pass = Pass::new(&self.plan.0, mesh, &self.inputs, remainder);
        Pass { laws: &self.inputs.homogeneous_laws, ..pass }.gradients(&mut self.work, false)?;
        let (slopes, first) = (self.work.slopes.on_host()?, mesh.internal_faces());
        let (mut fluxes, corrected) = (vec![0.0; mesh.boundary_faces()], self.corrected());
        for (side, law) in self.walls().filter(|wall| wall.0 as usize / 2 >= first) {
            let [x, y, z, value] =
                slopes.as_chunks().0[self.plan.0.places[mesh.cell_of(side)] as usize];
            let shift = f64::from(corrected) * Vector([x, y, z]).dot(mesh.tangent(side));
            fluxes[side as usize / 2 - first] = law.conductance * (value + shift);
        }
        Ok(fluxes)
    }

    /// The limiter is taken as the last residual left it.
    pub(crate) fn snapshot(
        &mut self,
        mesh: &Mesh,
        field: &Field<f64>,
        remainder: Option<&Array<f64>>,
        probes: &[Probe],
        storage: f64,
    ) -> Result<Snapshot> {
        let mut boundary_flux = match remainder {
            Some(remainder) => self.remainder_flux(mesh, remainder)?,
            None => vec![0.0; mesh.boundary_faces()],
        };
        Pass::new(&self.plan.0, mesh, &self.inputs, field.array())
            .gradients(&mut self.work, false)?;
        let (values, slopes) = (field.to_vec()?, self.work.slopes.on_host()?);
        let limits = self.work.limits.as_ref().map(Array::on_host).transpose()?;
        let place = |cell: usize| self.plan.0.places[cell] as usize;
        let gradient = |cell: usize| Vector([0, 1, 2].map(|axis| slopes[4 * place(cell) + axis]));
        let sideways = |side: Side| gradient(mesh.cell_of(side)).dot(mesh.tangent(side));
        let unlimited = f64::from(!self.convection().is_upwind());
        let corrected = f64::from(self.corrected());

        let (first, component) = (mesh.internal_faces(), &self.components[0]);
        let mut laws = vec![None; mesh.boundary_faces()];
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (side, law) in self.walls().filter(|wall| wall.0 as usize / 2 >= first) {
            let (cell, shift) = (mesh.cell_of(side), corrected * sideways(side));
            let limit = limits.as_ref().map_or(unlimited, |limits| limits[place(cell)]);
            let (face, carried) = (side as usize / 2, on_face(law, values[cell] + limit * shift));
            boundary_flux[face - first] += law.mass * carried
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
                let centre = on_face(law, values[cell] + sideways(side));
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
