//! Steady and transient solutions of one transport equation.

mod flow;
mod implicit;
mod time;

use gpu_core::{Array, Job, Reducer};

pub use self::flow::conservative_flux;
use self::implicit::{Implicit, NEARLY_ORTHOGONAL};
pub use self::time::{State, Stepping};
use crate::error::{check_length, check_values};
use crate::{
    CellValues, Convergence, Correction, Error, Field, Mesh, Operator, Plan, Probe, Result, Scheme,
    Snapshot, Tolerance,
};

/// What one solve of conduction costs a CPU core for each face, in seconds.
const CPU_SECONDS_PER_FACE: f64 = 5e-7;
/// And how many times more it costs with the non-orthogonal correction in each iteration.
const CORRECTION_COST: f64 = 4.0;
/// A solve keeps about one core busy for this many faces.
const FACES_PER_CORE: f64 = 5e4;
/// What a GPU spends on the launches and waits of one solve, however small the mesh.
const GPU_SECONDS_PER_SOLVE: f64 = 2e-3;
/// The solver's vectors, and its matrices on all levels while they are being built.
const BYTES_PER_CELL: u64 = 200;
const BYTES_PER_FACE: u64 = 80;

/// Solves `C ∂φ/∂t + ∇·(m φ) − ∇·(Γ∇φ) = s` for one field, which stays on the plan's backend.
///
/// The terms are set through [`Self::operator`], as component 0. Several of these can share a plan.
#[derive(Debug)]
pub struct Transport {
    plan: Plan<f64>,
    operator: Operator<f64>,
    tolerance: Tolerance,
    reducer: Reducer,
    field: Field<f64>,
    /// Whether the field was given or computed, rather than left at zero.
    initialised: bool,
    /// What the last solve would add to the field, but is below its precision. It matters to the
    /// fluxes where a very good conductor has hardly any gradient.
    remainder: Option<Array<f64>>,
    residual: Array<f64>,
    solver: Option<Implicit>,
    clock: Option<time::Clock>,
    capacity: CellValues,
}

impl Transport {
    /// An estimate, for [`crate::Backend::select`], of `solves` steady solves or implicit steps of
    /// each of `fields` fields. Its time leaves out what a GPU would need too.
    pub fn job(mesh: &Mesh, fields: usize, solves: usize) -> Job {
        let (cells, faces) = (mesh.cells() as u64, mesh.faces() as u64);
        let cores = (1.0 + faces as f64 / FACES_PER_CORE).min(rayon::current_num_threads() as f64);
        let cost = if mesh.internal_skew() > NEARLY_ORTHOGONAL { CORRECTION_COST } else { 1.0 };
        let saved = faces as f64 * cost * CPU_SECONDS_PER_FACE / cores - GPU_SECONDS_PER_SOLVE;
        Job {
            device_bytes: Plan::<f64>::job(mesh, fields, 0).device_bytes
                + fields as u64 * (cells * BYTES_PER_CELL + faces * BYTES_PER_FACE),
            cpu_seconds: saved.max(0.0) * fields as f64 * solves as f64,
        }
    }

    /// An equation with no terms yet, and a capacity of one. A deferred correction counts as full,
    /// since it converges with the solve.
    pub fn new(plan: &Plan<f64>, mut scheme: Scheme, tolerance: Tolerance) -> Result<Self> {
        tolerance.check()?;
        if scheme.correction == Correction::Deferred {
            scheme.correction = Correction::Full;
        }
        let mut operator = Operator::new(plan, scheme, 1)?;
        operator.monotone_outflow = true;
        Ok(Self {
            plan: plan.clone(),
            operator,
            tolerance,
            reducer: Reducer::new(plan.backend())?,
            field: plan.zeros(1)?,
            initialised: false,
            remainder: None,
            residual: plan.backend().zeros("residual", plan.cells())?,
            solver: None,
            clock: None,
            capacity: 1.0.into(),
        })
    }

