//! The protocol, from columns to proof.

use gpu_core::{Backend, Staging};
use stwo::core::air::Components;
use stwo::core::channel::{Channel, MerkleChannel};
use stwo::core::circle::CirclePoint;
use stwo::core::pcs::quotients::CommitmentSchemeProof;
use stwo::core::pcs::utils::prepare_preprocessed_query_positions;
use stwo::core::pcs::{PcsConfig, TreeVec};
use stwo::core::proof::StarkProof;
use stwo::core::queries::{Queries, draw_queries};
use stwo::core::vcs::blake2_hash::Blake2sHasher;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel;
use stwo_constraint_framework::INTERACTION_TRACE_IDX;

use crate::air::{Recording, record_all};
use crate::commit::{Committed, Source};
use crate::engine::Machine;
use crate::fri::Fri;
use crate::gpu::params::LOG_NONCE_LOW;
use crate::merkle::Requests;
use crate::quotient::{Columns, PerColumn};
use crate::{
    Blake2sChannel, Column, Component, Config, Error, Layout, Lookups, Proof, QM31, Result, Tree,
    composition, lookups,
};

/// Proves statements of one [`Layout`]. Keep it: it holds twiddles, compiled kernels and memory.
///
/// The caller owns the transcript. A proof is [`Prover::commit`] for trees 0 and 1,
/// [`Prover::lookups`] if there are any, and [`Prover::prove`], with each tree's root mixed in.
#[derive(Debug)]
pub struct Prover {
    machine: Machine,
    staging: Option<Staging>,
    layout: Layout,
    config: PcsConfig,
}

impl Prover {
    /// Fails, before any heavy work, if the configuration does not suit the layout or if
    /// [`Layout::memory`] exceeds the backend's limit or the GPU's free memory.
    pub fn new(backend: &Backend, layout: &Layout, config: &Config) -> Result<Self> {
        let requested = layout.memory(config)?;
        let label = "proving";
        backend.check_memory(label, requested)?;
        if let Some(device) = backend.stream().map(|stream| stream.device()) {
            // Columns that are on the device already are part of the estimate.
            let room = device.available()? + device.memory().live;
            if requested > room {
                let error = gpu_core::OutOfMemory {
                    label,
                    requested,
                    budget: Some(room),
                    held: device.held(),
                };
                return Err(gpu_core::Error::from(error).into());
            }
        }
        let config = layout.resolve(config)?;
        let largest = layout.trees.iter().flatten().fold(layout.log_size, |a, &b| a.max(b));
        let log_domain =
            config.lifting_log_size.unwrap_or(largest + config.fri_config.log_blowup_factor);
        Self::for_domain(backend, layout, config, log_domain)
    }

    /// A prover whose twiddles reach domains of `2^log_domain` points.
    pub(crate) fn for_domain(
        backend: &Backend,
        layout: &Layout,
        config: PcsConfig,
        log_domain: u32,
    ) -> Result<Self> {
        let staging = backend.stream().map(Staging::new).transpose()?;
        Ok(Self {
            machine: Machine::new(backend, log_domain)?,
            staging,
            layout: layout.clone(),
            config,
        })
    }

    /// The configuration with its lifting chosen. Mix it into the transcript first.
    pub fn config(&self) -> PcsConfig {
        self.config
    }

