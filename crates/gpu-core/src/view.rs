//! Borrowed ranges of device memory.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use bytemuck::Pod;

use crate::buffer::{Access, Allocation};
use crate::driver::{Context, cu, sys};
use crate::error::byte_len;
use crate::{Buffer, Device, Error, Result, Stream, lock};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Owner<'a> {
    Buffer(&'a Arc<Allocation>),
    Caller(&'a Device),
}

/// A view without its element type.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span<'a> {
    pub(crate) owner: Owner<'a>,
    pub(crate) address: u64,
    pub(crate) len: usize,
}

impl<'a> Span<'a> {
    fn borrow<T>(device: &'a Device, address: u64, len: usize) -> Result<Self> {
        let bytes = byte_len::<T>("borrowed memory", len)?;
        let ordinal = device.info().ordinal;
        let is_ours =
            |address| Ok::<_, Error>(device.context().locate(address)? == Place::Device(ordinal));
        let valid = bytes == 0
            || (address.is_multiple_of(align_of::<T>() as u64)
                && is_ours(address)?
                && is_ours(address.saturating_add(bytes as u64 - 1))?);
        if !valid {
            return Err(Error::BadPointer { address, bytes, ordinal });
        }
        Ok(Self { owner: Owner::Caller(device), address, len })
    }

    pub(crate) fn slice<T>(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            return Err(Error::OutOfRange { range: start..end, len: self.len });
        }
        Ok(Self {
            address: self.address + (start * size_of::<T>()) as u64,
            len: end - start,
            ..self
        })
    }

    /// Readies the memory for work about to be queued on `stream`.
    pub(crate) fn acquire(self, stream: &Stream, access: Access) -> Result<()> {
        let allocation = match self.owner {
            Owner::Caller(device) => return stream.device().check_owns(device, "borrowed memory"),
            Owner::Buffer(allocation) => allocation,
        };
        stream.device().check_owns(&allocation.device, allocation.label)?;
        match &stream.recorder {
            Some(recorder) => lock(recorder).keep(allocation, access),
            None => allocation.order(&stream.queue, access)?,
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Pageable,
    Pinned,
    Device(usize),
}

impl Context {
    /// What kind of memory lies at `address`.
    pub(crate) fn locate(&self, address: u64) -> Result<Place> {
        use sys::CUpointer_attribute::*;
        let mut asked = [CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL];
        let (mut kind, mut ordinal) = (0u32, 0i32);
        let mut answers = [(&raw mut kind).cast(), (&raw mut ordinal).cast()];
        // SAFETY: both attributes are 32-bit. An unknown address gives zeros, not an error.
        unsafe {
            cu!(self, cuPointerGetAttributes(2, asked.as_mut_ptr(), answers.as_mut_ptr(), address))
        }?;
        Ok(match kind {
            0 => Place::Pageable,
            _ if kind == sys::CUmemorytype::CU_MEMORYTYPE_HOST as u32 => Place::Pinned,
            _ => Place::Device(ordinal as usize),
        })
    }
}

/// A range of device memory for reading.
#[derive(Debug, Clone, Copy)]
pub struct View<'a, T> {
    pub(crate) span: Span<'a>,
    element: PhantomData<&'a [T]>,
}

/// A range of device memory for writing. It stays on its thread, so that the writes to one buffer
/// have one order.
#[derive(Debug)]
pub struct ViewMut<'a, T> {
    pub(crate) span: Span<'a>,
    element: PhantomData<(&'a mut [T], *mut T)>,
}

macro_rules! view_basics {
    ($view:ident, $pointer:ty) => {
        impl<'a, T: Pod> $view<'a, T> {
            pub(crate) fn new(span: Span<'a>) -> Self {
                Self { span, element: PhantomData }
            }

            /// Borrows device memory that another library allocated, such as a tensor's.
            /// A pointer that is misaligned or not on this GPU is an error.
            ///
            /// # Safety
            /// The `len` elements must stay allocated until all work queued on the view is done,
            /// graph replays included. Ordering against other streams' use is up to the caller.
            pub unsafe fn from_raw(
                device: &'a Device,
                pointer: $pointer,
                len: usize,
            ) -> Result<Self> {
                Span::borrow::<T>(device, pointer as u64, len).map(Self::new)
            }

            /// The device pointer, for other CUDA libraries. Work on it there is not tracked.
            pub fn as_raw(&self) -> $pointer {
                self.span.address as $pointer
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.span.len
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.span.len == 0
            }
        }
    };
}
view_basics!(View, *const T);
view_basics!(ViewMut, *mut T);

impl<'a, T: Pod> View<'a, T> {
    /// The same elements as another type of the same size and alignment.
    pub fn cast<U: Pod>(self) -> View<'a, U> {
        const { assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() == align_of::<U>()) };
        View::new(self.span)
    }

    /// A part of this view.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.span.slice::<T>(range).map(Self::new)
    }
}

impl<T: Pod> ViewMut<'_, T> {
    /// The same range, for reading.
    pub fn view(&self) -> View<'_, T> {
        View::new(self.span)
    }

    /// A part of this view.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.span.slice::<T>(range).map(ViewMut::new)
    }

    /// The first `mid` elements, and the rest.
    pub fn split_at(self, mid: usize) -> Result<(Self, Self)> {
        Ok((Self::new(self.span.slice::<T>(..mid)?), Self::new(self.span.slice::<T>(mid..)?)))
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for View<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.view()
    }
}

impl<'a, T: Pod> From<&'a ViewMut<'_, T>> for View<'a, T> {
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        view.view()
    }
}

impl<'a, T: Pod> From<&'a mut Buffer<T>> for ViewMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        buffer.view_mut()
    }
}

impl<'a, T: Pod> From<&'a mut ViewMut<'_, T>> for ViewMut<'a, T> {
    fn from(view: &'a mut ViewMut<'_, T>) -> Self {
        ViewMut::new(view.span)
    }
}
