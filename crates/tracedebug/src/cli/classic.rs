//! What a classic profile found, for people and for scripts.

use std::cmp::Reverse;
use std::fmt::Write;

use gpu_core::cli::{Report, json};
use serde::Serialize;
use tracedebug::{Candidate, CaseFile, MOTIF_NAMES};

/// Rows of the terminal's table. The JSON and the case file have them all.
const LISTED: usize = 10;

#[derive(Serialize)]
struct Suspect<'a> {
    service: &'a str,
}

/// An episode or a candidate, in the units that people use.
#[derive(Serialize)]
struct Finding<'a> {
    kind: &'static str,
    start_unix_s: f64,
    detected_unix_s: f64,
    end_unix_s: f64,
    peak_ms: f64,
    motifs: Vec<&'static str>,
    suspects: [Suspect<'a>; 1],
}

impl<'a> Finding<'a> {
    fn new(case: &'a CaseFile, kind: &'static str, run: &Candidate) -> Self {
        let unix_s = |window: u64| (window * u64::from(case.parameters().window_ms)) as f64 / 1e3;
        let fired = (0..).zip(MOTIF_NAMES).filter(|(bit, _)| run.motifs >> bit & 1 == 1);
        Self {
            kind,
            start_unix_s: unix_s(run.start_window),
            detected_unix_s: unix_s(run.end_window),
            end_unix_s: unix_s(run.end_window),
            peak_ms: (run.peak_norm as f64 / 65.536).round() / 1e3,
            motifs: fired.map(|(_, name)| name).collect(),
            suspects: [Suspect { service: &case.entity_names()[run.entity as usize] }],
        }
    }

    fn line(&self) -> String {
        let start =
            jiff::Timestamp::from_second(self.start_unix_s as i64).expect("a start precedes 2555");
        let (seconds, service) = (self.end_unix_s - self.start_unix_s, self.suspects[0].service);
        format!(
            "{start}  {seconds:>8.1}  {:>10.1}  {:<24}  {}",
            self.peak_ms,
            self.kind,
            service.escape_debug()
        )
    }
}

pub(super) fn analysis(case: &CaseFile) -> Report {
    let (key, noun, mut runs): (_, _, Vec<_>) = if case.parameters().evidence_only {
        (
            "candidates",
            "candidates",
            case.candidates().iter().map(|run| ("candidate", run)).collect(),
        )
    } else {
        let episodes =
            case.episodes().iter().map(|episode| (episode.kind().name(), episode.evidence()));
        ("incidents", "episodes", episodes.collect())
    };
    runs.sort_by_key(|(_, run)| Reverse(run.peak_norm));
    let findings: Vec<_> =
        runs.into_iter().map(|(kind, run)| Finding::new(case, kind, run)).collect();

    let (counts, digest) = (case.counts(), case.digest());
    let mut text = format!(
        "{} spans from {} services: {} {noun}\n",
        counts.events,
        counts.entities,
        findings.len()
    );
    if !findings.is_empty() {
        let _ = writeln!(
            text,
            "{:<20}  {:>8}  {:>10}  {:<24}  service",
            "start", "seconds", "peak ms", "kind"
        );
    }
    text.extend(findings.iter().take(LISTED).map(|finding| finding.line() + "\n"));
    if findings.len() > LISTED {
        let _ = writeln!(text, "... and {} more; --json lists them all", findings.len() - LISTED);
    }
    let _ = write!(text, "digest {digest}");
    Report::new(json!({ "digest": digest, "counts": counts, key: findings }), text)
}
