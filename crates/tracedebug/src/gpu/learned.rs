//! Launches `learned.cu`. The spans go up once, and only counts and windows come back.

use foldhash::HashSet;
use gpu_core::{Image, Kernel};

use super::params::{
    ArrangeParams, BIN_BITS, DistinctParams, HeadsParams, JudgeParams, Limit, Observation,
    ObserveParams, PERIOD_BITS, Periods, ProfileParams, SHAPE_BITS, SignalWindow, Span,
};
use super::{SORT_BYTES, Workspace, grid, windows};
use crate::error::Result;
use crate::learned::{Counted, Counter, Norms, Profile};
use crate::spans::Spans;

static IMAGE: Image = gpu_core::image!("learned");
static LATENCY_KEYS: Kernel<ProfileParams> = Kernel::new(&IMAGE, "tracedebug_latency_keys");
static SHAPE_KEYS: Kernel<ProfileParams> = Kernel::new(&IMAGE, "tracedebug_shape_keys");
static HEADS: Kernel<HeadsParams> = Kernel::new(&IMAGE, "tracedebug_heads");
static DISTINCT: Kernel<DistinctParams> = Kernel::new(&IMAGE, "tracedebug_distinct");
static JUDGE: Kernel<JudgeParams> = Kernel::new(&IMAGE, "tracedebug_judge");
static START_KEYS: Kernel<ArrangeParams> = Kernel::new(&IMAGE, "tracedebug_start_keys");
static SIGNAL_KEYS: Kernel<ArrangeParams> = Kernel::new(&IMAGE, "tracedebug_signal_keys");
static OBSERVE: Kernel<ObserveParams> = Kernel::new(&IMAGE, "tracedebug_observe");

/// The most device memory for a span: when it has a distinct key, a shape, a limit, an observation
/// and a window of its own.
pub(crate) const BYTES_PER_SPAN: u64 = (size_of::<Span>()
    + SORT_BYTES
    + 2 * size_of::<u64>()
    + size_of::<Limit>()
    + size_of::<Observation>()
    + size_of::<SignalWindow>()) as u64;

/// Counts the distinct keys that `kernel` makes of the spans, which have at most `bits` bits.
fn count(
    w: &mut Workspace,
    kernel: &Kernel<ProfileParams>,
    periods: Periods,
    bits: u32,
) -> Result<Counted> {
    let count = w.spans.len();
    // SAFETY: there is a key for each span.
    unsafe {
        w.stream.launch(kernel, grid(count), |b| ProfileParams {
            spans: b.read(&w.spans),
            keys: b.write(&mut w.keys),
            periods,
            count: count as u32,
        })
    }?;
    w.indices.clear(&w.stream, count)?;
    w.sort(bits)?;
    w.flags.fit(&w.stream, count + 1)?;
    // SAFETY: there are `count` keys and one more flag.
    unsafe {
        w.stream.launch(&HEADS, grid(count + 1), |b| HeadsParams {
            keys: b.read(&w.keys),
            heads: b.write(&mut w.flags),
            count: count as u32,
        })
    }?;
    let distinct = w.flags.number(&w.stream, &mut w.scan)?;
    w.distinct.fit(&w.stream, distinct)?;
    w.indices.fit(&w.stream, distinct)?;
    // SAFETY: the sums after the first run from 1 to `distinct`, the length of both outputs.
    unsafe {
        w.stream.launch(&DISTINCT, grid(count), |b| DistinctParams {
            keys: b.read(&w.keys),
            heads_before: b.read(&w.flags),
            distinct: b.write(&mut w.distinct),
            ends: b.write(&mut w.indices),
            count: count as u32,
        })
    }?;
    let ends = w.stream.to_vec(&w.indices)?.into_iter();
    let lengths = ends.scan(0, |start, end| Some(end - std::mem::replace(start, end)));
    Ok(w.stream.to_vec(&w.distinct)?.into_iter().zip(lengths).collect())
}

/// Leaves the spans' marks in `w.flags`.
fn judge(w: &mut Workspace, norms: &Norms) -> gpu_core::Result<()> {
    let count = w.spans.len();
    w.limits.upload(&w.stream, &norms.limits().collect::<Vec<_>>())?;
    w.shapes.upload(&w.stream, &norms.shapes)?;
    w.flags.fit(&w.stream, count)?;
    // SAFETY: there is a mark for each span, and each search stays within its count.
    unsafe {
        w.stream.launch(&JUDGE, grid(count), |b| JudgeParams {
            spans: b.read(&w.spans),
            limits: b.read(&w.limits),
            shapes: b.read(&w.shapes),
            marks: b.write(&mut w.flags),
            count: count as u32,
            limit_count: w.limits.len() as u32,
            shape_count: w.shapes.len() as u32,
        })
    }
}

/// Makes the observations of the judged spans, sorted by signal and start.
fn observe(w: &mut Workspace, observations: usize) -> gpu_core::Result<()> {
    let count = w.spans.len();
    w.indices.fit(&w.stream, count)?;
    for (kernel, bits) in [(&START_KEYS, u64::BITS), (&SIGNAL_KEYS, u32::BITS)] {
        // SAFETY: there is a key and an index for each span. The first kernel writes the indices,
        // and the second reads a permutation of them.
        unsafe {
            w.stream.launch(kernel, grid(count), |b| ArrangeParams {
                spans: b.read(&w.spans),
                keys: b.write(&mut w.keys),
                order: b.write(&mut w.indices),
                count: count as u32,
            })
        }?;
        w.sort(bits)?;
    }
    w.observations.fit(&w.stream, observations)?;
    // SAFETY: the indices are a permutation of the spans, which have a mark each and are no fewer
    // than the observations.
    unsafe {
        w.stream.launch(&OBSERVE, grid(observations), |b| ObserveParams {
            spans: b.read(&w.spans),
            marks: b.read(&w.flags),
            order: b.read(&w.indices),
            observations: b.write(&mut w.observations),
            span_count: count as u32,
            observation_count: observations as u32,
        })
    }
}

impl Counter for Workspace {
    fn load(&mut self, spans: &Spans) -> Result<()> {
        self.spans.fit(&self.stream, spans.len())?;
        self.reserve(spans.len())?;
        let parts: Vec<&[Span]> = spans.parts().iter().map(|part| part.spans).collect();
        Ok(self.staging.upload_all(&parts, &mut self.spans, |_, _| Ok(()))?)
    }

    fn profile(&mut self, spans: &Spans, periods: Periods, _: &HashSet<u64>) -> Result<Profile> {
        let service_bits = usize::BITS - spans.services().len().leading_zeros();
        let bits = service_bits + u16::BITS + PERIOD_BITS;
        Ok(Profile {
            latencies: count(self, &LATENCY_KEYS, periods, bits + u16::BITS + BIN_BITS)?,
            shapes: count(self, &SHAPE_KEYS, periods, bits + SHAPE_BITS)?,
        })
    }

    fn observe(
        &mut self,
        spans: &Spans,
        norms: &Norms,
        window_ns: u64,
    ) -> Result<Vec<SignalWindow>> {
        judge(self, norms)?;
        observe(self, spans.observations())?;
        let Self { stream, scan, flags, observations, signal_windows, .. } = self;
        windows::sum(stream, scan, flags, observations, window_ns, signal_windows)?;
        Ok(stream.to_vec(&*signal_windows)?)
    }
}
