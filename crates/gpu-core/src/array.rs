//! A vector on either backend, so that a driver is written once.

use std::borrow::Cow;

use bytemuck::Pod;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::error::{byte_len, same_len};
use crate::{Backend, Buffer, Error, OutOfMemory, Real, Result, Stream, View, ViewMut};

/// Elements per CPU task.
const CHUNK: usize = 1 << 15;

const NOT_ON_CPU: Error = Error::WrongBackend { found: "GPU", needed: "CPU" };
const NOT_ON_GPU: Error = Error::WrongBackend { found: "CPU", needed: "GPU" };

/// A vector in the memory of the [`Backend`] that made it. Its operations give the same bits on
/// both backends.
#[derive(Debug)]
pub struct Array<T>(Storage<T>);

#[derive(Debug)]
enum Storage<T> {
    Host(Vec<T>),
    Device(Stream, Buffer<T>),
}

impl Backend {
    /// An array of zeros. `label` names it in memory reports and errors.
    pub fn zeros<T: Pod>(&self, label: &'static str, len: usize) -> Result<Array<T>> {
        if let Some(stream) = self.stream() {
            return Ok(Array(Storage::Device(stream.clone(), stream.zeros(label, len)?)));
        }
        let requested = byte_len::<T>(label, len)? as u64;
        self.check_memory(label, requested)?;
        let refused = |()| OutOfMemory { label, requested, budget: None, held: Vec::new() };
        Ok(Array(Storage::Host(bytemuck::try_zeroed_vec(len).map_err(refused)?)))
    }

    /// An array whose contents are unspecified, which saves a GPU a pass over the memory.
    ///
    /// # Safety
    /// As for [`Stream::uninit`].
    pub unsafe fn uninit<T: Pod>(&self, label: &'static str, len: usize) -> Result<Array<T>> {
        let Some(stream) = self.stream() else { return self.zeros(label, len) };
        // SAFETY: the caller's promise.
        Ok(Array(Storage::Device(stream.clone(), unsafe { stream.uninit(label, len) }?)))
    }

    /// An array holding a copy of `values`.
    pub fn array_from<T: Pod + Send + Sync>(
        &self,
        label: &'static str,
        values: &[T],
    ) -> Result<Array<T>> {
        // SAFETY: it is filled at once.
        let mut array = unsafe { self.uninit(label, values.len()) }?;
        array.write(values)?;
        Ok(array)
    }
}

/// Applies `step` to each pair, on all cores and with the widest vector instructions.
fn zip_each<T: Send, U: Sync>(targets: &mut [T], sources: &[U], step: impl Fn(&mut T, &U) + Sync) {
    let level = Level::new();
    targets.par_chunks_mut(CHUNK).zip(sources.par_chunks(CHUNK)).for_each(|(targets, sources)| {
        dispatch!(level, _ => for (target, source) in targets.iter_mut().zip(sources) {
            step(target, source);
        });
    });
}

impl<T: Pod + Send + Sync> Array<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Host(values) => values.len(),
            Storage::Device(_, buffer) => buffer.len(),
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements of an array on the CPU.
    pub fn host(&self) -> Result<&[T]> {
        if let Storage::Host(values) = &self.0 { Ok(values) } else { Err(NOT_ON_CPU) }
    }

    /// The elements of an array on the CPU, for writing.
    pub fn host_mut(&mut self) -> Result<&mut [T]> {
        if let Storage::Host(values) = &mut self.0 { Ok(values) } else { Err(NOT_ON_CPU) }
    }

    /// The elements of an array on a GPU.
    pub fn device(&self) -> Result<View<'_, T>> {
        if let Storage::Device(_, buffer) = &self.0 { Ok(buffer.view()) } else { Err(NOT_ON_GPU) }
    }

    /// The elements of an array on a GPU, for writing.
    pub fn device_mut(&mut self) -> Result<ViewMut<'_, T>> {
        if let Storage::Device(_, buffer) = &mut self.0 {
            Ok(buffer.view_mut())
        } else {
            Err(NOT_ON_GPU)
        }
    }

    /// The elements in host memory: borrowed on the CPU, and downloaded from a GPU.
    pub fn on_host(&self) -> Result<Cow<'_, [T]>> {
        match &self.0 {
            Storage::Host(values) => Ok(Cow::Borrowed(values)),
            Storage::Device(stream, buffer) => stream.to_vec(buffer).map(Cow::Owned),
        }
    }

    /// A copy of the elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.on_host().map(Cow::into_owned)
    }

    /// Replaces the elements with `values`.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        same_len("write", values.len(), self.len())?;
        match &mut self.0 {
            Storage::Host(own) => zip_each(own, values, |target, source| *target = *source),
            Storage::Device(stream, buffer) => stream.upload(values, buffer)?,
        }
        Ok(())
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        match &mut self.0 {
            Storage::Host(values) => {
                values.par_chunks_mut(CHUNK).for_each(|chunk| chunk.fill(value))
            }
            Storage::Device(stream, buffer) => stream.fill(buffer, value)?,
        }
        Ok(())
    }

    /// Replaces the elements with those of an array on the same backend.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        match &mut self.0 {
            Storage::Host(_) => self.write(source.host()?),
            Storage::Device(stream, buffer) => stream.copy(source.device()?, buffer),
        }
    }
}

impl<T: Real> Array<T> {
    /// Adds `a` times `x`, rounding the product first.
    pub fn axpy(&mut self, a: T, x: &Self) -> Result<()> {
        same_len("axpy", x.len(), self.len())?;
        match &mut self.0 {
            Storage::Host(values) => zip_each(values, x.host()?, |y, x| *y = *y + a * *x),
            Storage::Device(stream, buffer) => stream.axpy(a, x.device()?, buffer.view_mut())?,
        }
        Ok(())
    }

    /// Zeroes the elements whose entry in `keep` is zero, NaNs included.
    pub fn mask(&mut self, keep: &Array<u8>) -> Result<()> {
        same_len("mask", keep.len(), self.len())?;
        match &mut self.0 {
            Storage::Host(values) => {
                zip_each(values, keep.host()?, |y, keep| {
                    *y = if *keep == 0 { T::zeroed() } else { *y }
                });
            }
            Storage::Device(stream, buffer) => stream.mask(keep.device()?, buffer.view_mut())?,
        }
        Ok(())
    }
}
