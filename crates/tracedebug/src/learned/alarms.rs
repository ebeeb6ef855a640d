//! The detectors: each weighs one symptom in one series of windows against its usual rate.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::cusum::{Cusum, ONE, Rise, ln_ratio};
use super::norms::LATENCY_SAMPLES;
use super::periods::Stretches;
use super::traffic::Traffic;
use super::windows::{Timeline, Windows, during};
use super::{Services, Settings};
use crate::gpu::params::{FAILED, NO_CALLEE, ODD, PERIODS, SLOW, STALLED, SignalWindow};

/// In a [`Scope`], any service.
pub(super) const ANY: u16 = NO_CALLEE - 1;
/// Traces in one window are not independent, so a window weighs as at most this many.
pub(super) const WINDOW_WEIGHT: i64 = 4;
/// Evidence does not carry over more empty windows than this.
pub(super) const LONGEST_GAP: u64 = 300;
/// A usual rate is estimated as if this many more traces had been seen, one of them marked.
pub(super) const PRIOR_TRACES: i64 = 20;

/// What an alarm is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Symptom {
    /// Many traces take longer than their limit.
    Latency,
    /// Nearly all take ten times their limit.
    Stall,
    /// Errors begin in the service.
    Errors,
    /// Its operations have other children than usual.
    Structure,
    /// It gets far fewer traces, while the others go on.
    TrafficDrop,
}

impl Symptom {
    /// As in the case file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Latency => "latency",
            Self::Stall => "stall",
            Self::Errors => "errors",
            Self::Structure => "structure",
            Self::TrafficDrop => "traffic_drop",
        }
    }

    /// The mark of a span that has the symptom.
    pub(super) fn mark(self) -> u32 {
        match self {
            Self::Latency => SLOW,
            Self::Stall => STALLED,
            Self::Errors => FAILED,
            Self::Structure => ODD,
            Self::TrafficDrop => 0,
        }
    }

    fn marked(self, row: &SignalWindow) -> i64 {
        i64::from(match self {
            Self::Latency => row.slow,
            Self::Stall => row.stalled,
            Self::Errors => row.failed,
            Self::Structure => row.odd,
            Self::TrafficDrop => 0,
        })
    }
}

/// For each mark, in thousandths: the least rate that is taken as usual, and as faulty.
pub(super) const DETECTORS: [(Symptom, i64, i64); 4] = [
    (Symptom::Latency, 30, 500),
    (Symptom::Stall, 10, 900),
    (Symptom::Errors, 5, 100),
    (Symptom::Structure, 30, 500),
];

/// A service and `NO_CALLEE` for its own work; otherwise a caller and a callee, one of which may
/// be [`ANY`] to pool the network signals on one side of the other.
pub(super) type Scope = (u16, u16);

#[derive(Clone, Debug)]
pub(super) struct Raised {
    pub(super) scope: Scope,
    pub(super) symptom: Symptom,
    pub(super) rise: Rise,
    pub(super) traces: u64,
    pub(super) affected: u64,
}

/// What is usual in a scope.
#[derive(Clone, Copy)]
pub(super) struct Habit {
    /// By detector.
    rates: [i64; DETECTORS.len()],
    traffic: Option<Traffic>,
}

pub(super) type Habits = BTreeMap<Scope, Habit>;

/// The signals in each scope.
pub(super) fn scopes(windows: &Windows) -> BTreeMap<Scope, Vec<&[SignalWindow]>> {
    let mut scopes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for rows in windows.signals() {
        let service = rows[0].service;
        let members = match rows[0].callee() {
            None => vec![(service, NO_CALLEE)],
            Some(callee) => vec![(service, callee), (service, ANY), (ANY, callee)],
        };
        members.into_iter().for_each(|scope| scopes.entry(scope).or_default().push(rows));
    }
    scopes
}

fn pooled<'a>(signals: &[&'a [SignalWindow]]) -> Cow<'a, [SignalWindow]> {
    if let [only] = signals {
        return Cow::Borrowed(only);
    }
    let mut rows = signals.concat();
    rows.sort_by_key(|row| row.window);
    rows.dedup_by(|later, first| {
        (later.window == first.window).then(|| first.absorb(later)).is_some()
    });
    Cow::Owned(rows)
}

/// A rate that the true one is below with 95% confidence or more: the rule of three, with each
/// marked trace counted twice.
fn upper_rate(traces: i64, marked: i64) -> i64 {
    (2 * marked + 3) * ONE / traces
}

