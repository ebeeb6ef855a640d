//! Launches `assemble.cu`.

use gpu_core::{Array, Grid, Image, Result, Stream, View};

use super::arguments::launch;
use super::params::{AssembleParams, ConnectParams, TILE_CELLS};
use crate::linear::{Pattern, Rows};
use crate::operator::Inputs;
use crate::plan::Tables;

static IMAGE: Image = gpu_core::image!("assemble");

fn tiles(plan: &Tables<f64>) -> Grid {
    Grid::blocks(plan.headers.len(), TILE_CELLS)
}

pub(crate) fn connect(stream: &Stream, plan: &Tables<f64>, pattern: &mut Pattern) -> Result<()> {
    // SAFETY: the pattern has a row for each of the plan's cells.
    unsafe {
        launch!(
            stream,
            "fvm_connect",
            tiles(plan),
            ConnectParams { mesh: plan, starts: &pattern.starts, columns: &mut pattern.columns }
        )
    }
}

/// One component's part of an array that has `len` elements for each.
fn part<T: bytemuck::Pod + Send + Sync>(
    array: &Array<T>,
    component: usize,
    len: usize,
) -> Result<View<'_, T>> {
    array.device()?.slice(component * len..(component + 1) * len)
}

pub(crate) fn assemble(
    stream: &Stream,
    plan: &Tables<f64>,
    inputs: &Inputs<f64>,
    component: usize,
    matrix: &mut Rows<f64>,
) -> Result<()> {
    let by_cell = inputs.cell_diffusivity.as_ref();
    let by_cell = by_cell.map(|all| part(all, component, plan.order.len())).transpose()?;
    // SAFETY: the pattern was connected for this plan, and the inputs have the plan's sizes.
    unsafe {
        launch!(
            stream,
            "fvm_assemble",
            tiles(plan),
            AssembleParams {
                mesh: plan,
                laws: part(&inputs.laws, component, plan.boundary_sides.len())?,
                mass: inputs.mass.as_ref(),
                diffusivity: part(&inputs.diffusivity, component, 1)?,
                cell_diffusivity: by_cell,
                pattern: &*matrix.pattern,
                weights: &mut matrix.weights,
                sums: &mut matrix.sums,
            }
        )
    }
}
