//! Compiles the kernels in `cuda/`.

fn main() -> gpu_core_build::Result<()> {
    // Without fused multiply-adds the kernels round exactly as the CPU path does.
    gpu_core_build::Kernels::new().flag("--fmad=false").overlapping().compile()
}