    /// Commits to the columns of tree number `tree`: 0 for the preprocessed columns, even if there
    /// are none, and 1 for the trace.
    pub fn commit<'a>(
        &mut self,
        tree: usize,
        columns: impl IntoIterator<Item: Into<Column<'a>>>,
    ) -> Result<Tree<'a>> {
        let columns: Vec<Column<'a>> = columns.into_iter().map(Into::into).collect();
        self.layout.check_lengths(tree, columns.iter().map(Column::rows))?;
        let sources = columns.into_iter().map(Source::from).collect();
        Tree::commit(&self.machine, self.staging.as_mut(), &self.config, tree, sources, Vec::new())
    }

    /// Generates and commits the interaction trace from trees 0 and 1.
    ///
    /// The components must hold the drawn lookup elements; their claimed sums are ignored. The true
    /// sums must add up to `total`, which is zero unless the verifier adds public entries.
    pub fn lookups(
        &mut self,
        components: &[&dyn Component],
        trees: [&Tree<'_>; 2],
        total: QM31,
    ) -> Result<Lookups> {
        let mut recordings = self.record(components, &trees)?;
        let lookups::Generated { sums, sources, matrices } =
            lookups::generate(&self.machine, &mut recordings, &trees)?;
        let found = sums.iter().sum();
        if found != total {
            return Err(Error::Unbalanced { total: found, expected: total });
        }
        let tree = Tree::commit(
            &self.machine,
            None,
            &self.config,
            INTERACTION_TRACE_IDX,
            sources,
            matrices,
        )?;
        Ok(Lookups { sums, tree })
    }

    /// Proves that `trees`, whose roots are in the transcript, satisfy `components`.
    ///
    /// The result is the proof that upstream's `SimdBackend` makes. If a constraint fails there is
    /// no proof, and the error names it and its row.
    pub fn prove(
        &mut self,
        components: &[&dyn Component],
        trees: &[&Tree<'_>],
        channel: &mut Blake2sChannel,
    ) -> Result<Proof> {
        let mut recordings = self.record_for_all(components, trees)?;
        let (machine, config) = (&self.machine, self.config);
        let alpha = channel.draw_secure_felt();
        let composition = composition::commit(machine, &config, &mut recordings, trees, alpha)?;
        Blake2sMerkleChannel::mix_root(channel, composition.merkle.root);

        let committed: Vec<&Committed> =
            trees.iter().map(|tree| &tree.committed).chain([&composition]).collect();
        let (height, log_blowup) = (composition.merkle.height, config.fri_config.log_blowup_factor);
        let columns = Columns { trees: &committed, log_blowup, height };
        let air = upstream_components(components, &self.layout);
        let point = CirclePoint::get_random_point(channel);
        let samples = columns.sample(machine, sample_points(&air, point, height - log_blowup))?;
        let sampled_values: PerColumn<QM31> = samples
            .as_cols_ref()
            .map_cols(|column| column.iter().map(|sample| sample.value).collect());
        let [low, high] = [0, 4].map(|first| {
            QM31::from_partial_evals(std::array::from_fn(|k| {
                sampled_values[trees.len()][first + k][0]
            }))
        });
        let expected = air.eval_composition_polynomial_at_point(
            point,
            &sampled_values,
            alpha,
            height - log_blowup,
        );
        if low + point.repeated_double(height - log_blowup - 1).x * high != expected {
            composition::check(machine, &recordings, trees)?;
            return Err(Error::Inconsistent);
        }
        channel.mix_felts(&sampled_values.clone().flatten_cols());

        let quotient = columns.quotient(machine, &samples, channel.draw_secure_felt())?;
        let fri = Fri::commit(machine, config.fri_config, quotient, channel)?;
        let proof_of_work = self.grind(channel)?;
        channel.mix_u64(proof_of_work);

        let _stage = machine.backend.stage("openings");
        let queries =
            Queries::new(&draw_queries(channel, height, config.fri_config.n_queries), height)
                .positions;
        let preprocessed =
            prepare_preprocessed_query_positions(&queries, height, committed[0].merkle.height);
        if !preprocessed.is_sorted() {
            return Err(Error::LiftingNeeded { tree: 0, needed: height });
        }
        let mut requests = Requests::default();
        let layers = fri.request(&queries, &mut requests);
        let mut openings = Vec::new();
        for (index, tree) in committed.iter().enumerate() {
            let leaves = if index == 0 { &preprocessed } else { &queries };
            openings.push((
                tree.request(leaves, &mut requests),
                tree.merkle.request(leaves.iter().copied(), &mut requests),
            ));
        }
        let fetched = requests.fetch(machine)?;
        let (queried_values, decommitments) = (committed.iter().zip(openings))
            .map(|(tree, (tickets, witness))| {
                (tree.opened(&tickets, &fetched), witness.complete(&fetched))
            })
            .unzip();
        Ok(StarkProof(CommitmentSchemeProof {
            config,
            commitments: TreeVec(committed.iter().map(|tree| tree.merkle.root).collect()),
            sampled_values,
            decommitments: TreeVec(decommitments),
            queried_values: TreeVec(queried_values),
            proof_of_work,
            fri_proof: fri.proof(layers, &fetched),
        }))
    }

    /// For debugging an AIR: on each row of component number `index`, its `n` constraints combined
    /// as Σ `challenge^(n - 1 - j)` · constraint `j`. That is zero where they all hold.
    pub fn residuals(
        &mut self,
        components: &[&dyn Component],
        index: usize,
        trees: &[&Tree<'_>],
        challenge: QM31,
    ) -> Result<Vec<QM31>> {
        let mut recordings = self.record_for_all(components, trees)?;
        let recording = recordings
            .get_mut(index)
            .filter(|recording| recording.log_rows.is_some())
            .ok_or(Error::NoSuchComponent { component: index })?;
        composition::on_trace(&self.machine, recording, trees, challenge)
    }

    fn record_for_all(
        &self,
        components: &[&dyn Component],
        trees: &[&Tree<'_>],
    ) -> Result<Vec<Recording>> {
        if trees.len() != self.layout.trees.len() {
            return Err(Error::TreeCount { found: trees.len(), expected: self.layout.trees.len() });
        }
        self.record(components, trees)
    }

    /// Records `components`, having checked that they and the first `trees` fit this prover.
    fn record(&self, components: &[&dyn Component], trees: &[&Tree<'_>]) -> Result<Vec<Recording>> {
        let _stage = self.machine.backend.stage("record");
        let recordings = record_all(components)?;
        self.layout.check_components(components)?;
        let device = |backend: &Backend| backend.stream().map(|stream| stream.device().clone());
        for (index, (tree, sizes)) in trees.iter().zip(&self.layout.trees).enumerate() {
            let extended = sizes.iter().map(|size| size + self.config.fri_config.log_blowup_factor);
            let height = self.config.lifting_log_size.or(extended.clone().max()).unwrap_or(0);
            let fits = tree.committed.merkle.height == height
                && tree.committed.columns().map(|column| column.log_rows()).eq(extended)
                && (0..sizes.len()).all(|column| tree.values(column).log_rows() == sizes[column])
                && device(&tree.backend) == device(&self.machine.backend);
            if !fits {
                return Err(Error::ForeignTree { tree: index });
            }
        }
        Ok(recordings)
    }

    /// The least nonce, in `SimdBackend`'s order, that does the work.
    fn grind(&self, channel: &Blake2sChannel) -> Result<u64> {
        let _stage = self.machine.backend.stage("proof of work");
        let bits = self.config.pow_bits;
        let prefix = [
            &Blake2sChannel::POW_PREFIX.to_le_bytes()[..],
            &[0; 12],
            &channel.digest().0,
            &bits.to_le_bytes(),
        ];
        let seed = bytemuck::cast::<_, [[u8; 4]; 8]>(Blake2sHasher::hash(&prefix.concat()).0)
            .map(u32::from_le_bytes);
        let (mask, batch) = (((1u64 << bits) - 1) as u32, 1 << (bits + 1).clamp(16, 30));
        for first in (0..).step_by(batch) {
            if let Some(rank) = self.machine.engine.grind(seed, mask, first, batch as u64)? {
                return Ok((rank >> LOG_NONCE_LOW << 32) | (rank % (1 << LOG_NONCE_LOW)));
            }
        }
        unreachable!("the search has no end")
    }
}

pub(crate) fn upstream_components<'a>(
    components: &[&'a dyn Component],
    layout: &Layout,
) -> Components<'a> {
    let components = components.iter().map(|&component| component as _).collect();
    Components { components, n_preprocessed_columns: layout.trees[0].len() }
}

/// Where each column is sampled, those of the composition polynomial last.
pub(crate) fn sample_points(
    air: &Components<'_>,
    point: CirclePoint<QM31>,
    log_degree: u32,
) -> PerColumn<CirclePoint<QM31>> {
    let mut points = air.mask_points(point, log_degree, false);
    points.push(vec![vec![point]; 8]);
    points
}
