//! Totals and incidents, for people and for scripts.

use std::fmt::Write;
use std::time::Duration;

use gpu_core::cli::{Report, json};
use serde_json::Value;
use tracedebug::{
    Alarm, Diagnosis, Incident, Operation, Percentiles, Spans, Stats, Suspect, Symptom,
};

/// Incidents, and suspects and callers of each, that the terminal shows. The JSON has them all.
const LISTED: usize = 5;
/// With fewer traces than this to learn from, few operations get a limit.
const FEW_TRACES: u64 = 20;
/// A window's evidence is capped, so in fewer windows than this a plain fault may raise no alarm.
const FEW_WINDOWS: usize = 5;

pub(super) fn stats(spans: &Spans) -> Report {
    let stats @ Stats { records, duplicates, traces, services, errors, orphans, .. } =
        spans.stats();
    let (operations, untimed) = (spans.count_service_operations(), stats.untimed);
    let text = format!(
        "{} in {}, from {} with {}\n{}, {}, {untimed} untimed, {} merged\n\
         {:.3?} of duration, of which {:.3?} is self time",
        counted(records, "span"),
        counted(traces, "trace"),
        counted(services, "service"),
        counted(operations as u64, "operation"),
        counted(errors, "error"),
        counted(orphans, "orphan"),
        counted(duplicates, "duplicate"),
        Duration::from_nanos_u128(stats.duration_ns),
        Duration::from_nanos_u128(stats.self_time_ns),
    );
    // JSON integers end at 64 bits, which is 584 years of nanoseconds.
    let sum = |ns: u128| u64::try_from(ns).map_or(json!(ns as f64), |ns| json!(ns));
    let fields = json!({
        "records": records,
        "duplicates": duplicates,
        "traces": traces,
        "services": services,
        "operations": operations,
        "errors": errors,
        "orphans": orphans,
        "repeated_ids": stats.repeated_ids,
        "untimed": untimed,
        "duration_ns": sum(stats.duration_ns),
        "self_time_ns": sum(stats.self_time_ns),
    });
    Report::new(fields, text)
}

