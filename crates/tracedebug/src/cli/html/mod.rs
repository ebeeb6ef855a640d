//! The report as one HTML page, with no script and nothing to fetch.

mod graph;
mod timeline;

use std::cmp::Reverse;
use std::fmt;
use std::io::{self, Write};

use tracedebug::{Diagnosis, Incident, Percentiles};

use super::report::{finding, measured, milliseconds, moment, period};

/// The most incidents, and suspects and alarms of each, on the page.
const LISTED: usize = 50;
/// The most services in a picture.
const DRAWN: usize = 60;
/// The most characters of a name in a picture.
const LABEL_CHARS: usize = 28;

/// Text from the spans, which prints so that it stays text in an element or an attribute.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            _ if c.is_control() => f.write_str("\u{fffd}"),
            _ => write!(f, "{c}"),
        })
    }
}

/// A name cut to fit a picture.
fn label(name: &str) -> String {
    match name.char_indices().nth(LABEL_CHARS) {
        Some((end, _)) => format!("{}…", Text(&name[..end])),
        None => Text(name).to_string(),
    }
}

/// The services that are drawn: suspects in order, then their callers, then the busiest.
fn drawn_services(case: &Diagnosis) -> Vec<u16> {
    let mut traces = vec![0; case.services().len()];
    case.windows().for_each(|row| traces[usize::from(row.service)] += u64::from(row.traces));
    let incidents = case.incidents().iter().take(LISTED);
    let suspects =
        incidents.clone().flat_map(|i| i.suspects.iter().map(|suspect| &suspect.service));
    let callers = incidents.flat_map(|incident| &incident.affected_callers);
    let mut ranks = foldhash::HashMap::default();
    for (rank, name) in suspects.chain(callers).enumerate() {
        ranks.entry(name).or_insert(rank);
    }
    let mut services: Vec<u16> = (0..traces.len() as u16).collect();
    services.sort_by_key(|&service| {
        let rank = ranks.get(&case.services()[usize::from(service)]);
        (rank.copied().unwrap_or(usize::MAX), Reverse(traces[usize::from(service)]))
    });
    services.truncate(DRAWN);
    services
}

pub(super) fn write(out: &mut dyn Write, case: &Diagnosis, summary: &str) -> io::Result<()> {
    let headline = case.incidents().first().map_or("No incident".into(), |incident| {
        format!("Likely cause: {}", incident.suspects[0].service)
    });
    write!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{headline}</title>\n<style>\n{style}</style>\n<h1>{headline}</h1>\n<p>{summary}.</p>\n",
        headline = Text(&headline),
        style = include_str!("style.css"),
        summary = Text(summary),
    )?;
    let services = drawn_services(case);
    if services.len() < case.services().len() || case.incidents().len() > LISTED {
        writeln!(
            out,
            "<p class=\"note\">At most {DRAWN} services are drawn, and {LISTED} incidents described.</p>"
        )?;
    }
    timeline::write(out, case, &services)?;
    if !case.incidents().is_empty() {
        writeln!(out, "<h2>Incidents</h2>")?;
    }
    for (found, number) in case.incidents().iter().take(LISTED).zip(1..) {
        incident(out, number, found)?;
    }
    graph::write(out, case, &services)?;
    writeln!(out, "<p class=\"note\">Case digest <code>{}</code></p>\n</html>", case.digest())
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
            Text(&finding(&suspect.alarm))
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
    writeln!(out, "<p>Example traces: <code>{}</code></p>", incident.example_traces.join(", "))?;
    writeln!(out, "<details><summary>Alarms ({})</summary><table>", incident.alarms.len())?;
    writeln!(out, "<tr><th>Onset<th>Detected<th>Evidence<th>Finding")?;
    for alarm in incident.alarms.iter().take(LISTED) {
        let [start, detected] = [alarm.start_unix_ms, alarm.detected_unix_ms].map(moment);
        let evidence = alarm.evidence_millinats / 1000;
        writeln!(out, "<tr><td>{start}<td>{detected}<td>{evidence}<td>{}", Text(&finding(alarm)))?;
    }
    writeln!(out, "</table></details></section>")
}
