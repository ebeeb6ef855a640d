//! Finds nvcc and decides which architectures it builds for.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

/// Built when `CUDA_ARCHS` is unset, so far as the compiler knows them.
const DEFAULT_ARCHS: [u32; 4] = [80, 90, 100, 120];

/// The variables that [`find_nvcc`] and [`archs`] read.
pub(crate) const VARIABLES: [&str; 5] =
    ["NVCC", "CUDA_ARCHS", "CUDA_HOME", "CUDA_PATH", "GPU_CORE_FALLBACK_TOOLKIT"];

/// The CUDA compiler to use, or `None` for a CPU-only build.
///
/// `NVCC` names it, or is `none`. Otherwise the first one found wins: under `CUDA_HOME`, under
/// `CUDA_PATH`, on `PATH`, in `/usr/local/cuda`, under `GPU_CORE_FALLBACK_TOOLKIT`.
pub fn find_nvcc() -> Option<PathBuf> {
    if let Some(named) = env::var_os("NVCC").filter(|name| !name.is_empty()) {
        return (named != "none").then(|| named.into());
    }
    let toolkit = |variable| env::var_os(variable).map(|root| Path::new(&root).join("bin"));
    let path = env::var_os("PATH").unwrap_or_default();
    (toolkit("CUDA_HOME").into_iter())
        .chain(toolkit("CUDA_PATH"))
        .chain(env::split_paths(&path))
        .chain([PathBuf::from("/usr/local/cuda/bin")])
        .chain(toolkit("GPU_CORE_FALLBACK_TOOLKIT"))
        .map(|folder| folder.join(format!("nvcc{}", env::consts::EXE_SUFFIX)))
        .find(|nvcc| nvcc.is_file())
}

/// The architectures to build machine code for, ascending.
pub(crate) fn archs(nvcc: &Path) -> Result<Vec<u32>> {
    if let Some(list) = env::var("CUDA_ARCHS").ok().filter(|list| !list.trim().is_empty()) {
        return parse_archs(&list);
    }
    let listing = Command::new(nvcc)
        .arg("--list-gpu-code")
        .output()
        .map_err(|error| format!("cannot run {}: {error}", nvcc.display()))?;
    let known = parse_archs(&String::from_utf8_lossy(&listing.stdout))?;
    Ok(DEFAULT_ARCHS.into_iter().filter(|arch| known.contains(arch)).collect())
}

/// Reads a list such as `80,90`, `sm_90` or `8.0;9.0`.
pub(crate) fn parse_archs(list: &str) -> Result<Vec<u32>> {
    let mut archs = list
        .split(|c: char| c == ',' || c == ';' || c.is_whitespace())
        .filter(|item| !item.is_empty())
        .map(|item| {
            let digits = item.trim_start_matches("sm_").replace('.', "");
            digits.parse().map_err(|_| {
                format!("CUDA_ARCHS: `{item}` is not an architecture; write a list such as 80,90")
            })
        })
        .collect::<Result<Vec<u32>, String>>()?;
    archs.sort_unstable();
    archs.dedup();
    Ok(archs)
}

#[cfg(test)]
mod tests {
    use super::parse_archs;

    #[test]
    fn architecture_lists_are_read_in_their_usual_spellings() {
        for list in ["90,80", "sm_80 sm_90", "8.0;9.0;9.0"] {
            assert_eq!(parse_archs(list).unwrap(), [80, 90]);
        }
        assert!(parse_archs("hopper").unwrap_err().to_string().contains("`hopper`"));
    }
}
