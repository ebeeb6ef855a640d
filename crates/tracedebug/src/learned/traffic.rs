//! The detector of a service that falls silent while the others go on.

use std::ops::Range;

use super::alarms::WINDOW_WEIGHT;
use super::cusum::{Cusum, ONE, Rise, ln_ratio};
use super::windows::Timeline;
use crate::gpu::params::SignalWindow;

/// In a drop, a service keeps at most one part in this many of its traffic.
pub(super) const DROP_FACTOR: i64 = 8;

/// A service's usual traffic.
#[derive(Clone, Copy)]
pub(super) struct Traffic {
    /// Its traces, all traces, and the windows that they took.
    traces: u64,
    all_traces: u64,
    time: u64,
    /// The most evidence of a drop that is usual, as between the runs of a periodic job.
    pub(super) deepest_lull: i64,
}

impl Traffic {
    pub(super) fn learn(rows: &[SignalWindow], timeline: &Timeline, spared: usize) -> Self {
        /// Shallower lulls cannot raise a sensible threshold.
        const NOTABLE: i64 = 4 * ONE;
        let traces = rows.iter().map(|row| u64::from(row.traces)).sum();
        let (all_traces, time) = (timeline.end().traces_before, timeline.end().time_before);
        let traffic = Self { traces, all_traces, time, deepest_lull: 0 };
        let mut lulls = traffic.drops(rows, timeline, spared == 0, NOTABLE);
        lulls.sort_by_key(|lull| -lull.peak);
        Self { deepest_lull: lulls.get(spared).map_or(0, |lull| lull.peak), ..traffic }
    }

    /// The traces due in some windows, in units of [`ONE`]: the usual share of all traffic, so that
    /// a gap in the export is no drop, but no more than the usual rate, so that others' surge is none.
    pub(super) fn expected(&self, timeline: &Timeline, ticks: Range<usize>) -> i64 {
        let (from, to) = (timeline.ticks[ticks.start], timeline.ticks[ticks.end]);
        let due = |part: u64, whole: u64| {
            (u128::from(self.traces * ONE as u64) * u128::from(part) / u128::from(whole)) as u64
        };
        let by_share = due(to.traces_before - from.traces_before, self.all_traces);
        by_share.min(due(to.time_before - from.time_before, self.time)) as i64
    }

    /// Weighs a Poisson rate that has dropped against the usual one. A silence takes one step,
    /// however many windows it lasts.
    pub(super) fn drops(
        &self,
        rows: &[SignalWindow],
        timeline: &Timeline,
        from_start: bool,
        threshold: i64,
    ) -> Vec<Rise> {
        let (ticks, if_seen) = (&timeline.ticks, ln_ratio(1, DROP_FACTOR));
        let evidence = |during: Range<usize>, seen: u32| {
            let most = WINDOW_WEIGHT * ONE * during.len() as i64;
            let expected = self.expected(timeline, during);
            let evidence = expected - expected / DROP_FACTOR + i64::from(seen) * if_seen;
            match expected > most {
                true => (i128::from(evidence) * i128::from(most) / i128::from(expected)) as i64,
                false => evidence,
            }
        };
        let mut cusum = Cusum::new(threshold);
        let mut add = |during: Range<usize>, seen: u32| {
            let windows = |to: usize| ticks[during.start].window..ticks[to - 1].window + 1;
            let (whole, headroom) = (evidence(during.clone(), seen), cusum.headroom());
            let mut counted = 0;
            if (0..whole).contains(&headroom) {
                let (mut short, mut enough) = (during.start, during.end);
                while short + 1 < enough {
                    let middle = short.midpoint(enough);
                    let passes = evidence(during.start..middle, seen) > headroom;
                    *(if passes { &mut enough } else { &mut short }) = middle;
                }
                counted = evidence(during.start..enough, seen);
                cusum.add(windows(enough), counted);
            }
            cusum.add(windows(during.end), whole - counted);
        };
        let mut next = from_start.then_some(0usize);
        for row in rows {
            let from = next.unwrap_or(0);
            // Ticks are distinct windows, which bounds how far ahead this one can be.
            let reach = (from + 1).saturating_add((row.window - ticks[from].window) as usize);
            let ahead = &ticks[from..reach.min(ticks.len())];
            let tick = from + ahead.partition_point(|tick| tick.window < row.window);
            if next.is_some() && from < tick {
                add(from..tick, 0);
            }
            add(tick..tick + 1, row.traces);
            next = Some(tick + 1);
        }
        if let Some(from) = next.filter(|&from| from + 1 < ticks.len()) {
            add(from..ticks.len() - 1, 0);
        }
        cusum.finish()
    }
}
