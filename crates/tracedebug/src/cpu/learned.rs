//! The learned pipeline's work on each span: counting it for the norms, and judging it by them.

use bytemuck::Zeroable;
use foldhash::HashSet;
use rayon::prelude::*;

use super::count::{Histogram, merge};
use super::order::order;
use super::{Workspace, fetched, split, windows};
use crate::error::Result;
use crate::gpu::params::{
    FAILED, NO_CALLEE, ODD, OPENS_SERVICE, OPENS_SIGNAL, Observation, PERIOD_BITS, Periods, SLOW,
    STALLED, SignalWindow, Span, Tally,
};
use crate::learned::{Counter, Judge, Norms, Profile};
use crate::pages::zeroed_table;
use crate::spans::{Part, Spans};

/// What the counts or the observations of one span take at most.
const COUNT_BYTES: u64 = 32;
/// Spans whose keys are made before any is counted.
const BATCH_SPANS: usize = 1 << 10;

/// Fills in one observation for each span that opens a signal.
fn observe(spans: &[Span], judge: &Judge, observations: &mut [Observation]) {
    // Where the observation of the current service's own signal is, which comes first.
    let (mut own, mut opened) = (None, 0);
    for span in fetched(spans) {
        if span.flags & OPENS_SERVICE != 0 {
            own = (span.callee == NO_CALLEE).then_some(opened);
        }
        opened += usize::from(span.flags & OPENS_SIGNAL != 0);
        let (current, marks) = (&mut observations[opened - 1], judge.marks(span));
        (current.start_ns, current.signal) = (span.trace_start_ns, span.signal());
        current.marks |= marks & (SLOW | STALLED);
        if let Some(own) = own.filter(|_| marks & (FAILED | ODD) != 0) {
            observations[own].marks |= marks & (FAILED | ODD);
        }
    }
}

impl Counter for Workspace {
    fn load(&mut self, spans: &Spans) -> Result<()> {
        Ok(self.backend.check_memory("counts", spans.stats().records * COUNT_BYTES)?)
    }

    fn profile(
        &mut self,
        spans: &Spans,
        periods: Periods,
        covered: &HashSet<u64>,
    ) -> Result<Profile> {
        let count = |parts: &[Part]| {
            let (mut latencies, mut shapes) = (Histogram::default(), Histogram::default());
            let (mut latency_keys, mut shape_keys) = (Vec::new(), Vec::new());
            for spans in parts.iter().flat_map(|part| part.spans.chunks(BATCH_SPANS)) {
                latency_keys.clear();
                shape_keys.clear();
                for span in fetched(spans).filter(|span| !covered.contains(&span.class())) {
                    let period = periods.of(span.trace_start_ns);
                    latency_keys.push(span.latency_key(period));
                    shape_keys.push(span.shape_key() << PERIOD_BITS | period as u64);
                }
                latencies.add(&latency_keys);
                shapes.add(&shape_keys);
            }
            (latencies.into_sorted(), shapes.into_sorted())
        };
        let parts = spans.parts();
        let share = parts.len().div_ceil(rayon::current_num_threads());
        let (latencies, shapes) = parts.par_chunks(share).map(count).unzip();
        Ok(Profile { latencies: merge(latencies), shapes: merge(shapes) })
    }

    fn observe(
        &mut self,
        spans: &Spans,
        norms: &Norms,
        window_ns: u64,
    ) -> Result<Vec<SignalWindow>> {
        let (judge, parts) = (Judge::new(norms), spans.parts());
        let mut observations = zeroed_table(spans.observations());
        (split(&mut observations, parts.iter().map(|part| part.observations)), &parts)
            .into_par_iter()
            .for_each(|(observations, part)| observe(part.spans, &judge, observations));
        let sort = |bucket: &mut [Observation]| {
            bucket
                .par_sort_unstable_by_key(|o| u128::from(o.signal) << 64 | u128::from(o.start_ns));
            Tally::zeroed()
        };
        let (mut sorted, mut rows) = (Vec::new(), Vec::new());
        let (_, parts) = order(&observations, window_ns, &mut sorted, sort);
        drop(observations);
        windows::sum(&mut sorted, &parts, window_ns, &mut rows);
        Ok(rows)
    }
}
