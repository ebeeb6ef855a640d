//! Commits to columns: extends them to a larger domain, and hashes the result.

use gpu_core::{Backend, Buffer, Pinned, Staging, View};
use stwo::core::channel::MerkleChannel;
use stwo::core::pcs::PcsConfig;
use stwo::core::vcs::blake2_hash::Blake2sHash;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel;

use crate::engine::{Extension, Machine};
use crate::matrix::{Flag, Matrix, Words};
use crate::merkle::{Builder, Merkle, Requests, Ticket};
use crate::twiddles::lift;
use crate::{Blake2sChannel, Error, M31, Result};

/// Uploaded columns are extended once so many words have arrived, while the rest are on their way.
const BATCH_WORDS: usize = 1 << 22;

/// A column's values in storage order, on the host or on the prover's GPU.
#[derive(Debug, Clone, Copy)]
pub struct Column<'a>(Words<'a>);

impl<'a> From<&'a [M31]> for Column<'a> {
    fn from(values: &'a [M31]) -> Self {
        Self(Words::Host(bytemuck::cast_slice(values)))
    }
}

impl<'a> From<&'a Vec<M31>> for Column<'a> {
    fn from(values: &'a Vec<M31>) -> Self {
        values[..].into()
    }
}

impl<'a> From<&'a Pinned<M31>> for Column<'a> {
    fn from(values: &'a Pinned<M31>) -> Self {
        values[..].into()
    }
}

impl<'a> From<View<'a, M31>> for Column<'a> {
    fn from(values: View<'a, M31>) -> Self {
        Self(Words::Device(values.cast()))
    }
}

impl<'a> From<&'a Buffer<M31>> for Column<'a> {
    fn from(values: &'a Buffer<M31>) -> Self {
        values.view().into()
    }
}

impl Column<'_> {
    pub(crate) fn rows(&self) -> u64 {
        self.0.len() as u64
    }
}

/// Where a column's own values are.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Source<'a> {
    Borrowed(Words<'a>),
    /// A column of one of the tree's own matrices.
    Owned {
        matrix: usize,
        column: usize,
    },
}

impl<'a> From<Column<'a>> for Source<'a> {
    fn from(column: Column<'a>) -> Self {
        Self::Borrowed(column.0)
    }
}

/// Committed columns. A tree can serve any number of proofs, which suits the preprocessed one.
#[derive(Debug)]
pub struct Tree<'a> {
    pub(crate) backend: Backend,
    sources: Vec<Source<'a>>,
    owned: Vec<Matrix>,
    pub(crate) committed: Committed,
}

/// Extended columns and their Merkle tree.
#[derive(Debug)]
pub(crate) struct Committed {
    matrices: Vec<Matrix>,
    /// Each column's matrix, and its place in that.
    places: Vec<(usize, usize)>,
    pub(crate) merkle: Merkle,
}

fn words_of<'a>(source: Source<'a>, owned: &'a [Matrix]) -> Words<'a> {
    match source {
        Source::Borrowed(words) => words,
        Source::Owned { matrix, column } => owned[matrix].column(column),
    }
}

impl<'a> Tree<'a> {
    /// The Merkle root.
    pub fn root(&self) -> Blake2sHash {
        self.committed.merkle.root
    }

    /// Mixes the root into the transcript, as upstream's `commit` does.
    pub fn mix_into(&self, channel: &mut Blake2sChannel) {
        Blake2sMerkleChannel::mix_root(channel, self.root());
    }

    /// A column on the trace's own domain.
    pub(crate) fn values(&self, column: usize) -> Words<'_> {
        words_of(self.sources[column], &self.owned)
    }

    /// Commits to `sources` as tree number `tree`. Host columns go to a GPU through `staging`.
    pub(crate) fn commit(
        machine: &Machine,
        mut staging: Option<&mut Staging>,
        config: &PcsConfig,
        tree: usize,
        mut sources: Vec<Source<'a>>,
        mut owned: Vec<Matrix>,
    ) -> Result<Self> {
        let _stage = machine.backend.stage("commit");
        let on_gpu = staging.is_some();
        let kinds: Vec<(u32, bool)> = (sources.iter().map(|&source| words_of(source, &owned)))
            .map(|words| (words.log_rows(), on_gpu && words.host().is_ok()))
            .collect();
        let mut order: Vec<usize> = (0..sources.len()).collect();
        order.sort_by_key(|&column| kinds[column].0);
        let backend = machine.backend.clone();
        let Some(&largest) = order.last() else {
            let merkle = Merkle::empty(config.lifting_log_size.unwrap_or(0));
            return Ok(Self {
                backend,
                sources,
                owned,
                committed: Committed::new(Vec::new(), merkle),
            });
        };

        let log_blowup = config.fri_config.log_blowup_factor;
        let height = config.lifting_log_size.unwrap_or(kinds[largest].0 + log_blowup);
        let merkle = Builder::new(machine, order.len(), height)?;
        let mut pipeline = Pipeline { machine, merkle, matrices: Vec::new(), places: Vec::new() };
        let mut flags = Vec::new();
        for run in order.chunk_by(|&a, &b| kinds[a] == kinds[b]) {
            let (log_rows, needs_upload) = kinds[run[0]];
            let columns: Vec<_> =
                run.iter().map(|&column| words_of(sources[column], &owned)).collect();
            pipeline.matrices.push(machine.pool.matrix(
                "extended columns",
                run.len(),
                log_rows + log_blowup,
            )?);
            let mut flag = Flag::new(&backend)?;
            if let Some(staging) = staging.as_deref_mut().filter(|_| needs_upload) {
                let uploaded = pipeline.upload(staging, &columns, &mut flag)?;
                for (column, &index) in run.iter().enumerate() {
                    sources[index] = Source::Owned { matrix: owned.len(), column };
                }
                owned.push(uploaded);
            } else {
                pipeline.push(&columns, 0, &mut flag)?;
            }
            flags.push((run, flag));
        }
        let merkle = pipeline.merkle.finish(machine)?;
        for (run, flag) in flags {
            if let Some((index, row)) = flag.read()? {
                return Err(Error::Unreduced { tree, column: run[index], row });
            }
        }
        let mut places = vec![(0, 0); order.len()];
        order.iter().zip(pipeline.places).for_each(|(&column, place)| places[column] = place);
        Ok(Self {
            backend,
            sources,
            owned,
            committed: Committed { matrices: pipeline.matrices, places, merkle },
        })
    }
}

