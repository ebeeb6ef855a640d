//! Field values that record the arithmetic done with them.
//!
//! `From<M31>` and `zero()` are given no context, so the graph belongs to the thread.

use std::cell::RefCell;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub};

use num_traits::{One, Zero};
use stwo::core::fields::FieldExpOps;

use super::graph::{Ext, Graph, Id, ONE, ZERO};
use crate::{M31, QM31};

thread_local! {
    static GRAPH: RefCell<Graph> = RefCell::default();
}

pub(super) fn graph<T>(change: impl FnOnce(&mut Graph) -> T) -> T {
    GRAPH.with_borrow_mut(change)
}

/// Runs `work` on a new graph, and gives that graph.
pub(super) fn capture<T>(work: impl FnOnce() -> T) -> (T, Graph) {
    let outer = GRAPH.take();
    (work(), GRAPH.replace(outer))
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Base(pub(super) Id);

#[derive(Debug, Clone, Copy)]
pub(super) struct Secure(pub(super) Ext);

impl From<M31> for Base {
    fn from(value: M31) -> Self {
        Self(graph(|graph| graph.constant(value)))
    }
}

impl From<Base> for Secure {
    fn from(value: Base) -> Self {
        Self([value.0, ZERO, ZERO, ZERO])
    }
}

impl From<M31> for Secure {
    fn from(value: M31) -> Self {
        Base::from(value).into()
    }
}

impl From<QM31> for Secure {
    fn from(value: QM31) -> Self {
        Self(graph(|graph| graph.ext_constant(value)))
    }
}

/// Gives `$symbol` the arithmetic of a ring, with anything that converts to it.
macro_rules! ring {
    ($symbol:ident, $add:ident, $sub:ident, $mul:ident) => {
        ring!(@operator $symbol, Add, add, $add);
        ring!(@operator $symbol, Sub, sub, $sub);
        ring!(@operator $symbol, Mul, mul, $mul);

        impl<T: Into<Self>> AddAssign<T> for $symbol {
            fn add_assign(&mut self, other: T) {
                *self = *self + other;
            }
        }

        impl Neg for $symbol {
            type Output = Self;

            fn neg(self) -> Self {
                Self::zero() - self
            }
        }

        impl Zero for $symbol {
            fn zero() -> Self {
                Base(ZERO).into()
            }

            fn is_zero(&self) -> bool {
                self.0 == Self::zero().0
            }
        }

        impl One for $symbol {
            fn one() -> Self {
                Base(ONE).into()
            }
        }
    };
    (@operator $symbol:ident, $operator:ident, $method:ident, $recorded:ident) => {
        impl<T: Into<Self>> $operator<T> for $symbol {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let other: Self = other.into();
                Self(graph(|graph| graph.$recorded(self.0, other.0)))
            }
        }
    };
}
ring!(Base, add, sub, mul);
ring!(Secure, ext_add, ext_sub, ext_mul);

impl MulAssign for Base {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl Add<QM31> for Base {
    type Output = Secure;

    fn add(self, other: QM31) -> Secure {
        Secure::from(self) + other
    }
}

impl Mul<QM31> for Base {
    type Output = Secure;

    fn mul(self, other: QM31) -> Secure {
        Secure::from(self) * other
    }
}

impl FieldExpOps for Base {
    fn inverse(&self) -> Self {
        unreachable!("upstream cannot make a component whose constraints invert")
    }
}
