//! Sparse matrices in compressed rows.

use gpu_core::{Array, Backend};

use crate::error::{check_indices, check_length, check_limit};
use crate::{Error, MAX_ENTRIES, Real, Result, cpu, gpu};

/// A sparse matrix in compressed rows, on a backend.
#[derive(Debug)]
pub struct Csr<R: Real> {
    backend: Backend,
    width: usize,
    pub(crate) starts: Array<u32>,
    pub(crate) columns: Array<u32>,
    pub(crate) values: Array<R>,
}

impl<R: Real> Csr<R> {
    /// A matrix of `width` columns, whose row `i` has the entries from `starts[i]` to
    /// `starts[i + 1]`. Columns may come in any order, and repeated ones add up.
    pub fn new(
        backend: &Backend,
        width: usize,
        starts: &[u32],
        columns: &[u32],
        values: &[R],
    ) -> Result<Self> {
        Self::check(width, starts, columns, values)?;
        Ok(Self {
            backend: backend.clone(),
            width,
            starts: backend.array_from("matrix rows", starts)?,
            columns: backend.array_from("matrix columns", columns)?,
            values: backend.array_from("matrix values", values)?,
        })
    }

    pub(crate) fn check(width: usize, starts: &[u32], columns: &[u32], values: &[R]) -> Result<()> {
        check_limit("matrix entries", values.len(), MAX_ENTRIES)?;
        check_limit("matrix rows", starts.len(), MAX_ENTRIES)?;
        if starts.first() != Some(&0) {
            return Err(Error::RowStart { row: 0 });
        }
        if let Some(row) = starts.windows(2).position(|ends| ends[0] > ends[1]) {
            return Err(Error::RowStart { row: row + 1 });
        }
        check_length("matrix columns", starts[starts.len() - 1] as usize, columns.len())?;
        check_length("matrix values", columns.len(), values.len())?;
        check_indices("column", columns, width)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// Replaces the entries, keeping their positions.
    pub fn set_values(&mut self, values: &[R]) -> Result<()> {
        Ok(self.values.write(values)?)
    }

    /// Sets `y` to this matrix times `x`. Repeated products give the same bits.
    pub fn multiply(&self, x: &Array<R>, y: &mut Array<R>) -> Result<()> {
        check_length("the factor", self.width, x.len())?;
        check_length("the product", self.rows(), y.len())?;
        match self.backend.stream() {
            Some(stream) => gpu::csr::run(stream, self, x, y),
            None => cpu::csr::run(self, x, y),
        }
    }
}
