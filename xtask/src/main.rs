//! The workspace's chores: `cargo xtask --help`.

mod bench;
mod bindings;
mod build;
mod bundle;
mod figures;
mod fuzz;
mod install;
mod toolkit;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use xshell::{Shell, cmd};

const ENGINES: [&str; 5] = ["crowd", "fvm", "tracedebug", "circuit", "stark"];

/// The workspace's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every engine on a built-in example
    Demo {
        /// auto (a GPU if there is one), cpu, cuda or cuda:N
        #[arg(long, default_value = "auto")]
        backend: String,
    },
    /// Install NVIDIA's compiler under target/, unless nvcc is already there
    SetupCuda,
    /// Check the engines against reference data, on the CPU and on a GPU if there is one
    Validate {
        /// The folder that holds one folder of data per engine
        dir: PathBuf,
    },
    /// Run the benchmarks and write bench.json
    Bench {
        /// Only cases whose name contains this, such as `fvm` or `crowd/gpu`
        #[arg(default_value = "")]
        filter: String,
        #[command(flatten)]
        extras: Extras,
    },
    /// Write the results of a whole benchmark run into docs/performance.md
    Figures {
        /// The results, from `bench` or from a GPU bundle
        #[arg(default_value = "bench.json")]
        results: PathBuf,
    },
    /// Pack tests, binaries and benchmarks for a GPU host that has no Rust
    GpuBundle {
        /// Only these crates, separated by commas
        filter: Option<String>,
        #[command(flatten)]
        extras: Extras,
    },
    /// Depend on each crate alone and install its binary, outside the checkout, and run both
    CheckInstall {
        /// Only these crates, separated by commas
        filter: Option<String>,
        /// Where the crates come from
        #[arg(long, value_delimiter = ',', default_value = "git,package")]
        from: Vec<install::Source>,
    },
    /// Fuzz the parsers (needs cargo-fuzz)
    Fuzz {
        /// Only targets whose name contains this, such as `fvm` or `fvm_gmsh`
        #[arg(default_value = "")]
        filter: String,
        /// How long to run each
        #[arg(long, default_value_t = 60)]
        seconds: u32,
    },
    /// Generate the Rust for each crate's params.h (needs libclang)
    Bindings {
        /// Only these crates, separated by commas
        filter: Option<String>,
        /// Fail if a file is out of date, and write nothing
        #[arg(long)]
        check: bool,
    },
}

#[derive(clap::Args)]
struct Extras {
    /// Reference data, which validation and some benchmarks need
    #[arg(long, value_name = "DIR", env = "VALIDATION_DATA")]
    data: Option<PathBuf>,
    /// Build the peers in benches/peers, and time them too
    #[arg(long)]
    peers: bool,
}

fn data_folder(dir: &Path) -> Result<PathBuf> {
    dir.canonicalize().with_context(|| format!("cannot read {}", dir.display()))
}

impl Extras {
    fn data(&self) -> Result<Option<PathBuf>> {
        self.data.as_deref().map(data_folder).transpose()
    }
}

fn crates(filter: Option<&str>) -> Result<Vec<&str>> {
    let all: Vec<&str> = ["gpu-core"].into_iter().chain(ENGINES).collect();
    let chosen = filter.map_or(all.clone(), |filter| filter.split(',').collect());
    for name in &chosen {
        ensure!(all.contains(name), "`{name}` is not one of {}", all.join(", "));
    }
    Ok(chosen)
}

fn demo(sh: &Shell, backend: &str) -> Result<()> {
    if backend != "cpu" && !toolkit::declined(sh) && toolkit::gpu_present(sh) {
        toolkit::install(sh)?;
    }
    let targets = ENGINES.map(|engine| format!("--package {engine} --example {engine}_demo"));
    let mut examples = build::release(sh, &targets.join(" "))?;
    examples.sort_by_key(|example| ENGINES.iter().position(|&engine| engine == example.package));
    for build::Executable { package: engine, path, .. } in examples {
        let line = cmd!(sh, "{path} {backend}").read()?;
        println!("{engine:<11}{line}");
    }
    Ok(())
}

fn validate(sh: &Shell, dir: &Path) -> Result<()> {
    let on_gpu = toolkit::gpu_usable(sh).then_some("--include-ignored");
    sh.set_var("VALIDATION_DATA", data_folder(dir)?);
    Ok(cmd!(sh, "cargo test --workspace --no-fail-fast --test validate -- {on_gpu...}").run()?)
}

fn main() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask is in the workspace")?,
    );
    match Task::parse() {
        Task::Demo { backend } => demo(&sh, &backend),
        Task::SetupCuda => toolkit::install(&sh),
        Task::Validate { dir } => validate(&sh, &dir),
        Task::Bench { filter, extras } => {
            bench::run(&sh, &filter, extras.data()?.as_deref(), extras.peers)
        }
        Task::GpuBundle { filter, extras } => {
            bundle::run(&sh, &crates(filter.as_deref())?, extras.data()?.as_deref(), extras.peers)
        }
        Task::CheckInstall { filter, from } => {
            install::run(&sh, &crates(filter.as_deref())?, &from)
        }
        Task::Figures { results } => figures::run(&sh, &std::path::absolute(results)?),
        Task::Fuzz { filter, seconds } => fuzz::run(&sh, &filter, seconds),
        Task::Bindings { filter, check } => bindings::run(&sh, &crates(filter.as_deref())?, check),
    }
}
