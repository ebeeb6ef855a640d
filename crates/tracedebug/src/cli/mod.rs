//! The command line.

mod classic;
mod dump;
mod example;
mod html;
mod input;
mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::value_parser;
use gpu_core::Job;
use gpu_core::cli::{Common, Failure, Report, Session, json};
use gpu_core::files::{self, Draft, FileError};
use input::{Evidence, SpanFiles};
use tracedebug::{Analyzer, CaseFile, Claim, Error, Parameters, Profile, Settings, Spans};

const LEARNED: &str = "Learned detectors";
const CLASSIC: &str = "Classic profiles";

/// Names the faulty service in distributed traces, with a case file that anyone can replay
#[derive(clap::Parser)]
#[command(version)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Find what broke, when, and in which service
    Analyze(Analyze),
    /// Recompute a case file from its spans
    Verify {
        /// The case file
        #[arg(value_name = "CASE.json")]
        case: PathBuf,
        #[command(flatten)]
        evidence: Evidence,
    },
    /// Count spans, traces and services, and sum their times
    Stats(SpanFiles),
    /// Write small span files to try the other commands on
    Example {
        /// The folder to write them in
        dir: PathBuf,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Detectors {
    /// Learns what is normal for each operation, and ranks the causes of each incident
    Learned,
    /// Classic: sixteen motifs against one fixed baseline
    D16,
    /// Classic, at four scales
    D64,
    /// Classic, at eight scales
    D128,
    /// Classic, at thirteen scales, less the last three detectors
    D205,
}

#[derive(clap::Args)]
pub(crate) struct Analyze {
    #[command(flatten)]
    evidence: Evidence,
    /// Write the case file here
    #[arg(long, value_name = "CASE.json")]
    out: Option<PathBuf>,
    /// Write a report with a timeline and the service graph here
    #[arg(long, value_name = "REPORT.html")]
    html: Option<PathBuf>,
    /// The detectors
    #[arg(long, value_enum, ignore_case = true, default_value = "learned")]
    profile: Detectors,
    /// The length of a window
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Settings::default().window_ms)]
    window_ms: u32,
    /// Write the stage tables into this folder, as CSV
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,

    /// The evidence that raises an alarm; less is more sensitive [default: 16]
    #[arg(long, value_name = "NATS", help_heading = LEARNED)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    threshold: Option<u16>,
    /// The least excess over an operation's median that counts as slow [default: 10000]
    #[arg(long, value_name = "US", help_heading = LEARNED)]
    margin_us: Option<u32>,

    /// The mean self time that counts as normal [default: 1000]
    #[arg(long, value_name = "US", help_heading = CLASSIC)]
    baseline_us: Option<u32>,
    /// After more empty windows than this, a service starts afresh [default: 30]
    #[arg(long, value_name = "WINDOWS", help_heading = CLASSIC)]
    max_gap: Option<u32>,
    /// List the suspicious runs of windows, without naming episodes
    #[arg(long, help_heading = CLASSIC)]
    evidence_only: bool,
}

impl Command {
    pub(crate) fn run(&self, session: &Session) -> Result<Report, Failure> {
        match self {
            Self::Analyze(analyze) => analyze.run(session),
            Self::Verify { case, evidence } => verify(case, evidence, session),
            Self::Stats(input) => Ok(report::stats(&input.read(session)?)),
            Self::Example { dir } => example::write(dir),
        }
    }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Backend(_) | Error::Rejected(_) => Failure::job(error),
        _ => Failure::input(error),
    }
}

fn analyzer(session: &Session, job: Job) -> Result<Analyzer, Failure> {
    Analyzer::new(&session.backend(job)?).map_err(failure)
}

fn diagnosis_job(spans: &Spans, baseline: Option<&Spans>) -> Job {
    Analyzer::diagnosis_job(baseline.into_iter().chain([spans]).map(Spans::len).sum())
}

/// Fails if an option was given that the chosen detectors would not use.
fn refuse_given(options: &[(&str, bool)], owner: &str) -> Result<(), Failure> {
    match options.iter().find(|&&(_, given)| given) {
        Some((name, _)) => Err(Failure::input(format!("--{name} works only with {owner}"))),
        None => Ok(()),
    }
}

impl Analyze {
    fn run(&self, session: &Session) -> Result<Report, Failure> {
        let dumps = self.dump.iter().flat_map(|dir| dump::FILES.map(|name| dir.join(name)));
        let outputs: Vec<PathBuf> =
            dumps.chain(self.out.clone()).chain(self.html.clone()).collect();
        for (place, output) in outputs.iter().enumerate() {
            self.evidence.protect(output)?;
            let absolute = |path: &PathBuf| std::path::absolute(path).ok();
            if outputs[..place].iter().any(|other| absolute(other) == absolute(output)) {
                return Err(Failure::input("two outputs have this name").in_file(output));
            }
        }
        let profile = match self.profile {
            Detectors::Learned => return self.learned(session),
            Detectors::D16 => Profile::D16,
            Detectors::D64 => Profile::D64,
            Detectors::D128 => Profile::D128,
            Detectors::D205 => Profile::D205,
        };
        Ok(classic::analysis(&self.classic(profile, session)?, session.prints_json()))
    }

