//! The sizes of a statement's columns, and what follows from them.

use gpu_core::Job;
use stwo::core::fri::FriConfig;
use stwo::core::pcs::PcsConfig;

use crate::air::record_all;
use crate::error::check_range;
use crate::gpu::params::MAX_LOG_SIZE;
use crate::{Component, Config, Error, Lifting, Result};

/// The most columns in one tree.
pub(crate) const MAX_TREE_COLUMNS: u64 = 1 << 16;

/// What one of many busy cores takes per byte of fresh working memory, and per proof-of-work hash.
const CPU_SECONDS_PER_BYTE: f64 = 2e-9;
const CPU_SECONDS_PER_HASH: f64 = 12e-9;

/// The log sizes of a statement's columns, tree by tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    pub(crate) trees: Vec<Vec<u32>>,
    /// Which preprocessed columns an enabled component reads.
    read: Vec<bool>,
    /// The log size of the largest enabled component.
    pub(crate) log_size: u32,
}

impl Layout {
    /// The layout of `components`, whose constraints are checked to be within the protocol.
    ///
    /// They must be all that one `TraceLocationAllocator` placed, in the order that it placed them.
    /// Lookup elements and claimed sums do not matter here: dummies will do.
    pub fn new(components: &[&dyn Component]) -> Result<Self> {
        record_all(components)?;
        Self::of_checked(components)
    }

    pub(crate) fn of_checked(components: &[&dyn Component]) -> Result<Self> {
        let log_size = components
            .iter()
            .filter_map(|component| component.log_rows())
            .max()
            .ok_or(Error::NoComponents)?;
        let mut layout = Self { trees: vec![Vec::new()], read: Vec::new(), log_size };
        for (index, component) in components.iter().enumerate() {
            let sizes = component.trace_log_degree_bounds().0;
            layout.trees.resize(layout.trees.len().max(sizes.len()), Vec::new());
            for ((tree, sizes), span) in
                layout.trees.iter_mut().zip(sizes).zip(component.locations()).skip(1)
            {
                // Overlapping components would leave columns unconstrained, and the proof would verify.
                if span.col_start != tree.len() {
                    return Err(Error::Misplaced {
                        component: index,
                        tree: span.tree_index,
                        found: span.col_start,
                        expected: tree.len(),
                    });
                }
                tree.extend(sizes);
            }
            for column in component.preprocessed_column_indices() {
                if column >= layout.read.len() {
                    layout.read.resize(column + 1, false);
                    layout.trees[0].resize(column + 1, 1);
                }
                if let Some(log_rows) = component.log_rows() {
                    layout.check_preprocessed(column, log_rows)?;
                    (layout.trees[0][column], layout.read[column]) = (log_rows, true);
                }
            }
        }
        for tree in &layout.trees {
            check_range(
                "the number of columns in a tree",
                tree.len() as u64,
                0..=MAX_TREE_COLUMNS,
            )?;
        }
        Ok(layout)
    }

    /// States the log sizes of all preprocessed columns. Needed only if no enabled component reads
    /// some of them.
    pub fn with_preprocessed(mut self, log_sizes: &[u32]) -> Result<Self> {
        if log_sizes.len() < self.read.len() {
            return Err(Error::ColumnCount {
                tree: 0,
                found: log_sizes.len(),
                expected: self.read.len(),
            });
        }
        for (column, &log_size) in log_sizes.iter().enumerate() {
            check_log_rows(log_size)?;
            self.check_preprocessed(column, log_size)?;
        }
        self.trees[0] = log_sizes.to_vec();
        Ok(self)
    }

    fn check_preprocessed(&self, column: usize, log_size: u32) -> Result<()> {
        match self.trees[0].get(column) {
            Some(&known) if self.read.get(column) == Some(&true) && known != log_size => {
                Err(Error::ColumnLength {
                    tree: 0,
                    column,
                    found: 1 << log_size,
                    expected: 1 << known,
                })
            }
            _ => Ok(()),
        }
    }

    /// The log size of each column, by tree. Tree 0 is preprocessed, 1 the trace, 2 the interaction.
    pub fn trees(&self) -> &[Vec<u32>] {
        &self.trees
    }

    /// Fails unless `components` have this layout.
    pub(crate) fn check_components(&self, components: &[&dyn Component]) -> Result<()> {
        let theirs = Self::of_checked(components)?.with_preprocessed(&self.trees[0])?;
        if theirs.trees.len() != self.trees.len() {
            return Err(Error::TreeCount { found: self.trees.len(), expected: theirs.trees.len() });
        }
        (1..self.trees.len()).try_for_each(|tree| {
            theirs.check_lengths(tree, self.trees[tree].iter().map(|size| 1 << size))
        })
    }

