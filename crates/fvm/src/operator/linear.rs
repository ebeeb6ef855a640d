//! What implicit solvers need of the operator: its matrix and its linear part.

use std::sync::Arc;

use gpu_core::{Array, Reducer};

use super::{Operator, Pass};
use crate::error::{check_index, check_length};
use crate::linear::{Pattern, Rows, SLICE, loops};
use crate::{Convection, Correction, Matrix, Mesh, Result, cpu, gpu};

impl Operator<f64> {
    /// The matrix of two-point diffusion and upwind convection for one component, in the plan's
    /// cell order. It is built on the backend.
    ///
    /// It is the residual's derivative if those are the schemes and the mass flux is conservative,
    /// and a good preconditioner otherwise.
    pub fn matrix(&mut self, mesh: &Mesh, component: usize) -> Result<Matrix> {
        let (plan, backend) = (&*self.plan.0, self.plan.backend());
        let pattern = match plan.pattern.get() {
            Some(pattern) => pattern,
            None => {
                let width = |first: usize| {
                    plan.tiles_of(first..first + SLICE).iter().map(|t| 2 * t.rows as usize).max()
                };
                let widths = (0..plan.order.len()).step_by(SLICE).filter_map(width);
                let mut pattern = Pattern::with_widths(backend, plan.order.len(), widths)?;
                match backend.stream() {
                    Some(stream) => gpu::assemble::connect(stream, plan, &mut pattern)?,
                    None => cpu::assemble::connect(plan, &mut pattern)?,
                }
                plan.pattern.get_or_init(|| Arc::new(pattern))
            }
        };
        let rows = Rows::zeros(backend, pattern.clone())?;
        let mut matrix = Matrix { backend: backend.clone(), rows, symmetric: true };
        self.update_matrix(mesh, component, &mut matrix)?;
        Ok(matrix)
    }

    /// Writes the present coefficients into a matrix that an operator on the same plan made.
    pub fn update_matrix(
        &mut self,
        mesh: &Mesh,
        component: usize,
        matrix: &mut Matrix,
    ) -> Result<()> {
        check_index("component", component, self.components.len())?;
        self.refresh(mesh)?;
        let (plan, inputs) = (&*self.plan.0, &self.inputs);
        matrix.check_pattern(plan.pattern.get().ok_or(crate::Error::ForeignMatrix)?)?;
        matrix.symmetric = inputs.mass.is_none();
        match plan.backend.stream() {
            Some(stream) => {
                Ok(gpu::assemble::assemble(stream, plan, inputs, component, &mut matrix.rows)?)
            }
            None => cpu::assemble::assemble(plan, mesh, inputs, component, &mut matrix.rows),
        }
    }

    /// Sets `change` to what the residual gains when the field gains `step`. Both are in the
    /// plan's cell order.
    ///
    /// This is exact for linear schemes, with [`crate::Correction::Full`] included. Limited and TVD
    /// schemes count as upwind.
    pub fn linear_part(
        &mut self,
        mesh: &Mesh,
        step: &Array<f64>,
        change: &mut Array<f64>,
    ) -> Result<()> {
        self.refresh(mesh)?;
        let len = self.components.len() * self.plan.cells();
        check_length("the step", len, step.len())?;
        check_length("the change", len, change.len())?;
        let mut pass = Pass::new(&self.plan.0, mesh, &self.inputs, step);
        (pass.laws, pass.sources) = (&self.inputs.homogeneous_laws, None);
        pass.corrected = self.corrected();
        pass.convection = match pass.convection {
            limited if limited.is_nonlinear() => Convection::Upwind,
            _ if self.inputs.mass.is_none() => Convection::Upwind,
            other => other,
        };
        pass.evaluate(&mut self.work, false, change)
    }

    /// A number that changes whenever the matrix may have.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn has_flow(&self) -> bool {
        self.inputs.mass.is_some()
    }

    /// The norm of the mass fluxes through internal faces.
    pub(crate) fn circulation(&self, reducer: &mut Reducer) -> Result<f64> {
        Ok(self.inputs.mass.as_ref().map_or(Ok(0.0), |mass| reducer.norm(mass))?)
    }

    /// The ratio of the largest diffusivity to the smallest.
    pub(crate) fn contrast(&self) -> f64 {
        self.components[0].contrast
    }

    pub(super) fn corrected(&self) -> bool {
        self.inputs.scheme.correction == Correction::Full && !self.orthogonal
    }

    pub(crate) fn convection(&self) -> Convection {
        self.inputs.scheme.convection
    }

    /// The limiter's factors, as the last residual left them.
    pub(crate) fn limits(&self) -> Option<&Array<f64>> {
        self.work.limits.as_ref()
    }

    /// The residual. With `earlier` limits, the limiter may only shrink from those, to a share
    /// of what it needs, and they follow it.
    pub(crate) fn tightened_residual(
        &mut self,
        mesh: &Mesh,
        values: &Array<f64>,
        earlier: Option<(&mut Array<f64>, f64)>,
        residual: &mut Array<f64>,
    ) -> Result<()> {
        self.refresh(mesh)?;
        let pass = Pass {
            corrected: self.corrected(),
            ..Pass::new(&self.plan.0, mesh, &self.inputs, values)
        };
        if pass.sloped() {
            pass.gradients(&mut self.work, true)?;
        }
        if let (Some((earlier, margin)), Some(limits)) = (earlier, &mut self.work.limits) {
            loops(self.plan.backend()).tighten(limits, margin, earlier)?;
            limits.copy_from(earlier)?;
        }
        pass.fluxes(&self.work, residual)
    }
}
