//! Merges alarms into incidents, and ranks the services that may have caused each.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::alarms::{ANY, Raised, Scope, Symptom, scopes};
use super::cusum::ONE;
use super::windows::{Windows, during};
use super::{Services, class_parts};
use crate::gpu::params::{NO_CALLEE, SignalWindow};
use crate::spans::{Call, Spans};

/// Alarms that are at most this many windows apart are one incident.
pub(super) const MERGE_GAP: u64 = 30;
/// A caller's share of the blame for a slow link, in percent of the callee's: it breaks the tie.
pub(super) const CALLER_PERCENT: i64 = 90;

/// An incident before it is put in words.
pub(super) struct Cluster<'a> {
    pub(super) windows: Range<u64>,
    pub(super) alarms: Vec<&'a Raised>,
    /// Likeliest first.
    pub(super) blamed: Vec<Blamed<'a>>,
}

pub(super) struct Blamed<'a> {
    pub(super) service: u16,
    pub(super) score: i64,
    /// The alarms that add to the score, with what each adds, most first.
    pub(super) shares: Vec<(i64, &'a Raised)>,
}

impl Blamed<'_> {
    /// The alarm that adds most.
    pub(super) fn strongest(&self) -> &Raised {
        self.shares[0].1
    }

    /// Whether spans of this service and callee are what the strongest alarm is about.
    pub(super) fn concerns(&self, service: u16, callee: u16) -> bool {
        let Raised { scope: (from, to), symptom, .. } = *self.strongest();
        // Errors and children are a service's own, even in a span whose time is the network's.
        let any_span = matches!(symptom, Symptom::Errors | Symptom::Structure);
        (from == service || from == ANY)
            && (any_span || to == callee || to == ANY && callee != NO_CALLEE)
    }

    /// Whether a span with these marks has the strongest alarm's symptom.
    pub(super) fn shows(&self, marks: u32) -> bool {
        marks & self.strongest().symptom.mark() != 0
    }
}

/// The number of the incident that a window lies in.
pub(super) fn cluster_at(clusters: &[Cluster], window: u64) -> Option<usize> {
    let number = clusters.partition_point(|cluster| cluster.windows.end <= window);
    clusters.get(number)?.windows.contains(&window).then_some(number)
}

/// The input's calls, and with a count of 0 those that only the baseline has. Sorted by callee.
pub(super) fn service_graph(
    input: &Spans,
    baseline: Option<&Spans>,
    services: &Services,
) -> Vec<Call> {
    let earlier = baseline.into_iter().flat_map(Spans::calls).map(|call| Call {
        caller: services.renumber(call.caller),
        callee: services.renumber(call.callee),
        count: 0,
    });
    let mut calls: Vec<Call> = input.calls().iter().copied().chain(earlier).collect();
    calls.sort_by_key(|call| (call.callee, call.caller));
    calls.dedup_by_key(|call| (call.callee, call.caller));
    calls
}

pub(super) fn callers(calls: &[Call], callee: u16) -> impl Iterator<Item = u16> {
    let from = calls.partition_point(|call| call.callee < callee);
    calls[from..].iter().take_while(move |call| call.callee == callee).map(|call| call.caller)
}

/// The incidents in order of time. They do not overlap. `untaught` are the classes of spans that
/// the baseline lacks.
pub(super) fn cluster<'a>(
    alarms: &'a [Raised],
    windows: &Windows,
    calls: &[Call],
    untaught: &[u64],
) -> Vec<Cluster<'a>> {
    let mut by_start: Vec<&Raised> = alarms.iter().collect();
    by_start.sort_by_key(|alarm| alarm.rise.windows.start);
    let mut clusters: Vec<Cluster> = Vec::new();
    for alarm in by_start {
        let windows = alarm.rise.windows.clone();
        match clusters.last_mut().filter(|last| windows.start <= last.windows.end + MERGE_GAP) {
            Some(last) => {
                last.windows.end = last.windows.end.max(windows.end);
                last.alarms.push(alarm);
            }
            None => clusters.push(Cluster { windows, alarms: vec![alarm], blamed: Vec::new() }),
        }
    }
    let scopes = scopes(windows);
    let changed = untaught.iter().map(|&class| class_parts(class)[0]).collect();
    clusters.par_iter_mut().for_each(|cluster| cluster.blame(&scopes, calls, &changed));
    clusters
}

