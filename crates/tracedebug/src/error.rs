//! What can go wrong.

use std::{fmt, io};

/// Characters of a bad value that an error message repeats.
const QUOTED_CHARS: usize = 60;
/// The same for a server's message.
const MESSAGE_CHARS: usize = 400;

/// The result of this crate's fallible functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why reading, an analysis or a verification failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The backend failed or ran out of memory.
    #[error(transparent)]
    Backend(#[from] gpu_core::Error),
    /// An input cannot be read.
    #[error("{place}: {fault}")]
    Read {
        /// Where, in the input as it is after decompression.
        place: Place,
        /// The cause.
        fault: Fault,
    },
    /// A reader was finished although one of its inputs had failed.
    #[error("an input could not be read, so the spans are incomplete")]
    Incomplete,
    /// There are more services than one analysis takes.
    #[error("there are more services than the limit of {limit}")]
    TooManyServices {
        /// The most that are accepted.
        limit: usize,
    },
    /// The baseline has nothing to learn from.
    #[error("the baseline holds no spans")]
    EmptyBaseline,
    /// A case file and the input that it is checked against are of different kinds.
    #[error("the case file needs {0}")]
    WrongInput(&'static str),
    /// The window length is zero.
    #[error("the window length must be at least 1 ms")]
    ZeroWindow,
    /// There are more events than one analysis takes.
    #[error("{count} events are more than the limit of {limit}")]
    TooManyEvents {
        /// Events given.
        count: usize,
        /// The most that are accepted.
        limit: usize,
    },
    /// An event lasts longer than 365 days.
    #[error("a latency of {latency_ns} ns is more than the limit of 365 days")]
    LatencyTooLong {
        /// The longest latency.
        latency_ns: u64,
    },
    /// The latencies together would overflow a window's sum.
    #[error("the latencies add up to more than the limit of 250,000 years")]
    TotalLatencyTooLong,
    /// The text is not a case file.
    #[error("not a tracedebug case file")]
    NotACaseFile(#[source] serde_json::Error),
    /// The case file has a format that this build does not read.
    #[error("the file has format {format:?} version {version}, which this build cannot verify")]
    CaseFormat {
        /// The format's name.
        format: String,
        /// Its version.
        version: u32,
    },
    /// The case file does not follow from the input.
    #[error("the case file is rejected: {0}")]
    Rejected(Mismatch),
}

/// The first difference between a case file and its recomputation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    /// A link of the chain differs; all earlier ones agree.
    #[error("the first stage that differs is `{0}`")]
    Stage(&'static str),
    /// The chain agrees, but a top-level field was changed, added or removed.
    #[error("the chain agrees, but the field `{0}` was altered")]
    Field(String),
}

/// A place in an input. Lines and columns count from 1, bytes from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line.
    Line(u64),
    /// A line, and a byte in it.
    LineColumn(u64, u64),
    /// An offset.
    Byte(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::LineColumn(line, column) => write!(f, "line {line}, column {column}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
        }
    }
}

/// Why an input cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Reading or decompressing failed.
    #[error("reading failed: {0}")]
    Io(io::Error),
    /// There is nothing but white space.
    #[error("the input is empty")]
    Empty,
    /// The input stops in the middle of a value or message.
    #[error("the input ends too early; it may have been cut short")]
    Truncated,
    /// The input is neither JSON nor protobuf, and no line near the top names known columns.
    #[error(
        "not OTLP, Jaeger or Zipkin, and no header of CSV such as \
         trace_id,span_id,parent_id,service,operation,start_us,duration_us"
    )]
    UnknownFormat,
    /// A JSON object belongs to none of the formats.
    #[error("this JSON is not OTLP, Jaeger or Zipkin v2")]
    UnknownJson,
    /// The spans are in Zipkin's first format.
    #[error("Zipkin v1 is not supported; export v2")]
    ZipkinV1,
    /// The JSON is malformed.
    #[error("malformed JSON: expected {expected}")]
    Json {
        /// What should have come next.
        expected: &'static str,
    },
    /// A tracing server answered with this message, and with no spans.
    #[error("this is a server's error response, with no spans: {0:?}")]
    ErrorResponse(String),
    /// The protobuf is malformed.
    #[error("not OTLP traces in protobuf: {0}")]
    Protobuf(&'static str),
    /// A line of CSV or JSON lines, or one value in JSON, is beyond the limit.
    #[error("the line is longer than the limit of 256 MiB")]
    LongLine,
    /// A span is beyond the limit.
    #[error("a span lasts {duration_ns} ns, which is more than the limit of 365 days")]
    LongSpan {
        /// Its duration.
        duration_ns: u64,
    },
    /// The header lacks a column.
    #[error("the header has no column `{0}`")]
    MissingColumn(String),
    /// The header names a column twice.
    #[error("the header has two columns `{0}`")]
    RepeatedColumn(String),
    /// A row has too few or too many fields.
    #[error("the row has {found} fields, but the header has {expected}")]
    FieldCount {
        /// Fields in the row.
        found: usize,
        /// Fields in the header.
        expected: usize,
    },
    /// A field does not hold what it must.
    #[error("`{field}` is {value:?}; expected {expected}")]
    Value {
        /// The name of the column or key.
        field: Box<str>,
        /// The start of its text.
        value: Box<str>,
        /// What it takes.
        expected: &'static str,
    },
}

impl Fault {
    #[cold]
    pub(crate) fn at(self, place: Place) -> Error {
        Error::Read { place, fault: self }
    }

    #[cold]
    pub(crate) fn value(field: &str, text: &[u8], expected: &'static str) -> Self {
        Self::Value { field: field.into(), value: start_of(text, QUOTED_CHARS).into(), expected }
    }

    #[cold]
    pub(crate) fn error_response(message: &[u8]) -> Self {
        Self::ErrorResponse(start_of(message, MESSAGE_CHARS))
    }
}

fn start_of(text: &[u8], chars: usize) -> String {
    String::from_utf8_lossy(text).chars().take(chars).collect()
}
