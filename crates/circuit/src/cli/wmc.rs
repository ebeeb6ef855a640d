//! `circuit wmc`.

use circuit::{Evaluation, Evaluator, Plan, Query};
use gpu_core::cli::{Failure, Report, Session, json};

use super::input::{Smoothing, Weighted, failure};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Weighted,
    /// Also give each variable's probability of being true
    #[arg(long)]
    marginals: bool,
    #[command(flatten)]
    smoothing: Smoothing,
}

pub(crate) fn evaluate_one(
    plan: Plan,
    weights: &[f64],
    session: &Session,
) -> Result<Evaluation, Failure> {
    let backend = session.backend(plan.job(1))?;
    Evaluator::new(&backend, plan, 1)
        .and_then(|mut ready| ready.evaluate(1, weights))
        .map_err(failure)
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    let (loaded, mut weights, ()) =
        args.input.load_after(session, |variables| args.smoothing.check(variables))?;
    args.input.condition(&mut weights)?;
    let query = if args.marginals { Query::Marginals } else { Query::Value };
    let results = evaluate_one(args.smoothing.plan(&loaded.circuit, query)?, &weights, session)?;
    let (ln_wmc, is_zero) = (results.ln_z()[0], results.is_zero(0));
    let variables = loaded.circuit.variables();
    // JSON has no infinity: that becomes null.
    let mut fields = json!({ "ln_wmc": ln_wmc, "variables": variables, "zero_weight": is_zero });
    let mut text = format!("variables  {variables}\nln WMC     {ln_wmc:?}\n");
    if is_zero {
        text += "No model has a weight above zero, so there are no probabilities.\n";
    }
    if args.marginals && is_zero {
        fields["marginals"] = json!(null);
    } else if args.marginals {
        let marginals = results.literals(0).iter().step_by(2);
        fields["marginals"] =
            (1u32..).zip(marginals.clone()).map(|(v, &p)| (v.to_string(), p)).collect();
        text += &loaded.table("P(true)", marginals.map(|p| format!("{p:?}")));
    }
    Ok(Report::new(fields, text))
}
