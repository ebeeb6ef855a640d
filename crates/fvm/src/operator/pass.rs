//! The driver of the two passes: gradients, then fluxes.

use gpu_core::Array;

use crate::gpu::params::BoundaryLaw;
use crate::plan::Tables;
use crate::{Convection, Correction, Mesh, Real, Result, Scheme, cpu, gpu};

/// What the passes read besides the plan and the field. See `FluxParams`.
#[derive(Debug)]
pub(crate) struct Inputs<R> {
    pub scheme: Scheme,
    pub components: usize,
    pub laws: Array<BoundaryLaw>,
    /// The laws without what they add to a field of zeros.
    pub homogeneous_laws: Array<BoundaryLaw>,
    pub mass: Option<Array<R>>,
    pub diffusivity: Array<R>,
    pub cell_diffusivity: Option<Array<R>>,
    pub sources: Option<Array<R>>,
}

/// What the gradient pass writes. See `GradientParams`.
#[derive(Debug)]
pub(crate) struct Workspace<R> {
    /// Empty until gradients are needed.
    pub slopes: Array<R>,
    pub limits: Option<Array<R>>,
}

/// One evaluation. Its arrays have the lengths that the plan and the number of components imply.
pub(crate) struct Pass<'a, R> {
    pub plan: &'a Tables<R>,
    /// The one that the plan was built from.
    pub mesh: &'a Mesh,
    pub inputs: &'a Inputs<R>,
    pub values: &'a Array<R>,
    pub laws: &'a Array<BoundaryLaw>,
    pub sources: Option<&'a Array<R>>,
    pub convection: Convection,
    pub corrected: bool,
}

impl<'a, R: Real> Pass<'a, R> {
    /// The whole residual of `values`, by the operator's scheme.
    pub(super) fn new(
        plan: &'a Tables<R>,
        mesh: &'a Mesh,
        inputs: &'a Inputs<R>,
        values: &'a Array<R>,
    ) -> Self {
        Self {
            plan,
            mesh,
            inputs,
            values,
            laws: &inputs.laws,
            sources: inputs.sources.as_ref(),
            convection: inputs.scheme.convection,
            corrected: inputs.scheme.correction == Correction::Full,
        }
    }

    /// Both passes. The limiter is updated only if `limited` is set.
    pub(super) fn evaluate(
        &self,
        work: &mut Workspace<R>,
        limited: bool,
        residual: &mut Array<R>,
    ) -> Result<()> {
        if self.sloped() {
            self.gradients(work, limited)?;
        }
        self.fluxes(work, residual)
    }

    pub(crate) fn sloped(&self) -> bool {
        self.corrected || self.convection.needs_gradients()
    }

    pub(super) fn gradients(&self, work: &mut Workspace<R>, limited: bool) -> Result<()> {
        if work.slopes.is_empty() {
            work.slopes = self.plan.backend.zeros("gradients", 4 * self.values.len())?;
        }
        match self.plan.backend.stream() {
            Some(stream) => gpu::gradient::run(stream, self, work, limited),
            None => cpu::gradient::run(self, work, limited),
        }
    }

    pub(super) fn fluxes(&self, work: &Workspace<R>, residual: &mut Array<R>) -> Result<()> {
        match self.plan.backend.stream() {
            Some(stream) => gpu::flux::run(stream, self, work, residual),
            None => cpu::flux::run(self, work, residual),
        }
    }
}
