//! Observations summed by window. A window with no observation has no row.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::{Counter, Norms, Settings, same, signal};
use crate::cpu::learned::count;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::gpu::params::{FAILED, Layout, MARK_BITS, NO_CALLEE, ODD, SLOW, STALLED};
use crate::spans::Spans;

/// A stretch with no traces at all counts as at most this many windows of a service's time.
pub(super) const LONGEST_PAUSE: u64 = 30;

/// The traces that start in one window and pass through one signal: a service's own work, or the
/// network between it and one callee.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct SignalWindow {
    /// The traces' start divided by the window length.
    pub window: u64,
    /// The service, by its place in [`Diagnosis::services`](crate::Diagnosis::services).
    pub service: u16,
    callee: u16,
    /// The traces.
    pub traces: u32,
    /// Those in which a span took longer than its limit.
    pub slow: u32,
    /// Those in which one took ten times as long.
    pub stalled: u32,
    /// Those in which an error began in the service.
    pub failed: u32,
    /// Those in which a span of the service had an unknown set of children.
    pub odd: u32,
}

impl SignalWindow {
    /// The callee, unless the row is about the service's own work.
    pub fn callee(&self) -> Option<u16> {
        (self.callee != NO_CALLEE).then_some(self.callee)
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.traces = self.traces.saturating_add(other.traces);
        self.slow = self.slow.saturating_add(other.slow);
        self.stalled = self.stalled.saturating_add(other.stalled);
    }
}

/// The rows that lie in `windows`.
pub(super) fn during<'a>(rows: &'a [SignalWindow], windows: &Range<u64>) -> &'a [SignalWindow] {
    let before = |window: u64| rows.partition_point(|row| row.window < window);
    &rows[before(windows.start)..before(windows.end)]
}

/// A window in which some trace starts, with sums over all such windows before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tick {
    pub(super) window: u64,
    pub(super) traces_before: u64,
    pub(super) time_before: u64,
}

/// The traffic of the whole input.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Timeline {
    window_ns: u64,
    /// One more than there are windows, to hold the totals.
    pub(super) ticks: Vec<Tick>,
}

impl Timeline {
    pub(super) fn new(spans: &Spans, settings: &Settings) -> Self {
        let window_ns = u64::from(settings.window_ms) * 1_000_000;
        let counts = count(&spans.parts(), |part, keys| {
            keys.extend(part.traces().map(|trace| trace.start_ns / window_ns));
        });
        let mut tick =
            Tick { window: counts.first().map_or(0, |first| first.0), ..Tick::default() };
        let mut ticks = vec![tick];
        for (place, &(window, traces)) in counts.iter().enumerate() {
            tick.window = counts.get(place + 1).map_or(window + 1, |next| next.0);
            tick.traces_before += u64::from(traces);
            tick.time_before += (tick.window - window).min(LONGEST_PAUSE);
            ticks.push(tick);
        }
        Self { window_ns, ticks }
    }

    pub(super) fn end(&self) -> Tick {
        self.ticks[self.ticks.len() - 1]
    }

    pub(super) fn start_ns(&self, window: u64) -> u64 {
        window.saturating_mul(self.window_ns)
    }

    pub(super) fn window(&self, time_ns: u64) -> u64 {
        time_ns / self.window_ns
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Windows {
    /// The rows of each signal that has any, by service and then callee.
    pub(super) signals: Vec<Vec<SignalWindow>>,
    pub(super) timeline: Timeline,
}

impl Windows {
    pub(super) fn observe(
        counter: &mut dyn Counter,
        spans: &Spans,
        norms: &Norms,
        timeline: Timeline,
    ) -> Result<Self> {
        if spans.stats().records == 0 {
            return Ok(Self { signals: Vec::new(), timeline });
        }
        let own = (0..spans.services().len()).map(|service| signal(service as u16, NO_CALLEE));
        let mut signals: Vec<u32> =
            own.chain(spans.calls().iter().map(|call| signal(call.caller, call.callee))).collect();
        signals.sort_unstable();

        let first_window = timeline.ticks[0].window;
        let windows = timeline.end().window - first_window;
        let window_bits = windows.ilog2() + 1;
        let key_bits = signals.len().ilog2() + 1 + window_bits + MARK_BITS;
        if key_bits >= u64::BITS {
            return Err(Error::TooManyWindows { windows });
        }
        let layout = Layout { window_ns: timeline.window_ns, first_window, window_bits, key_bits };
        let counted = counter.observe(spans, norms, &signals, layout)?;

        let row = |counts: &[(u64, u32)]| {
            let place = counts[0].0 >> MARK_BITS;
            let signal = signals[(place >> window_bits) as usize];
            let with = |marks: u32| {
                counts.iter().filter(|(key, _)| *key as u32 & marks == marks).map(|c| c.1).sum()
            };
            SignalWindow {
                window: first_window + place % (1 << window_bits),
                service: (signal >> 16) as u16,
                callee: signal as u16,
                traces: with(0),
                slow: with(SLOW),
                stalled: with(STALLED),
                failed: with(FAILED),
                odd: with(ODD),
            }
        };
        let rows = |counts: &[(u64, u32)]| {
            let mut rows = Vec::with_capacity(counts.chunk_by(same(MARK_BITS)).count());
            rows.extend(counts.chunk_by(same(MARK_BITS)).map(row));
            rows
        };
        let by_signal: Vec<_> = counted.par_chunk_by(same(MARK_BITS + window_bits)).collect();
        Ok(Self { signals: by_signal.into_par_iter().map(rows).collect(), timeline })
    }

    pub(super) fn digest(&self) -> Digest {
        let digests: Vec<_> = self.signals.par_iter().map(|rows| Digest::of_table(rows)).collect();
        Digest::of_table(&digests)
    }
}
