//! The `stark` command.

mod cli;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use cli::statement::{In, Out, Statement};
use gpu_core::cli::Common;

/// Prove and verify built-in Circle STARK statements. Proofs are not zero-knowledge.
#[derive(Parser)]
#[command(version)]
struct Args {
    #[command(flatten)]
    common: Common,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Prove a workload
    #[command(subcommand)]
    Prove(Statement<Out>),
    /// Verify a proof of a workload, under the options given here
    #[command(subcommand)]
    Verify(Statement<In>),
}

fn main() -> ExitCode {
    let args = Args::parse();
    gpu_core::cli::run(&args.common, |session| match &args.command {
        Command::Prove(statement) => cli::prove(session, statement),
        Command::Verify(statement) => cli::verify(session, statement),
    })
}
