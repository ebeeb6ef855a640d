//! The command line.

mod dump;
mod example;
mod report;

use std::path::{Path, PathBuf};

use clap::value_parser;
use gpu_core::cli::{Common, Failure, Report, Session, json};
use gpu_core::{Backend, files};
use rayon::prelude::*;
use tracedebug::{Analyzer, Error, Parameters, Profile, Records, Spans};

/// Finds anomalies in distributed traces, and records them in a case file that anyone can replay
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
    /// Find episodes of abnormal latency or errors
    Analyze(Analyze),
    /// Recompute a case file from its spans
    Verify {
        /// The case file
        #[arg(value_name = "CASE.json")]
        case: PathBuf,
        #[command(flatten)]
        input: SpanFiles,
    },
    /// Count spans, traces and services, and sum their times
    Stats(SpanFiles),
    /// Write a small span file to try the other commands on
    Example {
        /// The folder to write it in
        dir: PathBuf,
    },
}

#[derive(clap::Args)]
pub(crate) struct SpanFiles {
    /// Spans as CSV, plain or gzipped
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct Analyze {
    #[command(flatten)]
    input: SpanFiles,
    /// Write the case file here
    #[arg(long, value_name = "CASE.json")]
    out: Option<PathBuf>,
    /// The detectors
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    profile: Profile,
    /// The length of a window
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Parameters::default().window_ms)]
    window_ms: u32,
    /// The mean self time that counts as normal
    #[arg(long, value_name = "US", default_value_t = Parameters::default().baseline_us)]
    baseline_us: u32,
    /// After more empty windows than this, a service starts afresh
    #[arg(long, value_name = "WINDOWS", default_value_t = Parameters::default().max_gap)]
    max_gap: u32,
    /// List the suspicious runs of windows, without naming episodes
    #[arg(long)]
    evidence_only: bool,
    /// Write the stage tables into this folder, as CSV
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

impl Command {
    pub(crate) fn run(&self, session: &Session) -> Result<Report, Failure> {
        match self {
            Self::Analyze(analyze) => analyze.run(session),
            Self::Verify { case, input } => verify(case, input, session),
            Self::Stats(input) => Ok(report::stats(&input.read()?.stats())),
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

fn analyzer(
    session: &Session,
    spans: &Spans,
    parameters: &Parameters,
) -> Result<Analyzer, Failure> {
    Analyzer::new(&session.backend(Analyzer::job(spans.events().len(), parameters))?)
        .map_err(failure)
}

impl SpanFiles {
    fn read(&self) -> Result<Spans, Failure> {
        let read = |path: &PathBuf| {
            let records = Records::from_csv(&files::read_text(path)?);
            let records = records.map_err(|error| Failure::input(error).in_file(path))?;
            if let unused @ [_, ..] = records.unused_columns() {
                tracing::warn!("{}: the columns {unused:?} are not read", path.display());
            }
            Ok(records)
        };
        let stage = Backend::cpu().stage("read");
        let files: Vec<Result<Records, Failure>> = self.files.par_iter().map(read).collect();
        let files: Vec<Records> = files.into_iter().collect::<Result<_, _>>()?;
        drop(stage);
        let _stage = Backend::cpu().stage("link");
        Spans::new(files).map_err(failure)
    }

    /// Refuses to write over the evidence.
    fn protect(&self, output: &Path) -> Result<(), Failure> {
        let Ok(target) = output.canonicalize() else { return Ok(()) };
        if self.files.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            return Err(Failure::input("this output would replace an input").in_file(output));
        }
        Ok(())
    }
}

impl Analyze {
    fn run(&self, session: &Session) -> Result<Report, Failure> {
        let &Self { profile, window_ms, baseline_us, max_gap, evidence_only, .. } = self;
        let parameters = Parameters { profile, window_ms, baseline_us, max_gap, evidence_only };
        let dumps = self.dump.iter().flat_map(|dir| dump::FILES.map(|name| dir.join(name)));
        dumps.chain(self.out.clone()).try_for_each(|output| self.input.protect(&output))?;

        let spans = self.input.read()?;
        let mut analyzer = analyzer(session, &spans, &parameters)?;
        let case = match &self.dump {
            None => analyzer.analyze(&spans, &parameters).map_err(failure)?,
            Some(dir) => {
                let (case, tables) = analyzer.audit(&spans, &parameters).map_err(failure)?;
                dump::write(dir, &tables, profile)?;
                case
            }
        };
        if let Some(out) = &self.out {
            files::replace(out, |file| file.write_all(&case.to_json()))?;
        }
        Ok(report::analysis(&case))
    }
}

fn verify(path: &Path, input: &SpanFiles, session: &Session) -> Result<Report, Failure> {
    let json = files::read_text(path)?;
    let spans = input.read()?;
    let widest = Parameters { profile: Profile::D205, ..Parameters::default() };
    match analyzer(session, &spans, &widest)?.verify(json.as_bytes(), &spans) {
        Ok(case) => {
            let digest = case.digest();
            Ok(Report::new(
                json!({ "verified": true, "digest": digest }),
                format!("verified {digest}"),
            ))
        }
        Err(error @ Error::Backend(_)) => Err(failure(error)),
        Err(error) => {
            let report = Report::new(json!({ "verified": false }), "");
            Err(failure(error).in_file(path).with_report(report))
        }
    }
}
