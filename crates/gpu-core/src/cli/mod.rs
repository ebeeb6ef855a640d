//! What the engines' binaries share: flags, logging, progress, output and exit status.
//!
//! ```no_run
//! use clap::Parser;
//! use gpu_core::cli::{self, Common, Report};
//!
//! #[derive(Parser)]
//! struct Args {
//!     #[command(flatten)]
//!     common: Common,
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     cli::run(&Args::parse().common, |session| {
//!         let backend = session.backend(gpu_core::Job::default())?;
//!         let len = backend.zeros::<f32>("example", 3)?.len();
//!         Ok(Report::new(serde_json::json!({ "len": len }), format!("{len} elements")))
//!     })
//! }
//! ```

mod failure;

use std::cell::RefCell;
use std::io::{self, Write};
use std::process::ExitCode;

pub use failure::Failure;
pub use indicatif::ProgressBar;
pub use serde_json::json;
use serde_json::{Map, Value};

use crate::{Backend, Job, Options, Request};

/// The flags of every binary. Flatten it into the top-level parser.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Common options", next_display_order = 900, about = None, long_about = None)]
pub struct Common {
    /// Where to run: auto, cpu, cuda or cuda:N
    #[arg(long, global = true, default_value = "auto")]
    backend: Request,
    /// CPU threads [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The most working memory to use, such as 512MB or 8GiB
    #[arg(long, global = true, value_name = "SIZE")]
    memory_limit: Option<bytesize::ByteSize>,
    /// Show the choice of backend and the time of each stage
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
}

/// A command's result, for scripts and for people.
#[derive(Debug, Clone, Default)]
pub struct Report {
    fields: Map<String, Value>,
    text: String,
}

impl Report {
    /// `fields` is printed under `--json`, and `text` otherwise.
    ///
    /// # Panics
    /// If `fields` is not a struct or a map with string keys.
    pub fn new(fields: impl serde::Serialize, text: impl ToString) -> Self {
        match serde_json::to_value(fields) {
            Ok(Value::Object(fields)) => Self { fields, text: text.to_string() },
            other => panic!("a report must be a JSON object, not {other:?}"),
        }
    }
}

/// One run of a binary.
#[derive(Debug)]
pub struct Session {
    options: Options,
    json: bool,
    chosen: RefCell<Option<Backend>>,
}

impl Session {
    /// Chooses the backend for `job` from the flags. The output names the last one chosen, or the
    /// CPU if the command chose none.
    pub fn backend(&self, job: Job) -> Result<Backend, Failure> {
        let backend = Backend::select(&self.options, job)?;
        self.chosen.replace(Some(backend.clone()));
        Ok(backend)
    }

    /// The value of `--memory-limit`.
    pub fn memory_limit(&self) -> Option<u64> {
        self.options.memory_limit
    }

    /// Whether a report's fields will be printed. If not, a long list can be left out of them.
    pub fn prints_json(&self) -> bool {
        self.json
    }

    /// A progress bar on standard error, drawn only on a terminal and cleared when dropped.
    pub fn progress(&self, len: u64, message: &'static str) -> ProgressBar {
        let style =
            indicatif::ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}");
        ProgressBar::new(len)
            .with_style(style.expect("the template is valid"))
            .with_message(message)
    }
}

/// Sets up logging and threads, runs `command`, prints its outcome and gives the exit status.
pub fn run(common: &Common, command: impl FnOnce(&Session) -> Result<Report, Failure>) -> ExitCode {
    let level = [tracing::Level::WARN, tracing::Level::DEBUG].get(usize::from(common.verbose));
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(*level.unwrap_or(&tracing::Level::TRACE))
        .with_target(false)
        .without_time()
        .init();
    let options =
        Options { request: common.backend, memory_limit: common.memory_limit.map(|size| size.0) };
    let session = Session { options, json: common.json, chosen: RefCell::new(None) };
    let outcome = match common.threads {
        Some(threads) => rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global(),
        None => Ok(()),
    };
    let (mut report, mut status) =
        match outcome.map_err(Failure::job).and_then(|()| command(&session)) {
            Ok(report) => (report, 0),
            Err(failure) => failure.announce(),
        };
    if common.json {
        let chosen = session.chosen.take();
        let mut fields = Map::new();
        fields.insert(
            "backend".into(),
            chosen.as_ref().unwrap_or(&Backend::cpu()).to_string().into(),
        );
        fields.extend(
            chosen.map(|backend| ("backend_reason".into(), backend.reason().to_string().into())),
        );
        fields.append(&mut report.fields);
        report.text = Value::Object(fields).to_string();
    }
    if !report.text.is_empty()
        && let Err(error) = writeln!(io::stdout(), "{}", report.text.trim_end())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        status = Failure::job(format!("cannot write the result: {error}")).announce().1;
    }
    ExitCode::from(status)
}
