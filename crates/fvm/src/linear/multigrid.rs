//! A W-cycle of aggregation multigrid, as a preconditioner.

use gpu_core::{Array, Backend, Graph, Reducer};

use super::coarsen::coarsen;
use super::{Aggregates, Cycle, LinearOperator, Matrix, Rows, entries, loops};
use crate::Result;
use crate::error::check_length;

/// A level this small is inverted on the host.
const DIRECT_ROWS: usize = 100;
/// A level is visited twice only if it has this many rows, since small ones cost only launches,
/// and if it is this many times smaller than the level above.
const REVISIT_ROWS: usize = 500;
const REVISIT_RATIO: usize = 3;
/// Coarsening stops when it keeps more than this share of the rows.
const STALLED: f64 = 0.8;
/// Summing over aggregates two cells wide doubles a diffusion matrix, but not one of convection or
/// storage. So the symmetric part of the links loses this share; below ½, the cycle stays definite.
const SOFTENING: f32 = 0.45;
/// The inverse roots of Chebyshev's polynomial of degree two for eigenvalues from 0.4 to 2.
const SYMMETRIC_DAMPING: [f32; 2] = [0.566, 1.577];
/// Convection has complex eigenvalues, some of which that polynomial would amplify.
const GENERAL_DAMPING: [f32; 2] = [0.65, 1.0];
/// A pivot below this share of its diagonal entry marks a matrix as singular.
const SYMMETRIC_SINGULAR: f64 = 1e-13;
/// With convection, the row sums of a singular matrix hold the round-off of its mass fluxes.
const GENERAL_SINGULAR: f64 = 1e-10;

#[derive(Debug)]
struct Level {
    matrix: Rows<f32>,
    inverse_diagonal: Array<f32>,
    b: Array<f32>,
    x: Array<f32>,
    scratch: Array<f32>,
    /// What the level's rows are made of, and its weights before softening. The finest has none.
    origin: Option<(Aggregates, Array<f32>)>,
    /// The dense inverse, on a coarsest level that is small enough.
    inverse: Option<Array<f64>>,
    /// How many linked unknowns that inverse holds at zero.
    free: usize,
}

impl Level {
    fn new(backend: &Backend, matrix: Rows<f32>, aggregates: Option<Aggregates>) -> Result<Self> {
        let rows = matrix.pattern.rows;
        let vector = || backend.zeros("multigrid vectors", rows);
        let spare = || backend.zeros("matrix entries", matrix.weights.len());
        let inverse = (rows <= DIRECT_ROWS).then(|| backend.zeros("coarsest inverse", rows * rows));
        Ok(Self {
            origin: aggregates.map(|all| spare().map(|spare| (all, spare))).transpose()?,
            inverse: inverse.transpose()?,
            free: 0,
            inverse_diagonal: vector()?,
            b: vector()?,
            x: vector()?,
            scratch: vector()?,
            matrix,
        })
    }

    /// Derives what the cycle needs from a matrix that was just narrowed or summed.
    fn prepare(&mut self, backend: &Backend, symmetric: bool) -> Result<()> {
        if let Some((_, spare)) = &mut self.origin {
            loops(backend).soften(&self.matrix, SOFTENING, symmetric, spare)?;
            self.matrix.weights.copy_from(spare)?;
        }
        loops(backend).diagonal_f32(&self.matrix, &mut self.inverse_diagonal)?;
        if let Some(inverse) = &mut self.inverse {
            let singular = if symmetric { SYMMETRIC_SINGULAR } else { GENERAL_SINGULAR };
            let (dense, free) = invert(&self.matrix, singular)?;
            inverse.write(&dense)?;
            self.free = free;
        }
        Ok(())
    }
}

/// Gauss-Jordan elimination, which needs no pivoting where the diagonal dominates. An unknown that
/// a singular matrix leaves free is held at zero; those with links are counted.
fn invert(matrix: &Rows<f32>, singular: f64) -> Result<(Vec<f64>, usize)> {
    let (starts, columns) = (matrix.pattern.starts.to_vec()?, matrix.pattern.columns.to_vec()?);
    let (n, weights, sums) = (matrix.pattern.rows, matrix.weights.to_vec()?, matrix.sums.to_vec()?);
    let mut dense = vec![0.0; n * n];
    for row in 0..n {
        dense[row * n + row] = f64::from(sums[row]);
        for entry in entries(&starts, row) {
            dense[row * n + row] += f64::from(weights[entry]);
            dense[row * n + columns[entry] as usize] -= f64::from(weights[entry]);
        }
    }
    let diagonal: Vec<f64> = dense.iter().step_by(n + 1).copied().collect();
    let mut free = 0;
    for k in 0..n {
        let pivot = std::mem::replace(&mut dense[k * n + k], 1.0);
        let scale = if pivot.abs() > singular * diagonal[k].abs() { pivot.recip() } else { 0.0 };
        free += usize::from(scale == 0.0 && diagonal[k] != 0.0);
        let pivot_row: Vec<f64> = dense[k * n..][..n].iter().map(|a| a * scale).collect();
        for row in dense.chunks_mut(n) {
            let factor = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&pivot_row).for_each(|(a, p)| *a -= factor * p);
        }
        dense[k * n..][..n].copy_from_slice(&pivot_row);
    }
    Ok((dense, free))
}

