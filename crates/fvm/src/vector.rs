//! Three-vectors over any number type: a scalar, or a pack of SIMD lanes.

use std::iter::Sum;
use std::ops::{Add, Mul, Neg, Sub};

/// The arithmetic that vectors need of their entries.
pub(crate) trait Ring:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
}

impl<T> Ring for T where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Neg<Output = T>
{
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vector<T = f64>(pub [T; 3]);

impl<T: Ring> Vector<T> {
    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> T {
        let (a, b) = (self.0, other.0);
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }
}

impl Vector {
    #[inline]
    pub(crate) fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    #[inline]
    pub(crate) fn unit(self) -> Self {
        self * self.norm().recip()
    }

    /// The tangent of the angle between two vectors.
    #[inline]
    pub(crate) fn tangent_to(self, other: Self) -> f64 {
        self.cross(other).norm() / self.dot(other)
    }
}

impl<T: Ring> Add for Vector<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0] + b[0], a[1] + b[1], a[2] + b[2]])
    }
}

impl<T: Ring> Sub for Vector<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0] - b[0], a[1] - b[1], a[2] - b[2]])
    }
}

impl<T: Ring> Mul<T> for Vector<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

impl Sum for Vector {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}
