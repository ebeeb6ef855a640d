//! The page of a classic profile.

use std::io::{self, Write};

use tracedebug::{Call, CaseFile, Window};

use super::{LISTED, Page, Picture, Row, Rows, label};
use crate::cli::classic::{Finding, findings, runs, summary};

fn rows<'a>(case: &'a CaseFile, windows: &'a [Window]) -> Rows<'a> {
    let mut marked =
        runs(case).flat_map(|(_, run)| run.first_row..run.first_row + run.rows).peekable();
    Box::new(windows.iter().zip(0..).map(move |(row, place)| Row {
        window: row.window,
        service: row.entity as u16,
        link: false,
        observed: row.count,
        marked: marked.next_if_eq(&place).map_or(0, |_| row.count),
    }))
}

fn picture<'a>(
    case: &'a CaseFile,
    calls: &'a [Call],
    windows: &'a [Window],
    found: &[Finding<'a>],
) -> Picture<'a> {
    let incidents = found
        .iter()
        .map(|finding| (finding.run.start_window..finding.run.end_window, vec![finding.service()]));
    Picture {
        services: case.entity_names(),
        calls,
        window_ms: case.parameters().window_ms.into(),
        rows: Box::new(|| rows(case, windows)),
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
    calls: &[Call],
    windows: &[Window],
) -> io::Result<()> {
    let found = findings(case, LISTED);
    let page = Page {
        headline: &summary(case),
        summary: "A classic profile compares every service with one fixed baseline, and does not \
                  rank causes",
        warnings: &[],
        found: runs(case).count(),
        picture: picture(case, calls, windows, &found),
        digest: case.digest(),
    };
    page.write(out, |out| {
        writeln!(out, "<h2>Findings, highest peak first</h2><table>")?;
        writeln!(out, "<tr><th><th>Service<th>Kind<th>Onset<th>Seconds<th>Peak, ms<th>Motifs")?;
        for (finding, number) in found.iter().zip(1..) {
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
