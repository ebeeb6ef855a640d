//! Device memory that is kept from one analysis to the next.

use bytemuck::Pod;
use gpu_core::{Buffer, Result, Scan, Stream, View, ViewMut};

/// The first `len` elements of a buffer that only grows.
pub(super) struct Table<T: Pod> {
    label: &'static str,
    buffer: Buffer<T>,
    len: usize,
}

impl<T: Pod> Table<T> {
    pub(super) fn new(stream: &Stream, label: &'static str) -> Result<Self> {
        Ok(Self { label, buffer: stream.zeros(label, 0)?, len: 0 })
    }

    /// Sets the length. Unless it shrinks, the contents are unspecified until they are written.
    pub(super) fn fit(&mut self, stream: &Stream, len: usize) -> Result<()> {
        if len > self.buffer.len() {
            // The old buffer goes first, so that the two never count against the budget together.
            *self = Self::new(stream, self.label)?;
            // SAFETY: each stage writes all of a table that it has fitted before any kernel
            // derives an address or a result from it.
            self.buffer = unsafe { stream.uninit(self.label, len) }?;
        }
        self.len = len;
        Ok(())
    }

    /// Sets the length, and every element to zero.
    pub(super) fn clear(&mut self, stream: &Stream, len: usize) -> Result<()> {
        self.fit(stream, len)?;
        stream.fill(self, T::zeroed())
    }

    pub(super) fn upload(&mut self, stream: &Stream, rows: &[T]) -> Result<()> {
        self.fit(stream, rows.len())?;
        stream.upload(rows, self)
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn view(&self) -> View<'_, T> {
        self.buffer.slice(..self.len).expect("the buffer holds the table")
    }
}

impl Table<u32> {
    /// Replaces each flag by the number of those set before it, and gives the last such number.
    pub(super) fn number(&mut self, stream: &Stream, scan: &mut Scan) -> Result<usize> {
        scan.exclusive_in_place(stream, &mut *self)?;
        Ok(stream.to_vec(self.view().slice(self.len - 1..)?)?[0] as usize)
    }
}

impl<'a, T: Pod> From<&'a Table<T>> for View<'a, T> {
    fn from(table: &'a Table<T>) -> Self {
        table.view()
    }
}

impl<'a, T: Pod> From<&'a mut Table<T>> for ViewMut<'a, T> {
    fn from(table: &'a mut Table<T>) -> Self {
        table.buffer.slice_mut(..table.len).expect("the buffer holds the table")
    }
}
