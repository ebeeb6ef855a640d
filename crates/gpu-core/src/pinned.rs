//! Page-locked host memory.

use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use bytemuck::Pod;

use crate::driver::{cu, sys};
use crate::error::byte_len;
use crate::{Device, OutOfMemory, Result};

/// A host array that the GPU copies at the full speed of the bus. Pinning takes about 0.5 ms per
/// megabyte, so keep it and reuse it.
#[derive(Debug)]
pub struct Pinned<T> {
    device: Device,
    values: NonNull<[T]>,
}

// SAFETY: it owns its elements, like a `Box<[T]>`.
unsafe impl<T: Send> Send for Pinned<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pinned<T> {}

impl<T: Pod> Pinned<T> {
    /// `len` zeros.
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= 256) };
        let label = "pinned host memory";
        let bytes = byte_len::<T>(label, len)?;
        let mut start = ptr::dangling_mut::<T>().cast();
        if bytes > 0 {
            // No flags: write-combined memory would be very slow for the host to read.
            // SAFETY: the pointer is to a live local.
            match unsafe { cu!(device.context(), cuMemHostAlloc(&mut start, bytes, 0)) } {
                Err(error) if error.is(sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY) => {
                    let held = vec![(label, device.memory().pinned)];
                    return Err(
                        OutOfMemory { label, requested: bytes as u64, budget: None, held }.into()
                    );
                }
                result => result?,
            }
            // SAFETY: `bytes` were just allocated.
            unsafe { start.cast::<u8>().write_bytes(0, bytes) };
            let mut ledger = device.ledger();
            ledger.memory.pinned += bytes as u64;
            ledger.counters.allocations += 1;
        }
        let start = NonNull::new(start.cast()).expect("the driver reported success");
        Ok(Self { device: device.clone(), values: NonNull::slice_from_raw_parts(start, len) })
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the memory is owned, aligned and initialised.
        unsafe { self.values.as_ref() }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and no copy outlasts the borrow that started it.
        unsafe { self.values.as_mut() }
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        let bytes = size_of_val::<[T]>(self) as u64;
        if bytes > 0 {
            // SAFETY: this is the last use.
            let _ =
                unsafe { cu!(self.device.context(), cuMemFreeHost(self.values.as_ptr().cast())) };
            self.device.ledger().memory.pinned -= bytes;
        }
    }
}