    fn learned(&self, session: &Session) -> Result<Report, Failure> {
        let others = [
            ("baseline-us", self.baseline_us.is_some()),
            ("max-gap", self.max_gap.is_some()),
            ("evidence-only", self.evidence_only),
        ];
        refuse_given(&others, "a classic profile, such as --profile d16")?;
        let usual = Settings::default();
        let settings = Settings {
            window_ms: self.window_ms,
            threshold: self.threshold.unwrap_or(usual.threshold),
            margin_us: self.margin_us.unwrap_or(usual.margin_us),
        };
        let (spans, baseline) = self.evidence.read(session)?;
        let mut analyzer = analyzer(session, diagnosis_job(&spans, baseline.as_ref()))?;
        let case = analyzer.diagnose(&spans, baseline.as_ref(), &settings).map_err(failure)?;
        let warnings = report::blind_spots(&case, &spans, baseline.as_ref());
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let summary = report::summary(&case, &spans, baseline.as_ref());
        drop((spans, baseline));
        let tables = self.dump.as_ref().map(|dir| dump::learned(dir, &case)).transpose()?;
        self.write(
            tables,
            |file| case.write_json(file),
            |file| html::learned::write(file, &case, &summary, &warnings),
        )?;

        Ok(report::diagnosis(&case, &summary, &warnings))
    }

    fn classic(&self, profile: Profile, session: &Session) -> Result<CaseFile, Failure> {
        let others = [
            ("baseline", !self.evidence.baseline.is_empty()),
            ("threshold", self.threshold.is_some()),
            ("margin-us", self.margin_us.is_some()),
        ];
        refuse_given(&others, "the learned detectors")?;
        let usual = Parameters::default();
        let parameters = Parameters {
            profile,
            window_ms: self.window_ms,
            baseline_us: self.baseline_us.unwrap_or(usual.baseline_us),
            max_gap: self.max_gap.unwrap_or(usual.max_gap),
            evidence_only: self.evidence_only,
        };
        let (spans, _) = self.evidence.read(session)?;
        let mut analyzer = analyzer(session, Analyzer::job(spans.len(), &parameters))?;
        let calls = spans.calls().to_vec();
        let mut drafts = Vec::new();
        let (case, windows) = match (&self.dump, &self.html) {
            (None, None) => (analyzer.analyze(spans, &parameters).map_err(failure)?, Vec::new()),
            (None, Some(_)) => {
                analyzer.analyze_with_windows(spans, &parameters).map_err(failure)?
            }
            (Some(dir), _) => {
                let (case, tables) = analyzer.audit(spans, &parameters).map_err(failure)?;
                drafts.extend(dump::classic(dir, &tables, profile)?);
                (case, tables.windows)
            }
        };
        self.write(
            drafts,
            |file| case.write_json(file),
            |file| html::classic::write(file, &case, &calls, &windows),
        )?;
        Ok(case)
    }

    /// Replaces no output until all are written, so that they describe one analysis.
    fn write(
        &self,
        tables: impl IntoIterator<Item = Draft>,
        case: impl FnOnce(&mut dyn Write) -> io::Result<()>,
        report: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let case = self.out.as_ref().map(|path| files::draft(path, case)).transpose()?;
        let report = self.html.as_ref().map(|path| files::draft(path, report)).transpose()?;
        tables.into_iter().chain(case).chain(report).try_for_each(Draft::commit)
    }
}

fn verify(path: &Path, evidence: &Evidence, session: &Session) -> Result<Report, Failure> {
    let rejected = |error: Error| match error {
        Error::Backend(_) => failure(error),
        _ => {
            failure(error).in_file(path).with_report(Report::new(json!({ "verified": false }), ""))
        }
    };
    let claim = Claim::parse(files::read_text(path)?.as_bytes()).map_err(rejected)?;
    let (spans, baseline) = evidence.read(session)?;
    let widest = Parameters { profile: Profile::D205, ..Parameters::default() };
    let job = match claim.is_learned() {
        true => diagnosis_job(&spans, baseline.as_ref()),
        false => Analyzer::job(spans.len(), &widest),
    };
    let digest =
        analyzer(session, job)?.verify(&claim, spans, baseline.as_ref()).map_err(rejected)?;
    Ok(Report::new(json!({ "verified": true, "digest": digest }), format!("verified {digest}")))
}
