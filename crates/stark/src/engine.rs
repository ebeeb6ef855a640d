//! The loops that exist once for the CPU and once for the GPU. Everything else is written once.

use std::fmt::Debug;

use gpu_core::{Backend, Result};

use crate::QM31;
use crate::air::{Input, Program};
use crate::gpu::params::{DIGEST_WORDS, Divisor};
use crate::matrix::{Flag, Matrix, Pool, Words};
use crate::twiddles::Twiddles;

pub(crate) type Digest = [u32; DIGEST_WORDS as usize];

/// What the steps of a proof work with.
#[derive(Debug)]
pub(crate) struct Machine {
    pub(crate) backend: Backend,
    pub(crate) engine: Box<dyn Engine>,
    pub(crate) pool: Pool,
}

impl Machine {
    /// For domains of up to `2^log_size` points.
    pub(crate) fn new(backend: &Backend, log_size: u32) -> crate::Result<Self> {
        let _stage = backend.stage("twiddles");
        let twiddles = Twiddles::new(backend, log_size)?;
        let engine: Box<dyn Engine> = match backend.stream() {
            Some(stream) => Box::new(crate::gpu::Gpu::new(stream, twiddles)),
            None => Box::new(crate::cpu::Cpu::new(twiddles)),
        };
        Ok(Self { backend: backend.clone(), engine, pool: Pool::new(backend) })
    }

    /// The sum of each column, lifted to `2^log_rows` rows, times its factor.
    pub(crate) fn combine(&self, terms: &[(Words<'_>, QM31)], log_rows: u32) -> Result<Matrix> {
        let mut sum = self.pool.matrix("linear combination", 4, log_rows)?;
        self.engine.combine(terms, &mut sum)?;
        Ok(sum)
    }

    /// Runs `program` on the columns that `column` finds.
    pub(crate) fn run<'a>(
        &self,
        program: &Program,
        column: impl Fn(Input) -> Words<'a>,
        accumulate: bool,
        out: &mut Matrix,
        flag: &mut Flag,
    ) -> Result<()> {
        let columns: Vec<_> = program.inputs.iter().map(|&input| column(input)).collect();
        self.engine.run(Run { program, columns: &columns, accumulate }, out, flag)
    }
}

/// Columns to extend to a larger domain.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Extension<'a> {
    /// Values of polynomials on one aligned block of a domain. They have equal lengths.
    pub(crate) sources: &'a [Words<'a>],
    /// The heap node of that block's first point.
    pub(crate) node: usize,
    /// The target column of the first source, and its item number in the flag.
    pub(crate) first: usize,
}

/// Columns to feed into the leaves of a Merkle tree, as the next words of each leaf's message.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Absorption<'a> {
    /// Lowest first, and a multiple of 16 unless `is_last`.
    pub(crate) columns: &'a [Words<'a>],
    /// The level of the tree that receives the hash states. Columns are lifted to it.
    pub(crate) level: u32,
    /// The words absorbed so far, and the level that holds those states.
    pub(crate) before: Option<(usize, u32)>,
    pub(crate) is_last: bool,
    /// Whether each leaf takes four whole rows of four columns.
    pub(crate) packed: bool,
}

/// Columns to evaluate at one point.
#[derive(Debug)]
pub(crate) struct Sampling<'a> {
    /// Values on the block of a domain that starts at heap node `node`, of equal lengths.
    pub(crate) columns: Vec<Words<'a>>,
    pub(crate) node: usize,
    /// The point's y, x, 2x² − 1, …: one per layer of the block.
    pub(crate) coordinates: Vec<QM31>,
}

/// A program with the columns that it reads.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) program: &'a Program,
    /// One per input of the program, as long as the output's columns.
    pub(crate) columns: &'a [Words<'a>],
    /// Whether results are added to the output rather than replace it.
    pub(crate) accumulate: bool,
}

/// The innermost loops. Columns have at least two rows, and all results are below the modulus.
pub(crate) trait Engine: Debug + Send + Sync {
    /// Evaluates each source on the target's whole domain. A word that is not reduced raises `flag`.
    fn extend(&self, extension: Extension<'_>, target: &mut Matrix, flag: &mut Flag) -> Result<()>;

    fn absorb(&self, absorption: Absorption<'_>, tree: &mut Matrix) -> Result<()>;

    /// Hashes all nodes above the leaves, and gives the root.
    fn hash_nodes(&self, tree: &mut Matrix) -> Result<Digest>;

    /// The least rank, from `first` up to `first + count`, of a nonce whose hash after `seed` has
    /// none of the bits of `mask` in its first word. Both bounds are multiples of 2¹⁶.
    fn grind(&self, seed: Digest, mask: u32, first: u64, count: u64) -> Result<Option<u64>>;

    /// Readies programs, all at once, for [`Engine::run`].
    fn prepare(&self, programs: &[&Program]) -> Result<()>;

    /// Runs a program on each row of `out`. A failed check raises `flag`.
    fn run(&self, run: Run<'_>, out: &mut Matrix, flag: &mut Flag) -> Result<()>;

    /// Sets the QM31 column `out` to the sum of each lifted column times its factor.
    fn combine(&self, terms: &[(Words<'_>, QM31)], out: &mut Matrix) -> Result<()>;

    /// Sets or adds to `out` the quotient of the lifted `numerator`.
    fn divide(&self, numerator: &Matrix, divisor: Divisor, out: &mut Matrix) -> Result<()>;

    /// One FRI fold: `(a + b) + challenge (a - b) / t` for each pair of rows, where `t` is y on a
    /// circle and x on a line.
    fn fold(
        &self,
        source: &Matrix,
        challenge: QM31,
        is_circle: bool,
        out: &mut Matrix,
    ) -> Result<()>;

    /// Each column's value at its point, times its length, in order.
    fn sample(&self, samplings: &[Sampling<'_>]) -> Result<Vec<QM31>>;

    /// The totals, by coordinate, of the `2^log_runs` runs of the last QM31 column of `matrix`.
    fn run_totals(&self, matrix: &mut Matrix, log_runs: u32) -> Result<Vec<u32>>;

    /// Turns each such run into the running sum of `value - shift`, starting from its carry.
    fn run_sums(&self, matrix: &mut Matrix, carries: &[u32], shift: QM31) -> Result<()>;

    /// The given rows of each matrix, one row after another.
    fn gather(&self, requests: &[(&Matrix, Vec<u32>)]) -> Result<Vec<u32>>;
}
