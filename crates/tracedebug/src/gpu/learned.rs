//! Launches `learned.cu`. The spans go up once, and only counts of distinct keys come back.

use bytemuck::Pod;
use gpu_core::{Image, Kernel, Scan, Sort, Staging, Stream};

use super::grid;
use super::params::{
    BIN_BITS, DistinctParams, HeadsParams, JudgeParams, Layout, Limit, ObserveParams, PERIOD_BITS,
    Periods, ProfileParams, SHAPE_BITS, Span,
};
use super::table::Table;
use crate::error::Result;
use crate::learned::{Counted, Counter, Norms, Profile};
use crate::spans::Spans;

static IMAGE: Image = gpu_core::image!("learned");
static LATENCY_KEYS: Kernel<ProfileParams> = Kernel::new(&IMAGE, "tracedebug_latency_keys");
static SHAPE_KEYS: Kernel<ProfileParams> = Kernel::new(&IMAGE, "tracedebug_shape_keys");
static JUDGE: Kernel<JudgeParams> = Kernel::new(&IMAGE, "tracedebug_judge");
static OBSERVE: Kernel<ObserveParams> = Kernel::new(&IMAGE, "tracedebug_observe");
static HEADS: Kernel<HeadsParams> = Kernel::new(&IMAGE, "tracedebug_heads");
static DISTINCT: Kernel<DistinctParams> = Kernel::new(&IMAGE, "tracedebug_distinct");

/// The most device memory for a span: itself, its key and words, the sort's copy, a distinct key,
/// and a limit and a shape of its own.
pub(crate) const BYTES_PER_SPAN: u64 = size_of::<Span>() as u64 + 16 + 12 + 8 + 24;

pub(crate) struct Workspace {
    stream: Stream,
    staging: Staging,
    sort: Sort,
    scan: Scan,
    spans: Table<Span>,
    keys: Table<u64>,
    /// In turn the marks, the sort's unused values, the flags of distinct keys, and their ends.
    words: Table<u32>,
    heads_before: Table<u32>,
    distinct: Table<u64>,
    limits: Table<Limit>,
    shapes: Table<u64>,
    signals: Table<u32>,
}

fn upload<T: Pod>(stream: &Stream, rows: &[T], table: &mut Table<T>) -> gpu_core::Result<()> {
    table.fit(stream, rows.len())?;
    stream.upload(rows, table)
}

impl Workspace {
    pub(crate) fn new(stream: &Stream) -> Result<Self> {
        Ok(Self {
            stream: stream.clone(),
            staging: Staging::new(stream)?,
            sort: Sort::new(stream, 0)?,
            scan: Scan::new(stream)?,
            spans: Table::new(stream, "spans")?,
            keys: Table::new(stream, "sort keys")?,
            words: Table::new(stream, "indices")?,
            heads_before: Table::new(stream, "indices")?,
            distinct: Table::new(stream, "counts")?,
            limits: Table::new(stream, "norms")?,
            shapes: Table::new(stream, "norms")?,
            signals: Table::new(stream, "norms")?,
        })
    }

    /// Sorts the keys, which have at most `bits` bits, and counts the distinct ones.
    fn count(&mut self, bits: u32) -> Result<Counted> {
        let (stream, count) = (&self.stream, self.keys.len());
        self.words.clear(stream, count)?;
        self.sort.pairs(stream, &mut self.keys, &mut self.words, 0..bits)?;
        self.words.fit(stream, count + 1)?;
        // SAFETY: there are `count` keys and one more flag.
        unsafe {
            stream.launch(&HEADS, grid(count + 1), |b| HeadsParams {
                keys: b.read(&self.keys),
                heads: b.write(&mut self.words),
                count: count as u32,
            })
        }?;
        self.scan.exclusive(stream, &self.words, &mut self.heads_before)?;
        let distinct = stream.to_vec(self.heads_before.view().slice(count..)?)?[0] as usize;
        self.distinct.fit(stream, distinct)?;
        self.words.fit(stream, distinct)?;
        // SAFETY: the sums after the first run from 1 to `distinct`, the length of both outputs.
        unsafe {
            stream.launch(&DISTINCT, grid(count), |b| DistinctParams {
                keys: b.read(&self.keys),
                heads_before: b.read(&self.heads_before),
                distinct: b.write(&mut self.distinct),
                ends: b.write(&mut self.words),
                count: count as u32,
            })
        }?;
        let lengths = stream
            .to_vec(&self.words)?
            .into_iter()
            .scan(0, |start, end| Some(end - std::mem::replace(start, end)));
        Ok(stream.to_vec(&self.distinct)?.into_iter().zip(lengths).collect())
    }
}

