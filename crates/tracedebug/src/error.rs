//! What can go wrong.

/// The result of this crate's fallible functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an analysis or a verification failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The backend failed or ran out of memory.
    #[error(transparent)]
    Backend(#[from] gpu_core::Error),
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

/// A fault in a CSV file, and where it is.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct CsvError {
    /// The line, counted from 1.
    pub line: usize,
    /// The cause.
    pub fault: CsvFault,
}

/// Why a CSV file cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CsvFault {
    /// No line near the top names any known column.
    #[error(
        "no header; expected CSV with the columns \
         trace_id,span_id,parent_id,service,operation,start_us,duration_us or \
         TraceID,SpanID,ParentID,PodName,OperationName,StartTimeUnixNano,EndTimeUnixNano"
    )]
    NoHeader,
    /// The header lacks a column.
    #[error("the header has no column `{0}`")]
    MissingColumn(&'static str),
    /// The header names a column twice.
    #[error("the header has two columns `{0}`")]
    RepeatedColumn(&'static str),
    /// A row has too few or too many fields.
    #[error("the row has {found} fields, but the header has {expected}")]
    FieldCount {
        /// Fields in the row.
        found: usize,
        /// Fields in the header.
        expected: usize,
    },
    /// A field does not hold what its column needs.
    #[error("`{column}` is {value:?}; expected {expected}")]
    Value {
        /// The column's name.
        column: &'static str,
        /// The start of the field's text.
        value: String,
        /// What the column takes.
        expected: &'static str,
    },
    /// The CSV parser failed.
    #[error(transparent)]
    Syntax(csv::Error),
}
