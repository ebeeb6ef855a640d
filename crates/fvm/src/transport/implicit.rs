//! The solve of a steady problem or an implicit step.
//!
//! Each pass evaluates the true residual and removes it with a Krylov method. A linear scheme needs
//! one pass, because the Krylov operator includes the non-orthogonal correction. Limited convection
//! is upwind in that operator, and needs many: held at its limiter it can be unstable on tetrahedra.
//!
//! A small residual does not show that the fluxes balance: a very good conductor can pass any flux
//! with differences below the field's precision. If they do not, more passes refine the solution.
//! These solve for a remainder, which is kept apart from the field while it is too small to add.

use gpu_core::Array;

use super::Transport;
use crate::linear::loops;
use crate::{
    Convergence, Error, Krylov, LinearOperator, Matrix, Mesh, Method, Multigrid, Result, Tolerance,
};

/// Up to this tangent of non-orthogonality, the correction is left to the passes.
pub(super) const NEARLY_ORTHOGONAL: f64 = 1e-3;
/// Up to this one it is round-off, and is skipped.
const ORTHOGONAL: f64 = 1e-12;
/// Residuals, as changes of the field, are round-off below this share of it; or below the second,
/// if a pass did not halve them.
const ROUND_OFF: [f64; 2] = [8.0 * f64::EPSILON, 1024.0 * f64::EPSILON];
/// A body without fluxes has none to compare with. It is done when its residual is this share of the
/// field, in terms of its weakest material.
const AT_REST: f64 = f64::EPSILON * f64::EPSILON;
/// The share of what a flow carries that may be out of balance, because no flow is more conservative.
const LEAK: f64 = 1e-12;
/// Beyond this ratio of diffusivities, it is why the multigrid misses the level of a region.
const EXTREME_CONTRAST: f64 = 1e8;
/// Beyond this one, a cycle's round-off in a good conductor derails BiCGStab. Conjugate gradients
/// withstand it, so a whole solve of the two-point matrix takes the cycle's place.
const NESTED_CONTRAST: f64 = 1e9;
const NESTED: Tolerance = Tolerance { relative: 1e-4, max_iterations: 500 };
/// What a pass leaves of the residual with limited convection.
const NONLINEAR_PASS: f64 = 0.3;
/// After this many passes that do not halve the residual, a limiter may only shrink, which ends
/// its cycling and keeps its bounds; a TVD scheme takes damped steps instead.
const SLOW_PASSES: i32 = 10;
const DAMPED_STEP: f64 = 0.7;
/// A limiter that must shrink does so by a margin, which is multiplied by this in each slow pass.
const MARGIN: f64 = 0.95;

#[derive(Debug)]
pub(super) struct Implicit {
    matrix: Matrix,
    multigrid: Multigrid,
    krylov: Krylov,
    inverse_diagonal: Array<f64>,
    /// The limiter while it may only shrink.
    limits: Option<Array<f64>>,
    skew: f64,
    /// The operator's revision and the factor of the storage term that the matrix has.
    assembled: (u64, f64),
}

impl Transport {
    /// The solver, brought up to date with the operator and the time step.
    fn solver(&mut self, mesh: &Mesh) -> Result<Implicit> {
        let Self { plan, operator, clock, .. } = self;
        let (backend, rows) = (plan.backend(), plan.cells());
        let assembled = (operator.revision(), clock.as_ref().map_or(0.0, |clock| clock.factors[0]));
        let store = |matrix: &mut Matrix| {
            clock.iter().try_for_each(|clock| matrix.add_diagonal(assembled.1, &clock.mass))
        };
        let mut solver = match self.solver.take() {
            Some(solver) if solver.assembled == assembled => return Ok(solver),
            Some(mut solver) if solver.matrix.is_symmetric() != operator.has_flow() => {
                operator.update_matrix(mesh, 0, &mut solver.matrix)?;
                store(&mut solver.matrix)?;
                solver.multigrid.refresh(&solver.matrix)?;
                Implicit { assembled, ..solver }
            }
            _ => {
                let (mut matrix, skew) = (operator.matrix(mesh, 0)?, operator.skew(mesh));
                operator.orthogonal = skew <= ORTHOGONAL;
                store(&mut matrix)?;
                let method = match matrix.is_symmetric() && skew <= NEARLY_ORTHOGONAL {
                    true => Method::ConjugateGradient,
                    false => Method::BiCgStab,
                };
                Implicit {
                    multigrid: Multigrid::new(&matrix)?,
                    krylov: Krylov::new(backend, method, rows)?,
                    inverse_diagonal: backend.zeros("inverse diagonal", rows)?,
                    limits: operator
                        .limits()
                        .map(|_| backend.zeros("limiter", rows))
                        .transpose()?,
                    matrix,
                    skew,
                    assembled,
                }
            }
        };
        loops(backend).diagonal_f64(&solver.matrix.rows, &mut solver.inverse_diagonal)?;
        Ok(solver)
    }

