//! Merkle trees over columns of different lengths, and their openings.

use gpu_core::Result;
use stwo::core::vcs::blake2_hash::{Blake2sHash, Blake2sHasher};
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleHasher;
use stwo::core::vcs_lifted::verifier::MerkleDecommitmentLifted;

use crate::engine::{Absorption, Digest, Machine};
use crate::gpu::params::{DIGEST_WORDS, MESSAGE_WORDS};
use crate::matrix::{Matrix, Words};

const BLOCK_COLUMNS: usize = MESSAGE_WORDS as usize;

fn to_hash(digest: Digest) -> Blake2sHash {
    Blake2sHash(bytemuck::cast(digest.map(u32::to_le_bytes)))
}

/// Hashes leaves as their columns become available.
///
/// Each block of 16 columns is hashed on the level of its largest column only, and the states are
/// lifted when larger columns follow. The tree's upper levels hold them until the end.
#[derive(Debug)]
pub(crate) struct Builder {
    nodes: Matrix,
    width: usize,
    before: Option<(usize, u32)>,
}

impl Builder {
    /// For a tree of `2^height` leaves over `width` columns, at least one.
    pub(crate) fn new(machine: &Machine, width: usize, height: u32) -> Result<Self> {
        let nodes = machine.pool.matrix("Merkle tree", DIGEST_WORDS as usize, height + 1)?;
        Ok(Self { nodes, width, before: None })
    }

    /// Takes in what it can of the first `ready` columns, which `column` gives, shortest first.
    pub(crate) fn advance<'a>(
        &mut self,
        machine: &Machine,
        ready: usize,
        column: impl Fn(usize) -> Words<'a>,
    ) -> Result<()> {
        let start = self.before.map_or(0, |(words, _)| words);
        let end = if ready == self.width { ready } else { ready - ready % BLOCK_COLUMNS };
        let columns: Vec<_> = (start..end).map(column).collect();
        let level = |count: usize| match start + count >= self.width {
            true => self.nodes.log_rows - 1,
            false => columns[count - 1].log_rows(),
        };
        let levels: Vec<u32> = (1..=columns.len().div_ceil(BLOCK_COLUMNS))
            .map(|blocks| level(blocks * BLOCK_COLUMNS))
            .collect();
        let mut done = 0;
        for blocks in levels.chunk_by(|a, b| a == b) {
            let columns = &columns[done..columns.len().min(done + blocks.len() * BLOCK_COLUMNS)];
            done += columns.len();
            let (level, is_last) = (blocks[0], start + done == self.width);
            let absorption =
                Absorption { columns, level, before: self.before, is_last, packed: false };
            machine.engine.absorb(absorption, &mut self.nodes)?;
            self.before = Some((start + done, level));
        }
        Ok(())
    }

    pub(crate) fn finish(mut self, machine: &Machine) -> Result<Merkle> {
        let root = to_hash(machine.engine.hash_nodes(&mut self.nodes)?);
        Ok(Merkle { height: self.nodes.log_rows - 1, root, nodes: Nodes::Stored(self.nodes) })
    }
}

#[derive(Debug)]
enum Nodes {
    Stored(Matrix),
    /// A tree over no columns has one hash per level, leaves first.
    Uniform(Vec<Blake2sHash>),
}

#[derive(Debug)]
pub(crate) struct Merkle {
    pub(crate) height: u32,
    pub(crate) root: Blake2sHash,
    nodes: Nodes,
}

impl Merkle {
    /// The tree over one QM31 column. If `packed`, a leaf holds four rows.
    pub(crate) fn of_layer(machine: &Machine, layer: &Matrix, packed: bool) -> Result<Self> {
        let level = layer.log_rows - if packed { 2 } else { 0 };
        let mut builder = Builder::new(machine, 4, level)?;
        let columns: Vec<_> = layer.columns().collect();
        let absorption =
            Absorption { columns: &columns, level, before: None, is_last: true, packed };
        machine.engine.absorb(absorption, &mut builder.nodes)?;
        builder.finish(machine)
    }

    /// The tree over no columns. Upstream's prover gives it no levels even under lifting, and
    /// upstream's verifier then refuses the proof; with them it is accepted.
    pub(crate) fn empty(height: u32) -> Self {
        let parent = |child: &Blake2sHash| Some(Blake2sHasher::concat_and_hash(child, child));
        let levels: Vec<_> = std::iter::successors(Some(Blake2sHasher::hash(&[])), parent)
            .take(height as usize + 1)
            .collect();
        Self { height, root: levels[height as usize], nodes: Nodes::Uniform(levels) }
    }

    /// Asks for the siblings that lead from `leaves`, which ascend, to the root.
    pub(crate) fn request<'a>(
        &'a self,
        leaves: impl Iterator<Item = usize>,
        requests: &mut Requests<'a>,
    ) -> Witness {
        let mut known: Vec<u32> = leaves.map(|leaf| (1 << self.height) + leaf as u32).collect();
        let mut siblings = Vec::new();
        for _ in 0..self.height {
            known.dedup();
            let alone = known.chunk_by(|a, b| a ^ 1 == *b).filter(|family| family.len() == 1);
            siblings.extend(alone.map(|family| family[0] ^ 1));
            known.iter_mut().for_each(|node| *node /= 2);
        }
        match &self.nodes {
            Nodes::Stored(nodes) => Witness::Requested(requests.add(nodes, siblings)),
            Nodes::Uniform(levels) => Witness::Known(
                siblings.iter().map(|node| levels[(self.height - node.ilog2()) as usize]).collect(),
            ),
        }
    }
}

/// Rows to fetch from the backend, all in one transfer.
#[derive(Debug, Default)]
pub(crate) struct Requests<'a> {
    requests: Vec<(&'a Matrix, Vec<u32>)>,
    words: usize,
}

/// Where one request's rows lie among the fetched words.
pub(crate) type Ticket = std::ops::Range<usize>;

impl<'a> Requests<'a> {
    pub(crate) fn add(&mut self, matrix: &'a Matrix, rows: Vec<u32>) -> Ticket {
        let start = self.words;
        self.words += rows.len() * matrix.width();
        self.requests.push((matrix, rows));
        start..self.words
    }

    pub(crate) fn fetch(self, machine: &Machine) -> Result<Vec<u32>> {
        machine.engine.gather(&self.requests)
    }
}

#[derive(Debug)]
pub(crate) enum Witness {
    Requested(Ticket),
    Known(Vec<Blake2sHash>),
}

impl Witness {
    pub(crate) fn complete(self, fetched: &[u32]) -> MerkleDecommitmentLifted<Blake2sMerkleHasher> {
        let hash_witness = match self {
            Self::Requested(ticket) => {
                fetched[ticket].as_chunks().0.iter().copied().map(to_hash).collect()
            }
            Self::Known(hashes) => hashes,
        };
        MerkleDecommitmentLifted { hash_witness }
    }
}
