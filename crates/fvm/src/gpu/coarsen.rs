//! Launches `coarsen.cu`.

use std::sync::Arc;

use gpu_core::{Array, Backend, Image, Result, Scan, Stream, View};

use super::arguments::launch;
use super::params::{
    CoarsePatternParams, DiagonalParams, GalerkinParams, MemberParams, MergeParams, ProposeParams,
    RootParams, SoftenParams, SortMembersParams, StrengthParams,
};
use super::threads;
use crate::Real;
use crate::linear::{Aggregates, Coarsen, Links, Pattern, Rows, SLICE};

static IMAGE: Image = gpu_core::image!("coarsen");

fn zeros(stream: &Stream, label: &'static str, len: usize) -> Result<Array<u32>> {
    Backend::on(stream.clone()).zeros(label, len)
}

/// Turns counts, followed by one spare element, into starts, and returns the total.
fn accumulate(stream: &Stream, counts: &mut Array<u32>) -> Result<usize> {
    Scan::new(stream)?.exclusive_in_place(stream, counts.device_mut()?)?;
    Ok(stream.to_vec(counts.device()?.slice(counts.len() - 1..)?)?[0] as usize)
}

fn diagonal<R: Real>(stream: &Stream, matrix: &Rows<R>, inverse: &mut Array<R>) -> Result<()> {
    let name = super::instance::<R>(["fvm_diagonal_f32", "fvm_diagonal_f64"]);
    let (grid, (pattern, weights, sums)) = (threads(inverse.len()), matrix.parts());
    // SAFETY: `inverse` has an element for each row.
    unsafe { launch!(stream, name, grid, DiagonalParams { pattern, weights, sums, inverse }) }
}

impl Coarsen for Stream {
    fn strength(&self, weights: &Array<f32>, symmetric: bool, links: &mut Links) -> Result<()> {
        // SAFETY: the arrays have an element for each entry or row of the pattern.
        unsafe {
            launch!(
                self,
                "fvm_strength",
                threads(links.pattern.rows),
                StrengthParams {
                    pattern: links.pattern,
                    weights,
                    symmetric: u32::from(symmetric),
                    strengths: &mut links.strengths,
                    strongest: &mut links.strongest,
                }
            )
        }
    }

    fn propose(
        &self,
        links: &Links,
        threshold: f32,
        earlier: &Array<u32>,
        choices: &mut Array<u32>,
    ) -> Result<()> {
        // SAFETY: there is a choice for each row, and it is a row or `NO_ROW`.
        unsafe {
            launch!(
                self,
                "fvm_propose",
                threads(links.pattern.rows),
                ProposeParams {
                    pattern: links.pattern,
                    strengths: &links.strengths,
                    strongest: &links.strongest,
                    earlier,
                    choices,
                    threshold,
                }
            )
        }
    }

    fn merge(
        &self,
        links: &Links,
        choices: &Array<u32>,
        of_row: &mut Array<u32>,
        of_fine: Option<&mut Array<u32>>,
    ) -> Result<usize> {
        let (rows, first) = (links.pattern.rows, u32::from(of_fine.is_none()));
        let (mut roots, mut numbers) =
            (zeros(self, "pairs", rows)?, zeros(self, "pairs", rows + 1)?);
        // SAFETY: there is a choice for each row, and it is a row or `NO_ROW`.
        unsafe {
            launch!(
                self,
                "fvm_root",
                threads(rows),
                RootParams {
                    pattern: links.pattern,
                    strengths: &links.strengths,
                    strongest: &links.strongest,
                    choices,
                    roots: &mut roots,
                    is_root: &mut numbers,
                    first,
                }
            )
        }?;
        let count = accumulate(self, &mut numbers)?;
        for (of_row, first) in [(of_row, 1_u32)].into_iter().chain(of_fine.map(|all| (all, 0))) {
            // SAFETY: `roots`, and `of_row` if it is read, hold rows of the pattern or `NO_ROW`.
            unsafe {
                launch!(
                    self,
                    "fvm_merge",
                    threads(of_row.len()),
                    MergeParams {
                        rows: of_row.len() as u32,
                        roots: &roots,
                        numbers: &numbers,
                        of_row,
                        first,
                    }
                )
            }?;
        }
        Ok(count)
    }

