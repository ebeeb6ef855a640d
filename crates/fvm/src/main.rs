//! The `fvm` command.

mod cli;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gpu_core::cli::Common;

/// Finite volumes on unstructured meshes, on the GPU or the CPU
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
    /// Read a mesh, check it, and report its size, groups and quality
    Mesh {
        /// A Gmsh file (2.2, 4.1 or 4.2) or an OpenFOAM polyMesh folder; ASCII, binary or gzipped
        mesh: PathBuf,
        /// Also evaluate the residual of a linear field, which should be zero
        #[arg(long)]
        linear_test: bool,
    },
    /// Solve the heat or transport problem that a case file describes
    Solve {
        /// The case, in TOML; `fvm example` writes one
        case: PathBuf,
        /// The folder for the fields (VTU), the tables (CSV) and the checkpoint [default: none]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Go on from the checkpoint in that folder
        #[arg(long, requires = "out")]
        restart: bool,
    },
    /// Write a small commented case to start from
    Example {
        /// The folder to write it in
        dir: PathBuf,
    },
}

fn main() -> ExitCode {
    let args = Args::parse();
    gpu_core::cli::run(&args.common, |session| match &args.command {
        Command::Mesh { mesh, linear_test } => cli::mesh::run(session, mesh, *linear_test),
        Command::Solve { case, out, restart } => {
            cli::solve::run(session, case, out.as_deref(), *restart)
        }
        Command::Example { dir } => cli::example(dir),
    })
}
