//! `circuit explain` and `circuit sample`, which give models as DIMACS literals.

use std::fmt::Write as _;
use std::path::PathBuf;

use circuit::{Error, Plan, Query, Sampler};
use gpu_core::cli::{Failure, Report, Session, json};
use gpu_core::files;
use rayon::prelude::*;

use super::input::{Weighted, failure};
use super::wmc::evaluate_one;

/// Literals drawn before they are written to a file.
const CHUNK_LITERALS: u64 = 1 << 22;
/// The most literals that are printed, for which they must all be held.
const MAX_PRINTED_LITERALS: u64 = 1 << 24;

#[derive(clap::Args)]
pub(crate) struct SampleArgs {
    #[command(flatten)]
    input: Weighted,
    /// How many models to draw
    #[arg(long, value_name = "N", default_value_t = 1)]
    samples: u64,
    /// The same seed gives the same models
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write them here, one a line, instead of printing them
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

fn literals(values: impl IntoIterator<Item = bool>) -> Vec<i32> {
    (1..).zip(values).map(|(variable, holds)| if holds { variable } else { -variable }).collect()
}

fn line(literals: &[i32]) -> String {
    let mut line = String::new();
    literals.iter().for_each(|literal| _ = write!(line, "{literal} "));
    line + "0\n"
}

pub(crate) fn explain(session: &Session, input: &Weighted) -> Result<Report, Failure> {
    let (loaded, weights) = input.load(session)?;
    let plan = Plan::new(&loaded.circuit, Query::Explanation).map_err(failure)?;
    let best = evaluate_one(plan, &weights, session)?;
    if best.is_zero(0) {
        return Err(failure(Error::NoModel));
    }
    let values = best.literals(0).iter().step_by(2).map(|&chosen| chosen == 1.0);
    let ln_weight = best.ln_z()[0];
    let text = format!("ln weight  {ln_weight:?}\n{}", loaded.table("value", values.clone()));
    Ok(Report::new(json!({ "ln_weight": ln_weight, "model": literals(values) }), text))
}

pub(crate) fn sample(session: &Session, args: &SampleArgs) -> Result<Report, Failure> {
    args.out.as_deref().map(|out| args.input.check_output(out)).transpose()?;
    let (loaded, weights) = args.input.load(session)?;
    let sampler = Sampler::new(&loaded.circuit, &weights).map_err(failure)?;
    let draw = |index| literals(sampler.draw(args.seed, index));
    let width = u64::from(loaded.circuit.variables()) + 1;
    let Some(path) = &args.out else {
        if args.samples > MAX_PRINTED_LITERALS / width {
            return Err(Failure::input("that is too many samples to print; give --out FILE"));
        }
        let models: Vec<_> = (0..args.samples).into_par_iter().map(draw).collect();
        let text: String = models.par_iter().map(|model| line(model)).collect();
        return Ok(Report::new(json!({ "seed": args.seed, "models": models }), text));
    };
    let (bar, chunk) = (session.progress(args.samples, "sampling"), CHUNK_LITERALS.div_ceil(width));
    files::replace(path, |out| {
        (0..args.samples).step_by(chunk as usize).try_for_each(|first| {
            bar.set_position(first);
            let indices = (first..args.samples.min(first.saturating_add(chunk))).into_par_iter();
            out.write_all(indices.map(|index| line(&draw(index))).collect::<String>().as_bytes())
        })
    })?;
    let out = path.display().to_string();
    let text = format!("Wrote {} models to {out}.", args.samples);
    Ok(Report::new(json!({ "seed": args.seed, "samples": args.samples, "out": out }), text))
}
