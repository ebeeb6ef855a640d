//! What a classic profile found, for people and for scripts.

use std::cmp::Reverse;
use std::fmt::Write;

use gpu_core::cli::{Report, json};
use serde::Serialize;
use tracedebug::{Candidate, CaseFile, MOTIF_NAMES};

use super::report::{counted, moment};

/// Rows of the terminal's table. The JSON and the case file have them all.
const LISTED: usize = 10;

#[derive(Serialize)]
struct Suspect<'a> {
    service: &'a str,
}

/// An episode or a candidate, in the units that people use.
#[derive(Serialize)]
pub(super) struct Finding<'a> {
    #[serde(skip)]
    pub(super) run: &'a Candidate,
    pub(super) kind: &'static str,
    start_unix_s: f64,
    detected_unix_s: f64,
    end_unix_s: f64,
    pub(super) peak_ms: f64,
    pub(super) motifs: Vec<&'static str>,
    suspects: [Suspect<'a>; 1],
}

impl<'a> Finding<'a> {
    fn new(case: &'a CaseFile, kind: &'static str, run: &'a Candidate) -> Self {
        let unix_s = |window: u64| (window * u64::from(case.parameters().window_ms)) as f64 / 1e3;
        let fired = (0..).zip(MOTIF_NAMES).filter(|(bit, _)| run.motifs >> bit & 1 == 1);
        Self {
            run,
            kind,
            start_unix_s: unix_s(run.start_window),
            detected_unix_s: unix_s(run.end_window),
            end_unix_s: unix_s(run.end_window),
            peak_ms: (run.peak_norm as f64 / 65.536).round() / 1e3,
            motifs: fired.map(|(_, name)| name).collect(),
            suspects: [Suspect { service: &case.entity_names()[run.entity as usize] }],
        }
    }

    pub(super) fn service(&self) -> &'a str {
        self.suspects[0].service
    }

    pub(super) fn start(&self) -> jiff::Timestamp {
        moment(self.start_unix_s as u64 * 1000)
    }

    pub(super) fn seconds(&self) -> f64 {
        self.end_unix_s - self.start_unix_s
    }

    fn line(&self) -> String {
        let (start, seconds, service) =
            (self.start(), self.seconds(), self.service().escape_debug());
        format!("{start}  {seconds:>8.1}  {:>10.1}  {:<24}  {service}", self.peak_ms, self.kind)
    }
}

/// The episodes, or the candidates if the analysis stopped at those, by entity and time.
pub(super) fn runs(case: &CaseFile) -> impl Iterator<Item = (&'static str, &Candidate)> {
    let candidates = if case.parameters().evidence_only { case.candidates() } else { &[] };
    let episodes =
        case.episodes().iter().map(|episode| (episode.kind().name(), episode.evidence()));
    candidates.iter().map(|run| ("candidate", run)).chain(episodes)
}

/// The `most` runs with the highest peaks, highest first.
pub(super) fn findings(case: &CaseFile, most: usize) -> Vec<Finding<'_>> {
    let mut runs: Vec<_> = runs(case).collect();
    runs.sort_unstable_by_key(|(_, run)| (Reverse(run.peak_norm), run.first_row));
    runs.into_iter().take(most).map(|(kind, run)| Finding::new(case, kind, run)).collect()
}

pub(super) fn summary(case: &CaseFile) -> String {
    let noun = if case.parameters().evidence_only { "candidate" } else { "episode" };
    format!(
        "{} from {}: {}",
        counted(case.counts().events.into(), "span"),
        counted(case.counts().entities.into(), "service"),
        counted(runs(case).count() as u64, noun),
    )
}

pub(super) fn analysis(case: &CaseFile, as_json: bool) -> Report {
    let key = if case.parameters().evidence_only { "candidates" } else { "incidents" };
    let findings = findings(case, if as_json { usize::MAX } else { LISTED });
    let (counts, digest) = (case.counts(), case.digest());
    let mut text = summary(case) + "\n";
    if !findings.is_empty() {
        let _ = writeln!(
            text,
            "{:<20}  {:>8}  {:>10}  {:<24}  service",
            "start", "seconds", "peak ms", "kind"
        );
    }
    text.extend(findings.iter().take(LISTED).map(|finding| finding.line() + "\n"));
    if let Some(more @ 1..) = runs(case).count().checked_sub(LISTED) {
        let _ = writeln!(text, "... and {more} more; --json lists them all");
    }
    let _ = write!(text, "digest {digest}");
    Report::new(json!({ "digest": digest, "counts": counts, key: findings }), text)
}
