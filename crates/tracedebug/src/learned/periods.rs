//! The stretches of an input among which the calmest is taken as normal.

use std::ops::Range;

use super::windows::Timeline;
use crate::gpu::params::{PERIODS, Periods};

/// Each end of the input holds one part in this many of its traces.
pub(super) const END_PARTS: u64 = 16;

impl Periods {
    pub(crate) fn of(&self, time_ns: u64) -> usize {
        self.starts_ns.iter().filter(|&&start_ns| time_ns >= start_ns).count()
    }
}

/// Periods with about as many traces in each, and the input's two ends: an export of an incident
/// often begins just before it, or stops just after. All are whole windows.
pub(super) struct Stretches {
    pub(super) periods: Periods,
    ends_ns: [Range<u64>; 2],
}

impl Stretches {
    /// One period and no ends, for spans that are healthy throughout.
    pub(super) const WHOLE: Self = Self {
        periods: Periods { starts_ns: [u64::MAX; PERIODS as usize - 1] },
        ends_ns: [0..0, 0..0],
    };

    pub(super) fn new(timeline: &Timeline) -> Self {
        let after_ns = |parts: u64, of: u64| {
            let traces = timeline.end().traces_before * parts / of;
            let tick = timeline.ticks.partition_point(|tick| tick.traces_before < traces);
            timeline.start_ns(timeline.ticks[tick].window)
        };
        let start_ns = |period: usize| after_ns(period as u64 + 1, PERIODS.into());
        Self {
            periods: Periods { starts_ns: std::array::from_fn(start_ns) },
            ends_ns: [0..after_ns(1, END_PARTS), after_ns(END_PARTS - 1, END_PARTS)..u64::MAX],
        }
    }

    /// 0 at the input's start, and 1 at its end.
    pub(super) fn end_of(&self, time_ns: u64) -> Option<usize> {
        self.ends_ns.iter().position(|end| end.contains(&time_ns))
    }
}
