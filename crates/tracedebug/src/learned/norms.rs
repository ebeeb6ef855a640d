//! What is normal for each operation: how long it takes, and which children it has.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::{Profile, Services, Settings, class, class_parts, same};
use crate::digest::Digest;
use crate::gpu::params::{
    BIN_BITS, ERRED_FIRST, FAILED, Limit, ODD, PERIOD_BITS, PERIODS, PRECISION_BITS, SHAPE_BITS,
    SLOW, STALL_FACTOR, STALLED, Span,
};

/// The fewest spans from which a limit on time is learned.
pub(super) const LATENCY_SAMPLES: u64 = 5;
/// The fewest from which shapes are.
pub(super) const SHAPE_SAMPLES: u64 = 10;
/// The limit that a period of `n` spans gives is raised by this many parts in `n`.
pub(super) const PERIOD_DOUBT: u64 = 20;
/// The fewest spans at one end of the input that give a limit: enough to have a 95th percentile.
pub(super) const END_SAMPLES: u64 = 20;
/// A limit is at least this percentage of the 95th percentile.
pub(super) const TAIL_PERCENT: u64 = 150;

/// A rising function of the time, like a float's bits.
pub(crate) fn bin(us: u32) -> u64 {
    let shift = (u32::BITS - us.leading_zeros()).saturating_sub(PRECISION_BITS);
    ((shift << (PRECISION_BITS - 1)) + (us >> shift)).into()
}

/// The middle of a bin.
fn bin_us(bin: u64) -> u64 {
    let shift = (bin >> (PRECISION_BITS - 1)).saturating_sub(1);
    ((bin - (shift << (PRECISION_BITS - 1))) << shift) + (1 << shift >> 1)
}

/// The spread of a time, to within 2%.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Percentiles {
    /// The spans that were measured.
    pub spans: u64,
    /// The median, in microseconds.
    pub p50_us: u64,
    /// The 95th percentile.
    pub p95_us: u64,
    /// The 99th percentile.
    pub p99_us: u64,
}

impl Percentiles {
    /// From counts of keys that end in a bin, in the order of the bins.
    pub(super) fn of(bins: impl Iterator<Item = (u64, u32)> + Clone) -> Self {
        let spans = bins.clone().map(|(_, count)| u64::from(count)).sum();
        let [p50_us, p95_us, p99_us] = [50, 95, 99].map(|percent| {
            let mut seen = 0;
            let reached = bins.clone().find(|&(_, count)| {
                seen += u64::from(count);
                seen > spans * percent / 100
            });
            reached.map_or(0, |(key, _)| bin_us(key % (1 << BIN_BITS)))
        });
        Self { spans, p50_us, p95_us, p99_us }
    }
}

#[derive(Clone, Copy, Serialize)]
struct Norm {
    class: u64,
    slow_us: u64,
    usual: Percentiles,
}

impl Norm {
    /// The lowest limit that the spans give, together or in any one stretch. The least of several
    /// estimates is too low, and more so the fewer spans they rest on, so stretches are doubted.
    fn learn(bins: &[(u64, u32)], ends: &[(u64, u32)], settings: &Settings) -> Option<Self> {
        let norm = |bins: &[(u64, u32)]| {
            let usual = Percentiles::of(bins.iter().copied());
            let above_median = usual.p50_us + u64::from(settings.margin_us);
            let slow_us = above_median.max(usual.p95_us * TAIL_PERCENT / 100);
            Self { class: bins[0].0 >> (PERIOD_BITS + BIN_BITS), slow_us, usual }
        };
        let ends = ends.chunk_by(same(BIN_BITS)).map(norm).filter(|n| n.usual.spans >= END_SAMPLES);
        let doubted = bins.chunk_by(same(BIN_BITS)).map(norm).chain(ends).map(|norm| Self {
            slow_us: norm.slow_us + norm.slow_us * PERIOD_DOUBT / norm.usual.spans,
            ..norm
        });
        let mut all = bins.to_vec();
        all.sort_by_key(|&(key, _)| key % (1 << BIN_BITS));
        let candidates = [norm(&all)].into_iter().chain(doubted);
        candidates.filter(|n| n.usual.spans >= LATENCY_SAMPLES).min_by_key(|n| n.slow_us)
    }
}

/// The shapes of one operation that occur in its first period, or in all periods but one.
fn known_shapes(counts: &[(u64, u32)]) -> impl Iterator<Item = u64> {
    let period = |&(key, _): &(u64, u32)| key % u64::from(PERIODS);
    let first = counts.iter().map(period).min();
    let early = counts.iter().filter(|count| Some(period(count)) == first);
    let enough = early.map(|&(_, count)| u64::from(count)).sum::<u64>() >= SHAPE_SAMPLES;
    let shapes = counts.chunk_by(|a, b| a.0 >> PERIOD_BITS == b.0 >> PERIOD_BITS);
    shapes
        .filter(move |seen| {
            enough && (Some(period(&seen[0])) == first || seen.len() + 1 >= PERIODS as usize)
        })
        .map(|seen| seen[0].0 >> PERIOD_BITS)
}

