//! What to make of records that have the same trace and span id.

use foldhash::HashSet;

use crate::read::Record;

/// Jaeger and Zipkin cut times to this.
const MICROSECOND: u64 = 1000;

impl Record {
    fn is_fragment(&self) -> bool {
        self.has(Self::NO_START | Self::NO_DURATION)
    }

    /// Whether `other`, which has the same span id and service, tells of the same span.
    fn is_same_span(&self, other: &Self) -> bool {
        let agree = |a: u64, b: u64| a == b || a == 0 || b == 0;
        let close = |a: u64, b: u64| a.abs_diff(b) < MICROSECOND;
        agree(self.parent, other.parent)
            && (other.is_fragment() && (self.has(Self::SERVER) || !other.has(Self::SERVER))
                || close(self.start_ns, other.start_ns)
                    && close(self.duration_ns, other.duration_ns)
                    && self.name == other.name)
    }

    fn absorb(&mut self, other: &Self) {
        self.flags |= other.flags & (Self::ERROR | Self::SERVER);
        self.parent = self.parent.max(other.parent);
        if self.name == 0 {
            (self.name, self.operation) = (other.name, other.operation);
        }
        if self.has(Self::NO_START) && !other.has(Self::NO_START) {
            (self.start_ns, self.flags) = (other.start_ns, self.flags & !Self::NO_START);
        }
        if self.has(Self::NO_DURATION) && !other.has(Self::NO_DURATION) {
            (self.duration_ns, self.flags) = (other.duration_ns, self.flags & !Self::NO_DURATION);
        }
    }
}

/// Joins fragments of one span, and copies that differ only in precision. Keeps the sorted order.
pub(super) fn merge(records: &mut [Record]) -> &[Record] {
    records
        .sort_unstable_by_key(|r| (r.span, r.service, r.is_fragment(), !r.has(Record::SERVER), *r));
    let mut kept = 0;
    for index in 0..records.len() {
        let record = records[index];
        // A client and a server of one service may share the id, so there are two candidates.
        let same = records[..kept].iter_mut().rev().take(2).find(|earlier| {
            (earlier.span, earlier.service) == (record.span, record.service)
                && record.span != 0
                && earlier.is_same_span(&record)
        });
        match same {
            Some(earlier) => earlier.absorb(&record),
            None => {
                records[kept] = record;
                kept += 1;
            }
        }
    }
    records[..kept].sort_unstable();
    &records[..kept]
}

/// Cuts the sorted records of one trace id into traces.
///
/// Exports that number their traces and spans from 1 reuse ids from file to file. So a trace id
/// names a new trace when, after a moment with no span open, its span ids come round again.
pub(super) fn split_reused_id(mut rest: &[Record]) -> impl Iterator<Item = &[Record]> {
    let identity = |record: &Record| (record.span, record.has(Record::SERVER));
    std::iter::from_fn(move || {
        let (mut len, mut seen_len) = (burst_len(rest)?, 0);
        let mut seen = HashSet::default();
        while let Some(more) = burst_len(&rest[len..]) {
            seen.extend(rest[seen_len..len].iter().map(identity));
            if rest[len..len + more].iter().any(|record| seen.contains(&identity(record))) {
                break;
            }
            (seen_len, len) = (len, len + more);
        }
        rest.split_off(..len)
    })
}

/// The number of leading records up to the first moment with no span open.
fn burst_len(records: &[Record]) -> Option<usize> {
    let mut end_ns = records.first()?.end_ns();
    let starts_later = |record: &Record| {
        let later = record.start_ns > end_ns;
        end_ns = end_ns.max(record.end_ns());
        later
    };
    Some(records.iter().position(starts_later).unwrap_or(records.len()))
}
