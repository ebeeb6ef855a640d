//! Where the parsers put their records.

use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::{Pod, Zeroable};
use gpu_core::Backend;

use super::known::Known;
use super::names::{MAX_NAMES, Names, template};
use crate::analyzer::MAX_EVENTS;
use crate::digest::Digest;
use crate::error::{Error, Fault, Result};
use crate::gpu::params::MAX_LATENCY_NS;
use crate::pages::zeroed_table;

/// Traces are spread over this many buckets, each of which is linked on its own.
pub(crate) const BUCKETS: usize = 256;
/// Records that are put in bucket order together, while they are in cache.
const BATCH_RECORDS: usize = 1 << 13;
/// The most records in one segment: 32 MiB, a size that allocators return to the system when freed.
const SEGMENT_RECORDS: usize = 1 << 19;
/// Operations that a thread remembers before it starts afresh.
const CACHED_NAMES: usize = 1 << 12;
/// What a span takes from reading to the end of an analysis, at most.
const BYTES_PER_SPAN: u64 = 160;
/// OpenTelemetry's name for a service that gave none.
const UNKNOWN_SERVICE: &str = "unknown_service";

/// A span as it was read. Records sort by trace, then by start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    /// The high and low half of the id.
    pub(crate) trace: [u64; 2],
    pub(crate) start_ns: u64,
    pub(crate) span: u64,
    /// 0 for a root.
    pub(crate) parent: u64,
    pub(crate) duration_ns: u64,
    /// The start of the SHA-256 of the operation's whole name, ids included; 0 if it has none.
    pub(crate) name: u64,
    pub(crate) operation: u32,
    pub(crate) service: u16,
    pub(crate) flags: u16,
}

impl Record {
    pub(crate) const ERROR: u16 = 1;
    /// The parent does not wait for this span.
    pub(crate) const FOLLOWS: u16 = 2;
    /// A Zipkin server span, which may have the id of its client.
    pub(crate) const SERVER: u16 = 4;
    pub(crate) const NO_START: u16 = 8;
    pub(crate) const NO_DURATION: u16 = 16;

    pub(crate) fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    pub(super) fn mark(&mut self, flag: u16, wanted: bool) {
        self.flags |= if wanted { flag } else { 0 };
    }

    pub(crate) fn end_ns(&self) -> u64 {
        self.start_ns.saturating_add(self.duration_ns)
    }

    pub(super) fn set_trace(&mut self, id: u128) {
        self.trace = [(id >> 64) as u64, id as u64];
    }

    pub(super) fn set_times(
        &mut self,
        start: Option<u64>,
        length: Option<u64>,
    ) -> Result<(), Fault> {
        (self.start_ns, self.duration_ns) = (start.unwrap_or(0), length.unwrap_or(0));
        self.mark(Self::NO_START, start.is_none());
        self.mark(Self::NO_DURATION, length.is_none());
        match self.duration_ns <= MAX_LATENCY_NS {
            true => Ok(()),
            false => Err(Fault::LongSpan { duration_ns: self.duration_ns }),
        }
    }

    /// OTLP writes 0 for a time that is not known.
    pub(super) fn set_otlp_times(&mut self, start: u64, end: u64) -> Result<(), Fault> {
        let in_range = |&ns: &u64| end > 0 && (start > 0 || ns <= MAX_LATENCY_NS);
        let length = end.checked_sub(start).filter(in_range);
        self.set_times((start > 0 || length.is_some()).then_some(start), length)
    }

    /// Spreads ids evenly, even if they are counted up from 1.
    pub(crate) fn trace_hash(&self) -> u64 {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        (self.trace[0].wrapping_mul(GOLDEN).rotate_left(32) ^ self.trace[1]).wrapping_mul(GOLDEN)
    }

    fn bucket(&self) -> usize {
        (self.trace_hash() >> (u64::BITS - BUCKETS.ilog2())) as usize
    }
}

/// An operation's number, and the hash of its whole name.
pub(super) type Operation = (u32, u64);

/// What all threads of a reader have in common.
pub(super) struct Shared {
    pub(super) memory_limit: Option<u64>,
    services: Mutex<Names>,
    operations: Mutex<Names>,
    records: AtomicUsize,
}

impl Default for Shared {
    fn default() -> Self {
        Self {
            memory_limit: None,
            services: Mutex::new(Names::services()),
            operations: Mutex::new(Names::operations()),
            records: AtomicUsize::new(0),
        }
    }
}

impl Shared {
    /// Fails once a limit has been passed.
    pub(super) fn check(&self) -> Result<()> {
        let count = self.records.load(Ordering::Relaxed);
        if count > MAX_EVENTS {
            return Err(Error::TooManyEvents { count, limit: MAX_EVENTS });
        }
        if self.services.lock().expect("no reader panicked").is_overfull() {
            return Err(Error::TooManyServices { limit: MAX_NAMES });
        }
        let limited = Backend::cpu().with_memory_limit(self.memory_limit);
        Ok(limited.check_memory("the spans read so far", count as u64 * BYTES_PER_SPAN)?)
    }

    pub(super) fn into_names(self) -> (Names, Names) {
        let take = |names: Mutex<Names>| names.into_inner().expect("no reader panicked");
        (take(self.services), take(self.operations))
    }
}