pub(crate) struct Norms {
    /// Sorted by class.
    latencies: Vec<Norm>,
    /// Sorted keys of service, operation and shape.
    pub(crate) shapes: Vec<u64>,
}

impl Norms {
    /// `ends` has keys like the profile's latencies, with an end of the input for the period.
    pub(super) fn learn(profile: &Profile, ends: &[(u64, u32)], settings: &Settings) -> Self {
        const CLASS_SHIFT: u32 = PERIOD_BITS + BIN_BITS;
        let learn = |bins: &[(u64, u32)]| {
            let class = bins[0].0 >> CLASS_SHIFT;
            let before = |class: u64| ends.partition_point(|end| end.0 >> CLASS_SHIFT < class);
            Norm::learn(bins, &ends[before(class)..before(class + 1)], settings)
        };
        let classes = profile.latencies.par_chunk_by(same(CLASS_SHIFT));
        let operations = profile.shapes.chunk_by(same(PERIOD_BITS + SHAPE_BITS));
        Self {
            latencies: classes.filter_map(learn).collect(),
            shapes: operations.flat_map(known_shapes).collect(),
        }
    }

    /// Goes from the baseline's numbers to the input's, dropping operations that it lacks.
    pub(super) fn renumbered(self, services: &Services, from: &[String], to: &[String]) -> Self {
        let renumber = |old: u64| {
            let [service, operation, callee] = class_parts(old);
            let operation = to.binary_search(&from[usize::from(operation)]).ok()? as u16;
            Some(class([services.renumber(service), operation, services.renumber(callee)]))
        };
        let norm = |norm: Norm| Some(Norm { class: renumber(norm.class)?, ..norm });
        let shape = |key: u64| {
            Some(renumber(key >> SHAPE_BITS << 16)? >> 16 << SHAPE_BITS | (key % (1 << SHAPE_BITS)))
        };
        let mut norms = Self {
            latencies: self.latencies.into_iter().filter_map(norm).collect(),
            shapes: self.shapes.into_iter().filter_map(shape).collect(),
        };
        norms.sort();
        norms
    }

    /// The classes that have a limit, and whose operation has known shapes.
    pub(super) fn covered(&self) -> HashSet<u64> {
        let classes = self.latencies.iter().map(|norm| norm.class);
        classes.filter(|class| self.has_shapes(class >> 16)).collect()
    }

    fn has_shapes(&self, operation: u64) -> bool {
        self.shapes.binary_search_by_key(&operation, |key| key >> SHAPE_BITS).is_ok()
    }

    /// Takes all that a baseline `taught`, and gives the classes for which it has no limit.
    pub(super) fn prefer(&mut self, taught: Self) -> Vec<u64> {
        self.latencies.retain(|norm| taught.usual(norm.class).is_none());
        let untaught = self.latencies.iter().map(|norm| norm.class).collect();
        self.shapes.retain(|key| !taught.has_shapes(key >> SHAPE_BITS));
        self.latencies.extend(taught.latencies);
        self.shapes.extend(taught.shapes);
        self.sort();
        untaught
    }

    fn sort(&mut self) {
        self.latencies.sort_unstable_by_key(|norm| norm.class);
        self.shapes.sort_unstable();
    }

    pub(crate) fn limits(&self) -> impl Iterator<Item = Limit> {
        self.latencies.iter().map(|norm| Limit { key: norm.class, slow_us: norm.slow_us })
    }

    pub(super) fn usual(&self, class: u64) -> Option<Percentiles> {
        let place = self.latencies.binary_search_by_key(&class, |norm| norm.class).ok()?;
        Some(self.latencies[place].usual)
    }

    pub(super) fn digest(&self) -> Digest {
        Digest::of(&[&Digest::of_json(&self.latencies).0, &Digest::of_table(&self.shapes).0])
    }
}

/// The norms, for looking spans up on the CPU.
pub(crate) struct Judge {
    limits: HashMap<u64, u64>,
    shapes: HashSet<u64>,
    shaped_operations: HashSet<u64>,
}

impl Judge {
    pub(crate) fn new(norms: &Norms) -> Self {
        Self {
            limits: norms.limits().map(|limit| (limit.key, limit.slow_us)).collect(),
            shapes: norms.shapes.iter().copied().collect(),
            shaped_operations: norms.shapes.iter().map(|key| key >> SHAPE_BITS).collect(),
        }
    }

    #[inline(always)]
    pub(crate) fn marks(&self, span: &Span) -> u32 {
        let (limit, shape) = (self.limits.get(&span.class()), span.shape_key());
        let over = |factor: u64| limit.is_some_and(|us| u64::from(span.charged_us) > factor * us);
        let odd = !self.shapes.contains(&shape)
            && self.shaped_operations.contains(&(shape >> SHAPE_BITS));
        let mark = |mark: u32, set: bool| if set { mark } else { 0 };
        mark(SLOW, over(1))
            | mark(STALLED, over(STALL_FACTOR))
            | mark(FAILED, span.flags & ERRED_FIRST != 0)
            | mark(ODD, odd)
    }
}