/// Extends and hashes columns in the order of the leaves' words.
struct Pipeline<'m> {
    machine: &'m Machine,
    merkle: Builder,
    matrices: Vec<Matrix>,
    places: Vec<(usize, usize)>,
}

impl Pipeline<'_> {
    /// Takes the columns of the newest matrix from `first` on.
    fn push(
        &mut self,
        sources: &[Words<'_>],
        first: usize,
        flag: &mut Flag,
    ) -> gpu_core::Result<()> {
        let matrix = self.matrices.len() - 1;
        let extension = Extension { sources, node: sources[0].len(), first };
        self.machine.engine.extend(extension, &mut self.matrices[matrix], flag)?;
        self.places.extend((first..first + sources.len()).map(|column| (matrix, column)));
        let column =
            |index: usize| self.matrices[self.places[index].0].column(self.places[index].1);
        self.merkle.advance(self.machine, self.places.len(), column)
    }

    /// Uploads and takes all columns of the newest matrix, and gives their copy on the device.
    fn upload(
        &mut self,
        staging: &mut Staging,
        columns: &[Words<'_>],
        flag: &mut Flag,
    ) -> gpu_core::Result<Matrix> {
        let log_rows = columns[0].log_rows();
        let mut uploaded = self.machine.pool.matrix("trace", columns.len(), log_rows)?;
        let slices = columns.iter().map(|column| column.host()).collect::<Result<Vec<_>, _>>()?;
        let mut done = 0;
        rayon::scope(|_| {
            staging.upload_all(&slices, uploaded.array.device_mut()?, |prefix, _| {
                let ready = prefix.len() >> log_rows;
                if ready < columns.len() && (ready - done) << log_rows < BATCH_WORDS {
                    return Ok(());
                }
                let arrived =
                    (done..ready).map(|index| Words::Device(prefix.view()).block(index, log_rows));
                self.push(&arrived.collect::<Vec<_>>(), std::mem::replace(&mut done, ready), flag)
            })
        })?;
        Ok(uploaded)
    }
}

impl Committed {
    /// The columns of `matrices`, in order.
    pub(crate) fn new(matrices: Vec<Matrix>, merkle: Merkle) -> Self {
        let places = matrices
            .iter()
            .enumerate()
            .flat_map(|(index, matrix)| (0..matrix.width()).map(move |column| (index, column)));
        Self { places: places.collect(), matrices, merkle }
    }

    pub(crate) fn column(&self, index: usize) -> Words<'_> {
        let (matrix, column) = self.places[index];
        self.matrices[matrix].column(column)
    }

    pub(crate) fn columns(&self) -> impl ExactSizeIterator<Item = Words<'_>> {
        (0..self.places.len()).map(|index| self.column(index))
    }

    /// Asks for every column's values at these leaves.
    pub(crate) fn request<'a>(
        &'a self,
        leaves: &[usize],
        requests: &mut Requests<'a>,
    ) -> Vec<Ticket> {
        let rows = |matrix: &Matrix| {
            leaves
                .iter()
                .map(|&leaf| lift(leaf, self.merkle.height - matrix.log_rows) as u32)
                .collect()
        };
        self.matrices.iter().map(|matrix| requests.add(matrix, rows(matrix))).collect()
    }

    /// Those values, by column.
    pub(crate) fn opened(&self, tickets: &[Ticket], fetched: &[u32]) -> Vec<Vec<M31>> {
        let values = |&(matrix, column): &(usize, usize)| {
            let rows = fetched[tickets[matrix].clone()].chunks(self.matrices[matrix].width());
            rows.map(|row| M31(row[column])).collect()
        };
        self.places.iter().map(values).collect()
    }
}
