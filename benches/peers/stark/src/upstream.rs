//! Upstream's prover at its best: stored coefficients, reused twiddles and a column pool.

use stark::{Blake2sChannel, M31, Proof};
use stwo::core::pcs::PcsConfig;
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::mempool::BaseColumnPool;
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::poly::circle::{CircleEvaluation, PolyOps};
use stwo::prover::poly::twiddles::TwiddleTree;
use stwo::prover::{CommitmentSchemeProver, ComponentProver};

pub(crate) type Evaluation = CircleEvaluation<SimdBackend, M31, BitReversedOrder>;

pub(crate) fn evaluations(columns: &[Vec<M31>]) -> Vec<Evaluation> {
    let evaluation = |column: &Vec<M31>| {
        Evaluation::new(
            CanonicCoset::new(column.len().ilog2()).circle_domain(),
            column.iter().copied().collect(),
        )
    };
    columns.iter().map(evaluation).collect()
}

pub(crate) struct Upstream {
    config: PcsConfig,
    twiddles: TwiddleTree<SimdBackend>,
    pool: BaseColumnPool<SimdBackend>,
}

pub(crate) struct Proving<'a> {
    scheme: CommitmentSchemeProver<'a, SimdBackend, Blake2sMerkleChannel>,
    pub(crate) channel: Blake2sChannel,
}

impl Upstream {
    pub(crate) fn new(layout: &stark::Layout, config: &stark::Config) -> Self {
        let largest = layout.trees().iter().flatten().max().unwrap() + config.log_blowup;
        let config = layout.resolve(config).unwrap();
        let domain = CanonicCoset::new(config.lifting_log_size.unwrap_or(largest)).circle_domain();
        Self {
            config,
            twiddles: SimdBackend::precompute_twiddles(domain.half_coset),
            pool: BaseColumnPool::new(),
        }
    }

    pub(crate) fn begin(&self) -> Proving<'_> {
        let mut scheme =
            CommitmentSchemeProver::with_memory_pool(self.config, &self.twiddles, &self.pool);
        scheme.set_store_polynomials_coefficients();
        let mut channel = Blake2sChannel::default();
        self.config.mix_into(&mut channel);
        Proving { scheme, channel }
    }
}

impl Proving<'_> {
    pub(crate) fn commit(&mut self, columns: Vec<Evaluation>) {
        let mut tree = self.scheme.tree_builder();
        tree.extend_evals(columns);
        tree.commit(&mut self.channel);
    }

    pub(crate) fn prove(mut self, components: &[&dyn ComponentProver<SimdBackend>]) -> Proof {
        stwo::prover::prove(components, &mut self.channel, self.scheme).unwrap()
    }
}
