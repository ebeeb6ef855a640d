//! Installs NVIDIA's compiler from its Python wheels, under `target/`.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

const FOLDER: &str = "target/cuda";

/// Programs built with these need driver 580 or later.
const WHEELS: [&str; 5] = [
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
];

/// Whether the driver lists a GPU.
pub(crate) fn gpu_present(sh: &Shell) -> bool {
    cmd!(sh, "nvidia-smi --list-gpus").ignore_stderr().read().is_ok_and(|list| list.contains("GPU"))
}

/// Whether a build would have kernels, and a GPU to run them.
pub(crate) fn gpu_usable(sh: &Shell) -> bool {
    gpu_core_build::find_nvcc().is_some() && gpu_present(sh)
}

/// Whether the user has asked for a build without kernels.
pub(crate) fn declined(sh: &Shell) -> bool {
    sh.var("NVCC").is_ok_and(|nvcc| nvcc == "none")
}

/// Installs the wheels unless a compiler can already be found.
pub(crate) fn install(sh: &Shell) -> Result<()> {
    ensure!(!declined(sh), "NVCC=none asks for a build without kernels");
    if gpu_core_build::find_nvcc().is_none() {
        cmd!(
            sh,
            "python3 -m pip install --quiet --upgrade --no-deps --target {FOLDER} {WHEELS...}"
        )
        .run()
        .context("installing NVIDIA's compiler needs Python 3 with pip")?;
        // An earlier build has no kernels, and cargo cannot see that a compiler has appeared.
        for profile in ["dev", "release"] {
            cmd!(sh, "cargo clean --quiet --package gpu-core --profile {profile}").quiet().run()?;
        }
    }
    let nvcc = gpu_core_build::find_nvcc().context("the wheels hold no nvcc for this platform")?;
    eprintln!("nvcc: {}", nvcc.display());
    Ok(())
}
