//! The `tracedebug` command.

mod cli;

use clap::Parser;

fn main() -> std::process::ExitCode {
    let args = cli::Args::parse();
    gpu_core::cli::run(&args.common, |session| args.command.run(session))
}
