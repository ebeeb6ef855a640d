//! The page of a classic profile.

use std::io::{self, Write};

use tracedebug::{CaseFile, Spans, Tables};

use super::{LISTED, Page, Picture, Row, label};
use crate::cli::classic::{Finding, findings, summary};

fn picture<'a>(
    case: &CaseFile,
    spans: &'a Spans,
    tables: &Tables,
    found: &[Finding<'a>],
) -> Picture<'a> {
    let rows = tables.windows.iter().map(|row| Row {
        window: row.window,
        service: row.entity as u16,
        link: false,
        observed: row.count,
        marked: 0,
    });
    let mut rows: Vec<Row> = rows.collect();
    for Finding { run, .. } in found {
        let during = &mut rows[run.first_row as usize..][..run.rows as usize];
        during.iter_mut().for_each(|row| row.marked = row.observed);
    }
    let incidents = found
        .iter()
        .take(LISTED)
        .map(|finding| (finding.run.start_window..finding.run.end_window, vec![finding.service()]));
    Picture {
        services: spans.services(),
        calls: spans.calls(),
        window_ms: case.parameters().window_ms.into(),
        rows,
        incidents: incidents.collect(),
        callers: Vec::new(),
        slow_links: foldhash::HashSet::default(),
        legends: [
            "Red is the share of a service's spans that start during its findings. Numbered bars \
             are those in the table.",
            "Red boxes are the services in the table.",
        ],
    }
}

pub(in crate::cli) fn write(
    out: &mut dyn Write,
    case: &CaseFile,
    spans: &Spans,
    tables: &Tables,
) -> io::Result<()> {
    let found = findings(case);
    let page = Page {
        headline: &summary(case, found.len()),
        summary: "A classic profile compares every service with one fixed baseline, and does not \
                  rank causes",
        warnings: &[],
        found: found.len(),
        picture: picture(case, spans, tables, &found),
        digest: case.digest(),
    };
    page.write(out, |out| {
        writeln!(out, "<h2>Findings, highest peak first</h2><table>")?;
        writeln!(out, "<tr><th><th>Service<th>Kind<th>Onset<th>Seconds<th>Peak, ms<th>Motifs")?;
        for (finding, number) in found.iter().take(LISTED).zip(1..) {
            writeln!(
                out,
                "<tr id=\"incident-{number}\"><th>{number}<td class=\"figure\">{}\
                 <td class=\"figure\">{}<td class=\"figure\">{}\
                 <td>{:.1}<td>{:.1}<td class=\"note\">{}",
                label(finding.service()),
                finding.kind,
                finding.start(),
                finding.seconds(),
                finding.peak_ms,
                finding.motifs.join(", "),
            )?;
        }
        writeln!(out, "</table>")
    })
}
