//! Copies between host and device.

use bytemuck::Pod;

use crate::buffer::Access;
use crate::driver::cu;
use crate::error::same_len;
use crate::view::Place;
use crate::{Result, Stream, View, ViewMut};

impl Stream {
    /// Copies `source` to the device. `source` is free to change as soon as this returns.
    ///
    /// For many megabytes, [`Staging`](crate::Staging) is several times faster.
    pub fn upload<'a, T: Pod>(
        &self,
        source: &[T],
        target: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let target = target.into();
        same_len("upload", source.len(), target.len())?;
        target.span.acquire(self, Access::Write)?;
        let pinned = self.is_pinned(source)?;
        // SAFETY: the lengths are equal. The driver has read pageable memory by the time it
        // returns, and pinned memory is awaited below.
        unsafe { self.start_upload(bytemuck::cast_slice(source), target.span.address) }?;
        if pinned { self.synchronize() } else { Ok(()) }
    }

    /// Waits for queued work and copies `source` to the host.
    pub fn download<'a, T: Pod>(
        &self,
        source: impl Into<View<'a, T>>,
        target: &mut [T],
    ) -> Result<()> {
        let source = source.into();
        same_len("download", source.len(), target.len())?;
        source.span.acquire(self, Access::Read)?;
        // SAFETY: the lengths are equal, and the copy is awaited below.
        unsafe { self.start_download(source.span.address, bytemuck::cast_slice_mut(target)) }?;
        self.synchronize()
    }

    /// Downloads `source` into a new vector.
    pub fn to_vec<'a, T: Pod>(&self, source: impl Into<View<'a, T>>) -> Result<Vec<T>> {
        let source = source.into();
        let mut values = bytemuck::zeroed_vec(source.len());
        self.download(source, &mut values)?;
        Ok(values)
    }

    pub(crate) fn is_pinned<T>(&self, values: &[T]) -> Result<bool> {
        Ok(!values.is_empty() && self.context().locate(values.as_ptr() as u64)? == Place::Pinned)
    }

    /// # Safety
    /// `target` must have room for `source`, which, if pinned, must not change before the copy ends.
    pub(crate) unsafe fn start_upload(&self, source: &[u8], target: u64) -> Result<()> {
        let stream = self.live("an upload")?;
        if !source.is_empty() {
            // SAFETY: the caller's promise.
            unsafe {
                cu!(
                    self.context(),
                    cuMemcpyHtoDAsync_v2(target, source.as_ptr().cast(), source.len(), stream)
                )
            }?;
            let counters = &mut self.device().ledger().counters;
            counters.uploads += 1;
            counters.uploaded_bytes += source.len() as u64;
        }
        Ok(())
    }

    /// # Safety
    /// `source` must be as long as `target`, which must be left alone until the copy ends.
    pub(crate) unsafe fn start_download(&self, source: u64, target: &mut [u8]) -> Result<()> {
        let (stream, bytes) = (self.live("a download")?, target.len());
        if bytes > 0 {
            // SAFETY: the caller's promise.
            unsafe {
                cu!(
                    self.context(),
                    cuMemcpyDtoHAsync_v2(target.as_mut_ptr().cast(), source, bytes, stream)
                )
            }?;
            let counters = &mut self.device().ledger().counters;
            counters.downloads += 1;
            counters.downloaded_bytes += bytes as u64;
        }
        Ok(())
    }
}
