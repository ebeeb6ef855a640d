//! The learned pipeline's settings and findings, and their case file.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::alarms::{self, Raised, Symptom};
use super::explain::Context;
use super::windows::{self, Windows};
use super::{Percentiles, class_parts, incidents, norms, periods, traffic};
use crate::chain::{self, Chain, LEARNED, Link};
use crate::digest::Digest;
use crate::gpu::params::{PERIODS, PRECISION_BITS, STALL_FACTOR, SignalWindow};
use crate::spans::{Call, Spans};

/// The settings of the learned detectors. The case file records and binds all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The length of a window. Windows are aligned to time zero.
    pub window_ms: u32,
    /// The evidence that raises an alarm: the natural logarithm of a likelihood ratio.
    pub threshold: u16,
    /// A span is slow only if it is at least this much over its usual median.
    pub margin_us: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { window_ms: 1000, threshold: 16, margin_us: 10_000 }
    }
}

/// One detector's finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Alarm {
    /// What was seen.
    pub symptom: Symptom,
    /// Whether it was seen between services, and not in one.
    pub network: bool,
    /// The service, or the caller. `None` stands for all callers of the callee.
    pub service: Option<String>,
    /// For the network, the callee. `None` stands for all callees of the caller.
    pub callee: Option<String>,
    /// The onset.
    pub start_unix_ms: u64,
    /// When the evidence first sufficed.
    pub detected_unix_ms: u64,
    /// When the evidence stopped growing.
    pub end_unix_ms: u64,
    /// A thousand times the natural logarithm of the likelihood ratio, at the end.
    pub evidence_millinats: u64,
    /// The traces observed in that time, once for each link; for a drop, those expected.
    pub traces: u64,
    /// Those that had the symptom; for a drop, those missing.
    pub affected: u64,
}

/// An operation's own time, or its network time to one callee, before and after an onset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Operation {
    /// The service that records it.
    pub service: String,
    /// Its name.
    pub name: String,
    /// The callee, if the time is the network's.
    pub callee: Option<String>,
    /// In the baseline, or else in the input's calmest period, if there were enough spans.
    pub before: Option<Percentiles>,
    /// During the suspect's strongest alarm.
    pub after: Percentiles,
}

/// A service that may have caused an incident.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// Its name.
    pub service: String,
    /// Its share of the alarms' evidence.
    pub evidence_millinats: u64,
    /// What those alarms saw, strongest first.
    pub symptoms: Vec<Symptom>,
    /// The alarm that adds most.
    pub alarm: Alarm,
    /// For the first three suspects, the operation in which that alarm shows most.
    pub operation: Option<Operation>,
}

/// Alarms that overlap or follow closely, and their likely cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// The earliest onset.
    pub start_unix_ms: u64,
    /// When the evidence first sufficed.
    pub detected_unix_ms: u64,
    /// The latest end.
    pub end_unix_ms: u64,
    /// The sum over the alarms.
    pub evidence_millinats: u64,
    /// Likeliest cause first. There is at least one.
    pub suspects: Vec<Suspect>,
    /// The services that call the first suspect, directly or not, nearest first.
    pub affected_callers: Vec<String>,
    /// Ids of traces that show the incident, as 32 hex digits, or 16 if the rest are zeros.
    /// For a first suspect that fell silent, they are the last that passed through it.
    pub example_traces: Vec<String>,
    /// In order of onset.
    pub alarms: Vec<Alarm>,
}

/// What the learned detectors found, which anyone with the spans can recompute.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    parameters: serde_json::Value,
    counts: serde_json::Value,
    settings: Settings,
    chain: Chain,
    services: Vec<String>,
    calls: Vec<Call>,
    windows: Windows,
    incidents: Vec<Incident>,
    untaught: Vec<(String, String)>,
}

