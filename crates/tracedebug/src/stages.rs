//! What a backend must compute, stage by stage, and the tables that it leaves behind.

use crate::digest::Digest;
use crate::error::Result;
use crate::gpu::params::{
    Candidate, Consensus, Event, HASHED_TABLES, Residual, Sign, Tally, Variant, Window,
};
use crate::learned::Counter;
use crate::parameters::Parameters;

/// The digests of events, windows, residuals, signs, masks, consensus and candidates.
pub(crate) type TableDigests = [Digest; HASHED_TABLES as usize];

/// The tables that a classic analysis leaves behind. Each of the others may be freed after its last
/// use.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Keep {
    Nothing,
    Windows,
    All,
}

/// A backend's inner loops: the learned pipeline's, and here the classic one's. Each stage reads
/// what the earlier ones left in `self`.
///
/// There is at least one event.
pub(crate) trait Stages: Counter {
    /// Applies to the next analysis.
    fn keep(&mut self, _: Keep) {}
    /// Sorts by entity, start and then the other fields, and drops duplicates.
    fn order(&mut self, events: &[Event], window_ns: u64) -> Result<Tally>;
    /// The window stage. Gives the number of rows.
    fn sum_windows(&mut self, parameters: &Parameters) -> Result<usize>;
    /// Residuals and signs.
    fn series(&mut self, parameters: &Parameters) -> Result<()>;
    /// Masks, and their union in the consensus.
    fn motifs(&mut self, variants: &[Variant]) -> Result<()>;
    /// The rest of the consensus, and the candidates.
    fn runs(&mut self) -> Result<()>;
    /// Hashes the tables, and hands over the candidates.
    fn finish(&mut self) -> Result<(TableDigests, Vec<Candidate>)>;
    /// Hands over the windows.
    fn take_windows(&mut self) -> Result<Vec<Window>>;
    /// Hands over every table.
    fn take_tables(&mut self) -> Result<Tables>;
}

/// Every table that a case file's chain covers, for audit.
///
/// Rows are sorted by entity, then time. Row `i` of `windows`, `residuals`, `signs` and
/// `consensus` describes the same window.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tables {
    /// The distinct events, in canonical order.
    pub events: Vec<Event>,
    /// Sums for each entity and window with events.
    pub windows: Vec<Window>,
    /// Distances from the baseline.
    pub residuals: Vec<Residual>,
    /// Norm, drift and slew.
    pub signs: Vec<Sign>,
    /// For each row, one mask of motifs for each of the profile's scales.
    pub masks: Vec<u16>,
    /// The motifs' union over the scales.
    pub consensus: Vec<Consensus>,
    /// Runs of suspicious rows.
    pub candidates: Vec<Candidate>,
}

/// The bytes that one window takes in the stage tables.
pub(crate) fn row_bytes(scales: usize) -> usize {
    let masks = scales * size_of::<u16>();
    size_of::<Window>() + size_of::<Residual>() + size_of::<Sign>() + masks + size_of::<Consensus>()
}
