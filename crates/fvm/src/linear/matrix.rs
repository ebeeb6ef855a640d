//! Square sparse matrices, in the layout that the solvers read.

use std::sync::Arc;

use gpu_core::{Array, Backend};

use super::{LinearOperator, loops};
use crate::error::{check_finite, check_length, check_limit};
use crate::gpu::params::SLICE_ROWS;
use crate::{Csr, Error, MAX_ENTRIES, Real, Result};

pub(crate) const SLICE: usize = SLICE_ROWS as usize;

/// See `PatternView`.
#[derive(Debug)]
pub(crate) struct Pattern {
    pub starts: Array<u32>,
    pub columns: Array<u32>,
    pub rows: usize,
}

impl Pattern {
    /// Slices of these widths, whose columns are yet to be written.
    pub(crate) fn with_widths(
        backend: &Backend,
        rows: usize,
        widths: impl Iterator<Item = usize>,
    ) -> Result<Self> {
        let (mut starts, mut total) = (vec![0], 0);
        for width in widths {
            total += width;
            starts.push(total as u32);
        }
        check_limit("matrix entries", total * SLICE, MAX_ENTRIES)?;
        let columns = backend.zeros("matrix columns", total * SLICE)?;
        Ok(Self { starts: backend.array_from("matrix slices", &starts)?, columns, rows })
    }
}

/// The positions of a row's entries.
#[inline(always)]
pub(crate) fn entries(starts: &[u32], row: usize) -> impl ExactSizeIterator<Item = usize> + use<> {
    (starts[row / SLICE] as usize..starts[row / SLICE + 1] as usize)
        .map(move |run| run * SLICE + row % SLICE)
}

/// A matrix as its row sums and the negated entries off its diagonal.
#[derive(Debug)]
pub(crate) struct Rows<R> {
    pub pattern: Arc<Pattern>,
    pub weights: Array<R>,
    pub sums: Array<R>,
}

impl<R: Real> Rows<R> {
    pub(crate) fn zeros(backend: &Backend, pattern: Arc<Pattern>) -> Result<Self> {
        let weights = backend.zeros("matrix entries", pattern.columns.len())?;
        Ok(Self { weights, sums: backend.zeros("row sums", pattern.rows)?, pattern })
    }

    pub(crate) fn parts(&self) -> (&Pattern, &Array<R>, &Array<R>) {
        (&self.pattern, &self.weights, &self.sums)
    }
}

/// A square sparse matrix for [`crate::Krylov`] and [`crate::Multigrid`].
///
/// It comes from [`crate::Operator::matrix`], or from compressed rows of your own.
#[derive(Debug)]
pub struct Matrix {
    pub(crate) backend: Backend,
    pub(crate) rows: Rows<f64>,
    pub(crate) symmetric: bool,
}

impl Matrix {
    /// The matrix whose row `i` has the entries from `starts[i]` to `starts[i + 1]`.
    ///
    /// Multigrid suits matrices like those of diffusion and upwind convection: a positive
    /// diagonal that outweighs the other entries, which are mostly negative.
    pub fn new(backend: &Backend, starts: &[u32], columns: &[u32], values: &[f64]) -> Result<Self> {
        let len = starts.len().saturating_sub(1);
        Csr::check(len, starts, columns, values)?;
        check_finite("a matrix entry", values)?;
        let span = |row: usize| starts[row] as usize..starts[row + 1] as usize;
        let links = |row: usize| span(row).filter(move |&entry| columns[entry] as usize != row);
        let width = |first: usize| (first..len.min(first + SLICE)).map(|r| links(r).count()).max();
        let mut pattern =
            Pattern::with_widths(backend, len, (0..len).step_by(SLICE).filter_map(width))?;
        let slices = pattern.starts.to_vec()?;
        let mut sliced = (vec![0; pattern.columns.len()], vec![0.0; pattern.columns.len()]);
        for row in 0..len {
            let mut given = links(row).map(|entry| (columns[entry], -values[entry]));
            for entry in entries(&slices, row) {
                (sliced.0[entry], sliced.1[entry]) = given.next().unwrap_or((row as u32, 0.0));
            }
        }
        pattern.columns.write(&sliced.0)?;
        let mut rows = Rows::zeros(backend, Arc::new(pattern))?;
        rows.weights.write(&sliced.1)?;
        rows.sums.write(&(0..len).map(|r| values[span(r)].iter().sum()).collect::<Vec<_>>())?;
        let mirrored = |row: usize, entry: usize| {
            span(columns[entry] as usize)
                .any(|other| columns[other] as usize == row && values[other] == values[entry])
        };
        let symmetric = (0..len).all(|row| links(row).all(|entry| mirrored(row, entry)));
        Ok(Self { backend: backend.clone(), rows, symmetric })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.pattern.rows
    }

    /// Whether the matrix equals its transpose, as [`crate::Method::ConjugateGradient`] requires.
    pub fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    /// Adds `factor` times `values` to the diagonal, as an implicit time step does.
    pub fn add_diagonal(&mut self, factor: f64, values: &Array<f64>) -> Result<()> {
        Ok(self.rows.sums.axpy(factor, values)?)
    }

    /// Sets `y` to this matrix times `x`.
    pub fn multiply(&self, x: &Array<f64>, y: &mut Array<f64>) -> Result<()> {
        check_length("the factor", self.rows(), x.len())?;
        check_length("the product", self.rows(), y.len())?;
        Ok(loops(&self.backend).product(&self.rows, x, y)?)
    }

    /// Fails unless the entries are in the positions of this very pattern.
    pub(crate) fn check_pattern(&self, pattern: &Arc<Pattern>) -> Result<()> {
        if Arc::ptr_eq(&self.rows.pattern, pattern) { Ok(()) } else { Err(Error::ForeignMatrix) }
    }
}

impl LinearOperator for &Matrix {
    fn apply(&mut self, x: &Array<f64>, y: &mut Array<f64>) -> Result<()> {
        self.multiply(x, y)
    }
}
