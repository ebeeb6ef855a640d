//! The page of the learned detectors.

use std::io::{self, Write};

use tracedebug::{Diagnosis, Incident, Percentiles, SignalWindow};

use super::{LISTED, Page, Picture, Row, Text, label};
use crate::cli::report::{finding, findings, measured, milliseconds, moment, period};

fn picture(case: &Diagnosis) -> Picture<'_> {
    let window_ms = u64::from(case.settings().window_ms);
    let listed = || case.incidents().iter().take(LISTED);
    let row = |row: &SignalWindow| Row {
        window: row.window,
        service: row.callee().unwrap_or(row.service),
        link: row.callee().is_some(),
        observed: row.traces,
        marked: row.slow.max(row.failed).max(row.odd),
    };
    let incidents = listed().map(|found| {
        let suspects = found.suspects.iter().map(|suspect| &*suspect.service).collect();
        (found.start_unix_ms / window_ms..found.end_unix_ms / window_ms, suspects)
    });
    Picture {
        services: case.services(),
        calls: case.calls(),
        window_ms,
        rows: Box::new(move || Box::new(case.windows().map(row))),
        incidents: incidents.collect(),
        callers: listed().flat_map(|found| &found.affected_callers).map(String::as_str).collect(),
        slow_links: (listed().flat_map(|found| &found.alarms))
            .filter_map(|alarm| alarm.service.as_deref().zip(alarm.callee.as_deref()))
            .collect(),
        legends: [
            "Red is the share of traces that are slow, failed or unusual in a service or on the way \
             into it. Numbered bars are incidents.",
            "Red boxes are first suspects, amber ones the others. Red arrows are slow links; dashed \
             ones are only in the baseline.",
        ],
    }
}

pub(in crate::cli) fn write(
    out: &mut dyn Write,
    case: &Diagnosis,
    summary: &str,
    warnings: &[String],
) -> io::Result<()> {
    let headline = &case.incidents().first().map_or("No incident".into(), |incident| {
        format!("Likely cause: {}", incident.suspects[0].service)
    });
    let (found, digest) = (case.incidents().len(), case.digest());
    Page { headline, summary, warnings, found, picture: picture(case), digest }.write(out, |out| {
        writeln!(out, "<h2>Incidents</h2>")?;
        let mut listed = case.incidents().iter().take(LISTED).zip(1..);
        listed.try_for_each(|(found, number)| incident(out, number, found))
    })
}

fn incident(out: &mut dyn Write, number: usize, incident: &Incident) -> io::Result<()> {
    let first = Text(&incident.suspects[0].service);
    writeln!(
        out,
        "<section id=\"incident-{number}\"><h3>{number}. {first}</h3><p>Lasts {}.</p>",
        period(incident)
    )?;
    writeln!(
        out,
        "<table><tr><th>Suspect<th>Evidence<th>Finding<th>p50, ms<th>p95, ms<th>p99, ms"
    )?;
    for suspect in incident.suspects.iter().take(LISTED) {
        let (name, evidence) = (label(&suspect.service), suspect.evidence_millinats / 1000);
        write!(
            out,
            "<tr><td class=\"figure\">{name}<td>{evidence}<td>{}",
            Text(&findings(incident, suspect).join("; "))
        )?;
        let Some(operation) = &suspect.operation else { continue };
        write!(out, "<div class=\"note\">{}</div>", Text(&measured(operation)))?;
        let figures = |p: Percentiles| [p.p50_us, p.p95_us, p.p99_us].map(milliseconds);
        let before = operation.before.map_or(["?"; 3].map(String::from), figures);
        for (before, after) in before.iter().zip(figures(operation.after)) {
            write!(out, "<td class=\"figure\">{before} → {after}")?;
        }
    }
    writeln!(out, "</table>")?;
    if !incident.affected_callers.is_empty() {
        writeln!(out, "<p>Affected callers: {}</p>", Text(&incident.affected_callers.join(", ")))?;
    }
    if !incident.example_traces.is_empty() {
        let ids = incident.example_traces.join(", ");
        writeln!(out, "<p>Example traces: <code>{ids}</code></p>")?;
    }
    writeln!(out, "<details><summary>Alarms ({})</summary><table>", incident.alarms.len())?;
    writeln!(out, "<tr><th>Onset<th>Detected<th>Evidence<th>Finding")?;
    for alarm in incident.alarms.iter().take(LISTED) {
        let [start, detected] = [alarm.start_unix_ms, alarm.detected_unix_ms].map(moment);
        let evidence = alarm.evidence_millinats / 1000;
        writeln!(out, "<tr><td>{start}<td>{detected}<td>{evidence}<td>{}", Text(&finding(alarm)))?;
    }
    writeln!(out, "</table></details></section>")
}