/// Every constant that the findings depend on.
fn detectors() -> Digest {
    use alarms::{DETECTORS, LONGEST_GAP, PRIOR_TRACES, WINDOW_WEIGHT};
    use norms::{END_SAMPLES, LATENCY_SAMPLES, PERIOD_DOUBT, SHAPE_SAMPLES, TAIL_PERCENT};
    Digest::of_json(&(
        (chain::FORMAT, chain::VERSION, PERIODS, PRECISION_BITS, STALL_FACTOR),
        (LATENCY_SAMPLES, PERIOD_DOUBT, SHAPE_SAMPLES, TAIL_PERCENT, windows::LONGEST_PAUSE),
        (DETECTORS, traffic::DROP_FACTOR, LONGEST_GAP, PRIOR_TRACES, WINDOW_WEIGHT),
        (END_SAMPLES, periods::END_PARTS, incidents::MERGE_GAP, incidents::CALLER_PERCENT),
    ))
}

impl Diagnosis {
    pub(super) fn new(
        context: &Context,
        baseline: Option<&Spans>,
        windows: Windows,
        alarms: &[Raised],
        incidents: Vec<Incident>,
        untaught: &[u64],
    ) -> Self {
        let (stats, settings) = (context.input.stats(), *context.settings);
        let mut parameters = json!(settings);
        parameters["profile"] = LEARNED.into();
        let counts = json!({
            "spans": stats.records,
            "traces": stats.traces,
            "services": stats.services,
            "orphans": stats.orphans,
            "baseline_spans": baseline.map(|spans| spans.stats().records),
            "windows": windows.rows.len(),
            "alarms": alarms.len(),
        });
        let alarms: Vec<Alarm> = alarms.iter().map(|alarm| context.alarm(alarm)).collect();
        let mut chain = Chain::new(context.input.digest());
        chain.append("baseline", Digest::of_json(&baseline.map(Spans::digest)));
        chain.append("parameters", Digest::of_json(&parameters));
        chain.append("detectors", detectors());
        chain.append("norms", context.norms.digest());
        chain.append("windows", windows.digest());
        chain.append("alarms", Digest::of_json(&alarms));
        chain.append("incidents", Digest::of_json(&incidents));
        let (services, calls) = (context.services.names.clone(), context.calls.to_vec());
        let names = |&class: &u64| {
            let [service, operation, _] = class_parts(class).map(usize::from);
            (services[service].clone(), context.input.operations()[operation].clone())
        };
        let mut untaught: Vec<_> = untaught.iter().map(names).collect();
        untaught.dedup();
        Self { parameters, counts, settings, chain, services, calls, windows, incidents, untaught }
    }

    /// Most evidence first.
    pub fn incidents(&self) -> &[Incident] {
        &self.incidents
    }

    /// The last link, which stands for the whole case.
    pub fn digest(&self) -> Digest {
        self.chain.digest()
    }

    /// Eight links from the input to the incidents.
    pub fn chain(&self) -> &[Link] {
        self.chain.links()
    }

    /// The settings used.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The input's services, and then those that only the baseline has.
    pub fn services(&self) -> &[String] {
        &self.services
    }

    /// The service graph. Calls that only the baseline has are counted as 0.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// Service and name of each operation that the baseline has too little of. Its limit comes from
    /// the input, so it passes as normal if it is slow throughout.
    pub fn operations_without_baseline(&self) -> &[(String, String)] {
        &self.untaught
    }

    /// The rows that the detectors read, by service, callee and window.
    pub fn windows(&self) -> impl Iterator<Item = &SignalWindow> {
        self.windows.rows.iter()
    }

    /// The case file's bytes: JSON whose numbers are all integers.
    pub fn to_json(&self) -> Vec<u8> {
        let mut json = Vec::new();
        self.write_json(&mut json).expect("plain data serialises");
        json
    }

    /// Writes those bytes in small pieces, without holding them all.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut out, self)?;
        out.write_all(b"\n")
    }
}

impl Serialize for Diagnosis {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut file = self.chain.open_file(serializer, &self.parameters, &self.counts)?;
        file.serialize_entry("services", &self.services)?;
        file.serialize_entry("incidents", &self.incidents)?;
        file.end()
    }
}
