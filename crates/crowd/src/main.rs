//! The `crowd` command.

mod cli;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gpu_core::cli::Common;

/// Pedestrian simulation on real floor plans, on the GPU or the CPU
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
    /// Evacuate a scenario, once or from many seeds
    Run(cli::run::Args),
    /// Find the way between two points of a plan
    Route(cli::route::Args),
    /// Run the RiMEA, IMO and laboratory cases, and write their report
    Verify(cli::verify::Args),
    /// Write a commented scenario and plan to start from
    Example {
        /// The folder to write into
        dir: PathBuf,
    },
}

fn main() -> ExitCode {
    let args = Args::parse();
    gpu_core::cli::run(&args.common, |session| match &args.command {
        Command::Run(args) => cli::run::run(session, args),
        Command::Route(args) => cli::route::run(session, args),
        Command::Verify(args) => cli::verify::run(session, args),
        Command::Example { dir } => cli::example(dir),
    })
}
