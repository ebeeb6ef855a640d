//! Observations summed by window. A window with no observation has no row.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Counter, Norms, Settings};
use crate::cpu::count::count;
use crate::digest::Digest;
use crate::error::Result;
use crate::gpu::params::{NO_CALLEE, SignalWindow};
use crate::spans::Spans;

/// A stretch with no traces at all counts as at most this many windows of a service's time.
pub(super) const LONGEST_PAUSE: u64 = 30;

impl Default for SignalWindow {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl Eq for SignalWindow {}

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
    /// By service, callee and window.
    pub(super) rows: Vec<SignalWindow>,
    pub(super) timeline: Timeline,
}

impl Windows {
    pub(super) fn observe(
        counter: &mut dyn Counter,
        spans: &Spans,
        norms: &Norms,
        timeline: Timeline,
    ) -> Result<Self> {
        let rows = match spans.is_empty() {
            true => Vec::new(),
            false => counter.observe(spans, norms, timeline.window_ns)?,
        };
        Ok(Self { rows, timeline })
    }

    /// The rows of each signal that has any.
    pub(super) fn signals(&self) -> impl Iterator<Item = &[SignalWindow]> {
        let mut rest = &self.rows[..];
        std::iter::from_fn(move || {
            let &SignalWindow { service, callee, .. } = rest.first()?;
            let len = rest.partition_point(|row| (row.service, row.callee) == (service, callee));
            rest.split_off(..len)
        })
    }

    pub(super) fn digest(&self) -> Digest {
        let signals: Vec<_> = self.signals().collect();
        Digest::of_table(&signals.into_par_iter().map(Digest::of_table).collect::<Vec<_>>())
    }
}
