//! The floating-point types that the primitives work on.

use std::ops::{Add, Mul};

use bytemuck::Pod;

/// `f32` or `f64`.
pub trait Real:
    Pod + Send + Sync + Into<f64> + Add<Output = Self> + Mul<Output = Self> + sealed::Sealed
{
}

impl Real for f32 {}
impl Real for f64 {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// Picks the name of a kernel's `f32` or `f64` instance.
pub(crate) const fn by_precision<T: Real>(
    single: &'static str,
    double: &'static str,
) -> &'static str {
    if size_of::<T>() == size_of::<f32>() { single } else { double }
}
