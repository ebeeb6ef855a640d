//! Tables of results, as CSV or as NumPy arrays.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use circuit::{Evaluation, Real};
use npyz::{NpyWriter, WriterBuilder};
use rayon::prelude::*;

use super::table::literal;

/// Numbers that one task formats, and the tasks whose text is held at a time.
const TASK_CELLS: usize = 1 << 13;
const HELD_TASKS: usize = 128;
/// Gathers an array's numbers, which are pushed one by one.
const BUFFER_BYTES: usize = 1 << 18;

/// A table of results: ln Z, then a column for each literal.
pub(crate) enum Output<'a> {
    Csv(&'a mut dyn Write),
    Npy(NpyWriter<f64, BufWriter<&'a mut dyn Write>>),
}

impl<'a> Output<'a> {
    /// `title` heads the first column.
    pub(crate) fn new(
        path: &Path,
        out: &'a mut dyn Write,
        title: &str,
        rows: usize,
        literals: usize,
    ) -> io::Result<Self> {
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("npy")) {
            let options = npyz::WriteOptions::new().default_dtype();
            return options
                .shape(&[rows as u64, 1 + literals as u64])
                .writer(BufWriter::with_capacity(BUFFER_BYTES, out))
                .begin_nd()
                .map(Self::Npy);
        }
        let header: String = (0..literals).map(|place| format!(",{}", literal(place))).collect();
        writeln!(out, "{title}{header}")?;
        Ok(Self::Csv(out))
    }

    /// `results` has at least one row. Where `fixed` has a value for a literal, that is written instead.
    pub(crate) fn write<T: Real + zmij::Float>(
        &mut self,
        results: &Evaluation<T>,
        fixed: &[Option<T>],
    ) -> io::Result<()> {
        match self {
            Self::Npy(array) => results.ln_z().iter().enumerate().try_for_each(|(row, ln_z)| {
                array.push(ln_z)?;
                array.extend(cells(results, row, fixed).map(|value| -> f64 { value.into() }))
            }),
            Self::Csv(out) => write_csv(out, results, fixed),
        }
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        if let Self::Npy(array) = self { array.finish() } else { Ok(()) }
    }
}

fn cells<T: Real>(
    results: &Evaluation<T>,
    row: usize,
    fixed: &[Option<T>],
) -> impl Iterator<Item = T> {
    results.literals(row).iter().zip(fixed).map(|(&value, fixed)| fixed.unwrap_or(value))
}

fn write_csv<T: Real + zmij::Float>(
    out: &mut dyn Write,
    results: &Evaluation<T>,
    fixed: &[Option<T>],
) -> io::Result<()> {
    let (rows, width) = (results.ln_z().len(), 1 + results.literals(0).len());
    let task_rows = TASK_CELLS.div_ceil(width);
    let format = |first: usize| {
        let (mut text, mut digits) = (String::new(), zmij::Buffer::new());
        for row in first..rows.min(first + task_rows) {
            text += digits.format(results.ln_z()[row]);
            for value in cells(results, row, fixed) {
                text.push(',');
                text += digits.format(value);
            }
            text.push('\n');
        }
        text
    };
    Vec::from_iter((0..rows).step_by(task_rows)).chunks(HELD_TASKS).try_for_each(|tasks| {
        let texts: Vec<String> = tasks.par_iter().copied().map(format).collect();
        texts.iter().try_for_each(|text| out.write_all(text.as_bytes()))
    })
}
