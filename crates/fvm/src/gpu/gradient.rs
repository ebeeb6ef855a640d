//! Launches `gradient.cu`.

use gpu_core::{Image, Kernel, Stream};

use super::arguments::Argument;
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
    let kernel = Kernel::new(&IMAGE, super::instance::<R>(names));
    let grid = super::grid(pass, pass.plan.sizes.samples * SAMPLE_BYTES as usize);
    let (mesh, scheme) = (pass.plan.resolve()?, pass.inputs.scheme);
    let (laws, values) = (pass.laws.device()?, pass.values.device()?);
    let slopes = work.slopes.device_mut()?;
    let by_cell = by_cell.as_ref().resolve()?;
    let limits = limits.map(|limits| limits.device_mut()).transpose()?;
    let (limiter, smoothing) = scheme.convection.limiter();
    // SAFETY: the plan's indices lie within its tables, a `Pass` and its workspace have arrays of
    // the plan's sizes, a null `limits` is not written, and shared memory fits every tile.
    unsafe {
        stream.launch(&kernel, grid, |b| GradientParams {
            mesh: mesh(b),
            laws: b.read(laws),
            values: b.read(values),
            cell_diffusivity: by_cell(b),
            slopes: b.write(slopes),
            limits: limits.map_or(std::ptr::null_mut(), |limits| b.write(limits)),
            unspanned: pass.plan.unspanned,
            smoothing: R::from_f64(smoothing),
            components: pass.inputs.components as u32,
            green_gauss: u32::from(scheme.gradient == Gradient::GreenGauss),
            limiter,
        })?;
    }
    Ok(())
}
