//! The two precisions.

/// `f32` or `f64`: the type of weights, of per-literal results and of every mantissa in between.
pub trait Real: Layout {}

impl Real for f32 {}
impl Real for f64 {}

pub(crate) use sealed::Layout;

mod sealed {
    use std::fmt::Debug;

    pub trait Layout: gpu_core::Real + num_traits::Float + Debug {
        /// 0 for `f32` and 1 for `f64`, to choose between kernels.
        const INDEX: usize;
        /// The bits of one step of a wide number's exponent: an eighth of the largest binary one.
        const UNIT: i32;

        /// 2^n, for n within the normal range.
        fn power_of_two(n: i32) -> Self;
        fn binary_exponent(self) -> i32;
        fn rounded(value: f64) -> Self;
    }

    macro_rules! layout {
        ($real:ty, $bits:ty, $index:literal) => {
            impl Layout for $real {
                const INDEX: usize = $index;
                const UNIT: i32 = Self::MAX_EXP / 8;

                #[inline(always)]
                fn power_of_two(n: i32) -> Self {
                    Self::from_bits(
                        ((n + Self::MAX_EXP - 1) as $bits) << (Self::MANTISSA_DIGITS - 1),
                    )
                }

                #[inline(always)]
                fn binary_exponent(self) -> i32 {
                    (self.abs().to_bits() >> (Self::MANTISSA_DIGITS - 1)) as i32
                        - (Self::MAX_EXP - 1)
                }

                #[inline(always)]
                fn rounded(value: f64) -> Self {
                    value as Self
                }
            }
        };
    }

    layout!(f32, u32, 0);
    layout!(f64, u64, 1);
}
