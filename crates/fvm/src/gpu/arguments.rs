//! Turns arrays and tables into the fields of a parameter struct.

use bytemuck::{Pod, Zeroable};
use gpu_core::{Array, Binder, Result, View, ViewMut};

use super::params::{AggregatesView, PatternView};
use crate::linear::{Aggregates, Pattern};

/// Something that a kernel takes.
pub(super) trait Argument {
    /// Its type in the parameter struct.
    type Raw;
    /// Fails if it is not on a GPU.
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw>;
}

impl<T: Pod> Argument for View<'_, T> {
    type Raw = *const T;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        Ok(move |b: &mut Binder| b.read(self))
    }
}

impl<T: Pod> Argument for ViewMut<'_, T> {
    type Raw = *mut T;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        Ok(move |b: &mut Binder| b.write(self))
    }
}

impl<T: Pod + Send + Sync> Argument for &Array<T> {
    type Raw = *const T;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        self.device()?.resolve()
    }
}

impl<T: Pod + Send + Sync> Argument for &mut Array<T> {
    type Raw = *mut T;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        self.device_mut()?.resolve()
    }
}

/// `None` is a null pointer.
impl<A: Argument<Raw: Zeroable>> Argument for Option<A> {
    type Raw = A::Raw;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        let bind = self.map(A::resolve).transpose()?;
        Ok(move |b: &mut Binder| bind.map_or(Zeroable::zeroed(), |bind| bind(b)))
    }
}

impl Argument for &Pattern {
    type Raw = PatternView;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        let (starts, columns) = (self.starts.device()?, self.columns.device()?);
        Ok(move |b: &mut Binder| PatternView {
            starts: b.read(starts),
            columns: b.read(columns),
            rows: self.rows as u32,
        })
    }
}

impl Argument for &Aggregates {
    type Raw = AggregatesView;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self::Raw> {
        let (of_row, starts) = (self.of_row.device()?, self.starts.device()?);
        let members = self.members.device()?;
        Ok(move |b: &mut Binder| AggregatesView {
            of_row: b.read(of_row),
            starts: b.read(starts),
            members: b.read(members),
            count: self.count() as u32,
        })
    }
}

/// A value that goes into the struct as it is.
pub(super) struct Plain<T>(pub T);

impl<T> Argument for Plain<T> {
    type Raw = T;
    fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> T> {
        Ok(move |_: &mut Binder| self.0)
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Argument for $number {
            type Raw = Self;
            fn resolve(self) -> Result<impl FnOnce(&mut Binder) -> Self> {
                Plain(self).resolve()
            }
        }
    )*};
}

numbers!(u32, u64, f32, f64);

/// Launches a kernel of the calling module's `IMAGE`, with a struct of [`Argument`]s. It is as
/// unsafe as `Stream::launch`.
macro_rules! launch {
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
    ($stream:expr, $name:expr, $grid:expr, $params:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let (kernel, grid) = (gpu_core::Kernel::new(&IMAGE, $name), $grid);
        let ($($field,)*) = ($($crate::gpu::arguments::Argument::resolve(launch!(@value $field $($value)?))?,)*);
        $stream.launch(&kernel, grid, |b| $params { $($field: $field(b)),* })
    }};
}

pub(super) use launch;