    /// Brings the residual, with the clock's storage term if there is one, to the tolerance.
    /// `floating` is the number of regions whose level nothing fixes.
    pub(super) fn solve(
        &mut self,
        mesh: &Mesh,
        floating: usize,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Convergence> {
        let mut solver = self.solver(mesh)?;
        let contrast = self.operator.contrast();
        if contrast > EXTREME_CONTRAST && solver.multigrid.free_levels() > floating {
            return Err(Error::Contrast(contrast));
        }
        let outcome = self.passes(mesh, &mut solver, progress);
        self.solver = Some(solver);
        match outcome {
            Err(Error::NotConverged(convergence)) if !(..1.0).contains(&convergence.residual()) => {
                Err(match self.operator.blind_inflow(mesh, |_| true) {
                    Some(inflow) => Error::UnstableInflow { inflow, convergence },
                    None => Error::NotConverged(convergence),
                })
            }
            other => other,
        }
    }

    /// A bound on the sum of the sizes of the cells' residuals, as a share of all that enters,
    /// leaves or is stored. A time step is spared reading the field if an earlier one shows that
    /// this is at most `allowed`.
    fn imbalance(&mut self, mesh: &Mesh, level: f64, allowed: f64) -> Result<f64> {
        let Self { operator, reducer, field, remainder, residual, clock, .. } = self;
        let bound = reducer.norm(residual)? * (residual.len() as f64).sqrt();
        let lost = bound - LEAK * operator.circulation(reducer)? * level;
        if lost <= allowed * clock.as_ref().map_or(0.0, |clock| clock.throughput) {
            return Ok(0.0);
        }
        let remainder = remainder.as_ref().map(Array::on_host).transpose()?.unwrap_or_default();
        let mut throughput = operator.throughput(mesh, &field.array().on_host()?, &remainder);
        if let Some(clock) = clock {
            throughput += clock.turnover()?;
            if lost <= allowed * throughput {
                clock.throughput = throughput;
            }
        }
        Ok(lost / throughput)
    }

    fn passes(
        &mut self,
        mesh: &Mesh,
        solver: &mut Implicit,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Convergence> {
        let Implicit { matrix, multigrid, krylov, inverse_diagonal, limits, skew, .. } = solver;
        let (backend, tolerance) = (self.plan.backend().clone(), self.tolerance);
        let (loops, _stage) = (loops(&backend), backend.stage("solve"));
        let nonlinear = self.operator.has_flow() && self.operator.convection().is_nonlinear();
        let loosest = match krylov.method() {
            Method::ConjugateGradient => *skew,
            Method::BiCgStab if nonlinear => NONLINEAR_PASS,
            Method::BiCgStab => 0.0,
        };
        let mut history: Vec<f64> = Vec::new();
        let (mut first, mut last, mut slow) = (None, f64::INFINITY, 0);
        // The fluxes must balance to half as many digits as the residual loses.
        let allowed = tolerance.relative.sqrt();
        // Behind a larger contrast, a wrong level in a good conductor leaves too small a residual.
        // Then only a pass that hardly moves the field shows that it is right.
        let contrast = self.operator.contrast();
        let mut settled = contrast * allowed <= 1.0;
        let nests =
            contrast > NESTED_CONTRAST && matrix.is_symmetric() && *skew > NEARLY_ORTHOGONAL;
        let inner = || Krylov::new(&backend, Method::ConjugateGradient, self.plan.cells());
        let mut inner = nests.then(inner).transpose()?;
        self.remainder = None;
        loop {
            let Self { operator, reducer, field, remainder, residual, clock, .. } = self;
            let held = limits.as_mut().filter(|_| slow >= SLOW_PASSES);
            let held = held.map(|held| (held, MARGIN.powi(slow - SLOW_PASSES + 1)));
            operator.tightened_residual(mesh, field.array(), held, residual)?;
            if let Some(remainder) = remainder {
                operator.linear_part(mesh, remainder, krylov.residual_mut())?;
                residual.axpy(1.0, krylov.residual_mut())?;
            }
            if let Some(clock) = clock {
                clock.add_storage(loops, field.array(), remainder.as_ref(), residual)?;
            }
            // Dividing by the diagonal gives every material and cell size the same say.
            loops.combine(1.0, residual, Some(inverse_diagonal), 0.0, krylov.residual_mut())?;
            let (size, level) =
                (reducer.norm(krylov.residual_mut())?, reducer.norm(field.array())?);
            let (first, halved) = (*first.get_or_insert(size), size < 0.5 * last);
            history.last_mut().into_iter().for_each(|entry| *entry = size / first);
            let target = (tolerance.relative * first).max(ROUND_OFF[usize::from(!halved)] * level);
            let small = size <= target && size.is_finite();
            let share = if small { self.imbalance(mesh, level, allowed)? } else { f64::INFINITY };
            let at_rest = size * contrast.max(1.0) <= AT_REST * level.max(first);
            if small && (at_rest || settled && share <= allowed) {
                return Ok(Convergence { history });
            } else if history.len() >= tolerance.max_iterations || !size.is_finite() {
                let convergence = Convergence { history };
                return Err(match small && share > allowed {
                    true => Error::Imbalanced { share, convergence },
                    false => Error::NotConverged(convergence),
                });
            }
            let Self { operator, reducer, field, remainder, residual, clock, .. } = self;
            if small && remainder.is_none() {
                *remainder = Some(backend.zeros("remainder", residual.len())?);
            }
            (last, slow) = (size, slow + i32::from(!halved));
            if !halved
                && slow == SLOW_PASSES
                && let Some((held, now)) = limits.as_mut().zip(operator.limits())
            {
                held.copy_from(now)?;
            }

            let damped = nonlinear && limits.is_none() && slow >= SLOW_PASSES;
            let step = if damped { DAMPED_STEP } else { 1.0 };
            loops.combine(-step, residual, None, 0.0, krylov.residual_mut())?;
            let wanted = 0.5 * target / size;
            let pass = Tolerance {
                relative: if small { allowed } else { wanted }.max(loosest),
                max_iterations: tolerance.max_iterations - history.len(),
            };
            let method = krylov.method();
            let mut derivative = |x: &Array<f64>, y: &mut Array<f64>| {
                if method == Method::ConjugateGradient {
                    return matrix.multiply(x, y);
                }
                operator.linear_part(mesh, x, y)?;
                let store =
                    |c: &super::time::Clock| loops.combine(c.factors[0], x, Some(&c.mass), 1.0, y);
                Ok(clock.as_ref().map_or(Ok(()), store)?)
            };
            let mut report = |left: f64| {
                history.push(left * size / first);
                progress(left * size / first);
            };
            let unknown = remainder.as_mut().unwrap_or(field.array_mut());
            let mut precondition = |r: &Array<f64>, z: &mut Array<f64>| {
                let Some(inner) = &mut inner else { return multigrid.apply(r, z) };
                z.fill(0.0)?;
                match inner.solve(&mut &*matrix, multigrid, r, z, NESTED) {
                    Err(Error::NotConverged(_)) => Err(Error::Contrast(contrast)),
                    other => other.map(drop),
                }
            };
            krylov.reduce(&mut derivative, &mut precondition, unknown, pass, &mut report)?;
            if let Some(remainder) = remainder {
                let moved = reducer.norm(remainder)?;
                settled = moved <= allowed * level.max(first);
                if moved > ROUND_OFF[0] * level {
                    field.array_mut().axpy(1.0, remainder)?;
                    remainder.fill(0.0)?;
                }
            }
        }
    }
}
