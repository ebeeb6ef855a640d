//! `circuit compile`.

use std::io;
use std::path::PathBuf;

use gpu_core::cli::{Failure, Report, Session, json};
use gpu_core::files;

use super::input::Source;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
    /// The circuit to write, in d4's format
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    args.source.check_output(&args.out)?;
    let circuit = args.source.load(&[], session)?.circuit;
    files::replace(&args.out, |out| circuit.write_d4(out).map_err(io::Error::other))?;
    let (out, variables) = (args.out.display().to_string(), circuit.variables());
    let text = format!(
        "Wrote {out}. Its format has no variable count, so read it with --vars {variables}."
    );
    Ok(Report::new(json!({ "out": out, "variables": variables, "nodes": circuit.nodes() }), text))
}
