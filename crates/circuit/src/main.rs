//! The `circuit` command.

mod cli;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gpu_core::cli::Common;

/// Compile logic formulas to circuits, then count, weigh, explain and sample their models
#[derive(Parser)]
#[command(version)]
struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Count the models exactly, overall and per variable
    Count(cli::count::Args),
    /// Give the weighted model count, and the variables' probabilities
    Wmc(cli::wmc::Args),
    /// Give the most probable explanation: a model of the greatest weight
    Explain(cli::input::Weighted),
    /// Draw models in proportion to their weight
    Sample(cli::models::SampleArgs),
    /// Evaluate many rows of weights, from CSV or .npy
    Batch(cli::batch::Args),
    /// Compile a CNF, or convert a circuit, to d4's format
    Compile(cli::compile::Args),
    /// Write a commented formula, circuit and weights to start from
    Example {
        /// The folder to write to
        dir: PathBuf,
    },
}

fn main() -> ExitCode {
    let args = Args::parse();
    gpu_core::cli::run(&args.common, |session| match &args.command {
        Command::Wmc(args) => cli::wmc::run(session, args),
        Command::Count(args) => cli::count::run(session, args),
        Command::Explain(input) => cli::models::explain(session, input),
        Command::Sample(args) => cli::models::sample(session, args),
        Command::Batch(args) => cli::batch::run(session, args),
        Command::Compile(args) => cli::compile::run(session, args),
        Command::Example { dir } => cli::example::run(dir),
    })
}
