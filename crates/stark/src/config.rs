//! The protocol's parameters.

use crate::Result;
use crate::error::check_range;

/// Security and size parameters. The default has 96 bits of conjectured security.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Config {
    /// Bits of proof of work, 0 to 32.
    pub pow_bits: u32,
    /// Log of the blowup factor, 1 to 4.
    pub log_blowup: u32,
    /// FRI queries, 1 to 1,024.
    pub queries: usize,
    /// Log of the degree bound of FRI's last layer, 0 to 10.
    pub log_last_layer: u32,
    /// Folds per FRI layer, 1 to 4.
    pub fold_step: u32,
    /// The height of the Merkle trees.
    pub lifting: Lifting,
}

/// Upstream's `lifting_log_size`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Lifting {
    /// The height of the highest tree if any is lower than the composition's, and else `None`.
    /// The verifier accepts this for every statement.
    #[default]
    Auto,
    /// Each tree is as high as its largest column. The verifier refuses some proofs whose trees
    /// differ in height; the prover then gives an error.
    None,
    /// All trees have this height.
    To(u32),
}

impl Default for Config {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Config {
    /// The default, for use in constants.
    pub const DEFAULT: Self = Self {
        pow_bits: 26,
        log_blowup: 1,
        queries: 70,
        log_last_layer: 0,
        fold_step: 1,
        lifting: Lifting::Auto,
    };

    /// Conjectured security: the proof of work, and `log_blowup` bits per query.
    pub fn security_bits(&self) -> u64 {
        u64::from(self.log_blowup)
            .saturating_mul(self.queries as u64)
            .saturating_add(self.pow_bits.into())
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("the number of work bits", self.pow_bits.into(), 0..=32)?;
        check_range("the log of the blowup", self.log_blowup.into(), 1..=4)?;
        check_range("the number of queries", self.queries as u64, 1..=1024)?;
        check_range("the last layer's log size", self.log_last_layer.into(), 0..=10)?;
        check_range("the fold step", self.fold_step.into(), 1..=4)
    }
}
