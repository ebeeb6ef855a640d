//! Readers of the text formats.

mod c2d;
mod cnf;
mod d4;
mod sdd;
mod weights;
mod words;

pub use cnf::Cnf;
pub use sdd::vtree_variables;
pub use weights::{Weights, apply_evidence, parse_weight};

use crate::{Circuit, Error, Result};
use words::{is, records, unexpected};

/// A text format for circuits or formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The `.nnf` of d4. It lacks the variable count.
    D4,
    /// The `.nnf` of c2d and dsharp.
    C2d,
    /// The `.sdd` of the SDD package. Its vtree has the variable count: see [`vtree_variables`].
    Sdd,
    /// DIMACS CNF, which [`Cnf::parse`] reads.
    Cnf,
}

impl Format {
    /// Recognises a format by the first line that is not a comment.
    pub fn detect(text: &str) -> Result<Self> {
        let first = records(text)?.next().ok_or(Error::Missing("the circuit"))?;
        match first.head {
            head if is(head, "nnf") => Ok(Self::C2d),
            head if is(head, "sdd") => Ok(Self::Sdd),
            head if is(head, "p") || is(head, "w") => Ok(Self::Cnf),
            head if d4::starts_record(head) => Ok(Self::D4),
            head => {
                let expected = "a `p cnf`, `nnf` or `sdd` header, or a d4 node such as `o 1 0`";
                Err(unexpected(expected, head).at(first.line))
            }
        }
    }
}

impl Circuit {
    /// Reads and checks a circuit in any [`Format`] but CNF.
    ///
    /// `variables` is the formula's variable count. A format that lacks it is refused without it,
    /// because a variable that the circuit never mentions still multiplies the result. A format
    /// that has it must agree.
    pub fn parse(text: &str, variables: Option<u32>) -> Result<Self> {
        let _stage = gpu_core::Backend::cpu().stage("parse");
        match Format::detect(text)? {
            Format::D4 => d4::parse(text, variables),
            Format::C2d => c2d::parse(text, variables),
            Format::Sdd => sdd::parse(text, variables),
            Format::Cnf => Err(Error::Unsupported(
                "this is a CNF formula, not a circuit: compile it with `Cnf::compile`",
            )),
        }
    }
}

/// A file's variable count, such as [`Cnf::variables`], unless another was `expected`.
pub fn agree_on_variables(declared: u32, expected: Option<u32>) -> Result<u32> {
    match expected {
        Some(expected) if expected != declared => Err(Error::VariableCount { declared, expected }),
        _ => Ok(declared),
    }
}

/// Checks a header's node count, which exposes a file that was cut short.
fn complete(declared: usize, found: usize) -> Result<()> {
    if declared == found { Ok(()) } else { Err(Error::NodeCount { declared, found }) }
}
