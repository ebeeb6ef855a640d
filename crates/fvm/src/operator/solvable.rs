//! Whether a steady problem has a solution, and only one.

use std::collections::VecDeque;

use super::{Operator, problem};
use crate::gpu::params::BoundaryLaw;
use crate::linear::entries;
use crate::mesh::Side;
use crate::{Error, Inflow, Matrix, Mesh, Result};

/// Sources balance if their sum is below this share of the sum of their sizes.
const BALANCED: f64 = 1e-11;
/// An outflow cancels the conductance of its face if it leaves less than this share of it.
const CANCELLED: f64 = 1e-9;
/// A boundary value has no say in a cell that it reaches weakened by `e` to this power, or 1e-10.
const FADED: f64 = 23.0;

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

/// Whether a face ties its cell to a value. One that gives way to an outflow does not.
fn holds(law: &BoundaryLaw) -> bool {
    (law.conductance - law.mass * law.pull).abs() > CANCELLED * law.conductance.abs()
}

/// Whether the flow that enters through a face brings the value of the cell that it enters.
fn is_blind(law: &BoundaryLaw) -> bool {
    law.mass < 0.0 && law.pull == 0.0
}

fn inflow(mesh: &Mesh, side: Side) -> Inflow {
    let face = side as usize / 2;
    Inflow { position: mesh.face_centres()[face], groups: mesh.groups_of_face(face) }
}

/// For each row, the logarithm of how much the values of the `held` rows weaken on their best way
/// there, up to `FADED`. A step weakens them by the ratio of its link's two weights, which against a
/// flow is one plus the Péclet number, and a step with the flow makes up for that.
fn fading(matrix: &Matrix, held: impl Iterator<Item = usize>) -> Result<Vec<f64>> {
    let (pattern, weights) = (&matrix.rows.pattern, matrix.rows.weights.on_host()?);
    let (starts, columns) = (pattern.starts.on_host()?, pattern.columns.on_host()?);
    let (mut fading, mut queue) = (vec![FADED; pattern.rows], VecDeque::from_iter(held));
    queue.iter().for_each(|&row| fading[row] = 0.0);
    while let Some(row) = queue.pop_front() {
        for entry in entries(&starts, row) {
            let other = columns[entry] as usize;
            if fading[other] == 0.0 {
                continue;
            }
            let back = entries(&starts, other).filter(|&back| columns[back] as usize == row);
            let heeded: f64 = back.map(|back| weights[back]).sum();
            let there = (fading[row] + (weights[entry] / heeded).ln()).max(0.0);
            // Ignoring small gains bounds the visits to a row.
            if heeded > 0.0 && there < fading[other] - 1.0 {
                fading[other] = there;
                queue.push_back(other);
            }
        }
    }
    Ok(fading)
}

/// These are for an operator of one component, after a refresh.
impl Operator<f64> {
    /// Where the most flow enters without a value, among the faces that are `wanted`.
    pub(crate) fn blind_inflow(
        &self,
        mesh: &Mesh,
        wanted: impl Fn(Side) -> bool,
    ) -> Option<Inflow> {
        let blind = self.walls().filter(|&(side, law)| is_blind(law) && wanted(side));
        blind.min_by(|a, b| a.1.mass.total_cmp(&b.1.mass)).map(|(side, _)| inflow(mesh, side))
    }

    /// Fails if flow enters without a value, in a cell that no boundary's value reaches.
    pub(crate) fn check_inflows(&mut self, mesh: &Mesh) -> Result<()> {
        if !self.laws.iter().any(is_blind) {
            return Ok(());
        }
        let matrix = self.matrix(mesh, 0)?;
        let row = |side: Side| self.plan.0.places[mesh.cell_of(side)] as usize;
        let held = self.walls().filter(|wall| holds(wall.1)).map(|wall| row(wall.0));
        let fading = fading(&matrix, held)?;
        let lost = self.blind_inflow(mesh, |side| fading[row(side)] >= FADED);
        lost.map_or(Ok(()), |inflow| Err(Error::Undetermined(inflow)))
    }

    /// Whether nothing drives the field away from one value, which all boundaries share.
    pub(crate) fn is_at_rest(&self) -> bool {
        let level = self.boundary_mean();
        let rests = |law: &BoundaryLaw| {
            law.lift == 0.0 && law.flux == 0.0 && (law.pull == 0.0 || law.target == level)
        };
        self.inputs.sources.is_none() && self.laws.iter().all(rests)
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
            fixed[region[mesh.cell_of(side)] as usize] |= holds(law);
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
                return Err(Error::Undetermined(inflow(mesh, side)));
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
}
