//! Preconditioned conjugate gradients and BiCGStab.

use std::fmt;

use gpu_core::{Array, Backend, Reducer};

use super::loops;
use crate::error::{check_length, check_values};
use crate::{Error, Result};

/// BiCGStab starts afresh when the residual is this near to orthogonal to its shadow.
const BREAKDOWN: f64 = 1e-12;
/// An iteration whose residual grows by this factor has diverged.
const DIVERGED: f64 = 1e12;

/// A linear map between arrays on one backend: a matrix, a preconditioner, or a function.
pub trait LinearOperator {
    /// Sets `y` to the image of `x`.
    fn apply(&mut self, x: &Array<f64>, y: &mut Array<f64>) -> Result<()>;
}

impl<F: FnMut(&Array<f64>, &mut Array<f64>) -> Result<()>> LinearOperator for F {
    fn apply(&mut self, x: &Array<f64>, y: &mut Array<f64>) -> Result<()> {
        self(x, y)
    }
}

/// A Krylov method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// For symmetric operators that are positive definite, or singular with a consistent right side.
    ConjugateGradient,
    /// For any operator. An iteration costs twice as much.
    BiCgStab,
}

/// When a solve stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The share of the first residual's norm that may remain.
    pub relative: f64,
    /// Needing more iterations than this is [`Error::NotConverged`].
    pub max_iterations: usize,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { relative: 1e-10, max_iterations: 5000 }
    }
}

impl Tolerance {
    pub(crate) fn check(self) -> Result<()> {
        check_values("the tolerance", &[self.relative], "between 0 and 1", |t| t > 0.0 && t < 1.0)
    }
}

/// How a solve went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Convergence {
    /// After each iteration, the residual's norm as a share of the first one.
    pub history: Vec<f64>,
}

impl Convergence {
    /// The number of iterations.
    pub fn iterations(&self) -> usize {
        self.history.len()
    }

    /// The share of the first residual that remains.
    pub fn residual(&self) -> f64 {
        self.history.last().copied().unwrap_or(0.0)
    }
}

impl fmt::Display for Convergence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "after {} iterations, ", self.iterations())?;
        match self.residual() {
            left @ ..1.0 => write!(f, "{left:.1e} of the first residual remains"),
            left if left.is_finite() => write!(f, "the residual is {left:.1e} times the first"),
            _ => write!(f, "the residual has grown without bound"),
        }
    }
}

/// The vectors of a Krylov method. Solving allocates nothing on a GPU, and downloads only scalars.
#[derive(Debug)]
pub struct Krylov {
    backend: Backend,
    reducer: Reducer,
    /// The residual, the direction, its image, and a preconditioned vector.
    vectors: [Array<f64>; 4],
    /// For BiCGStab, the shadow residual and the image of the second half step.
    stabiliser: Option<[Array<f64>; 2]>,
}

impl Krylov {
    /// A solver for systems of `rows` unknowns.
    pub fn new(backend: &Backend, method: Method, rows: usize) -> Result<Self> {
        let vector = || backend.zeros("Krylov vectors", rows);
        Ok(Self {
            backend: backend.clone(),
            reducer: Reducer::new(backend)?,
            vectors: [vector()?, vector()?, vector()?, vector()?],
            stabiliser: match method {
                Method::ConjugateGradient => None,
                Method::BiCgStab => Some([vector()?, vector()?]),
            },
        })
    }

    /// The method that this solver uses.
    pub fn method(&self) -> Method {
        if self.stabiliser.is_some() { Method::BiCgStab } else { Method::ConjugateGradient }
    }

    /// Solves `operator x = b`, starting from the given `x`.
    pub fn solve(
        &mut self,
        operator: &mut impl LinearOperator,
        preconditioner: &mut impl LinearOperator,
        b: &Array<f64>,
        x: &mut Array<f64>,
        tolerance: Tolerance,
    ) -> Result<Convergence> {
        tolerance.check()?;
        let residual = &mut self.vectors[0];
        check_length("the right side", residual.len(), b.len())?;
        check_length("the solution", residual.len(), x.len())?;
        operator.apply(x, residual)?;
        loops(&self.backend).combine(1.0, b, None, -1.0, residual)?;
        let convergence = self.reduce(operator, preconditioner, x, tolerance, &mut |_| ())?;
        match convergence.residual() {
            residual if residual <= tolerance.relative => Ok(convergence),
            _ => Err(Error::NotConverged(convergence)),
        }
    }

    /// Where [`Self::reduce`] expects the residual.
    pub(crate) fn residual_mut(&mut self) -> &mut Array<f64> {
        &mut self.vectors[0]
    }

    /// Adds to `x` what removes the residual, as far as the tolerance asks and allows.
    ///
    /// The residual is scaled to norm one, so that no product depends on the units.
    pub(crate) fn reduce(
        &mut self,
        operator: &mut dyn LinearOperator,
        preconditioner: &mut dyn LinearOperator,
        x: &mut Array<f64>,
        tolerance: Tolerance,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Convergence> {
        let Self { backend, reducer, vectors: [r, p, v, z], stabiliser } = self;
        let (loops, scale) = (loops(backend), reducer.norm(r)?);
        if scale == 0.0 {
            return Ok(Convergence::default());
        }
        loops.combine(scale.recip(), r, None, 0.0, z)?;
        std::mem::swap(r, z);
        let (mut history, mut left) = (Vec::new(), 1.0_f64);
        let (mut rho, mut alpha, mut omega) = (0.0, 0.0, 0.0);
        // A zero denominator means that there is nothing to gain in this direction.
        let ratio = |a: f64, b: f64| if b == 0.0 { 0.0 } else { a / b };
        loop {
            if let Some([shadow, t]) = stabiliser {
                let last = std::mem::replace(&mut rho, reducer.dot(shadow, r)?);
                if alpha == 0.0 || omega == 0.0 || rho.abs() < BREAKDOWN * left {
                    loops.combine(left.recip(), r, None, 0.0, shadow)?;
                    p.copy_from(r)?;
                    rho = left;
                } else {
                    p.axpy(-omega, v)?;
                    loops.combine(1.0, r, None, rho / last * (alpha / omega), p)?;
                }
                preconditioner.apply(p, z)?;
                operator.apply(z, v)?;
                alpha = ratio(rho, reducer.dot(shadow, v)?);
                x.axpy(alpha * scale, z)?;
                r.axpy(-alpha, v)?;
                if reducer.norm(r)? > tolerance.relative {
                    preconditioner.apply(r, z)?;
                    operator.apply(z, t)?;
                    omega = ratio(reducer.dot(t, r)?, reducer.dot(t, t)?);
                    x.axpy(omega * scale, z)?;
                    r.axpy(-omega, t)?;
                }
            } else {
                preconditioner.apply(r, z)?;
                let last = std::mem::replace(&mut rho, reducer.dot(r, z)?);
                loops.combine(1.0, z, None, ratio(rho, last), p)?;
                operator.apply(p, v)?;
                alpha = ratio(rho, reducer.dot(p, v)?);
                x.axpy(alpha * scale, p)?;
                r.axpy(-alpha, v)?;
            }
            left = reducer.norm(r)?;
            history.push(left);
            progress(left);
            let going = left > tolerance.relative && left < DIVERGED;
            if !going || history.len() >= tolerance.max_iterations {
                return Ok(Convergence { history });
            }
        }
    }
}
