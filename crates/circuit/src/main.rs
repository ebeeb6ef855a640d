//! The `circuit` command.

mod cli;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gpu_core::cli::Common;

/// Weighted model counting on compiled logic circuits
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
    /// Give a circuit's weighted model count, and its variables' probabilities
    Wmc(cli::wmc::Args),
    /// Write a commented circuit and weights file to start from
    Example {
        /// The folder to write to
        dir: PathBuf,
    },
}

fn main() -> ExitCode {
    let args = Args::parse();
    gpu_core::cli::run(&args.common, |session| match &args.command {
        Command::Wmc(args) => cli::wmc::run(args, session),
        Command::Example { dir } => cli::example::run(dir),
    })
}
