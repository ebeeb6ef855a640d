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
    /// Walk everybody in a scenario to an exit in sight
    Run(cli::run::Args),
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
        Command::Example { dir } => cli::example(dir),
    })
}
