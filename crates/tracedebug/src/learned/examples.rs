//! Picks the traces that show each incident.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Judge;
use super::alarms::{Symptom, scopes};
use super::incidents::{Blamed, Cluster, cluster_at};
use super::windows::{Windows, during};
use crate::cpu::fetched;
use crate::gpu::params::NO_CALLEE;
use crate::spans::{Part, Spans};

/// Example traces for each incident.
const EXAMPLES: usize = 3;

/// Why a trace is an example. Greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    /// It has the symptom of the first suspect's strongest alarm, in a span this long.
    Marked { charged_us: u32 },
    /// It passed through the first suspect shortly before that fell silent.
    BeforeSilence { start_ns: u64 },
}

impl Blamed<'_> {
    /// The window in which the service fell silent, if that is why it is blamed.
    fn silent_from(&self) -> Option<u64> {
        let strongest = self.strongest();
        let missed = strongest.scope.1 == NO_CALLEE && strongest.scope.0 != self.service;
        let mut alarms = self.shares.iter().map(|&(_, alarm)| alarm);
        let drop = alarms.find(|alarm| alarm.symptom == Symptom::TrafficDrop)?;
        (missed || strongest.symptom == Symptom::TrafficDrop).then_some(drop.rise.windows.start)
    }
}

/// For each of the last windows of a first suspect that fell silent, the incidents' numbers.
fn last_windows(clusters: &[Cluster], windows: &Windows) -> HashMap<u64, Vec<usize>> {
    let (scopes, mut last) = (scopes(windows), HashMap::<_, Vec<_>>::default());
    for (number, cluster) in clusters.iter().enumerate() {
        let first = &cluster.blamed[0];
        if let Some(onset) = first.silent_from()
            && let Some(own) = scopes.get(&(first.service, NO_CALLEE))
        {
            for row in during(own[0], &(0..onset)).iter().rev().take(EXAMPLES) {
                last.entry(row.window).or_default().push(number);
            }
        }
    }
    last
}

/// Each incident's trace ids, best first.
pub(super) fn pick(
    clusters: &[Cluster],
    input: &Spans,
    windows: &Windows,
    judge: &Judge,
) -> Vec<Vec<String>> {
    let last = last_windows(clusters, windows);
    let best_of_part = |part: &Part| {
        let mut found = Vec::new();
        for trace in part.traces() {
            let window = windows.timeline.window(trace.start_ns);
            if let Some(number) = cluster_at(clusters, window) {
                let first = &clusters[number].blamed[0];
                let marked = fetched(trace.spans).filter(|span| {
                    first.concerns(span.service, span.callee) && first.shows(judge.marks(span))
                });
                let merit = marked.map(|span| Merit::Marked { charged_us: span.charged_us }).max();
                found.extend(merit.map(|merit| (number, Reverse(merit), trace.id)));
            }
            for &number in last.get(&window).into_iter().flatten() {
                if trace.spans.iter().any(|span| span.service == clusters[number].blamed[0].service)
                {
                    let merit = Merit::BeforeSilence { start_ns: trace.start_ns };
                    found.push((number, Reverse(merit), trace.id));
                }
            }
        }
        found.sort_unstable();
        let best = found.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.iter().take(EXAMPLES));
        best.copied().collect::<Vec<_>>()
    };
    let mut found: Vec<_> = input.parts().par_iter().flat_map_iter(best_of_part).collect();
    found.par_sort_unstable();

    let mut examples = vec![Vec::new(); clusters.len()];
    for (number, _, [high, low]) in found {
        if examples[number].len() < EXAMPLES {
            let high = if high == 0 { String::new() } else { format!("{high:016x}") };
            examples[number].push(format!("{high}{low:016x}"));
        }
    }
    examples
}
