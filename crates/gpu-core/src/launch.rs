//! Checked kernel launches.

use std::ptr;

use bytemuck::Pod;

use crate::buffer::Access;
use crate::driver::{cu, sys};
use crate::view::Span;
use crate::{Error, Kernel, Result, Stream, View, ViewMut, lock};

const MAX_BLOCKS: usize = i32::MAX as usize;
const MAX_ROWS: usize = 65_535;

/// The shape of a launch. A grid of no blocks launches nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    blocks: usize,
    rows: usize,
    threads: u32,
    shared_bytes: usize,
    overlaps: bool,
}

impl Grid {
    /// `blocks` blocks of `threads` threads.
    pub const fn blocks(blocks: usize, threads: u32) -> Self {
        Self { blocks, rows: 1, threads, shared_bytes: 0, overlaps: false }
    }

    /// Enough blocks of `threads` threads to give each of `items` a thread.
    pub const fn covering(items: usize, threads: u32) -> Self {
        Self::blocks(items.div_ceil(threads as usize), threads)
    }

    /// Repeats the blocks along `blockIdx.y`, at most 65,535 times.
    #[must_use]
    pub const fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    /// Gives each block dynamic shared memory.
    #[must_use]
    pub const fn shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Lets a recorded launch start before the one ahead of it ends, on GPUs that can. Its threads
    /// must call `gpu_core::await_previous()` before they write, or read what is not constant.
    #[must_use]
    pub const fn overlapping(self) -> Self {
        Self { overlaps: true, ..self }
    }
}

/// Turns buffers into the pointers of a parameter struct, checking and ordering each.
#[derive(Debug)]
pub struct Binder<'s> {
    stream: &'s Stream,
    outcome: Result<()>,
}

impl Binder<'_> {
    /// A pointer for the kernel to read through.
    pub fn read<'a, T: Pod>(&mut self, view: impl Into<View<'a, T>>) -> *const T {
        self.bind(view.into().span, Access::Read) as *const T
    }

    /// A pointer for the kernel to read and write through.
    pub fn write<'a, T: Pod>(&mut self, view: impl Into<ViewMut<'a, T>>) -> *mut T {
        self.bind(view.into().span, Access::Write) as *mut T
    }

    fn bind(&mut self, span: Span<'_>, access: Access) -> u64 {
        if self.outcome.is_ok() {
            self.outcome = span.acquire(self.stream, access);
        }
        span.address
    }
}

impl Stream {
    /// Queues `kernel`, with the struct that `params` builds as its argument.
    ///
    /// # Safety
    /// `P` must be the kernel's parameter struct, and the kernel must stay within the buffers that
    /// are bound, given their contents whenever it runs, and write only those bound for writing.
    pub unsafe fn launch<P: Copy>(
        &self,
        kernel: &Kernel<P>,
        grid: Grid,
        params: impl FnOnce(&mut Binder<'_>) -> P,
    ) -> Result<()> {
        let function = kernel.load(self.context())?;
        let mut binder = Binder { stream: self, outcome: Ok(()) };
        let mut params = params(&mut binder);
        binder.outcome?;
        let Grid { blocks, rows, threads, shared_bytes, overlaps } = grid;
        if blocks == 0 || rows == 0 {
            return Ok(());
        }
        if blocks > MAX_BLOCKS || rows > MAX_ROWS {
            return Err(Error::GridTooLarge { kernel: kernel.name().into(), blocks, rows });
        }
        let (blocks, rows, shared) =
            (blocks as u32, rows as u32, u32::try_from(shared_bytes).unwrap_or(u32::MAX));
        let mut arguments = [(&raw mut params).cast()];
        let (handle, arguments) = (function.handle(), arguments.as_mut_ptr());
        let Some(recorder) = &self.recorder else {
            let stream = self.queue.handle.0;
            // SAFETY: the caller's promise. The driver copies the argument before it returns.
            return unsafe {
                cu!(
                    self.context(),
                    cuLaunchKernel(
                        handle,
                        blocks,
                        rows,
                        1,
                        threads,
                        1,
                        1,
                        shared,
                        stream,
                        arguments,
                        ptr::null_mut()
                    )
                )
            };
        };
        let node = sys::CUDA_KERNEL_NODE_PARAMS {
            func: handle,
            gridDimX: blocks,
            gridDimY: rows,
            gridDimZ: 1,
            blockDimX: threads,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: shared,
            kernelParams: arguments,
            extra: ptr::null_mut(),
            kern: ptr::null_mut(),
            ctx: ptr::null_mut(),
        };
        // SAFETY: as above.
        unsafe { lock(recorder).append(function, &node, overlaps) }
    }
}
