//! FRI: commits to ever smaller folds of the quotient, and opens them.

use gpu_core::Result;
use rayon::prelude::*;
use stwo::core::channel::{Channel, MerkleChannel};
use stwo::core::fields::FieldExpOps;
use stwo::core::fri::{FriConfig, FriLayerProof, FriProof};
use stwo::core::poly::line::LinePoly;
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sMerkleChannel, Blake2sMerkleHasher};
use stwo::core::vcs_lifted::verifier::LOG_PACKED_LEAF_SIZE;

use crate::engine::Machine;
use crate::matrix::Matrix;
use crate::merkle::{Merkle, Requests, Ticket, Witness};
use crate::{Blake2sChannel, M31, QM31, field, twiddles};

#[derive(Debug)]
struct Layer {
    values: Matrix,
    merkle: Merkle,
    /// The folds between this layer and the next.
    folds: u32,
}

#[derive(Debug)]
pub(crate) struct Fri {
    layers: Vec<Layer>,
    last: LinePoly,
}

impl Fri {
    pub(crate) fn commit(
        machine: &Machine,
        config: FriConfig,
        mut values: Matrix,
        channel: &mut Blake2sChannel,
    ) -> Result<Self> {
        let _stage = machine.backend.stage("FRI");
        let log_last = config.log_last_layer_degree_bound + config.log_blowup_factor;
        let mut layers = Vec::new();
        while values.log_rows > log_last {
            let folds = config.fold_step.min(values.log_rows - log_last);
            let merkle = Merkle::of_layer(machine, &values, folds > 1)?;
            Blake2sMerkleChannel::mix_root(channel, merkle.root);
            let fold = |source: &Matrix, challenge, is_circle| {
                let mut out = machine.pool.matrix("FRI layer", 4, source.log_rows - 1)?;
                machine.engine.fold(source, challenge, is_circle, &mut out).map(|()| out)
            };
            let mut challenge = channel.draw_secure_felt();
            let mut folded = fold(&values, challenge, layers.is_empty())?;
            for _ in 1..folds {
                challenge = challenge.square();
                folded = fold(&folded, challenge, false)?;
            }
            layers.push(Layer { values: std::mem::replace(&mut values, folded), merkle, folds });
        }
        let last = interpolate(values.secure_values()?, config.log_last_layer_degree_bound);
        channel.mix_felts(&last);
        Ok(Self { layers, last })
    }

    /// Asks for what each layer's proof needs, given the first layer's ascending query positions.
    pub(crate) fn request<'a>(
        &'a self,
        queries: &[usize],
        requests: &mut Requests<'a>,
    ) -> Vec<(Ticket, Witness)> {
        let mut queries = queries.to_vec();
        let open = |Layer { values, merkle, folds }: &'a Layer| {
            let mut cosets: Vec<usize> = queries.iter().map(|query| query >> folds).collect();
            cosets.dedup();
            let touched = cosets.iter().flat_map(|coset| coset << folds..(coset + 1) << folds);
            let unknown = touched.clone().filter(|row| queries.binary_search(row).is_err());
            let ticket = requests.add(values, unknown.map(|row| row as u32).collect());
            let log_leaf = if *folds > 1 { LOG_PACKED_LEAF_SIZE } else { 0 };
            let witness = merkle.request(touched.map(|row| row >> log_leaf), requests);
            queries = cosets;
            (ticket, witness)
        };
        self.layers.iter().map(open).collect()
    }

    pub(crate) fn proof(
        &self,
        requested: Vec<(Ticket, Witness)>,
        fetched: &[u32],
    ) -> FriProof<Blake2sMerkleHasher> {
        let mut layers =
            self.layers.iter().zip(requested).map(|(layer, (ticket, witness))| FriLayerProof {
                fri_witness: fetched[ticket]
                    .as_chunks()
                    .0
                    .iter()
                    .copied()
                    .map(field::from_words)
                    .collect(),
                decommitment: witness.complete(fetched),
                commitment: layer.merkle.root,
            });
        let first_layer = layers.next().expect("the configuration leaves room for a fold");
        FriProof { first_layer, inner_layers: layers.collect(), last_layer_poly: self.last.clone() }
    }
}

/// The polynomial of `2^log_degree` coefficients that has these values on a line domain.
/// That many of the values determine it.
fn interpolate(mut values: Vec<QM31>, log_degree: u32) -> LinePoly {
    let log_domain = values.len().ilog2();
    values.truncate(1 << log_degree);
    for layer in 0..log_degree {
        let xs: Vec<M31> = twiddles::level(log_domain - 1 - layer).flatten().collect();
        for (block, x) in values.chunks_mut(2 << layer).zip(xs) {
            let (low, high) = block.split_at_mut(1 << layer);
            let (half, scale) = (M31(2).inverse(), (x + x).inverse());
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = ((*a + *b) * half, (*a - *b) * scale);
            }
        }
    }
    LinePoly::from_ordered_coefficients(values)
}
