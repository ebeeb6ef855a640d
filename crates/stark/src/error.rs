//! What can go wrong.

use std::ops::RangeInclusive;

use stwo::core::verifier::VerificationError;

use crate::QM31;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no proof, or why one was refused.
///
/// Trees, columns, components and constraints count from 0. Rows are storage rows.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant's fields")]
pub enum Error {
    #[error(transparent)]
    Backend(#[from] gpu_core::Error),
    #[error("{name} is {value}, but must be from {} to {}", allowed.start(), allowed.end())]
    Setting { name: &'static str, value: u64, allowed: RangeInclusive<u64> },
    #[error("the lifting log size is {given}, but the largest column needs at least {needed}")]
    LiftingTooSmall { given: u32, needed: u32 },
    #[error(
        "the verifier cannot open tree {tree} of this proof, which is lower than the others; use automatic lifting, or a lifting log size of {needed}"
    )]
    LiftingNeeded { tree: usize, needed: u32 },
    #[error(
        "the fold step ({fold_step}) and the last layer's log size ({log_last_layer}) add up to more than the trace's log size ({log_size})"
    )]
    TraceTooShort { fold_step: u32, log_last_layer: u32, log_size: u32 },
    #[error("there is no enabled component to prove")]
    NoComponents,
    #[error(
        "component {component} ({name}), constraint {constraint} has degree {degree}; the protocol allows at most 3"
    )]
    Degree { component: usize, name: &'static str, constraint: usize, degree: u32 },
    #[error(
        "component {component} ({name}) declares a log degree bound of {declared}; the protocol needs its log size plus one, {needed}"
    )]
    DegreeBound { component: usize, name: &'static str, declared: u32, needed: u32 },
    #[error("component {component} ({name}) {problem}")]
    Unsupported { component: usize, name: &'static str, problem: &'static str },
    #[error(
        "component {component} starts at column {found} of tree {tree}, not at {expected}; make all components with one TraceLocationAllocator, and list them all, in that order"
    )]
    Misplaced { component: usize, tree: usize, found: usize, expected: usize },
    #[error("there is no enabled component {component}")]
    NoSuchComponent { component: usize },
    #[error(
        "component {component} ({name}), row {row}: the constraint of LogUp batch {batch} fails, so its claimed sum or its lookup elements are not those of the interaction trace"
    )]
    LookupMismatch { component: usize, name: &'static str, batch: usize, row: usize },
    #[error("tree {tree} has {found} columns, but needs {expected}")]
    ColumnCount { tree: usize, found: usize, expected: usize },
    #[error("tree {tree}, column {column} has {found} rows, but needs {expected}")]
    ColumnLength { tree: usize, column: usize, found: u64, expected: u64 },
    #[error("tree {tree}, column {column}, row {row} is not below the modulus 2^31 - 1")]
    Unreduced { tree: usize, column: usize, row: usize },
    #[error("{found} trees were given, but {expected} are needed")]
    TreeCount { found: usize, expected: usize },
    #[error(
        "tree {tree} was committed in another position, or with another backend, layout or configuration"
    )]
    ForeignTree { tree: usize },
    #[error(
        "component {component} ({name}), row {row}: a denominator of LogUp batch {batch} is zero"
    )]
    ZeroDenominator { component: usize, name: &'static str, batch: usize, row: usize },
    #[error("the lookups do not balance: they sum to {total}, not {expected}")]
    Unbalanced { total: QM31, expected: QM31 },
    #[error("component {component} ({name}), constraint {constraint} fails at row {row}")]
    Unsatisfied { component: usize, name: &'static str, constraint: usize, row: usize },
    #[error(
        "the constraints hold on every row, but not at the verifier's point; `evaluate` must do the same on every call"
    )]
    Inconsistent,
    #[error("the proof is rejected: {0}")]
    Rejected(#[from] Rejection),
}

/// Why a proof is not accepted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant's fields")]
pub enum Rejection {
    #[error("it is larger than {} MiB", crate::MAX_PROOF_BYTES >> 20)]
    TooLarge,
    #[error("it is cut short or is not a proof: {0}")]
    Encoding(#[source] bincode::Error),
    #[error("it was made with another configuration")]
    Config,
    #[error("its {0} do not fit the statement")]
    Shape(&'static str),
    #[error("it holds a word that is not below the modulus")]
    Unreduced,
    #[error("it commits to other preprocessed columns")]
    Preprocessed,
    #[error(transparent)]
    Verifier(VerificationError),
}

/// Fails unless the setting called `name` is within `allowed`.
pub(crate) fn check_range(
    name: &'static str,
    value: u64,
    allowed: RangeInclusive<u64>,
) -> Result<()> {
    if allowed.contains(&value) { Ok(()) } else { Err(Error::Setting { name, value, allowed }) }
}