/// Improves `x` of the first level. On a `fresh` visit, `scratch` holds a relaxation from zero.
fn visit(
    loops: &dyn Cycle,
    levels: &mut [Level],
    damping: [f32; 2],
    fresh: bool,
) -> gpu_core::Result<()> {
    let Some((level, coarser)) = levels.split_first_mut() else { return Ok(()) };
    let Level { matrix, inverse_diagonal, b, x, scratch, inverse, .. } = level;
    if let Some(inverse) = inverse {
        return loops.dense(inverse, b, x);
    }
    let [first, second] = damping.map(|damping| Some((&*inverse_diagonal, damping)));
    if !fresh {
        loops.relax(matrix, first, [b, x], scratch)?;
    }
    loops.relax(matrix, second, [b, scratch], x)?;
    if let Some(next) = coarser.first_mut()
        && let Some((aggregates, _)) = &next.origin
    {
        let (rows, step) = (aggregates.count(), (&next.inverse_diagonal, damping[0]));
        loops.relax(matrix, None, [b, x], scratch)?;
        loops.restrict(aggregates, scratch, step, [&mut next.b, &mut next.scratch])?;
        visit(loops, coarser, damping, true)?;
        if rows >= REVISIT_ROWS && rows * REVISIT_RATIO <= x.len() {
            visit(loops, coarser, damping, false)?;
        }
    }
    if let Some(Level { origin: Some((aggregates, _)), x: correction, .. }) = coarser.first() {
        loops.prolong(&aggregates.of_row, correction, x)?;
    }
    loops.relax(matrix, second, [b, x], scratch)?;
    loops.relax(matrix, first, [b, scratch], x)
}

/// An approximate inverse of a [`Matrix`], whose quality hardly depends on the number of rows.
///
/// It is set up on the matrix's backend; only a last level of at most 100 rows is inverted on the
/// host. It works in `f32` on a scaled copy, so what it is applied to should have a norm between
/// about 1e-20 and 1e10. [`crate::Krylov`] sees to that.
#[derive(Debug)]
pub struct Multigrid {
    backend: Backend,
    reducer: Reducer,
    levels: Vec<Level>,
    /// What the matrix is multiplied by, to fit the range of `f32`.
    scale: f64,
    symmetric: bool,
    /// On a GPU, the launches of one cycle.
    graph: Option<Graph>,
}

impl Multigrid {
    /// Chooses aggregates for `matrix`, and builds the levels.
    pub fn new(matrix: &Matrix) -> Result<Self> {
        let (backend, symmetric) = (&matrix.backend, matrix.symmetric);
        let _stage = backend.stage("multigrid set-up");
        let finest = Level::new(backend, Rows::zeros(backend, matrix.rows.pattern.clone())?, None)?;
        let mut multigrid = Self {
            backend: backend.clone(),
            reducer: Reducer::new(backend)?,
            levels: vec![finest],
            scale: 1.0,
            symmetric,
            graph: None,
        };
        multigrid.refresh(matrix)?;
        while let Some(last) = multigrid.levels.last().filter(|last| last.inverse.is_none()) {
            let (aggregates, coarse) = coarsen(backend, &last.matrix, symmetric)?;
            if aggregates.count() == 0 || aggregates.count() as f64 > STALLED * last.x.len() as f64
            {
                break;
            }
            let mut level = Level::new(backend, coarse, Some(aggregates))?;
            level.prepare(backend, symmetric)?;
            multigrid.levels.push(level);
        }
        Ok(multigrid)
    }

    /// Follows new values in the same matrix, keeping the aggregates and allocating nothing on a
    /// GPU.
    pub fn refresh(&mut self, matrix: &Matrix) -> Result<()> {
        let (loops, finest) = (loops(&self.backend), &mut self.levels[0]);
        matrix.check_pattern(&finest.matrix.pattern)?;
        let Rows { weights, sums, .. } = &matrix.rows;
        let largest = self.reducer.max_abs(weights)?.max(self.reducer.max_abs(sums)?);
        self.scale = if largest > 0.0 { largest.recip() } else { 1.0 };
        if self.symmetric != matrix.symmetric {
            (self.symmetric, self.graph) = (matrix.symmetric, None);
        }
        loops.narrow(self.scale, weights, &mut finest.matrix.weights)?;
        loops.narrow(self.scale, sums, &mut finest.matrix.sums)?;
        for index in 0..self.levels.len() {
            if let [.., fine, Level { matrix, origin: Some((aggregates, _)), .. }] =
                &mut self.levels[..=index]
            {
                loops.galerkin(&fine.matrix, aggregates, matrix)?;
            }
            self.levels[index].prepare(&self.backend, self.symmetric)?;
        }
        Ok(())
    }

    /// How many regions have a level that the cycle cannot find, because nothing fixes it or only
    /// links that vanish beside their own.
    pub(crate) fn free_levels(&self) -> usize {
        self.levels.last().map_or(0, |level| level.free)
    }

    /// The number of rows on each level, finest first.
    pub fn level_rows(&self) -> Vec<usize> {
        self.levels.iter().map(|level| level.x.len()).collect()
    }
}

impl LinearOperator for Multigrid {
    fn apply(&mut self, x: &Array<f64>, y: &mut Array<f64>) -> Result<()> {
        let Self { backend, levels, graph, .. } = self;
        let damping = if self.symmetric { SYMMETRIC_DAMPING } else { GENERAL_DAMPING };
        let Level { inverse_diagonal, b, scratch, .. } = &mut levels[0];
        check_length("the residual", b.len(), x.len())?;
        check_length("the correction", b.len(), y.len())?;
        loops(backend).enter(x, (inverse_diagonal, damping[0]), [b, scratch])?;
        match backend.stream() {
            Some(stream) => {
                let record = || stream.record(|stream| visit(stream, levels, damping, true));
                let recorded = graph.take().map_or_else(record, Ok)?;
                stream.replay(graph.insert(recorded))?;
            }
            // Inside the pool, the cycle's many short loops need not wake and wait for it.
            None => rayon::scope(|_| visit(loops(backend), levels, damping, true))?,
        }
        Ok(loops(backend).widen(self.scale, &levels[0].x, y)?)
    }
}
