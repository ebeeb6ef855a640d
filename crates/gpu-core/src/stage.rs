//! Stage timings through `tracing`.

use std::time::Instant;

use tracing::Level;

use crate::{Backend, Event, Stream};

const TARGET: &str = "gpu_core::stage";

/// Times a stage of a job until it is dropped, then emits a debug event with the target
/// `gpu_core::stage` and the fields `stage`, `host_ms` and, on a GPU, `device_ms`.
///
/// While nobody listens it does nothing. While somebody does, it waits for the stream when dropped.
#[derive(Debug)]
#[must_use = "the stage ends when this is dropped"]
pub struct Stage(Option<Running>);

#[derive(Debug)]
struct Running {
    name: &'static str,
    started: Instant,
    device: Option<(Stream, Event)>,
}

impl Backend {
    /// Starts timing a stage.
    pub fn stage(&self, name: &'static str) -> Stage {
        Stage(tracing::enabled!(target: TARGET, Level::DEBUG).then(|| Running {
            name,
            started: Instant::now(),
            device: self.stream().and_then(|stream| Some((stream.clone(), stream.event().ok()?))),
        }))
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let Some(Running { name, started, device }) = self.0.take() else { return };
        let ms = |time: std::time::Duration| time.as_micros() as f64 / 1e3;
        // A fault is not lost here: the device remembers it, and the job's next call reports it.
        let device_ms =
            device.and_then(|(stream, start)| stream.event().ok()?.since(&start).ok()).map(ms);
        tracing::debug!(target: TARGET, stage = name, host_ms = ms(started.elapsed()), device_ms);
    }
}