/// The records that one thread has read.
#[derive(Default)]
pub(crate) struct Store {
    /// Whole batches, each in bucket order.
    segments: Vec<Vec<Record>>,
    /// Each batch's segment, where each of its buckets begins there, and where it ends.
    batches: Vec<(usize, [u32; BUCKETS + 1])>,
    pending: Vec<Record>,
    services: Known<u16, 4>,
    operations: Known<Operation, 8>,
}

impl Store {
    pub(crate) fn bucket(&self, bucket: usize) -> impl Iterator<Item = &[Record]> {
        self.batches.iter().map(move |(segment, starts)| {
            &self.segments[*segment][starts[bucket] as usize..starts[bucket + 1] as usize]
        })
    }

    pub(super) fn flush(&mut self, shared: &Shared) -> Result<()> {
        shared.records.fetch_add(self.pending.len(), Ordering::Relaxed);
        shared.check().inspect_err(|_| self.pending.clear())?;
        for batch in self.pending.chunks(2 * BATCH_RECORDS) {
            let mut next = [0; BUCKETS + 1];
            next[0] = self.batches.last().map_or(0, |(_, starts)| starts[BUCKETS]);
            let capacity = self.segments.last().map_or(0, Vec::len);
            if next[0] as usize + batch.len() > capacity {
                self.segments
                    .push(zeroed_table((8 * capacity).clamp(batch.len(), SEGMENT_RECORDS)));
                next[0] = 0;
            }
            batch.iter().for_each(|record| next[record.bucket() + 1] += 1);
            (0..BUCKETS).for_each(|bucket| next[bucket + 1] += next[bucket]);
            let last = self.segments.len() - 1;
            self.batches.push((last, next));
            // Gathering writes the segment in order, which the hardware streams.
            let (start, mut order) = (next[0] as usize, vec![0; batch.len()]);
            for (index, record) in (0u16..).zip(batch) {
                let slot = &mut next[record.bucket()];
                order[*slot as usize - start] = index;
                *slot += 1;
            }
            for (slot, index) in self.segments[last][start..].iter_mut().zip(order) {
                *slot = batch[usize::from(index)];
            }
        }
        self.pending.clear();
        self.pending.shrink_to(2 * BATCH_RECORDS);
        Ok(())
    }
}

/// A store on loan to one parser.
pub(super) struct Sink<'a> {
    store: Store,
    pushed: u64,
    shared: &'a Shared,
    idle: &'a Mutex<Vec<Store>>,
}

impl<'a> Sink<'a> {
    pub(super) fn borrow(shared: &'a Shared, idle: &'a Mutex<Vec<Store>>) -> Self {
        let store = idle.lock().expect("no reader panicked").pop().unwrap_or_default();
        Self { store, pushed: 0, shared, idle }
    }

    /// Beyond the limit on services the number means nothing, and `settle` fails.
    #[inline]
    pub(super) fn service(&mut self, name: &[u8]) -> u16 {
        self.store.services.get(name).unwrap_or_else(|| self.new_service(name))
    }

    #[cold]
    fn new_service(&mut self, name: &[u8]) -> u16 {
        let mut names = self.shared.services.lock().expect("no reader panicked");
        if names.is_overfull() {
            return 0;
        }
        let text = String::from_utf8_lossy(name);
        let number = names.number(if name.is_empty() { UNKNOWN_SERVICE } else { &text }) as u16;
        self.store.services.insert(name, number);
        number
    }

    #[inline]
    pub(super) fn operation(&mut self, name: &[u8]) -> Operation {
        self.store.operations.get(name).unwrap_or_else(|| self.new_operation(name))
    }

    #[inline]
    pub(super) fn push(&mut self, record: Record, (operation, name): Operation) {
        self.store.pending.push(Record { operation, name, ..record });
        self.pushed += 1;
    }

    /// The records that this sink has taken.
    pub(super) fn pushed(&self) -> u64 {
        self.pushed
    }

    #[cold]
    fn new_operation(&mut self, name: &[u8]) -> Operation {
        let hash = if name.is_empty() { 0 } else { Digest::of(&[name]).short() };
        let template = template(&String::from_utf8_lossy(name));
        let mut names = self.shared.operations.lock().expect("no reader panicked");
        let number = names.number(&template);
        names.shorten();
        drop(names);
        if self.store.operations.len() == CACHED_NAMES {
            self.store.operations.clear();
        }
        self.store.operations.insert(name, (number, hash));
        (number, hash)
    }

    /// A position among the records, good until the next `settle`.
    pub(super) fn position(&self) -> usize {
        self.store.pending.len()
    }

    /// Names the service of the records from a position on, which OTLP may give after them.
    pub(super) fn assign(&mut self, from: usize, service: &[u8]) {
        if from < self.position() {
            let service = self.service(service);
            self.store.pending[from..].iter_mut().for_each(|record| record.service = service);
        }
    }

    /// Declares the records so far complete.
    #[inline]
    pub(super) fn settle(&mut self) -> Result<()> {
        if self.position() < BATCH_RECORDS { Ok(()) } else { self.store.flush(self.shared) }
    }
}

impl Drop for Sink<'_> {
    fn drop(&mut self) {
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(mem::take(&mut self.store));
        }
    }
}
