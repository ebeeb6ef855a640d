//! The matrix of two-point diffusion and upwind convection, laid out as by `assemble.cu`.

use gpu_core::Array;
use rayon::prelude::*;

use super::{CELLS, Tiles, for_each_slice, halves, in_run, shares, span};
use crate::Result;
use crate::gpu::params::{FACE_QUANTITIES, Tile};
use crate::linear::{Pattern, Rows, SLICE};
use crate::operator::Inputs;
use crate::plan::Tables;

/// A cell's entries of `neighbours` or `slots`.
fn column(table: &[[u32; CELLS]], tile: &Tile, row: usize) -> impl Iterator<Item = usize> {
    let cell = row - tile.first_cell as usize;
    table[span(tile.first_row, tile.rows)].iter().flat_map(move |words| halves(words[cell]))
}

/// The rows of a slice, each with its tile.
fn rows_of(plan: &Tables<f64>, slice: usize) -> impl Iterator<Item = (usize, &Tile)> {
    let (first, last) = (slice * SLICE, (slice + 1) * SLICE);
    plan.tiles_of(first..last).iter().flat_map(move |tile| {
        let cells = span(tile.first_cell, tile.cells);
        (cells.start.max(first)..cells.end.min(last)).map(move |row| (row, tile))
    })
}

pub(crate) fn connect(plan: &Tables<f64>, pattern: &mut Pattern) -> Result<()> {
    let mesh = Tiles::new(plan, &[])?;
    for_each_slice(pattern.starts.host()?, pattern.columns.host_mut()?, |slice, columns| {
        for (row, tile) in rows_of(plan, slice) {
            let halo = &mesh.halo[span(tile.first_halo, tile.halo)];
            let cell_at = |point: usize| match point.checked_sub(tile.cells as usize) {
                None => Some(tile.first_cell + point as u32),
                Some(place) => halo.get(place).map(|&point| mesh.cell_at(point) as u32),
            };
            let mut found = column(mesh.neighbours, tile, row).map(cell_at);
            for run in columns.as_chunks_mut::<SLICE>().0 {
                run[row % SLICE] = found.next().flatten().unwrap_or(row as u32);
            }
        }
    });
    Ok(())
}

pub(crate) fn assemble(
    plan: &Tables<f64>,
    inputs: &Inputs<f64>,
    component: usize,
    matrix: &mut Rows<f64>,
) -> Result<()> {
    let mesh = Tiles::new(plan, inputs.laws.host()?)?;
    let mass = inputs.mass.as_ref().map(Array::host).transpose()?;
    let by_cell = inputs.cell_diffusivity.as_ref().map(Array::host).transpose()?;
    let by_cell = by_cell.map(|all| &all[component * mesh.cells..]);
    let uniform = inputs.diffusivity.host()?[component];
    let (starts, columns) = (matrix.pattern.starts.host()?, matrix.pattern.columns.host()?);
    let outflow = |tile: &Tile, slot: usize| {
        let sign = if slot % 2 == 1 { -1.0 } else { 1.0 };
        mass.map_or(0.0, |mass| sign * mass[tile.first_face as usize + slot / 2])
    };

    for_each_slice(starts, matrix.weights.host_mut()?, |slice, weights| {
        let columns = &columns[starts[slice] as usize * SLICE..];
        for (row, tile) in rows_of(plan, slice) {
            for (at, slot) in (row % SLICE..).step_by(SLICE).zip(column(mesh.slots, tile, row)) {
                let (face, other) = (tile.first_face as usize + slot / 2, columns[at] as usize);
                if other == row {
                    continue;
                }
                let gamma = by_cell.map_or(uniform, |gamma| {
                    let [from, to] = if slot % 2 == 1 { [other, row] } else { [row, other] };
                    let w = mesh.faces[in_run(FACE_QUANTITIES, face, 3)].clamp(0.0, 1.0);
                    let mixed = w * gamma[from] + (1.0 - w) * gamma[to];
                    if mixed > 0.0 { gamma[from] * (gamma[to] / mixed) } else { 0.0 }
                });
                weights[at] = gamma * mesh.conductances[face] + (-outflow(tile, slot)).max(0.0);
            }
        }
    });

    let tiles: Vec<_> = shares(plan, 1, matrix.sums.host_mut()?).collect();
    tiles.into_par_iter().for_each(|(tile, _, sums)| {
        for (row, sum) in span(tile.first_cell, tile.cells).zip(&mut *sums) {
            let faces = column(mesh.slots, tile, row).filter(|slot| slot / 2 < tile.faces as usize);
            *sum = if mass.is_some() { faces.map(|slot| outflow(tile, slot)).sum() } else { 0.0 };
        }
        for (face, law) in mesh.boundary(tile, component) {
            sums[face.cell as usize] += law.conductance + law.mass * (1.0 - law.pull);
        }
        sums.iter_mut().for_each(|sum| *sum = sum.max(0.0));
    });
    Ok(())
}
