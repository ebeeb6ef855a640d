//! `circuit batch`.

use std::io;
use std::path::PathBuf;

use circuit::{Evaluator, Plan, Query, Real};
use gpu_core::cli::{Failure, Report, Session, json};
use gpu_core::files;
use rayon::prelude::*;

use super::input::{Smoothing, Weighted, failure};
use super::results::Output;
use super::table::{Table, literal};

/// Weights that are evaluated and written at a time, or a 64th of the memory limit's bytes if less.
const CHUNK_WEIGHTS: u64 = 1 << 23;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Weighted,
    /// A row of weights per line: CSV headed by literals, such as 1,2,-2, or a .npy array
    #[arg(long, value_name = "FILE")]
    rows: PathBuf,
    /// Where each row's results go: CSV, or an array if the name ends in .npy
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to give for each literal, after ln WMC
    #[arg(long, default_value = "value")]
    query: Wanted,
    /// Compute in single precision
    #[arg(long)]
    f32: bool,
    #[command(flatten)]
    smoothing: Smoothing,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Wanted {
    /// Nothing
    Value,
    /// Its probability: the gradient of ln WMC by its log weight
    Marginals,
    /// The gradient of ln WMC by its weight
    Gradient,
    /// The logarithm of the derivative of WMC by its weight
    LnDerivatives,
    /// 1 if it is in the heaviest model, whose weight replaces WMC
    Explanation,
}

/// A batch that is ready to run.
struct Job<'a> {
    args: &'a Args,
    table: Table,
    /// The weights of literals that have no column.
    defaults: Vec<f64>,
    query: Query,
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    args.input.check_output(&args.out)?;
    super::input::check_output(&args.out, &args.rows)?;
    let (loaded, defaults, table) = args.input.load_after(session, |variables| {
        args.smoothing.check(variables)?;
        Table::read(&args.rows, variables)
    })?;
    let query = match args.query {
        Wanted::Value => Query::Value,
        Wanted::Marginals => Query::Marginals,
        Wanted::Gradient => Query::Gradient,
        Wanted::LnDerivatives => Query::LnDerivatives,
        Wanted::Explanation => Query::Explanation,
    };
    let plan = args.smoothing.plan(&loaded.circuit, query)?;
    let job = Job { args, table, defaults, query };
    let zero_rows = match args.f32 {
        true => job.run(plan, session, narrow)?,
        false => job.run(plan, session, Some)?,
    };
    let (rows, out) = (job.table.rows(), args.out.display().to_string());
    let text =
        format!("Wrote {rows} rows to {out}; {zero_rows} have no model of weight above zero.");
    Ok(Report::new(json!({ "rows": rows, "zero_weight_rows": zero_rows, "out": out }), text))
}

/// `None` if rounding would lose the weight's digits or all of it.
fn narrow(weight: f64) -> Option<f32> {
    Some(weight as f32).filter(|&narrow| narrow.is_normal() || f64::from(narrow) == weight)
}

impl Job<'_> {
    /// Returns the number of rows whose Z is 0.
    fn run<T: Real + zmij::Float>(
        &self,
        plan: Plan,
        session: &Session,
        convert: impl Fn(f64) -> Option<T> + Sync,
    ) -> Result<usize, Failure> {
        let (rows, width) = (self.table.rows(), self.defaults.len());
        let room =
            session.memory_limit().map_or(CHUNK_WEIGHTS, |bytes| CHUNK_WEIGHTS.min(bytes / 64));
        let chunk = (room as usize / (width + 1)).clamp(1, rows.max(1));
        let job = gpu_core::Job { device_bytes: plan.job(1).device_bytes, ..plan.job(rows) };
        let mut evaluator = Evaluator::new(&session.backend(job)?, plan, chunk).map_err(failure)?;
        let bar = session.progress(rows as u64, "evaluating");
        let (mut zero_rows, mut fault, fixed) = (0, None, self.fixed_results()?);
        let mut weights: Vec<T> = bytemuck::zeroed_vec(chunk * width);
        let written = files::replace(&self.args.out, |out| {
            let literals = if self.query == Query::Value { 0 } else { width };
            let title = if self.query == Query::Explanation { "ln_weight" } else { "ln_wmc" };
            let mut output = Output::new(&self.args.out, out, title, rows, literals)?;
            for first in (0..rows).step_by(chunk) {
                bar.set_position(first as u64);
                let count = chunk.min(rows - first);
                let weights = &mut weights[..count * width];
                let rows = weights.par_chunks_mut(width.max(1)).enumerate();
                let filled = rows.map_init(Vec::new, |given, (row, weights)| {
                    self.fill(first + row, given, weights, &convert)
                });
                // The earliest fault is reported, whichever thread meets one first.
                let results = filled
                    .find_first(Result::is_err)
                    .unwrap_or(Ok(()))
                    .and_then(|()| evaluator.evaluate(count, weights).map_err(failure));
                // Failing the write keeps the old file.
                let results =
                    results.map_err(|error| fault = Some(error)).or(Err(io::ErrorKind::Other))?;
                zero_rows += (0..count).filter(|&row| results.is_zero(row)).count();
                output.write(&results, &fixed)?;
            }
            output.finish()
        });
        fault.map_or(Ok(()), Err)?;
        Ok(written.map(|()| zero_rows)?)
    }

    /// For each literal, the result that the evidence settles, if any. An excluded literal's weight no
    /// longer matters, but the evaluator sees a weight of 0 and gives the slope there.
    fn fixed_results<T: Real>(&self) -> Result<Vec<Option<T>>, Failure> {
        let flat = match self.query {
            Query::Gradient => Some(T::zero()),
            Query::LnDerivatives => Some(T::neg_infinity()),
            _ => None,
        };
        let mut allowed = vec![1.0; self.defaults.len()];
        self.args.input.condition(&mut allowed)?;
        Ok(allowed.into_iter().map(|weight| flat.filter(|_| weight == 0.0)).collect())
    }

    /// Writes one row's `weights`. `given` is scratch space.
    fn fill<T: Real>(
        &self,
        row: usize,
        given: &mut Vec<f64>,
        weights: &mut [T],
        convert: impl Fn(f64) -> Option<T>,
    ) -> Result<(), Failure> {
        given.clone_from(&self.defaults);
        self.table.fill(row, given);
        self.args.input.condition(given)?;
        let refuse = |place, weight| {
            let cause = format!(
                "row {row} has the weight {weight:e} for literal {}, which is outside the range of --f32; rows count from 0",
                literal(place)
            );
            Failure::input(cause).in_file(&self.args.rows)
        };
        for (place, (weight, &given)) in weights.iter_mut().zip(&*given).enumerate() {
            *weight = convert(given).ok_or_else(|| refuse(place, given))?;
        }
        Ok(())
    }
}