    /// The operator, for setting the mass flux, diffusivity, sources and conditions.
    pub fn operator(&mut self) -> &mut Operator<f64> {
        &mut self.operator
    }

    /// Sets `C`, which for heat is density times specific heat. The time starts again at zero.
    pub fn set_capacity(&mut self, capacity: impl Into<CellValues>) -> Result<()> {
        let capacity = capacity.into();
        if let CellValues::PerCell(values) = &capacity {
            check_length("the capacity", self.plan.cells(), values.len())?;
        }
        check_values("a capacity", capacity.as_slice(), "positive", |c| c > 0.0 && c.is_finite())?;
        (self.capacity, self.clock, self.solver) = (capacity, None, None);
        Ok(())
    }

    /// Sets the value in each of the mesh's cells. The time starts again at zero.
    pub fn set_field(&mut self, values: &[f64]) -> Result<()> {
        crate::error::check_finite("an initial value", values)?;
        self.field.write(values)?;
        (self.initialised, self.clock, self.remainder) = (true, None, None);
        Ok(())
    }

    /// The field, on the backend.
    pub fn field(&self) -> &Field<f64> {
        &self.field
    }

    /// Solves the steady equation, calling `progress` with the residual after each iteration.
    ///
    /// It starts from the present field or, if none was set, from the mean of the boundary values.
    /// A region whose level no boundary fixes keeps its mean, if its sources balance.
    pub fn solve_steady(
        &mut self,
        mesh: &Mesh,
        mut progress: impl FnMut(f64),
    ) -> Result<Convergence> {
        self.check(mesh)?;
        self.clock = None;
        let floating = self.operator.floating_regions(mesh)?;
        if self.initialised || !self.operator.is_at_rest() {
            self.operator.check_inflows(mesh)?;
        }
        if !std::mem::replace(&mut self.initialised, true) {
            self.field.fill(self.operator.boundary_mean())?;
        }
        let before = floating.as_ref().map(|_| self.field.to_vec()).transpose()?;
        let roots = floating.iter().flatten().zip(0..).filter(|&(&root, cell)| root == Some(cell));
        let convergence = self.solve(mesh, roots.count(), &mut progress)?;
        if let Some((regions, before)) = floating.zip(before) {
            let (mut values, mut drifts) = (self.field.to_vec()?, vec![(0.0, 0.0); mesh.cells()]);
            let cells =
                || regions.iter().enumerate().filter_map(|(c, r)| Some((c, (*r)? as usize)));
            for (cell, region) in cells() {
                let weight = self.capacity.at(cell) * mesh.volumes()[cell];
                drifts[region].0 += weight * (values[cell] - before[cell]);
                drifts[region].1 += weight;
            }
            cells().for_each(|(cell, region)| values[cell] -= drifts[region].0 / drifts[region].1);
            self.field.write(&values)?;
        }
        Ok(convergence)
    }

    /// Copies the field to the host, with its values at `probes` and its fluxes.
    pub fn snapshot(&mut self, mesh: &Mesh, probes: &[Probe]) -> Result<Snapshot> {
        let _stage = self.plan.backend().stage("snapshot");
        self.check(mesh)?;
        if !self.reducer.max_abs(self.field.array())?.is_finite() {
            return Err(Error::NotFinite);
        }
        let storage = match &self.clock {
            Some(clock) if clock.has_rate => self.reducer.dot(&clock.mass, &clock.rate)?,
            None if self.solver.is_some() => 0.0,
            _ => {
                let values = self.field.array();
                self.operator.tightened_residual(mesh, values, None, &mut self.residual)?;
                -self.reducer.sum(&self.residual)?
            }
        };
        self.operator.snapshot(mesh, &self.field, self.remainder.as_ref(), probes, storage)
    }

    /// Callers can replace the operator, so it is checked like any input.
    fn check(&mut self, mesh: &Mesh) -> Result<()> {
        self.operator.prepare(mesh, &self.field)
    }
}