impl<'a> Cluster<'a> {
    /// Own time and first errors already leave out what a caller only waits for or passes on.
    /// What remains ambiguous is a slow link, and a callee that has gone silent or `changed`.
    fn blame(
        &mut self,
        scopes: &BTreeMap<Scope, Vec<&[SignalWindow]>>,
        calls: &[Call],
        changed: &HashSet<u16>,
    ) {
        let mut slow_shares: HashMap<Scope, i64> = HashMap::default();
        // An end whose other links on that side are healthy is not the likely cause.
        let mut weigh = |evidence: i64, side: Scope| {
            let share = slow_shares.entry(side).or_insert_with(|| {
                let rows = scopes[&side].iter().flat_map(|rows| during(rows, &self.windows));
                let (slow, traces) = rows.fold((0, 0), |(slow, traces), row| {
                    (slow + i64::from(row.slow), traces + i64::from(row.traces))
                });
                slow * ONE / traces.max(1)
            });
            (i128::from(evidence) * i128::from(*share) / i128::from(ONE)) as i64
        };
        let drops = self.alarms.iter().filter(|alarm| alarm.symptom == Symptom::TrafficDrop);
        let silent: HashSet<u16> = drops.map(|alarm| alarm.scope.0).collect();
        let mut silent_callees: HashMap<u16, Vec<u16>> = HashMap::default();
        for &callee in &silent {
            callers(calls, callee)
                .for_each(|caller| silent_callees.entry(caller).or_default().push(callee));
        }
        // For each caller, the strongest alarm in a callee that has a new operation.
        let mut changed_callees: HashMap<u16, i64> = HashMap::default();
        for Raised { scope: (service, callee), rise, .. } in self.alarms.iter().copied() {
            if *callee == NO_CALLEE && changed.contains(service) {
                for caller in callers(calls, *service) {
                    let strongest = changed_callees.entry(caller).or_default();
                    *strongest = rise.peak.max(*strongest);
                }
            }
        }

        let mut shares: BTreeMap<u16, Vec<(i64, &Raised)>> = BTreeMap::new();
        for &alarm in &self.alarms {
            let ((service, callee), evidence) = (alarm.scope, alarm.rise.peak);
            let mut add =
                |service: u16, share: i64| shares.entry(service).or_default().push((share, alarm));
            match (alarm.symptom, silent_callees.get(&service)) {
                _ if callee != NO_CALLEE => {
                    if service != ANY {
                        add(service, weigh(evidence, (service, ANY)) * CALLER_PERCENT / 100);
                    }
                    if callee != ANY {
                        add(callee, weigh(evidence, (ANY, callee)));
                    }
                }
                // Whoever misses a silent callee or fails to reach it points at that callee.
                (Symptom::Errors | Symptom::Structure, Some(missed)) => {
                    add(service, evidence / 2);
                    missed.iter().for_each(|&callee| add(callee, evidence / missed.len() as i64));
                }
                // A callee's new operation makes the calls unusual, so its own trouble comes first.
                (Symptom::Structure, None) if let Some(callee) = changed_callees.get(&service) => {
                    add(service, evidence.min(callee / 2));
                }
                // Silence spreads to callees.
                (Symptom::TrafficDrop, _)
                    if callers(calls, service).any(|c| silent.contains(&c)) =>
                {
                    add(service, evidence / 2);
                }
                _ => add(service, evidence),
            }
        }
        let blamed = |(service, mut shares): (u16, Vec<(i64, &'a Raised)>)| {
            shares.sort_by_key(|&(share, _)| Reverse(share));
            Blamed { service, score: shares.iter().map(|&(share, _)| share).sum(), shares }
        };
        self.blamed = shares.into_iter().map(blamed).collect();
        self.blamed.sort_by_key(|blamed| Reverse(blamed.score));
    }
}
