//! Chooses the CUDA compiler for this crate and its dependants, and compiles the primitives.

// Unfused arithmetic gives the primitives the same bits as their CPU twins.
fn main() -> gpu_core_build::Result<()> {
    gpu_core_build::Kernels::root()?.flag("--fmad=false").compile()
}