/// Finding nothing must not pass for health where nothing could have been found.
pub(super) fn blind_spots(
    case: &Diagnosis,
    spans: &Spans,
    baseline: Option<&Spans>,
) -> Vec<String> {
    let mut warnings = Vec::new();
    let reference = baseline.unwrap_or(spans);
    if let traces @ ..FEW_TRACES = reference.stats().traces {
        warnings.push(format!("{} is too few to learn what is normal", counted(traces, "trace")));
    }
    let mut windows = foldhash::HashSet::default();
    if case.windows().all(|row| !windows.insert(row.window) || windows.len() < FEW_WINDOWS) {
        warnings.push(format!(
            "all traces start in {}, so a fault may be missed; give a longer export or a shorter --window-ms",
            counted(windows.len() as u64, "window"),
        ));
    }
    if let unknown @ [_, ..] = case.operations_without_baseline() {
        let name = |(service, operation): &(String, String)| format!("{service}: {operation}");
        warnings.push(format!(
            "the baseline has too little of {}, for which only a change within the input is seen: {:?}",
            counted(unknown.len() as u64, "operation"),
            unknown.iter().take(LISTED).map(name).collect::<Vec<_>>(),
        ));
    }
    warnings
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn summary(case: &Diagnosis, spans: &Spans, baseline: Option<&Spans>) -> String {
    let stats = spans.stats();
    let source = baseline.map_or("the input's calmest periods".into(), |baseline| {
        format!("a baseline of {}", counted(baseline.stats().traces, "trace"))
    });
    format!(
        "{} in {} of {} and {}, judged against {source}",
        counted(case.incidents().len() as u64, "incident"),
        counted(stats.traces, "trace"),
        counted(stats.records, "span"),
        counted(stats.services, "service"),
    )
}

pub(super) fn moment(unix_ms: u64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(unix_ms as i64).expect("no window ends after 2555")
}

pub(super) fn period(incident: &Incident) -> String {
    let after_start = |unix_ms: u64| (unix_ms - incident.start_unix_ms) as f64 / 1e3;
    format!(
        "from {} for {} s, evident after {} s",
        moment(incident.start_unix_ms),
        after_start(incident.end_unix_ms),
        after_start(incident.detected_unix_ms),
    )
}

pub(super) fn finding(alarm: &Alarm) -> String {
    let Alarm { traces, affected, .. } = alarm;
    let what = match alarm.symptom {
        Symptom::TrafficDrop => "expected traces are missing",
        Symptom::Errors => "traces fail",
        Symptom::Structure => "traces make unusual calls",
        Symptom::Stall => "traces are very slow",
        _ => "traces are slow",
    };
    let place = match (&alarm.service, &alarm.callee) {
        (Some(service), _) if !alarm.network => format!("in {service}"),
        (Some(caller), Some(callee)) => format!("between {caller} and {callee}"),
        (Some(caller), None) => format!("between {caller} and its callees"),
        (None, callee) => {
            format!("between {} and its callers", callee.as_deref().unwrap_or_default())
        }
    };
    format!("{affected} of {traces} {what} {place}")
}

/// A suspect's strongest alarm. If that is a caller's who misses it, its own drop comes first.
pub(super) fn findings(incident: &Incident, suspect: &Suspect) -> Vec<String> {
    let in_suspect = |alarm: &Alarm| alarm.service.as_ref() == Some(&suspect.service);
    let from_caller = !suspect.alarm.network && !in_suspect(&suspect.alarm);
    let mut drops = incident.alarms.iter().filter(|alarm| alarm.symptom == Symptom::TrafficDrop);
    let own = drops.find(|alarm| from_caller && in_suspect(alarm));
    own.into_iter().chain([&suspect.alarm]).map(finding).collect()
}

pub(super) fn milliseconds(us: u64) -> String {
    format!("{:.*}", if us < 1000 { 2 } else { usize::from(us < 100_000) }, us as f64 / 1e3)
}

pub(super) fn measured(operation: &Operation) -> String {
    match &operation.callee {
        Some(callee) => {
            format!("{}, network time from {} to {callee}", operation.name, operation.service)
        }
        None => format!("{}, self time in {}", operation.name, operation.service),
    }
}

fn describe(number: usize, incident: &Incident) -> Vec<String> {
    let first = &incident.suspects[0];
    let symptoms: Vec<_> = first.symptoms.iter().map(|symptom| symptom.name()).collect();
    let mut lines = vec![
        format!("{number}. {}: {}", first.service, symptoms.join(", ")),
        format!("   {}", period(incident)),
    ];
    lines.extend(findings(incident, first).iter().map(|finding| format!("   {finding}")));
    if let Some(operation) = &first.operation {
        let change = |of: fn(&Percentiles) -> u64| {
            let before =
                operation.before.as_ref().map_or("?".into(), |before| milliseconds(of(before)));
            format!("{before} -> {} ms", milliseconds(of(&operation.after)))
        };
        let (median, tail) = (change(|p| p.p50_us), change(|p| p.p95_us));
        lines.push(format!("   {}: p50 {median}, p95 {tail}", measured(operation)));
    }
    let others = incident.suspects[1..].iter().map(|suspect| &suspect.service).collect();
    for (title, names) in [
        ("other suspects", others),
        ("affected callers", incident.affected_callers.iter().collect()),
        ("example traces", incident.example_traces.iter().collect::<Vec<_>>()),
    ] {
        let shown: Vec<&str> = names.iter().take(LISTED).map(|name| name.as_str()).collect();
        let more = if names.len() > LISTED { ", ..." } else { "" };
        lines
            .extend((!names.is_empty()).then(|| format!("   {title}: {}{more}", shown.join(", "))));
    }
    lines
}

/// The case file counts whole milliseconds; scripts get seconds.
fn in_seconds(value: Value) -> Value {
    let field = |(key, value): (String, Value)| match (key.strip_suffix("_unix_ms"), value.as_u64())
    {
        (Some(stem), Some(ms)) if ms % 1000 == 0 => (format!("{stem}_unix_s"), json!(ms / 1000)),
        (Some(stem), Some(ms)) => (format!("{stem}_unix_s"), json!(ms as f64 / 1e3)),
        _ => (key, in_seconds(value)),
    };
    match value {
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        Value::Array(items) => items.into_iter().map(in_seconds).collect(),
        other => other,
    }
}

pub(super) fn diagnosis(case: &Diagnosis, summary: &str, warnings: &[String]) -> Report {
    let mut text = format!("{summary}\n\n");
    for (incident, number) in case.incidents().iter().take(LISTED).zip(1..) {
        for line in describe(number, incident) {
            // Names come from the spans, and must not steer the terminal.
            text.extend(line.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c }));
            text.push('\n');
        }
        text.push('\n');
    }
    if let Some(more @ 1..) = case.incidents().len().checked_sub(LISTED) {
        let _ = writeln!(text, "... and {more} more; --json and --html have them");
    }
    let _ = write!(text, "digest {}", case.digest());
    let mut file = json!(case);
    let (counts, incidents) = (file["counts"].take(), in_seconds(file["incidents"].take()));
    let fields = json!({
        "digest": case.digest(),
        "counts": counts,
        "incidents": incidents,
        "warnings": warnings,
    });
    Report::new(fields, text)
}
