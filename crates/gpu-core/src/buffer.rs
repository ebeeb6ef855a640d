//! Owned device memory, and its ordering between streams.

use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use crate::driver::{cu, sys};
use crate::error::byte_len;
use crate::stream::Queue;
use crate::view::{Owner, Span};
use crate::{Device, Result, Stream, View, ViewMut, lock};

/// The driver refuses an allocation only after taking all free memory, which starves other programs
/// meanwhile. Requests above this size are therefore compared with the free memory first.
const CHECKED_BYTES: usize = 4 << 30;

/// An array in device memory, aligned to 256 bytes. It may be dropped while queued work uses it.
#[derive(Debug)]
pub struct Buffer<T> {
    allocation: Arc<Allocation>,
    len: usize,
    element: PhantomData<T>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Debug)]
pub(crate) struct Allocation {
    pub(crate) device: Device,
    pub(crate) label: &'static str,
    address: u64,
    bytes: u64,
    /// The stream that last wrote, then those that have read since.
    users: Mutex<Vec<Arc<Queue>>>,
}

impl Stream {
    /// A buffer whose contents are unspecified. `label` names it in memory reports and errors.
    ///
    /// # Safety
    /// Each element must be written before a kernel relies on its value.
    pub unsafe fn uninit<T: Pod>(&self, label: &'static str, len: usize) -> Result<Buffer<T>> {
        let (device, stream) = (self.device(), self.live("an allocation")?);
        let bytes = byte_len::<T>(label, len)?;
        let mut address = 0;
        if bytes > 0 {
            let hopeless = bytes > CHECKED_BYTES && bytes as u64 > device.available()?;
            device.ledger().reserve(label, bytes as u64, || {
                if hopeless {
                    return Ok(false);
                }
                // SAFETY: pool and stream are live, and the pointer is to a live local.
                match unsafe {
                    cu!(
                        device.context(),
                        cuMemAllocFromPoolAsync(
                            &mut address,
                            bytes,
                            device.pool().handle(),
                            stream
                        )
                    )
                } {
                    Err(error) if error.is(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY) => {
                        device.trim().map(|()| false)
                    }
                    result => result.map(|()| true),
                }
            })?;
        }
        let users = Mutex::new(vec![self.queue.clone()]);
        let allocation =
            Allocation { device: device.clone(), label, address, bytes: bytes as u64, users };
        Ok(Buffer { allocation: Arc::new(allocation), len, element: PhantomData })
    }

    /// A buffer of zeros.
    pub fn zeros<T: Pod>(&self, label: &'static str, len: usize) -> Result<Buffer<T>> {
        // SAFETY: it is filled at once.
        let buffer = unsafe { self.uninit(label, len) }?;
        let Allocation { address, bytes, .. } = *buffer.allocation;
        if bytes > 0 {
            // SAFETY: the memory was just allocated on this stream.
            unsafe {
                cu!(
                    self.context(),
                    cuMemsetD8Async(address, 0, bytes as usize, self.queue.handle.0)
                )
            }?;
        }
        Ok(buffer)
    }

    /// A buffer holding a copy of `values`.
    pub fn buffer_from<T: Pod>(&self, label: &'static str, values: &[T]) -> Result<Buffer<T>> {
        // SAFETY: it is filled at once.
        let mut buffer = unsafe { self.uninit(label, values.len()) }?;
        self.upload(values, &mut buffer)?;
        Ok(buffer)
    }
}

impl<T: Pod> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All of it, for reading.
    pub fn view(&self) -> View<'_, T> {
        View::new(self.span())
    }

    /// All of it, for writing.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(self.span())
    }

    /// A part of it, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.view().slice(range)
    }

    /// A part of it, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        Ok(ViewMut::new(self.span().slice::<T>(range)?))
    }

    fn span(&self) -> Span<'_> {
        Span {
            owner: Owner::Buffer(&self.allocation),
            address: self.allocation.address,
            len: self.len,
        }
    }
}

impl Allocation {
    /// Makes `queue` wait for work in other streams that conflicts with `access`.
    pub(crate) fn order(&self, queue: &Arc<Queue>, access: Access) -> Result<()> {
        let mut users = lock(&self.users);
        let known = users.iter().any(|user| Arc::ptr_eq(user, queue));
        if known && (access == Access::Read || users.len() == 1) {
            return Ok(());
        }
        let conflicts = if access == Access::Read { &users[..1] } else { &users[..] };
        for other in conflicts.iter().filter(|user| !Arc::ptr_eq(user, queue)) {
            queue.wait(&other.mark()?)?;
        }
        if access == Access::Write {
            users.clear();
        }
        users.push(queue.clone());
        Ok(())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.bytes == 0 {
            return;
        }
        let queue = lock(&self.users)[0].clone();
        queue.has_freed.store(true, Ordering::Relaxed);
        // These fail only once the device is lost, which the context remembers for the next call.
        let _ = self.order(&queue, Access::Write).and_then(|()| {
            // SAFETY: the free is queued behind every use of the memory.
            unsafe { cu!(self.device.context(), cuMemFreeAsync(self.address, queue.handle.0)) }
        });
        self.device.ledger().release(self.label, self.bytes);
    }
}
