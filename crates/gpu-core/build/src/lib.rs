#![doc = include_str!("../README.md")]

mod toolkit;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

pub use toolkit::find_nvcc;

/// What a build script returns.
pub type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

const ARCH_WITH_OVERLAP: u32 = 90;

/// The kernels in the `cuda` folder of the crate being built.
#[derive(Debug)]
pub struct Kernels {
    nvcc: Option<PathBuf>,
    archs: Vec<u32>,
    include: PathBuf,
    flags: Vec<String>,
    overlaps: bool,
}

impl Kernels {
    /// For a crate that depends on `gpu-core`. It gets gpu-core's compiler, architectures and
    /// headers, so a program has either all of its kernels or none.
    #[expect(clippy::new_without_default, reason = "it reads the build script's environment")]
    pub fn new() -> Self {
        let shared = |key| env::var(format!("DEP_GPU_CORE_{key}")).ok();
        Self {
            nvcc: shared("NVCC").map(PathBuf::from),
            archs: (shared("ARCHS").iter())
                .flat_map(|list| list.split(',').flat_map(str::parse))
                .collect(),
            include: shared("INCLUDE").expect("this crate must depend on gpu-core").into(),
            flags: Vec::new(),
            overlaps: false,
        }
    }

    /// For `gpu-core` itself: finds the compiler and passes the choice on to dependants.
    #[doc(hidden)]
    pub fn root() -> Result<Self> {
        for variable in toolkit::VARIABLES {
            println!("cargo::rerun-if-env-changed={variable}");
        }
        let include = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("cuda/include");
        println!("cargo::metadata=include={}", include.display());
        println!("cargo::rustc-check-cfg=cfg(has_kernels)");
        let nvcc = find_nvcc();
        let mut archs = Vec::new();
        if let Some(nvcc) = &nvcc {
            archs = toolkit::archs(nvcc)?;
            let list: Vec<String> = archs.iter().map(u32::to_string).collect();
            println!("cargo::metadata=nvcc={}", nvcc.display());
            println!("cargo::metadata=archs={}", list.join(","));
            println!("cargo::rustc-cfg=has_kernels");
        }
        Ok(Self { nvcc, archs, include, flags: Vec::new(), overlaps: false })
    }

    /// Passes one more option to nvcc, such as `--fmad=false`.
    #[must_use]
    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// For kernels that are launched with `Grid::overlapping`. Architectures that can overlap
    /// launches get a compilation of their own, in which `await_previous()` is not empty.
    #[must_use]
    pub fn overlapping(mut self) -> Self {
        self.overlaps = true;
        self
    }

    /// One virtual architecture serves as many cards as it can, so the source is parsed least.
    fn gencodes(&self) -> impl Iterator<Item = String> {
        let can_overlap = |arch: &u32| self.overlaps && *arch >= ARCH_WITH_OVERLAP;
        self.archs.chunk_by(move |a, b| can_overlap(a) == can_overlap(b)).map(|archs| {
            let code: String = archs.iter().map(|arch| format!("sm_{arch},")).collect();
            format!("-gencode=arch=compute_{0},code=[{code}compute_{0}]", archs[0])
        })
    }

    /// Writes one image per `.cu` file into `OUT_DIR`.
    pub fn compile(mut self) -> Result<()> {
        let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("cuda");
        println!("cargo::rerun-if-changed={}", folder.display());
        println!("cargo::rerun-if-changed={}", self.include.display());
        if self.nvcc.is_some() {
            let host = cc::Build::new().cpp(true).try_get_compiler()?;
            self.flags.push(format!("-ccbin={}", host.path().display()));
        }
        let jobs = env::var("NUM_JOBS")?.parse()?;
        self.compile_folder(&folder, Path::new(&env::var("OUT_DIR")?), jobs)
    }

    fn compile_folder(&self, folder: &Path, out: &Path, jobs: usize) -> Result<()> {
        let mut sources = Vec::new();
        for entry in fs::read_dir(folder)? {
            sources.push(entry?.path());
        }
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "cu"));
        sources.sort();
        thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs)
                .map(|job| {
                    let mut share = sources.iter().skip(job).step_by(jobs);
                    scope.spawn(move || share.try_for_each(|source| self.compile_file(source, out)))
                })
                .collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })
    }

    fn compile_file(&self, source: &Path, out: &Path) -> Result<()> {
        let image = out.join(source.file_name().unwrap_or_default()).with_extension("fatbin");
        let Some(nvcc) = &self.nvcc else {
            return Ok(fs::write(image, [])?);
        };
        self.archs.first().ok_or("nvcc supports none of the default architectures")?;
        let output = Command::new(nvcc)
            .args(["--fatbin", "-std=c++17", "-O3", "-Xfatbin=-compress-all"])
            .args(self.gencodes())
            .args(&self.flags)
            .arg("-I")
            .args([self.include.as_path(), source, Path::new("-o"), &image])
            .output()
            .map_err(|error| format!("cannot run {}: {error}", nvcc.display()))?;
        for line in String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).lines() {
            println!("cargo::warning={line}");
        }
        if !output.status.success() {
            return Err(format!("nvcc could not compile {}", source.display()).into());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(nvcc: Option<PathBuf>, source: &str) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("k.cu"), source)?;
        let kernels = Kernels {
            nvcc,
            archs: vec![80],
            include: ".".into(),
            flags: Vec::new(),
            overlaps: false,
        };
        kernels.compile_folder(folder.path(), folder.path(), 2)?;
        Ok(fs::read(folder.path().join("k.fatbin"))?)
    }

    #[test]
    fn without_a_compiler_the_image_is_empty() {
        assert!(build(None, "anything").unwrap().is_empty());
    }

    #[test]
    fn overlapping_kernels_are_compiled_again_for_the_cards_that_overlap() {
        let archs = vec![80, 90, 100];
        let kernels =
            Kernels { nvcc: None, archs, include: ".".into(), flags: Vec::new(), overlaps: false };
        assert!(
            kernels
                .gencodes()
                .eq(["-gencode=arch=compute_80,code=[sm_80,sm_90,sm_100,compute_80]"])
        );
        assert!(kernels.overlapping().gencodes().eq([
            "-gencode=arch=compute_80,code=[sm_80,compute_80]",
            "-gencode=arch=compute_90,code=[sm_90,sm_100,compute_90]",
        ]));
    }

    #[test]
    fn a_named_compiler_that_is_missing_fails_the_build() {
        let error = build(Some("no-such-nvcc".into()), "").unwrap_err();
        assert!(error.to_string().contains("cannot run no-such-nvcc"));
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn nvcc_builds_a_good_kernel_and_a_bad_one_fails_the_build() {
        let nvcc = Some(find_nvcc().expect("no nvcc found"));
        assert!(!build(nvcc.clone(), "__global__ void k() {}").unwrap().is_empty());
        let error = build(nvcc, "__global__ void k() { oops; }").unwrap_err();
        assert!(error.to_string().contains("k.cu"));
    }
}
