//! The files that a command reads.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use gpu_core::Backend;
use gpu_core::cli::{Failure, Session};
use gpu_core::files::FileError;
use rayon::prelude::*;
use tracedebug::{Columns, Error, Fault, Reader, Spans};

use super::failure;

const STANDARD_INPUT: &str = "-";

#[derive(clap::Args)]
pub(crate) struct SpanFiles {
    /// Spans as OTLP, Jaeger, Zipkin or CSV, plain, gzip or zstd; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The columns of other CSV, such as trace=TraceId,start=Time:ms,duration=Took:ns
    ///
    /// The roles are trace, span, parent, service (or pod), operation, start, duration (or end) and
    /// error. Times end in their unit: s, ms, us or ns.
    #[arg(long, value_name = "ROLE=COLUMN,...")]
    columns: Option<Columns>,
}

#[derive(clap::Args)]
pub(crate) struct Evidence {
    #[command(flatten)]
    input: SpanFiles,
    /// Spans from a healthy time, to learn from; repeat it for more files [default: the input]
    #[arg(long, value_name = "FILE")]
    pub(super) baseline: Vec<PathBuf>,
}

impl SpanFiles {
    pub(super) fn read(&self, session: &Session) -> Result<Spans, Failure> {
        refuse_second_standard_input(self.files.iter())?;
        self.read_from(&self.files, session.memory_limit())
    }

    fn read_from(&self, paths: &[PathBuf], memory_limit: Option<u64>) -> Result<Spans, Failure> {
        let reader =
            Reader::new().with_columns(self.columns.clone()).with_memory_limit(memory_limit);
        let read = |path: &PathBuf| {
            let unreadable = |source| Failure::from(FileError::Read { path: path.clone(), source });
            let notes = match path == Path::new(STANDARD_INPUT) {
                true => reader.read(io::stdin()),
                false => reader.read_file(&File::open(path).map_err(unreadable)?),
            };
            let unused = notes.map_err(|error| match error {
                Error::Read { fault: Fault::UnknownFormat | Fault::MissingColumn(_), .. } => {
                    Failure::input(format!("{error}; --columns maps other CSV layouts"))
                        .in_file(path)
                }
                Error::Read { .. } => failure(error).in_file(path),
                _ => failure(error),
            });
            if let unused @ [_, ..] = &*unused?.unused_columns {
                tracing::warn!("{}: the columns {unused:?} are not read", path.display());
            }
            Ok(())
        };
        let stage = Backend::cpu().stage("read");
        paths.par_iter().map(read).find_first(Result::<(), Failure>::is_err).transpose()?;
        drop(stage);
        let spans = reader.finish().map_err(failure)?;
        if spans.operations_were_shortened() {
            tracing::warn!("there are too many distinct operations, so their names are cut short");
        }
        Ok(spans)
    }
}

fn refuse_second_standard_input<'a>(
    paths: impl Iterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    match paths.filter(|&path| path == Path::new(STANDARD_INPUT)).count() {
        0 | 1 => Ok(()),
        _ => Err(Failure::input("standard input can be read only once")),
    }
}

impl Evidence {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.input.files.iter().chain(&self.baseline)
    }

    /// The input, and the baseline if there is one.
    pub(super) fn read(&self, session: &Session) -> Result<(Spans, Option<Spans>), Failure> {
        refuse_second_standard_input(self.paths())?;
        let limit = session.memory_limit();
        let baseline =
            (!self.baseline.is_empty()).then(|| self.input.read_from(&self.baseline, limit));
        let baseline = baseline.transpose()?;
        let held = baseline.as_ref().map_or(0, Spans::bytes);
        let spans = self
            .input
            .read_from(&self.input.files, limit.map(|bytes| bytes.saturating_sub(held)))?;
        if spans.is_empty() {
            return Err(Failure::input("the input holds no spans"));
        }
        Ok((spans, baseline))
    }

    /// Refuses to write over the evidence.
    pub(super) fn protect(&self, output: &Path) -> Result<(), Failure> {
        let Ok(target) = output.canonicalize() else { return Ok(()) };
        if self.paths().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            return Err(Failure::input("this output would replace an input").in_file(output));
        }
        Ok(())
    }
}
