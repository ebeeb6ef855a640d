//! What can go wrong.

use std::time::Duration;

use crate::{MAX_NODES, MAX_VARIABLES};

/// The result of this crate's fallible functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a circuit, its weights or an evaluation was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in a text, with its place.
    #[error("line {line}: {cause}")]
    At {
        /// The line, counted from 1.
        line: u32,
        /// The fault.
        cause: Box<Error>,
    },
    /// A word that the format does not allow here.
    #[error("expected {expected}, found `{found}`")]
    Unexpected {
        /// What the format asks for.
        expected: &'static str,
        /// The start of what stands there instead.
        found: String,
    },
    /// A line or file that stops early.
    #[error("{0} is missing")]
    Missing(&'static str),
    /// Valid input that this crate does not handle.
    #[error("{0}")]
    Unsupported(&'static str),
    /// A header that disagrees with the rest of the file.
    #[error("the header declares {declared} nodes, but the file holds {found}")]
    NodeCount {
        /// The header's count.
        declared: usize,
        /// The node lines present.
        found: usize,
    },
    /// A format without a variable count, and no count given.
    #[error(
        "the file does not say how many variables the formula has, and the result depends on it \
         (the largest variable it mentions is {largest})"
    )]
    UnknownVariableCount {
        /// A lower bound on the count.
        largest: u32,
    },
    /// Two sources that disagree about the variable count.
    #[error("the file declares {declared} variables, but {expected} were expected")]
    VariableCount {
        /// The file's count.
        declared: u32,
        /// The count given by the caller.
        expected: u32,
    },
    /// More variables than [`MAX_VARIABLES`].
    #[error("{0} variables exceed the limit of {MAX_VARIABLES}")]
    TooManyVariables(u32),
    /// More nodes than [`MAX_NODES`].
    #[error("the circuit exceeds the limit of {MAX_NODES} nodes")]
    TooManyNodes,
    /// A literal that is 0 or beyond the variable count.
    #[error("literal {literal} names none of the {variables} variables")]
    Literal {
        /// The literal.
        literal: i32,
        /// The variable count.
        variables: u32,
    },
    /// A reference to a node that does not exist.
    #[error("node {0} is not declared")]
    UndeclaredNode(u32),
    /// A node id declared twice.
    #[error("node {0} is declared twice")]
    DuplicateNode(u32),
    /// A d4 gate with no arc, which d4 itself never writes.
    #[error("node {0} has no arcs: is the file cut short?")]
    ChildlessGate(u32),
    /// An arc that leaves a constant.
    #[error("node {0} is a constant and cannot have arcs")]
    ArcFromConstant(u32),
    /// A node that is its own descendant.
    #[error("node {0} lies on a cycle")]
    Cycle(u32),
    /// A conjunction whose parts share a variable.
    #[error("the circuit is not decomposable: two parts of an AND share variable {variable}")]
    NotDecomposable {
        /// One shared variable.
        variable: u32,
    },
    /// A disjunction whose branches were shown to share a model.
    #[error("the circuit is not deterministic: two branches of an OR share a model")]
    NotDeterministic,
    /// A weight that is negative, infinite or NaN.
    #[error(
        "literal {literal} has weight {weight} in row {row}; weights are finite and not negative"
    )]
    Weight {
        /// The row, counted from 0.
        row: usize,
        /// The literal.
        literal: i32,
        /// Its weight.
        weight: f64,
    },
    /// A literal given two different weights.
    #[error("literal {0} already has a different weight")]
    DuplicateWeight(i32),
    /// A weight whose opposite is neither given nor implied.
    #[error(
        "literal {literal} has weight {weight} but its negation has none; only a weight below 1 \
         implies its complement, so give both"
    )]
    LoneWeight {
        /// The literal that has a weight.
        literal: i32,
        /// Its weight.
        weight: f64,
    },
    /// An array of the wrong size.
    #[error("`{name}` holds {found} values, but {expected} are needed")]
    Length {
        /// The argument.
        name: &'static str,
        /// The length that the row count implies.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A job for one root, asked of a circuit with more.
    #[error("this needs one root, but the circuit has {0}; choose one with `Circuit::root`")]
    SeveralRoots(usize),
    /// A sample asked for where Z is 0.
    #[error("no model has a weight above zero")]
    NoModel,
    /// A compilation that ran out of time.
    #[error("the formula was not compiled within the time limit of {0:?}")]
    TimeLimit(Duration),
    /// A compilation or exact count that ran out of memory.
    #[error("{job} needs more than the memory limit of {} MB", *limit as f64 / 1e6)]
    MemoryLimit {
        /// What was being done.
        job: &'static str,
        /// The limit, in bytes.
        limit: u64,
    },
    /// A failure to write.
    #[error(transparent)]
    Write(#[from] std::io::Error),
    /// A failure of the device or its memory.
    #[error(transparent)]
    Backend(#[from] gpu_core::Error),
}

impl Error {
    /// This error, placed on a line.
    pub(crate) fn at(self, line: u32) -> Self {
        Self::At { line, cause: Box::new(self) }
    }
}