    fn members(&self, of_row: Array<u32>, count: usize) -> Result<Aggregates> {
        let (rows, mut starts) = (of_row.len(), zeros(self, "aggregates", count + 1)?);
        let mut members = zeros(self, "aggregates", rows)?;
        let mut list = |starts: Option<View<u32>>, counts: &mut Array<u32>| {
            // SAFETY: aggregates are below `count`, and `starts` leaves room for each one's rows.
            unsafe {
                launch!(
                    self,
                    "fvm_members",
                    threads(rows),
                    MemberParams {
                        of_row: &of_row,
                        starts,
                        counts,
                        members: &mut members,
                        rows: rows as u32,
                    }
                )
            }
        };
        list(None, &mut starts)?;
        accumulate(self, &mut starts)?;
        list(Some(starts.device()?), &mut zeros(self, "aggregates", count)?)?;
        // SAFETY: `starts` ascends to at most the number of members.
        unsafe {
            launch!(
                self,
                "fvm_sort_members",
                threads(count),
                SortMembersParams { starts: &starts, members: &mut members, count: count as u32 }
            )
        }?;
        Ok(Aggregates { of_row, starts, members })
    }

    fn coarse_matrix(&self, fine: &Rows<f32>, aggregates: &Aggregates) -> crate::Result<Rows<f32>> {
        let rows = aggregates.count();
        let search = |starts: Option<View<u32>>, out: &mut Array<u32>| {
            // SAFETY: the aggregates are those of `fine`. `out` has an element for each slice or,
            // given `starts`, for each entry.
            unsafe {
                launch!(
                    self,
                    "fvm_coarse_pattern",
                    threads(rows),
                    CoarsePatternParams { fine: &*fine.pattern, aggregates, starts, out }
                )
            }
        };
        let mut starts = zeros(self, "matrix slices", rows.div_ceil(SLICE) + 1)?;
        search(None, &mut starts)?;
        let mut columns = zeros(self, "matrix columns", accumulate(self, &mut starts)? * SLICE)?;
        search(Some(starts.device()?), &mut columns)?;
        let pattern = Arc::new(Pattern { starts, columns, rows });
        let mut coarse = Rows::zeros(&Backend::on(self.clone()), pattern)?;
        self.galerkin(fine, aggregates, &mut coarse)?;
        Ok(coarse)
    }

    fn galerkin(
        &self,
        fine: &Rows<f32>,
        aggregates: &Aggregates,
        coarse: &mut Rows<f32>,
    ) -> Result<()> {
        // SAFETY: the coarse pattern was made from these aggregates, so it has every link's column.
        unsafe {
            launch!(
                self,
                "fvm_galerkin",
                threads(aggregates.count()),
                GalerkinParams {
                    fine: &*fine.pattern,
                    fine_weights: &fine.weights,
                    fine_sums: &fine.sums,
                    aggregates,
                    coarse: &*coarse.pattern,
                    weights: &mut coarse.weights,
                    sums: &mut coarse.sums,
                }
            )
        }
    }

    fn soften(
        &self,
        matrix: &Rows<f32>,
        share: f32,
        symmetric: bool,
        softened: &mut Array<f32>,
    ) -> Result<()> {
        // SAFETY: `softened` has an element for each entry.
        unsafe {
            launch!(
                self,
                "fvm_soften",
                threads(matrix.pattern.rows),
                SoftenParams {
                    pattern: &*matrix.pattern,
                    weights: &matrix.weights,
                    softened,
                    share,
                    symmetric: u32::from(symmetric),
                }
            )
        }
    }

    fn diagonal_f32(&self, matrix: &Rows<f32>, inverse: &mut Array<f32>) -> Result<()> {
        diagonal(self, matrix, inverse)
    }

    fn diagonal_f64(&self, matrix: &Rows<f64>, inverse: &mut Array<f64>) -> Result<()> {
        diagonal(self, matrix, inverse)
    }
}
