//! Uses each crate as a newcomer would: alone, from an empty folder outside the checkout.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{ENGINES, toolkit};

/// Holds the builds, and the installed binaries in `git/bin` and `packaged/bin`.
const FOLDER: &str = "target/install";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where a user gets the crates.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Source {
    /// The checkout's last commit, by a git URL
    Git,
    /// What `cargo package` makes of the checkout
    Package,
}

/// One source, ready to be depended on and installed from.
struct Origin {
    source: Source,
    checkout: PathBuf,
    /// Where the user works, and where packages are unpacked.
    home: PathBuf,
}

impl Origin {
    fn new(sh: &Shell, source: Source, home: &Path) -> Result<Self> {
        let origin = Self { source, checkout: sh.current_dir(), home: home.into() };
        if source == Source::Package {
            let names = ["gpu-core-build", "gpu-core"].into_iter().chain(ENGINES);
            let packages = names.clone().map(|name| format!("--package={name}"));
            cmd!(sh, "cargo package --quiet --no-verify --allow-dirty {packages...}").run()?;
            // The patches stand in for a registry.
            let mut patches = String::from("[patch.crates-io]\n");
            for name in names {
                cmd!(sh, "tar -xmf {FOLDER}/package/{name}-{VERSION}.crate -C {home}")
                    .quiet()
                    .run()?;
                if !ENGINES.contains(&name) {
                    patches += &format!("{name}.path = {:?}\n", origin.folder(name));
                }
            }
            sh.write_file(home.join(".cargo/config.toml"), patches)?;
        }
        Ok(origin)
    }

    fn folder(&self, name: &str) -> PathBuf {
        match self.source {
            Source::Git => self.checkout.join("crates").join(name),
            Source::Package => self.home.join(format!("{name}-{VERSION}")),
        }
    }

    /// The key that names the source in a manifest and to `cargo install`, and its value.
    fn location(&self, name: &str) -> (&'static str, String) {
        match self.source {
            Source::Git => ("git", format!("file://{}", self.checkout.display())),
            Source::Package => ("path", self.folder(name).display().to_string()),
        }
    }

    /// Runs the crate's README as the documentation of a package that depends on nothing else.
    fn depend(&self, sh: &Shell, name: &str, kernels: bool) -> Result<()> {
        let _inside = sh.push_dir(sh.create_dir(self.home.join(format!("uses-{name}")))?);
        let (key, value) = self.location(name);
        sh.write_file(
            "Cargo.toml",
            format!(
                "[package]\nname = \"user\"\nedition = \"2024\"\n\
                 [dependencies]\n{name} = {{ {key} = {value:?}, default-features = false }}\n"
            ),
        )?;
        let core = if name == "gpu-core" { "gpu_core".into() } else { format!("{name}::gpu_core") };
        let readme = self.folder(name).join("README.md");
        sh.write_file(
            "src/lib.rs",
            format!(
                "#![doc = include_str!({readme:?})]\n\
                 const _: () = assert!({core}::HAS_KERNELS == {kernels});\n"
            ),
        )?;
        Ok(cmd!(sh, "cargo test --quiet --doc").run()?)
    }

    /// Installs the engine's binary under `root`, and gives it a first job.
    fn install(&self, sh: &Shell, engine: &str, root: &Path, backend: &str) -> Result<()> {
        let _inside = sh.push_dir(&self.home);
        let (key, value) = self.location(engine);
        // A package's lock file names the registry that the patches replace.
        let locked = (self.source == Source::Git).then_some("--locked");
        cmd!(sh, "cargo install --quiet --force --debug {locked...} --root {root} --{key} {value} {engine}")
            .run()?;
        for job in first_jobs(engine) {
            let (program, job) = (root.join("bin").join(engine), job.split(' '));
            cmd!(sh, "{program} {job...} --backend {backend}").ignore_stdout().run()?;
        }
        Ok(())
    }
}

fn first_jobs(engine: &str) -> [&'static str; 2] {
    match engine {
        "crowd" => ["example hall", "run hall/scenario.toml"],
        "fvm" => ["example plate", "solve plate/case.toml"],
        "tracedebug" => ["example shop", "analyze shop/spans.csv --baseline shop/normal.csv"],
        "circuit" => ["example trip", "wmc trip/trip.cnf --weights trip/trip.weights"],
        _ => [
            "prove wide-fibonacci --log-rows 6 --columns 8 --pow-bits 8 --out proof",
            "verify wide-fibonacci --log-rows 6 --columns 8 --pow-bits 8 --proof proof",
        ],
    }
}

/// With the nvcc that this workspace would use, if any, and then on a GPU if there is one.
pub(crate) fn run(sh: &Shell, crates: &[&str], sources: &[Source]) -> Result<()> {
    let nvcc = gpu_core_build::find_nvcc();
    let kernels = nvcc.is_some();
    let backend = if toolkit::gpu_usable(sh) { "cuda" } else { "cpu" };
    let folder = sh.current_dir().join(FOLDER);
    sh.set_var("NVCC", nvcc.unwrap_or_else(|| "none".into()));
    sh.set_var("CARGO_TARGET_DIR", &folder);
    // Unoptimised builds find the same faults several times sooner.
    sh.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    sh.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    for &source in sources {
        let home = sh.create_temp_dir()?;
        let origin = Origin::new(sh, source, home.path())?;
        let root = folder.join(if source == Source::Git { "git" } else { "packaged" });
        for &name in crates {
            origin.depend(sh, name, kernels)?;
            if ENGINES.contains(&name) {
                origin.install(sh, name, &root, backend)?;
            }
        }
    }
    Ok(())
}
