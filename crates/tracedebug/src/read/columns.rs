//! What the columns of a CSV file are called, and the units of their times.

use std::str::FromStr;

/// What each column holds, in the order of [`Columns::names`]. `end` may stand for `duration`.
const ROLES: [&str; 8] =
    ["trace", "span", "parent", "service", "operation", "start", "duration", "error"];
const UNITS: [(&str, u64); 4] = [("s", 1_000_000_000), ("ms", 1_000_000), ("us", 1000), ("ns", 1)];

/// A CSV layout.
///
/// It parses from pairs such as `trace=TraceId,start=Timestamp:ms,duration=Took:ns`. The roles are
/// `trace`, `span`, `parent`, `service` (or `pod`), `operation`, `start`, `duration` (or `end`) and
/// `error`; one that is left out keeps its usual column. Times name their unit: `s`, `ms`, `us` or
/// `ns`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns {
    pub(super) names: [String; 8],
    pub(super) start_unit_ns: u64,
    pub(super) extent_unit_ns: u64,
    /// Whether the extent is an end and not a duration.
    pub(super) ends: bool,
    /// Whether services are given as the names of Kubernetes pods.
    pub(super) pods: bool,
    pub(super) error_required: bool,
}

/// Why text is not a mapping of columns.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ColumnsError {
    /// A pair has no known role, or no column.
    #[error(
        "{0:?} is not ROLE=COLUMN; the roles are trace, span, parent, service, pod, operation, \
         start, duration, end and error"
    )]
    Pair(String),
    /// A time has no unit.
    #[error("{0:?} must end in its unit: `:s`, `:ms`, `:us` or `:ns`")]
    Unit(String),
}

impl Columns {
    pub(super) fn usual() -> Self {
        let names = [
            "trace_id",
            "span_id",
            "parent_id",
            "service",
            "operation",
            "start_us",
            "duration_us",
            "error",
        ];
        Self {
            names: names.map(String::from),
            start_unit_ns: 1000,
            extent_unit_ns: 1000,
            ends: false,
            pods: false,
            error_required: false,
        }
    }

    pub(super) fn nezha() -> Self {
        "trace=TraceID,span=SpanID,parent=ParentID,pod=PodName,operation=OperationName,\
         start=StartTimeUnixNano:ns,end=EndTimeUnixNano:ns"
            .parse()
            .expect("the mapping is well formed")
    }
}

impl FromStr for Columns {
    type Err = ColumnsError;

    fn from_str(text: &str) -> Result<Self, ColumnsError> {
        let mut columns = Self::usual();
        for pair in text.split(',') {
            let malformed = || ColumnsError::Pair(pair.into());
            let (role, mut name) = pair.split_once('=').ok_or_else(malformed)?;
            let given = role.trim().to_ascii_lowercase();
            let role = match given.as_str() {
                "pod" => "service",
                "end" => "duration",
                other => other,
            };
            let mut unit = || {
                let known = |(column, unit): (_, &str)| {
                    Some((column, UNITS.iter().find(|known| known.0 == unit.trim())?.1))
                };
                let unit_ns;
                (name, unit_ns) = (name.rsplit_once(':').and_then(known))
                    .ok_or_else(|| ColumnsError::Unit(pair.into()))?;
                Ok(unit_ns)
            };
            match role {
                "service" => columns.pods = given == "pod",
                "start" => columns.start_unit_ns = unit()?,
                "duration" => (columns.extent_unit_ns, columns.ends) = (unit()?, given == "end"),
                "error" => columns.error_required = true,
                _ => {}
            }
            let place = ROLES.iter().position(|&known| known == role);
            columns.names[place.filter(|_| !name.trim().is_empty()).ok_or_else(malformed)?] =
                name.trim().into();
        }
        Ok(columns)
    }
}
