//! `circuit count`.

use circuit::CountOptions;
use gpu_core::cli::{Failure, Report, Session, json};

use super::input::{Evidence, Source, failure, memory_limit};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    evidence: Evidence,
    /// Also count, for each variable, the models in which it is true
    #[arg(long)]
    per_variable: bool,
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    let loaded = args.source.load(&args.evidence.literals, session)?;
    let options = CountOptions {
        evidence: &args.evidence.literals,
        per_variable: args.per_variable,
        memory_limit: memory_limit(session),
    };
    let counts = loaded.circuit.count(&options).map_err(failure)?;
    let (count, variables) = (counts.models.to_string(), loaded.circuit.variables());
    let mut fields = json!({ "count": count, "variables": variables });
    let mut text = format!("variables  {variables}\nmodels     {count}\n");
    if args.per_variable {
        let counts: Vec<String> = counts.with_variable.iter().map(ToString::to_string).collect();
        text += &loaded.table("models in which it is true", counts.iter());
        fields["per_variable"] = (1u32..).map(|v| v.to_string()).zip(counts).collect();
    }
    Ok(Report::new(fields, text))
}
