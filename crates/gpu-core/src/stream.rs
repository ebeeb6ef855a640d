//! Streams and events.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::driver::{Context, Handle, cu, sys};
use crate::graph::Recorder;
use crate::{Device, Error, Result};

/// A queue of device work, run in order. Clones share the queue.
///
/// A [`Buffer`](crate::Buffer) may be used on any stream of its device: a stream waits for earlier
/// work on that buffer in other streams.
#[derive(Debug, Clone)]
pub struct Stream {
    pub(crate) queue: Arc<Queue>,
    /// Set on the stream that [`Stream::record`] lends out.
    pub(crate) recorder: Option<Arc<Mutex<Recorder>>>,
}

#[derive(Debug)]
pub(crate) struct Queue {
    pub(crate) device: Device,
    pub(crate) handle: Handle<sys::CUstream_st>,
    owned: bool,
    /// Whether memory of the pool was freed on it.
    pub(crate) has_freed: AtomicBool,
}

impl Device {
    /// A new stream, independent of CUDA's default stream.
    pub fn stream(&self) -> Result<Stream> {
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        let mut handle = ptr::null_mut();
        // SAFETY: the pointer is to a live local.
        unsafe { cu!(self.context(), cuStreamCreate(&mut handle, flags)) }?;
        Ok(Stream::new(self, handle, true))
    }
}

impl Stream {
    fn new(device: &Device, handle: sys::CUstream, owned: bool) -> Self {
        let queue = Queue {
            device: device.clone(),
            handle: Handle(handle),
            owned,
            has_freed: false.into(),
        };
        Self { queue: Arc::new(queue), recorder: None }
    }

    /// Borrows a caller's `cudaStream_t`. Null is CUDA's default stream.
    ///
    /// # Safety
    /// `raw` must be a stream of this GPU's primary context, and must outlive the result, its
    /// clones and every buffer that was used on it.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Self {
        Self::new(device, raw.cast(), false)
    }

    /// The `cudaStream_t`, for other CUDA libraries.
    pub fn as_raw(&self) -> *mut c_void {
        self.queue.handle.0.cast()
    }

    /// The device that runs this stream.
    pub fn device(&self) -> &Device {
        &self.queue.device
    }

    /// Waits for all queued work. A kernel's fault is reported here, or by the next download.
    pub fn synchronize(&self) -> Result<()> {
        let handle = self.live("synchronising")?;
        // SAFETY: the stream is live.
        unsafe { cu!(self.context(), cuStreamSynchronize(handle)) }
    }

    /// Marks the point that the queue has reached.
    pub fn event(&self) -> Result<Event> {
        self.live("an event")?;
        self.queue.event(sys::CUevent_flags::CU_EVENT_DEFAULT)
    }

    /// Holds back later work on this stream until `event` has happened.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.live("waiting for an event")?;
        self.queue.wait(event)
    }

    pub(crate) fn context(&self) -> &'static Context {
        self.device().context()
    }

    /// The driver's handle, for an `operation` that a graph cannot hold.
    pub(crate) fn live(&self, operation: &'static str) -> Result<sys::CUstream> {
        match self.recorder {
            None => Ok(self.queue.handle.0),
            Some(_) => Err(Error::Recording { operation }),
        }
    }
}

impl Queue {
    fn event(&self, flags: sys::CUevent_flags) -> Result<Event> {
        let mut event = Event { context: self.device.context(), handle: Handle(ptr::null_mut()) };
        // SAFETY: the event is created before it is recorded, on a live stream.
        unsafe {
            cu!(event.context, cuEventCreate(&mut event.handle.0, flags as u32))?;
            cu!(event.context, cuEventRecord(event.handle.0, self.handle.0))?;
        }
        Ok(event)
    }

    /// An event that cannot be timed, which is cheaper.
    pub(crate) fn mark(&self) -> Result<Event> {
        self.event(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    pub(crate) fn wait(&self, event: &Event) -> Result<()> {
        // SAFETY: stream and event are live.
        unsafe { cu!(self.device.context(), cuStreamWaitEvent(self.handle.0, event.handle.0, 0)) }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if *self.has_freed.get_mut()
            && let Ok(end) = self.mark()
        {
            self.device.pool().outlast(end);
        }
        if self.owned {
            // SAFETY: this is the last use; the driver finishes queued work first.
            let _ = unsafe { cu!(self.device.context(), cuStreamDestroy_v2(self.handle.0)) };
        }
    }
}

/// A point in a stream.
#[derive(Debug)]
pub struct Event {
    context: &'static Context,
    handle: Handle<sys::CUevent_st>,
}

impl Event {
    /// Waits until the stream has passed this point.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { cu!(self.context, cuEventSynchronize(self.handle.0)) }
    }

    pub(crate) fn is_pending(&self) -> bool {
        // SAFETY: the event is live.
        unsafe { cu!(self.context, cuEventQuery(self.handle.0)) }
            .is_err_and(|error| error.is(sys::CUresult::CUDA_ERROR_NOT_READY))
    }

    /// Waits for both events, and gives the device's time from `start` to this one.
    pub fn since(&self, start: &Self) -> Result<Duration> {
        start.synchronize()?;
        self.synchronize()?;
        let mut ms = 0.0;
        // SAFETY: both events are live and complete.
        unsafe { cu!(self.context, cuEventElapsedTime(&mut ms, start.handle.0, self.handle.0)) }?;
        Ok(Duration::from_secs_f64(f64::from(ms.max(0.0)) / 1e3))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if !self.handle.0.is_null() {
            // SAFETY: this is the last use; the driver keeps an event that a stream still awaits.
            let _ = unsafe { cu!(self.context, cuEventDestroy_v2(self.handle.0)) };
        }
    }
}
