//! The choices of discretisation.

use crate::Result;
use crate::error::{check_not_negative, check_values};
use crate::gpu::params as code;

/// How the terms are discretised. The default is second order and keeps convection bounded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scheme {
    /// How cell gradients are found.
    pub gradient: Gradient,
    /// Which value a mass flux carries through a face.
    pub convection: Convection,
    /// How diffusion treats faces that are not orthogonal to the line between their cells.
    pub correction: Correction,
}

/// How cell gradients are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gradient {
    /// Weighted by inverse squared distance; exact for linear fields on any mesh. A cell whose
    /// neighbours do not span the space falls back on Green-Gauss.
    #[default]
    LeastSquares,
    /// From linearly interpolated face values; inexact where faces are skewed.
    GreenGauss,
}

/// Which value a mass flux carries through a face. `U` is the upwind cell and `D` the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Convection {
    /// `φ_U`: first order and bounded.
    Upwind,
    /// Interpolated by distance: second order, and oscillates where convection dominates.
    Linear,
    /// `φ_U + linear (φ_linear − φ_U)`.
    Blend {
        /// From 0 for upwind to 1 for linear.
        linear: f64,
        /// Keeps the value between `φ_U` and `φ_D`, which concave cells can otherwise leave.
        clamped: bool,
    },
    /// `φ_U + g_U·(F − C_U)`. Without a limiter it is exact for linear fields on any mesh.
    LinearUpwind(Option<Limiter>),
    /// `φ_U + ψ(r) (φ_linear − φ_U)` with `r = 2 g_U·(C_D − C_U) / (φ_D − φ_U) − 1`. On tetrahedra
    /// this alone does not guarantee bounds.
    Tvd(Tvd),
}

impl Default for Convection {
    fn default() -> Self {
        Self::LinearUpwind(Some(Limiter::BarthJespersen))
    }
}

/// The function `ψ` of a TVD scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tvd {
    /// `max(0, min(r, 1))`.
    Minmod,
    /// `(r + |r|) / (1 + |r|)`.
    VanLeer,
    /// `max(0, min(2r, 1), min(r, 2))`.
    Superbee,
}

/// Scales the gradient that convection uses. Diffusion always uses the whole gradient.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limiter {
    /// Keeps the values on a cell's faces within the range of the cell and its neighbours.
    BarthJespersen,
    /// A differentiable variant, which helps steady iterations converge.
    Venkatakrishnan {
        /// Differences well below this, in the field's own units, are not limited.
        smoothing: f64,
    },
}

/// How diffusion treats faces that are not orthogonal to the line between their cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Correction {
    /// Two-point fluxes: consistent only on orthogonal meshes.
    Off,
    /// The correction is that of the field last given to [`crate::Operator::freeze_correction`],
    /// and zero before.
    Deferred,
    /// The correction follows the field.
    #[default]
    Full,
}

impl Convection {
    pub(crate) fn check(self) -> Result<()> {
        check_not_negative("the limiter's smoothing", &[self.limiter().1])?;
        check_values("the linear share", &[self.code().1], "from 0 to 1", |s| {
            (0.0..=1.0).contains(&s)
        })
    }

    /// The `CONVECTION_` constant and the share of linear interpolation in a blend.
    pub(crate) fn code(self) -> (u32, f64) {
        match self {
            Self::Upwind => (code::CONVECTION_BLEND, 0.0),
            Self::Linear => (code::CONVECTION_BLEND, 1.0),
            Self::Blend { linear, clamped: false } => (code::CONVECTION_BLEND, linear),
            Self::Blend { linear, clamped: true } => (code::CONVECTION_CLAMPED_BLEND, linear),
            Self::LinearUpwind(_) => (code::CONVECTION_LINEAR_UPWIND, 0.0),
            Self::Tvd(Tvd::Minmod) => (code::CONVECTION_MINMOD, 0.0),
            Self::Tvd(Tvd::VanLeer) => (code::CONVECTION_VAN_LEER, 0.0),
            Self::Tvd(Tvd::Superbee) => (code::CONVECTION_SUPERBEE, 0.0),
        }
    }

    /// The `LIMITER_` constant and the smoothing.
    pub(crate) fn limiter(self) -> (u32, f64) {
        match self {
            Self::LinearUpwind(Some(Limiter::BarthJespersen)) => {
                (code::LIMITER_BARTH_JESPERSEN, 0.0)
            }
            Self::LinearUpwind(Some(Limiter::Venkatakrishnan { smoothing })) => {
                (code::LIMITER_VENKATAKRISHNAN, smoothing)
            }
            _ => (code::LIMITER_NONE, 0.0),
        }
    }

    /// Such a scheme carries a cell's own value through its boundary faces too.
    pub(crate) fn is_upwind(self) -> bool {
        !self.needs_gradients() && self.code().1 == 0.0
    }

    pub(crate) fn is_nonlinear(self) -> bool {
        matches!(self, Self::LinearUpwind(Some(_)) | Self::Tvd(_))
    }

    pub(crate) fn needs_gradients(self) -> bool {
        matches!(self, Self::LinearUpwind(_) | Self::Tvd(_))
    }
}
