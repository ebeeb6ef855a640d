//! Puts incidents in words and figures: operations, percentiles and callers.

use std::cmp::Reverse;

use foldhash::HashSet;
use rayon::prelude::*;

use super::alarms::{Raised, Symptom};
use super::cusum::ONE;
use super::incidents::{Blamed, Cluster, callers, cluster_at};
use super::windows::Windows;
use super::{
    Alarm, Incident, Judge, Norms, Operation, Percentiles, Services, Settings, Suspect, bin,
    class_parts, examples,
};
use crate::cpu::count::count;
use crate::cpu::fetched;
use crate::gpu::params::{BIN_BITS, NO_CALLEE, Span};
use crate::spans::{Call, Spans};

/// Suspects for which an operation is measured.
const MEASURED: usize = 3;

pub(super) struct Context<'a> {
    pub(super) input: &'a Spans,
    pub(super) norms: &'a Norms,
    pub(super) services: &'a Services,
    pub(super) calls: &'a [Call],
    pub(super) settings: &'a Settings,
}

/// A measured suspect's place among all, and a key of class, bin and whether the span was marked.
type Sample = (u32, u64);

fn millinats(evidence: i64) -> u64 {
    (i128::from(evidence) * 1000 / i128::from(ONE)) as u64
}

impl Context<'_> {
    /// The incidents, most evidence first.
    pub(super) fn explain(&self, clusters: &[Cluster], windows: &Windows) -> Vec<Incident> {
        if clusters.is_empty() {
            return Vec::new();
        }
        let judge = Judge::new(self.norms);
        let samples = count(&self.input.parts(), |part, keys: &mut Vec<Sample>| {
            for trace in part.traces() {
                let window = windows.timeline.window(trace.start_ns);
                let Some(number) = cluster_at(clusters, window) else { continue };
                for (rank, blamed) in clusters[number].blamed.iter().take(MEASURED).enumerate() {
                    if !blamed.strongest().rise.windows.contains(&window) {
                        continue;
                    }
                    let wanted = |span: &&Span| blamed.concerns(span.service, span.callee);
                    keys.extend(fetched(trace.spans).filter(wanted).map(|span| {
                        let key = span.class() << BIN_BITS | bin(span.charged_us);
                        let marked = blamed.shows(judge.marks(span));
                        ((number * MEASURED + rank) as u32, key << 1 | u64::from(marked))
                    }));
                }
            }
        });
        let start = |place: usize| samples.partition_point(|((n, _), _)| (*n as usize) < place);
        let describe = |(number, examples): (usize, Vec<String>)| {
            let of_rank = |rank| number * MEASURED + rank;
            let samples = std::array::from_fn(|rank| {
                &samples[start(of_rank(rank))..start(of_rank(rank + 1))]
            });
            self.incident(&clusters[number], samples, examples)
        };
        let examples = examples::pick(clusters, self.input, windows, &judge);
        let mut incidents: Vec<_> = examples.into_par_iter().enumerate().map(describe).collect();
        incidents.sort_by_key(|incident| Reverse(incident.evidence_millinats));
        incidents
    }

    fn incident(
        &self,
        cluster: &Cluster,
        samples: [&[(Sample, u32)]; MEASURED],
        example_traces: Vec<String>,
    ) -> Incident {
        let alarms: Vec<Alarm> = cluster.alarms.iter().map(|alarm| self.alarm(alarm)).collect();
        let suspect = |(rank, blamed): (usize, &Blamed)| {
            let mut symptoms: Vec<Symptom> = Vec::new();
            for (_, alarm) in &blamed.shares {
                symptoms.extend(Some(alarm.symptom).filter(|symptom| !symptoms.contains(symptom)));
            }
            Suspect {
                service: self.services.names[usize::from(blamed.service)].clone(),
                evidence_millinats: millinats(blamed.score),
                symptoms,
                alarm: self.alarm(blamed.strongest()),
                operation: samples.get(rank).and_then(|samples| self.operation(samples)),
            }
        };
        let unix_ms = |window: u64| window * u64::from(self.settings.window_ms);
        Incident {
            start_unix_ms: unix_ms(cluster.windows.start),
            detected_unix_ms: alarms
                .iter()
                .map(|alarm| alarm.detected_unix_ms)
                .fold(u64::MAX, u64::min),
            end_unix_ms: unix_ms(cluster.windows.end),
            evidence_millinats: alarms.iter().map(|alarm| alarm.evidence_millinats).sum(),
            suspects: cluster.blamed.iter().enumerate().map(suspect).collect(),
            affected_callers: self.upstream(cluster.blamed[0].service),
            example_traces,
            alarms,
        }
    }

    pub(super) fn alarm(&self, raised: &Raised) -> Alarm {
        let Raised { scope: (from, to), symptom, ref rise, traces, affected } = *raised;
        let unix_ms = |window: u64| window * u64::from(self.settings.window_ms);
        Alarm {
            symptom,
            network: to != NO_CALLEE,
            service: self.services.name(from),
            callee: self.services.name(to),
            start_unix_ms: unix_ms(rise.windows.start),
            detected_unix_ms: unix_ms(rise.detected.unwrap_or(rise.windows.end)),
            end_unix_ms: unix_ms(rise.windows.end),
            evidence_millinats: millinats(rise.peak),
            traces,
            affected,
        }
    }

    /// Of the classes that a suspect's strongest alarm covers, the one with most marked spans.
    fn operation(&self, samples: &[(Sample, u32)]) -> Option<Operation> {
        let class = |&((_, key), _): &(Sample, u32)| key >> (BIN_BITS + 1);
        let marked = |bins: &[(Sample, u32)]| -> u64 {
            bins.iter().map(|&((_, key), count)| (key & 1) * u64::from(count)).sum()
        };
        let classes = samples.chunk_by(|a, b| class(a) == class(b));
        let bins = classes.max_by_key(|bins| (marked(bins), bins.len()))?;
        let [service, operation, callee] = class_parts(class(&bins[0]));
        Some(Operation {
            service: self.services.name(service)?,
            name: self.input.operations()[usize::from(operation)].clone(),
            callee: self.services.name(callee),
            before: self.norms.usual(class(&bins[0])),
            after: Percentiles::of(bins.iter().map(|&((_, key), count)| (key >> 1, count))),
        })
    }

    /// The services that call this one, directly or not, nearest first.
    fn upstream(&self, service: u16) -> Vec<String> {
        let (mut found, mut seen, mut done) = (vec![service], HashSet::from_iter([service]), 0);
        while let Some(&callee) = found.get(done) {
            found.extend(callers(self.calls, callee).filter(|&caller| seen.insert(caller)));
            done += 1;
        }
        found[1..].iter().filter_map(|&caller| self.services.name(caller)).collect()
    }
}