impl Counter for Workspace {
    fn load(&mut self, spans: &Spans) -> Result<()> {
        let (stream, count) = (&self.stream, spans.stats().records as usize);
        self.spans.fit(stream, count)?;
        self.keys.fit(stream, count)?;
        self.words.fit(stream, count + 1)?;
        self.heads_before.fit(stream, count + 1)?;
        if self.sort.capacity() < count {
            // The old scratch space goes first, as in `Table::fit`.
            self.sort = Sort::new(stream, 0)?;
            self.sort = Sort::new(stream, count)?;
        }
        let parts: Vec<&[Span]> = spans.parts().iter().map(|part| part.spans).collect();
        Ok(self.staging.upload_all(&parts, &mut self.spans, |_, _| Ok(()))?)
    }

    fn profile(&mut self, spans: &Spans, periods: Periods) -> Result<Profile> {
        let service_bits = usize::BITS - spans.services().len().leading_zeros();
        let mut count_by = |kernel, lower_bits: u32| {
            // SAFETY: there is a key for each span.
            unsafe {
                self.stream.launch(kernel, grid(self.spans.len()), |b| ProfileParams {
                    spans: b.read(&self.spans),
                    keys: b.write(&mut self.keys),
                    periods,
                    count: self.spans.len() as u32,
                })
            }?;
            self.count(service_bits + u16::BITS + PERIOD_BITS + lower_bits)
        };
        Ok(Profile {
            latencies: count_by(&LATENCY_KEYS, u16::BITS + BIN_BITS)?,
            shapes: count_by(&SHAPE_KEYS, SHAPE_BITS)?,
        })
    }

    fn observe(
        &mut self,
        _: &Spans,
        norms: &Norms,
        signals: &[u32],
        layout: Layout,
    ) -> Result<Counted> {
        let (stream, count) = (&self.stream, self.spans.len());
        upload(stream, &norms.limits().collect::<Vec<_>>(), &mut self.limits)?;
        upload(stream, &norms.shapes, &mut self.shapes)?;
        upload(stream, signals, &mut self.signals)?;
        self.words.fit(stream, count)?;
        // SAFETY: there is a word and a key for each span, and each search stays within its count.
        unsafe {
            stream.launch(&JUDGE, grid(count), |b| JudgeParams {
                spans: b.read(&self.spans),
                limits: b.read(&self.limits),
                shapes: b.read(&self.shapes),
                marks: b.write(&mut self.words),
                count: count as u32,
                limit_count: self.limits.len() as u32,
                shape_count: self.shapes.len() as u32,
            })?;
            stream.launch(&OBSERVE, grid(count), |b| ObserveParams {
                spans: b.read(&self.spans),
                marks: b.read(&self.words),
                signals: b.read(&self.signals),
                keys: b.write(&mut self.keys),
                layout,
                count: count as u32,
                signal_count: signals.len() as u32,
            })
        }?;
        let mut observations = self.count(layout.key_bits + 1)?;
        observations.pop_if(|&mut (key, _)| key >> layout.key_bits != 0);
        Ok(observations)
    }
}
