//! Compiles the kernels in `cuda/`.

fn main() -> gpu_core_build::Result<()> {
    gpu_core_build::Kernels::new().overlapping().compile()
}
