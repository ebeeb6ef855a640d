//! Aggregates of about eight rows, from pairing strongly linked rows three times over.

use gpu_core::{Array, Backend, Result};

use super::{Pattern, Rows, loops};
use crate::gpu::params::NO_ROW;

const PAIRINGS: usize = 3;
/// For each round of proposals, the share of both rows' strongest links that a link must have.
const THRESHOLDS: [f32; 6] = [0.6, 0.6, 0.6, 0.3, 0.3, 0.15];

/// See `AggregatesView`. Rows without links are in no aggregate: relaxation alone solves them.
#[derive(Debug)]
pub(crate) struct Aggregates {
    pub of_row: Array<u32>,
    pub starts: Array<u32>,
    /// Ascending within each aggregate.
    pub members: Array<u32>,
}

impl Aggregates {
    pub(crate) fn count(&self) -> usize {
        self.starts.len() - 1
    }
}

/// How strongly the rows of a matrix are linked.
pub(crate) struct Links<'a> {
    pub pattern: &'a Pattern,
    /// For each entry, its weight and that of its mirror image.
    pub strengths: Array<f32>,
    pub strongest: Array<f32>,
}

/// The loops of `coarsen.cu`, whose parameter structs describe them.
pub(crate) trait Coarsen {
    fn strength(&self, weights: &Array<f32>, symmetric: bool, links: &mut Links) -> Result<()>;
    fn propose(
        &self,
        links: &Links,
        threshold: f32,
        earlier: &Array<u32>,
        choices: &mut Array<u32>,
    ) -> Result<()>;
    /// Numbers the pairs, with the rows that join them, in `of_row`, and returns how many there
    /// are. After the first pairing, `of_fine` is moved on from the rows to those numbers.
    fn merge(
        &self,
        links: &Links,
        choices: &Array<u32>,
        of_row: &mut Array<u32>,
        of_fine: Option<&mut Array<u32>>,
    ) -> Result<usize>;
    fn members(&self, of_row: Array<u32>, count: usize) -> Result<Aggregates>;
    /// The sum of `fine` over the aggregates, which `galerkin` brings up to date.
    fn coarse_matrix(&self, fine: &Rows<f32>, aggregates: &Aggregates) -> crate::Result<Rows<f32>>;
    fn galerkin(
        &self,
        fine: &Rows<f32>,
        aggregates: &Aggregates,
        coarse: &mut Rows<f32>,
    ) -> Result<()>;
    /// Takes `share` of their symmetric part off the weights.
    fn soften(
        &self,
        matrix: &Rows<f32>,
        share: f32,
        symmetric: bool,
        softened: &mut Array<f32>,
    ) -> Result<()>;
    fn diagonal_f32(&self, matrix: &Rows<f32>, inverse: &mut Array<f32>) -> Result<()>;
    fn diagonal_f64(&self, matrix: &Rows<f64>, inverse: &mut Array<f64>) -> Result<()>;
}

/// The aggregates of `fine`, and its sum over them.
pub(super) fn coarsen(
    backend: &Backend,
    fine: &Rows<f32>,
    symmetric: bool,
) -> crate::Result<(Aggregates, Rows<f32>)> {
    let loops = loops(backend);
    let pair = |matrix: &Rows<f32>, of_fine: Option<&mut Array<u32>>| -> crate::Result<_> {
        let (pattern, rows) = (&*matrix.pattern, matrix.pattern.rows);
        let mut links = Links {
            pattern,
            strengths: backend.zeros("link strengths", pattern.columns.len())?,
            strongest: backend.zeros("link strengths", rows)?,
        };
        loops.strength(&matrix.weights, symmetric, &mut links)?;
        let (mut choices, mut next) =
            (backend.zeros("pairs", rows)?, backend.zeros("pairs", rows)?);
        choices.fill(NO_ROW)?;
        for threshold in THRESHOLDS {
            loops.propose(&links, threshold, &choices, &mut next)?;
            std::mem::swap(&mut choices, &mut next);
        }
        let mut of_row = backend.zeros("aggregates", rows)?;
        let count = loops.merge(&links, &choices, &mut of_row, of_fine)?;
        let aggregates = loops.members(of_row, count)?;
        let coarse = loops.coarse_matrix(matrix, &aggregates)?;
        Ok((aggregates.of_row, coarse))
    };
    let (mut of_fine, mut coarse) = pair(fine, None)?;
    for _ in 1..PAIRINGS {
        coarse = pair(&coarse, Some(&mut of_fine))?.1;
    }
    Ok((loops.members(of_fine, coarse.pattern.rows)?, coarse))
}
