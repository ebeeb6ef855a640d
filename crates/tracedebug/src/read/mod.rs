//! Reads span exports of any supported format into records, on all cores and in bounded memory.

mod blocks;
mod columns;
mod csv;
mod header;
mod json;
mod known;
mod names;
mod protobuf;
mod sink;
mod text;

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use blocks::Source;
pub use columns::{Columns, ColumnsError};
use gpu_core::Backend;
use memchr::memchr;
pub(crate) use names::Names;
pub(crate) use sink::{BUCKETS, Record, Store};
use sink::{Shared, Sink};

use crate::error::{Error, Fault, Place, Result};
use crate::spans::Spans;

/// Bytes from which the format is told.
const HEAD_BYTES: usize = 1 << 18;
/// JSON whose first line is longer than this is streamed as one document.
const LONGEST_FIRST_LINE: usize = 16 << 20;
/// Layers of compression or encoding around one input.
const MAX_WRAPPINGS: u32 = 4;

type Stream<'a> = Box<dyn Read + Send + 'a>;

/// What a user may want to hear about an input that was read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// CSV columns that were not read, and so have no effect on an analysis.
    pub unused_columns: Vec<String>,
}

/// Collects spans from any number of inputs, which may be read at the same time.
///
/// The format of each is told from its content: OTLP as JSON, JSON lines or protobuf, Jaeger
/// JSON, Zipkin v2 JSON or CSV, each plain or compressed with gzip or zstd.
#[derive(Default)]
pub struct Reader {
    columns: Option<Columns>,
    shared: Shared,
    idle: Mutex<Vec<Store>>,
    failed: AtomicBool,
}

impl Reader {
    /// A reader that holds no spans yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also reads CSV with these columns.
    #[must_use]
    pub fn with_columns(self, columns: Option<Columns>) -> Self {
        Self { columns, ..self }
    }

    /// Stops with an out-of-memory error once the spans would need more than `bytes`.
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: Option<u64>) -> Self {
        self.shared.memory_limit = bytes;
        self
    }

    /// Adds the spans of one input.
    pub fn read(&self, input: impl Read + Send) -> Result<Notes> {
        self.note_failure(self.read_wrapped(Box::new(input), None, 0))
    }

    /// Like [`read`](Self::read), for a file that was just opened. All cores read a plain file.
    pub fn read_file(&self, file: &File) -> Result<Notes> {
        let regular = cfg!(unix) && file.metadata().is_ok_and(|about| about.is_file());
        self.note_failure(self.read_wrapped(Box::new(file), regular.then_some(file), 0))
    }

    /// Merges duplicates and links the spans into traces. Fails if any input did.
    pub fn finish(self) -> Result<Spans> {
        if self.failed.into_inner() {
            return Err(Error::Incomplete);
        }
        let _stage = Backend::cpu().stage("link");
        let mut stores = self.idle.into_inner().expect("no reader panicked");
        stores.iter_mut().try_for_each(|store| store.flush(&self.shared))?;
        let (services, operations) = self.shared.into_names();
        Ok(Spans::link(stores, services, operations))
    }

    fn note_failure(&self, outcome: Result<Notes>) -> Result<Notes> {
        // A limit that was passed is the cause of whatever else went wrong.
        let outcome = self.shared.check().and(outcome);
        self.failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
        outcome
    }

    fn sink(&self) -> Sink<'_> {
        Sink::borrow(&self.shared, &self.idle)
    }

    fn read_wrapped(&self, mut input: Stream, file: Option<&File>, depth: u32) -> Result<Notes> {
        let mut head = Vec::new();
        let mut more = fill(&mut input, &mut head, HEAD_BYTES)?;
        if depth < MAX_WRAPPINGS
            && let Some(unwrap) = unwrapper(&head)
        {
            let inner = unwrap(Box::new(Cursor::new(head).chain(input)));
            return self.read_wrapped(inner.map_err(|e| unreadable(0, e))?, None, depth + 1);
        }
        if let Some(framing) = protobuf::framing(&head) {
            let input = BufReader::with_capacity(HEAD_BYTES, Cursor::new(head).chain(input));
            return protobuf::read(input, framing, &mut self.sink()).map(|()| Notes::default());
        }
        let mark = if head.starts_with("\u{feff}".as_bytes()) { head.drain(..3).len() } else { 0 };
        let is_json = json::recognises(&head);
        while is_json
            && more
            && head.len() < LONGEST_FIRST_LINE
            && memchr(b'\n', head.trim_ascii_start()).is_none()
        {
            let wanted = head.len();
            more = fill(&mut input, &mut head, wanted)?;
        }
        if is_json && more && !json::has_one_value_per_line(&head) {
            return json::read_stream(head, &mut input, &mut self.sink())
                .map(|()| Notes::default());
        }
        let rest = more.then(|| match file {
            Some(file) => Source::File { file, offset: (mark + head.len()) as u64 },
            None => Source::Stream(input),
        });
        if is_json {
            json::read_lines(self, head, rest).map(|()| Notes::default())
        } else {
            csv::read(self, head, rest)
        }
    }
}

/// Appends up to `bytes` of the input, and tells whether there may be more.
fn fill(input: &mut Stream, head: &mut Vec<u8>, bytes: usize) -> Result<bool> {
    match input.take(bytes as u64).read_to_end(head) {
        Ok(read) => Ok(read == bytes),
        Err(error) => Err(unreadable(head.len() as u64, error)),
    }
}

fn unreadable(offset: u64, error: io::Error) -> Error {
    Fault::Io(error).at(Place::Byte(offset))
}

type Unwrapper = for<'a> fn(Stream<'a>) -> io::Result<Stream<'a>>;

/// The decoder for gzip, zstd (which may open with a skippable frame) or UTF-16.
fn unwrapper(head: &[u8]) -> Option<Unwrapper> {
    Some(match head {
        [0x1f, 0x8b, ..] => |input| Ok(Box::new(flate2::read::MultiGzDecoder::new(input))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            |input| Ok(Box::new(zstd::Decoder::new(input)?))
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            |input| Ok(Box::new(encoding_rs_io::DecodeReaderBytes::new(input)))
        }
        _ => return None,
    })
}
