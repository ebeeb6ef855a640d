//! Upstream's verifier, behind checks that keep a malformed proof from making it panic.

use stwo::core::channel::{Channel, MerkleChannel};
use stwo::core::circle::CirclePoint;
use stwo::core::pcs::utils::prepare_preprocessed_query_positions;
use stwo::core::pcs::{CommitmentSchemeVerifier, PcsConfig};
use stwo::core::poly::line::LinePoly;
use stwo::core::queries::{Queries, draw_queries};
use stwo::core::vcs::blake2_hash::Blake2sHash;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel;

use crate::gpu::params::P;
use crate::prover::{sample_points, upstream_components};
use crate::{
    Backend, Blake2sChannel, Column, Component, Config, Error, Layout, M31, Proof, Prover,
    Rejection, Result,
};

/// Checks one proof, against the caller's layout and configuration.
///
/// Repeat the prover's transcript, with [`Verifier::commit`] wherever it mixed in a tree.
pub struct Verifier {
    layout: Layout,
    scheme: CommitmentSchemeVerifier<Blake2sMerkleChannel>,
    proof: Proof,
}

fn require(holds: bool, rejection: Rejection) -> Result<()> {
    if holds { Ok(()) } else { Err(rejection.into()) }
}

impl Layout {
    /// The root of the preprocessed `columns`, which a [`Verifier`] needs even if there are none.
    pub fn preprocessed_root<'a>(
        &self,
        backend: &Backend,
        config: &Config,
        columns: impl IntoIterator<Item: Into<Column<'a>>>,
    ) -> Result<Blake2sHash> {
        backend
            .check_memory("the preprocessed tree", self.preprocessed_job(config)?.device_bytes)?;
        let largest = self.trees[0].iter().copied().max().unwrap_or(1);
        let config = self.resolve(config)?;
        let mut prover = Prover::for_domain(
            backend,
            self,
            config,
            largest + config.fri_config.log_blowup_factor,
        )?;
        Ok(prover.commit(0, columns)?.root())
    }
}

impl Verifier {
    /// The proof must commit to `preprocessed_root`: that of the true preprocessed columns, from
    /// [`Layout::preprocessed_root`] or from a source that the verifier trusts.
    pub fn new(
        layout: &Layout,
        config: &Config,
        preprocessed_root: Blake2sHash,
        proof: Proof,
    ) -> Result<Self> {
        let config = layout.resolve(config)?;
        require(proof.config == config, Rejection::Config)?;
        let trees = [
            proof.commitments.len(),
            proof.sampled_values.len(),
            proof.queried_values.len(),
            proof.decommitments.len(),
        ];
        require(trees == [layout.trees.len() + 1; 4], Rejection::Shape("trees"))?;
        require(proof.commitments[0] == preprocessed_root, Rejection::Preprocessed)?;

        let fri = &proof.fri_proof;
        let last = &fri.last_layer_poly[..];
        let well_formed =
            last.len().is_power_of_two() && LinePoly::new(last.to_vec()) == fri.last_layer_poly;
        require(well_formed, Rejection::Shape("last layer's coefficients"))?;
        let witnesses =
            fri.inner_layers.iter().chain([&fri.first_layer]).flat_map(|layer| &layer.fri_witness);
        let secure = proof.sampled_values.iter().flatten().flatten().chain(witnesses).chain(last);
        let words = secure
            .flat_map(|value| value.to_m31_array())
            .chain(proof.queried_values.iter().flatten().flatten().copied());
        require(words.max() < Some(M31(P)), Rejection::Unreduced)?;
        Ok(Self { layout: layout.clone(), scheme: CommitmentSchemeVerifier::new(config), proof })
    }

    /// The configuration with its lifting chosen. Mix it into the transcript first.
    pub fn config(&self) -> PcsConfig {
        self.scheme.config
    }

    /// Mixes the next tree's root into the transcript.
    pub fn commit(&mut self, channel: &mut Blake2sChannel) -> Result<()> {
        let tree = self.scheme.trees.len();
        let sizes = self
            .layout
            .trees
            .get(tree)
            .ok_or(Error::TreeCount { found: tree + 1, expected: tree })?;
        self.scheme.commit(self.proof.commitments[tree], sizes, channel);
        Ok(())
    }

    /// Accepts the proof, or gives [`Error::Rejected`]. Whether the claimed sums in `components`
    /// add up as they should is for the caller to check.
    pub fn verify(
        mut self,
        components: &[&dyn Component],
        channel: &mut Blake2sChannel,
    ) -> Result<()> {
        let (found, expected) = (self.scheme.trees.len(), self.layout.trees.len());
        if found != expected {
            return Err(Error::TreeCount { found, expected });
        }
        self.layout.check_components(components)?;
        self.check_shape(components, channel.clone())?;
        let components = upstream_components(components, &self.layout).components;
        stwo::core::verifier::verify(&components, channel, &mut self.scheme, self.proof)
            .map_err(|error| Rejection::Verifier(error).into())
    }

    /// Checks what upstream asserts of samples and openings. The latter depend on the queries, so
    /// this follows the transcript ahead of it.
    fn check_shape(
        &self,
        components: &[&dyn Component],
        mut channel: Blake2sChannel,
    ) -> Result<()> {
        let (proof, config) = (&self.proof, self.config());
        let log_blowup = config.fri_config.log_blowup_factor;
        let height = config.lifting_log_size.unwrap_or(self.layout.log_size + log_blowup);
        let points = sample_points(
            &upstream_components(components, &self.layout),
            CirclePoint::zero(),
            height - log_blowup,
        );
        let same_shape = points.as_cols_ref().map_cols(Vec::len).0
            == proof.sampled_values.as_cols_ref().map_cols(Vec::len).0;
        require(same_shape, Rejection::Shape("samples"))?;

        // Mixing resets the channel, so the draws in between can be left out.
        let fri = &proof.fri_proof;
        Blake2sMerkleChannel::mix_root(&mut channel, proof.commitments[self.layout.trees.len()]);
        channel.mix_felts(&proof.sampled_values.clone().flatten_cols());
        for layer in [&fri.first_layer].into_iter().chain(&fri.inner_layers) {
            Blake2sMerkleChannel::mix_root(&mut channel, layer.commitment);
        }
        channel.mix_felts(&fri.last_layer_poly);
        channel.mix_u64(proof.proof_of_work);
        let queries =
            Queries::new(&draw_queries(&mut channel, height, config.fri_config.n_queries), height);
        let complete = proof.queried_values.iter().zip(points.iter()).all(|(columns, expected)| {
            columns.len() == expected.len()
                && columns.iter().all(|values| values.len() == queries.len())
        });
        require(complete, Rejection::Shape("openings"))?;

        let leaves =
            prepare_preprocessed_query_positions(&queries, height, self.scheme.trees[0].height);
        let mut repeats = (1..leaves.len()).filter(|&index| leaves[index - 1] == leaves[index]);
        let agree = repeats.all(|index| {
            proof.queried_values[0].iter().all(|values| values[index - 1] == values[index])
        });
        require(agree && leaves.is_sorted(), Rejection::Shape("preprocessed openings"))?;
        // Upstream does not look at the witness of a tree without levels.
        let mut unread = self
            .scheme
            .trees
            .iter()
            .zip(proof.decommitments.iter())
            .filter(|(tree, _)| tree.height == 0);
        require(
            unread.all(|(_, witness)| witness.hash_witness.is_empty()),
            Rejection::Shape("witnesses"),
        )
    }
}
