//! Launches `flux.cu`.

use gpu_core::{Array, Image, Stream};

use super::arguments::{Plain, launch};
use super::params::FluxParams;
use crate::operator::{Pass, Workspace};
use crate::{Convection, Real, Result};

static IMAGE: Image = gpu_core::image!("flux");

/// A family's kernels for uniform diffusivity, then for diffusivity by cell.
macro_rules! family {
    ($name:literal) => {
        [
            [concat!("fvm_", $name, "_f32"), concat!("fvm_", $name, "_f64")],
            [concat!("fvm_", $name, "_materials_f32"), concat!("fvm_", $name, "_materials_f64")],
        ]
    };
}

/// What a tile may take in `f64`, so that four share a multiprocessor. With a limiter and cell
/// diffusivities it is a quarter more, which every supported card still has.
const SHARED_BUDGET: usize = 55 * 1024;

/// `extras` counts the limiter and the cell diffusivity, if they are there.
fn shared_bytes<R>(sloped: bool, extras: usize, points: usize, fluxes: usize) -> usize {
    let point = if sloped { size_of::<[f64; 3]>() + size_of::<[R; 4]>() } else { size_of::<R>() };
    points * point + (points * extras + fluxes) * size_of::<R>()
}

/// Whether a tile of this many staged points and fluxes is small enough.
pub(crate) fn fits(points: usize, fluxes: usize) -> bool {
    shared_bytes::<f64>(true, 0, points, fluxes) <= SHARED_BUDGET
}

pub(crate) fn run<R: Real>(
    stream: &Stream,
    pass: &Pass<R>,
    work: &Workspace<R>,
    residual: &mut Array<R>,
) -> Result<()> {
    let (inputs, sloped) = (pass.inputs, pass.sloped());
    let reconstructed = matches!(pass.convection, Convection::LinearUpwind(_));
    let family = match (reconstructed, sloped) {
        (true, _) => family!("reconstructed"),
        (false, true) => family!("sloped"),
        (false, false) => family!("compact"),
    };
    let materials = usize::from(inputs.cell_diffusivity.is_some());
    let name = super::instance::<R>(family[materials]);
    let extras = usize::from(reconstructed) + materials;
    let sizes = pass.plan.sizes.frontier.iter();
    let shared = sizes.map(|&(points, fluxes)| shared_bytes::<R>(sloped, extras, points, fluxes));
    let grid = super::grid(pass, shared.max().unwrap_or(0));

    let (convection, blend) = pass.convection.code();
    // SAFETY: the plan's indices lie within its tables, a `Pass` and the residual have arrays of
    // the plan's sizes, a sloped pass follows a gradient pass, and shared memory fits every tile.
    unsafe {
        launch!(
            stream,
            name,
            grid,
            FluxParams {
                mesh: pass.plan,
                laws: pass.laws,
                values: pass.values,
                slopes: &work.slopes,
                limits: work.limits.as_ref(),
                mass: inputs.mass.as_ref(),
                diffusivity: &inputs.diffusivity,
                cell_diffusivity: inputs.cell_diffusivity.as_ref(),
                sources: pass.sources,
                residual,
                blend: Plain(R::from_f64(blend)),
                components: inputs.components as u32,
                convection,
                corrected: u32::from(pass.corrected),
            }
        )?;
    }
    Ok(())
}
