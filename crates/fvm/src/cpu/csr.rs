//! The sparse product, by rows.

use gpu_core::Array;
use rayon::prelude::*;

use super::ROWS_PER_TASK;
use crate::{Csr, Real, Result};

pub(crate) fn run<R: Real>(matrix: &Csr<R>, x: &Array<R>, y: &mut Array<R>) -> Result<()> {
    let (columns, values, x) = (matrix.columns.host()?, matrix.values.host()?, x.host()?);
    let rows = y.host_mut()?.par_iter_mut().zip(matrix.starts.host()?.par_windows(2));
    rows.with_min_len(ROWS_PER_TASK).for_each(|(y, ends)| {
        let row = ends[0] as usize..ends[1] as usize;
        let entries = values[row.clone()].iter().zip(&columns[row]);
        *y = entries.fold(R::default(), |sum, (&value, &column)| sum + value * x[column as usize]);
    });
    Ok(())
}
