//! Compiles the kernels in `cuda/`.

fn main() -> gpu_core_build::Result<()> {
    // Makes each square root and exponential one instruction. Wall tests use integers.
    gpu_core_build::Kernels::new().flag("--use_fast_math").compile()
}
