//! Launches `gradient.cu`.

use gpu_core::{Image, Stream};

use super::arguments::{Plain, launch};
use super::params::{GradientParams, SAMPLE_BYTES};
use crate::operator::{Pass, Workspace};
use crate::{Gradient, Real, Result};

static IMAGE: Image = gpu_core::image!("gradient");
const PLAIN: [&str; 2] = ["fvm_gradient_f32", "fvm_gradient_f64"];
const LIMITED: [&str; 2] = ["fvm_limited_gradient_f32", "fvm_limited_gradient_f64"];
const REFRACTED: [&str; 2] = ["fvm_refracted_gradient_f32", "fvm_refracted_gradient_f64"];

pub(crate) fn run<R: Real>(
    stream: &Stream,
    pass: &Pass<R>,
    work: &mut Workspace<R>,
    limited: bool,
) -> Result<()> {
    let (by_cell, limits) =
        (&pass.inputs.cell_diffusivity, work.limits.as_mut().filter(|_| limited));
    let names = match (by_cell, &limits) {
        (Some(_), _) => REFRACTED,
        (None, Some(_)) => LIMITED,
        (None, None) => PLAIN,
    };
    let grid = super::grid(pass, pass.plan.sizes.samples * SAMPLE_BYTES as usize);
    let scheme = pass.inputs.scheme;
    let (limiter, smoothing) = scheme.convection.limiter();
    // SAFETY: the plan's indices lie within its tables, a `Pass` and its workspace have arrays of
    // the plan's sizes, a null `limits` is not written, and shared memory fits every tile.
    unsafe {
        launch!(
            stream,
            super::instance::<R>(names),
            grid,
            GradientParams {
                mesh: pass.plan,
                laws: pass.laws,
                values: pass.values,
                cell_diffusivity: by_cell.as_ref(),
                slopes: &mut work.slopes,
                limits,
                unspanned: Plain(pass.plan.unspanned),
                smoothing: Plain(R::from_f64(smoothing)),
                components: pass.inputs.components as u32,
                green_gauss: u32::from(scheme.gradient == Gradient::GreenGauss),
                limiter,
            }
        )?;
    }
    Ok(())
}
