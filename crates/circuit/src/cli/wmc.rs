//! `circuit wmc`.

use circuit::{Evaluation, Evaluator, Plan, Query};
use gpu_core::cli::{Failure, Report, Session, json};

use super::input::Input;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// Also give each variable's probability of being true
    #[arg(long)]
    marginals: bool,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<Report, Failure> {
    let (circuit, weights) = args.input.load()?;
    let plan = Plan::new(&circuit, if args.marginals { Query::Marginals } else { Query::Value });
    let backend = session.backend(plan.job(1))?;
    let results =
        Evaluator::new(&backend, plan, 1).and_then(|mut ready| ready.evaluate(1, &weights));
    Ok(report(&results.map_err(Failure::job)?, circuit.variables(), args.marginals))
}

fn report(results: &Evaluation, variables: u32, with_marginals: bool) -> Report {
    let (ln_wmc, is_zero) = (results.ln_z()[0], results.is_zero(0));
    // JSON has no infinity: that becomes null.
    let mut fields = json!({ "ln_wmc": ln_wmc, "variables": variables, "zero_weight": is_zero });
    let mut text = format!("variables  {variables}\nln WMC     {ln_wmc:?}\n");
    if is_zero {
        text += "No model has a weight above zero, so there are no probabilities.\n";
    }
    if with_marginals && is_zero {
        fields["marginals"] = json!(null);
    } else if with_marginals {
        let marginals = (1u32..).zip(results.marginals(0).iter().step_by(2));
        fields["marginals"] = marginals.clone().map(|(v, &p)| (v.to_string(), p)).collect();
        text += "\nvariable   P(true)\n";
        text.extend(marginals.map(|(variable, p)| format!("{variable:<10} {p:?}\n")));
    }
    Report::new(fields, text)
}