impl Habit {
    /// Each rate is that of the calmest period with enough traces, or else of them all; but at most
    /// what either end of the input makes credible.
    ///
    /// A service's `spared` deepest lulls are not taken as usual, since they may be the fault.
    fn learn(
        scope: Scope,
        rows: &[SignalWindow],
        timeline: &Timeline,
        stretches: &Stretches,
        spared: usize,
    ) -> Self {
        let mut sums = [(0, [0; DETECTORS.len()]); PERIODS as usize];
        let mut ends = [(0, [0; DETECTORS.len()]); 2];
        for row in rows {
            let start_ns = timeline.start_ns(row.window);
            let end = stretches.end_of(start_ns).map(|end| &mut ends[end]);
            for (traces, marked) in
                end.into_iter().chain([&mut sums[stretches.periods.of(start_ns)]])
            {
                *traces += i64::from(row.traces);
                for (sum, (symptom, ..)) in marked.iter_mut().zip(DETECTORS) {
                    *sum += symptom.marked(row);
                }
            }
        }
        let rate = |(traces, marked): (i64, i64)| {
            ((marked + 1) * ONE / (traces + PRIOR_TRACES)).max(marked * ONE / traces.max(1))
        };
        let rates = std::array::from_fn(|detector| {
            let sums = sums.map(|(traces, marked)| (traces, marked[detector]));
            let full = sums.into_iter().filter(|&(traces, _)| traces >= LATENCY_SAMPLES as i64);
            let all = sums.into_iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
            let ends = ends.into_iter().filter(|&(traces, _)| traces > 0);
            let bounds = ends.map(|(traces, marked)| upper_rate(traces, marked[detector]));
            bounds.fold(full.map(rate).min().unwrap_or(rate(all)), i64::min)
        });
        let watched = scope.1 == NO_CALLEE && !rows.is_empty();
        Self { rates, traffic: watched.then(|| Traffic::learn(rows, timeline, spared)) }
    }
}

/// What a baseline shows, in the input's numbering.
pub(super) fn habits(baseline: &Windows, services: &Services) -> Habits {
    let learn = |(scope, signals): (Scope, Vec<_>)| {
        let habit =
            Habit::learn(scope, &pooled(&signals), &baseline.timeline, &Stretches::WHOLE, 0);
        ((services.renumber(scope.0), services.renumber(scope.1)), habit)
    };
    scopes(baseline).into_par_iter().map(learn).collect()
}

/// Every alarm, by scope, symptom and time. Without `habits`, the input teaches them.
pub(super) fn raise(
    windows: &Windows,
    habits: Option<&Habits>,
    stretches: &Stretches,
    settings: &Settings,
) -> Vec<Raised> {
    /// Without a baseline, a lull is usual from its third time on.
    const SPARED_LULLS: usize = 2;
    let (timeline, threshold) = (&windows.timeline, i64::from(settings.threshold) * ONE);
    let mut scopes = scopes(windows);
    // A service may be missing from the input altogether.
    for &scope in habits.into_iter().flat_map(Habits::keys) {
        scopes.entry(scope).or_default();
    }
    let watch = |(scope, signals): (Scope, Vec<_>)| {
        let rows = &*pooled(&signals);
        let habit = match habits {
            None => Habit::learn(scope, rows, timeline, stretches, SPARED_LULLS),
            Some(habits) => (habits.get(&scope).copied())
                .unwrap_or_else(|| Habit::learn(scope, &[], timeline, stretches, 0)),
        };
        let sum = |windows: &Range<u64>, of: &dyn Fn(&SignalWindow) -> i64| {
            during(rows, windows).iter().map(of).sum::<i64>() as u64
        };
        let mut raised = Vec::new();
        for (detector @ (symptom, ..), usual) in DETECTORS.into_iter().zip(habit.rates) {
            for rise in bursts(rows, detector, usual, threshold) {
                let traces = sum(&rise.windows, &|row| row.traces.into());
                let affected = sum(&rise.windows, &|row| symptom.marked(row));
                raised.push(Raised { scope, symptom, rise, traces, affected });
            }
        }
        if let Some(traffic) = habit.traffic {
            let threshold = threshold.max(2 * traffic.deepest_lull);
            for rise in traffic.drops(rows, timeline, habits.is_some(), threshold) {
                let tick = |window: u64| timeline.ticks.partition_point(|t| t.window < window);
                let ticks = tick(rise.windows.start)..tick(rise.windows.end);
                let traces = (traffic.expected(timeline, ticks) / ONE) as u64;
                let affected = traces.saturating_sub(sum(&rise.windows, &|row| row.traces.into()));
                raised.push(Raised {
                    scope,
                    symptom: Symptom::TrafficDrop,
                    rise,
                    traces,
                    affected,
                });
            }
        }
        raised
    };
    let scopes: Vec<_> = scopes.into_iter().collect();
    scopes.into_par_iter().with_max_len(1).flat_map_iter(watch).collect()
}

/// Weighs "each trace is marked at the faulty rate" against "at the usual rate".
fn bursts(
    rows: &[SignalWindow],
    detector: (Symptom, i64, i64),
    usual: i64,
    threshold: i64,
) -> Vec<Rise> {
    let (symptom, least_usual, least_faulty) = detector;
    let usual = usual.max(least_usual * ONE / 1000);
    let faulty = (2 * usual).min(usual.midpoint(ONE)).max(least_faulty * ONE / 1000);
    // What nearly always happens cannot become more frequent.
    if usual > ONE * 9 / 10 {
        return Vec::new();
    }
    let (if_marked, if_not) = (ln_ratio(faulty, usual), ln_ratio(ONE - faulty, ONE - usual));
    let (mut cusum, mut last) = (Cusum::new(threshold), 0);
    for row in rows {
        if row.window - std::mem::replace(&mut last, row.window) > LONGEST_GAP {
            cusum.reset();
        }
        let (traces, marked) = (i64::from(row.traces), symptom.marked(row));
        let evidence = marked * if_marked + (traces - marked) * if_not;
        let weighed =
            if traces > WINDOW_WEIGHT { evidence * WINDOW_WEIGHT / traces } else { evidence };
        cusum.add(row.window..row.window + 1, weighed);
    }
    cusum.finish()
}
