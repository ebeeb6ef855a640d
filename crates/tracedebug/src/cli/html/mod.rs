//! The report as one HTML page, with no script and nothing to fetch.

pub(super) mod classic;
mod graph;
pub(super) mod learned;
mod timeline;

use std::cmp::Reverse;
use std::fmt;
use std::io::{self, Write};
use std::ops::Range;

use tracedebug::{Call, Digest};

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

/// What the timeline and the service graph show, whichever detectors ran.
struct Picture<'a> {
    services: &'a [String],
    calls: &'a [Call],
    window_ms: u64,
    /// Each call goes through the rows anew, so that none is held.
    rows: Box<dyn Fn() -> Rows<'a> + 'a>,
    /// The windows of each incident on the page, and its suspects, likeliest first.
    incidents: Vec<(Range<u64>, Vec<&'a str>)>,
    callers: Vec<&'a str>,
    slow_links: foldhash::HashSet<(&'a str, &'a str)>,
    /// What red means in the timeline, and what the graph's colours do.
    legends: [&'static str; 2],
}

type Rows<'a> = Box<dyn Iterator<Item = Row> + 'a>;

/// What one window saw of a service, or of a link into it.
struct Row {
    window: u64,
    service: u16,
    link: bool,
    observed: u32,
    marked: u32,
}

impl Picture<'_> {
    /// The services that are drawn: suspects in order, then their callers, then the busiest.
    fn drawn_services(&self) -> Vec<u16> {
        let mut observed = vec![0; self.services.len()];
        (self.rows)().for_each(|row| observed[usize::from(row.service)] += u64::from(row.observed));
        let suspects = self.incidents.iter().flat_map(|(_, suspects)| suspects);
        let mut ranks = foldhash::HashMap::default();
        for (rank, &name) in suspects.chain(&self.callers).enumerate() {
            ranks.entry(name).or_insert(rank);
        }
        let mut services: Vec<u16> = (0..observed.len() as u16).collect();
        services.sort_by_key(|&service| {
            let rank = ranks.get(&*self.services[usize::from(service)]);
            (rank.copied().unwrap_or(usize::MAX), Reverse(observed[usize::from(service)]))
        });
        services.truncate(DRAWN);
        services
    }
}

struct Page<'a> {
    headline: &'a str,
    summary: &'a str,
    warnings: &'a [String],
    /// How many incidents there are, on the page or not.
    found: usize,
    picture: Picture<'a>,
    digest: Digest,
}

impl Page<'_> {
    /// `describe` writes the incidents, each with the id `incident-N`.
    fn write(
        &self,
        out: &mut dyn Write,
        describe: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        write!(
            out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{headline}</title>\n<style>\n{style}</style>\n<h1>{headline}</h1>\n<p>{summary}.</p>\n",
            headline = Text(self.headline),
            style = include_str!("style.css"),
            summary = Text(self.summary),
        )?;
        for warning in self.warnings {
            writeln!(out, "<p class=\"warning\">Warning: {}.</p>", Text(warning))?;
        }
        let services = self.picture.drawn_services();
        if services.len() < self.picture.services.len() || self.found > LISTED {
            writeln!(
                out,
                "<p class=\"note\">At most {DRAWN} services are drawn, and {LISTED} incidents described.</p>"
            )?;
        }
        timeline::write(out, &self.picture, &services)?;
        if self.found > 0 {
            describe(out)?;
        }
        graph::write(out, &self.picture, &services)?;
        writeln!(out, "<p class=\"note\">Case digest <code>{}</code></p>\n</html>", self.digest)
    }
}