    /// Fails unless columns of these `lengths` make up tree `tree`.
    pub(crate) fn check_lengths(
        &self,
        tree: usize,
        lengths: impl ExactSizeIterator<Item = u64>,
    ) -> Result<()> {
        let sizes = self.trees.get(tree).ok_or(Error::TreeCount {
            found: tree.saturating_add(1),
            expected: self.trees.len(),
        })?;
        if lengths.len() != sizes.len() {
            return Err(Error::ColumnCount { tree, found: lengths.len(), expected: sizes.len() });
        }
        match lengths.zip(sizes).enumerate().find(|(_, (found, size))| *found != 1 << **size) {
            Some((column, (found, size))) => {
                Err(Error::ColumnLength { tree, column, found, expected: 1 << size })
            }
            None => Ok(()),
        }
    }

    /// Upstream's form of `config`, with the lifting chosen. Prover and verifier both use it.
    pub fn resolve(&self, config: &Config) -> Result<PcsConfig> {
        config.check()?;
        let Config { pow_bits, log_blowup, queries, log_last_layer, fold_step, .. } = *config;
        let heights = self.trees.iter().map(|tree| Some(tree.iter().max()? + log_blowup));
        let natural = self.log_size + log_blowup;
        let needed = heights.clone().flatten().fold(natural, u32::max);
        // Only the preprocessed tree has its queries mapped to another height.
        let low_tree =
            heights.enumerate().rfind(|(_, height)| height.is_some_and(|height| height < natural));
        let lifting_log_size = match (config.lifting, low_tree) {
            (Lifting::To(given), _) if given < needed => {
                return Err(Error::LiftingTooSmall { given, needed });
            }
            (Lifting::To(given), _) => Some(given),
            (Lifting::Auto, Some(_)) => Some(needed),
            (Lifting::None, Some((tree @ 1.., _))) => {
                return Err(Error::LiftingNeeded { tree, needed });
            }
            _ => None,
        };
        let highest = lifting_log_size.unwrap_or(needed);
        check_range("the log size of the largest domain", highest.into(), 2..=MAX_LOG_SIZE.into())?;
        let log_size = lifting_log_size.unwrap_or(natural) - log_blowup;
        if fold_step + log_last_layer > log_size {
            return Err(Error::TraceTooShort { fold_step, log_last_layer, log_size });
        }
        let fri_config = FriConfig::new(log_last_layer, log_blowup, queries, fold_step);
        Ok(PcsConfig { pow_bits, fri_config, lifting_log_size })
    }

    /// An upper bound on the working memory of one proof, in bytes, with one copy of the columns.
    pub fn memory(&self, config: &Config) -> Result<u64> {
        let pcs = self.resolve(config)?;
        let height = |natural: u32| pcs.lifting_log_size.unwrap_or(natural + config.log_blowup);
        let merkle = |natural: u32| 16u64 << height(natural);
        let (top, extended) =
            (1u64 << height(self.log_size), 1u64 << (self.log_size + config.log_blowup));
        let cells: u64 = self.trees.iter().flatten().map(|size| 1u64 << size).sum();
        let largest = self.trees.iter().filter_map(|tree| tree.iter().copied().max());
        let twiddles = 1 << height(largest.clone().fold(self.log_size, u32::max));
        let trees = cells + (cells << config.log_blowup) + largest.map(merkle).sum::<u64>();
        let composition = 8 * extended + merkle(self.log_size);
        // FRI's layers and their trees halve, and folds in between take half as much again.
        let fri = if config.fold_step == 1 { 40 * top } else { 16 * top };
        // The CPU keeps freed memory for the next proof, so what passes counts too.
        let passing = 8 * extended + ((24 * top) >> config.log_blowup);
        let columns = self.trees.iter().map(Vec::len).sum::<usize>() as u64;
        let openings = config.queries as u64 * (2 * columns + 5000) + (1 << 18);
        Ok(4 * (twiddles + trees + composition + fri + passing + openings))
    }

    /// The estimate that [`Backend::select`](gpu_core::Backend::select) needs.
    pub fn job(&self, config: &Config) -> Result<Job> {
        Ok(job(self.memory(config)?, 1 << config.pow_bits))
    }

    /// The estimate for [`Layout::preprocessed_root`], which is the bulk of verifying.
    pub fn preprocessed_job(&self, config: &Config) -> Result<Job> {
        let lifting = self.resolve(config)?.lifting_log_size;
        let cells: u64 = self.trees[0].iter().map(|size| 1u64 << size).sum();
        let height =
            self.trees[0].iter().max().map(|size| lifting.unwrap_or(size + config.log_blowup));
        Ok(job(
            4 * (cells + (cells << config.log_blowup) + height.map_or(0, |height| 17 << height)),
            0,
        ))
    }
}

fn job(device_bytes: u64, hashes: u64) -> Job {
    let seconds = device_bytes as f64 * CPU_SECONDS_PER_BYTE + hashes as f64 * CPU_SECONDS_PER_HASH;
    Job { device_bytes, cpu_seconds: seconds / rayon::current_num_threads() as f64 }
}

/// Fails unless a column can have `2^log_rows` rows.
pub(crate) fn check_log_rows(log_rows: u32) -> Result<()> {
    check_range("the log of the number of rows", log_rows.into(), 1..=u64::from(MAX_LOG_SIZE) - 1)
}
