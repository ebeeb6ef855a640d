//! The built-in statements of the `stark` binary, which also show how the API is used.

mod airs;
mod poseidon2;
mod traces;

pub use airs::{Poseidon2, Range, RangeTable, RangeUser, WideFibonacci};
use num_traits::Zero;
use rayon::prelude::*;
use stwo::core::channel::Channel;
use stwo::core::fields::FieldExpOps;
use stwo_constraint_framework::{FrameworkComponent, Relation, TraceLocationAllocator};

use crate::error::check_range;
use crate::layout::{MAX_TREE_COLUMNS, check_log_rows};
use crate::{
    Backend, Blake2sChannel, Column, Component, Config, Layout, M31, Proof, Prover, QM31,
    Rejection, Result, Verifier,
};

/// The Fibonacci columns in [`Workload::Lookup`].
const LOOKUP_FIBONACCI_COLUMNS: usize = 5;

/// A statement whose columns follow from its sizes. `i` is the storage row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    /// [`WideFibonacci`], each row starting from 1 and `i`.
    WideFibonacci {
        /// Log of the number of rows.
        log_rows: u32,
        /// At least two.
        columns: usize,
    },
    /// A [`RangeUser`] with a = 7i + 3 and b = i² + 1 modulo the table's size, its [`RangeTable`],
    /// and five Fibonacci columns of half the user's height.
    Lookup {
        /// Log of the user's rows, at least 2.
        log_rows: u32,
        /// Log of the table's rows.
        log_table: u32,
    },
    /// [`Poseidon2`] of 16i, 16i + 1, …, 16i + 15.
    Poseidon2 {
        /// Log of the number of rows.
        log_rows: u32,
    },
}

fn borrowed(components: &[Box<dyn Component>]) -> Vec<&dyn Component> {
    components.iter().map(AsRef::as_ref).collect()
}

impl Workload {
    /// The components, given the lookup elements and the user's and the table's claimed sums.
    fn components(&self, range: &Range, sums: [QM31; 2]) -> Vec<Box<dyn Component>> {
        let (allocator, zero) = (&mut TraceLocationAllocator::default(), QM31::zero());
        match *self {
            Self::WideFibonacci { log_rows, columns } => {
                vec![Box::new(FrameworkComponent::new(
                    allocator,
                    WideFibonacci { log_rows, columns },
                    zero,
                ))]
            }
            Self::Poseidon2 { log_rows } => {
                vec![Box::new(FrameworkComponent::new(allocator, Poseidon2 { log_rows }, zero))]
            }
            Self::Lookup { log_rows, log_table } => {
                let user = RangeUser { log_rows, range: range.clone() };
                let table = RangeTable { log_rows: log_table, range: range.clone() };
                let fibonacci =
                    WideFibonacci { log_rows: log_rows - 1, columns: LOOKUP_FIBONACCI_COLUMNS };
                vec![
                    Box::new(FrameworkComponent::new(allocator, user, sums[0])),
                    Box::new(FrameworkComponent::new(allocator, table, sums[1])),
                    Box::new(FrameworkComponent::new(allocator, fibonacci, zero)),
                ]
            }
        }
    }

    fn check(&self) -> Result<()> {
        let (Self::WideFibonacci { log_rows, .. }
        | Self::Lookup { log_rows, .. }
        | Self::Poseidon2 { log_rows }) = *self;
        check_log_rows(log_rows)?;
        match *self {
            Self::WideFibonacci { columns, .. } => {
                check_range("the number of columns", columns as u64, 2..=MAX_TREE_COLUMNS)
            }
            Self::Lookup { log_table, .. } => {
                check_range("the log of the lookup workload's rows", log_rows.into(), 2..=29)?;
                check_range("the log of the table's rows", log_table.into(), 1..=29)
            }
            Self::Poseidon2 { .. } => Ok(()),
        }
    }

    /// The layout, if the sizes are within the limits.
    pub fn layout(&self) -> Result<Layout> {
        self.check()?;
        Layout::new(&borrowed(&self.components(&Range::dummy(), Default::default())))
    }

    /// The preprocessed columns.
    pub fn preprocessed(&self) -> Result<Vec<Vec<M31>>> {
        self.check()?;
        Ok(match *self {
            Self::Lookup { log_table, .. } => vec![(0..1 << log_table).map(M31).collect()],
            _ => Vec::new(),
        })
    }

    /// The trace's columns.
    pub fn trace(&self) -> Result<Vec<Vec<M31>>> {
        self.check()?;
        Ok(match *self {
            Self::WideFibonacci { log_rows, columns } => traces::fibonacci(log_rows, columns),
            Self::Poseidon2 { log_rows } => traces::poseidon2(log_rows),
            Self::Lookup { log_rows, log_table } => {
                let mut columns = traces::products(log_rows, log_table);
                columns.push(traces::uses(log_rows, log_table));
                columns.extend(traces::fibonacci(log_rows - 1, LOOKUP_FIBONACCI_COLUMNS));
                columns
            }
        })
    }

    /// Proves that `trace` satisfies the workload, with a prover made for [`Workload::layout`].
    pub fn prove<'a>(
        &self,
        prover: &mut Prover,
        trace: impl IntoIterator<Item: Into<Column<'a>>>,
    ) -> Result<Proof> {
        let channel = &mut Blake2sChannel::default();
        prover.config().mix_into(channel);
        let columns = self.preprocessed()?;
        let preprocessed = prover.commit(0, &columns)?;
        preprocessed.mix_into(channel);
        let trace = prover.commit(1, trace)?;
        trace.mix_into(channel);
        let Self::Lookup { .. } = self else {
            let components = self.components(&Range::dummy(), Default::default());
            return prover.prove(&borrowed(&components), &[&preprocessed, &trace], channel);
        };

        let range = Range::draw(channel);
        let unclaimed = self.components(&range, Default::default());
        let lookups =
            prover.lookups(&borrowed(&unclaimed), [&preprocessed, &trace], QM31::zero())?;
        let sums = [lookups.sums[0], lookups.sums[1]];
        channel.mix_felts(&sums);
        lookups.tree.mix_into(channel);
        prover.prove(
            &borrowed(&self.components(&range, sums)),
            &[&preprocessed, &trace, &lookups.tree],
            channel,
        )
    }

    /// Verifies `proof` under `config`. For a lookup, `backend` commits to the true table; and since
    /// a proof does not hold its claimed sums, they are computed from the workload's formulas.
    pub fn verify(&self, backend: &Backend, config: &Config, proof: Proof) -> Result<()> {
        let layout = self.layout()?;
        // The verifier checks this too, but only after the table has been committed.
        if proof.config != layout.resolve(config)? {
            return Err(Rejection::Config.into());
        }
        let columns = self.preprocessed()?;
        let root = layout.preprocessed_root(backend, config, &columns)?;
        let mut verifier = Verifier::new(&layout, config, root, proof)?;
        let channel = &mut Blake2sChannel::default();
        verifier.config().mix_into(channel);
        verifier.commit(channel)?;
        verifier.commit(channel)?;
        let Self::Lookup { log_rows, log_table } = *self else {
            return verifier
                .verify(&borrowed(&self.components(&Range::dummy(), Default::default())), channel);
        };

        let (range, uses) = (Range::draw(channel), traces::uses(log_rows, log_table));
        let fractions =
            columns[0].par_chunks(1024).zip(uses.par_chunks(1024)).map(|(values, uses)| {
                let denominators: Vec<QM31> =
                    values.iter().map(|&value| range.combine(&[value])).collect();
                QM31::batch_inverse(&denominators)
                    .into_iter()
                    .zip(uses)
                    .map(|(inverse, &uses)| inverse * uses)
                    .sum::<QM31>()
            });
        let sum: QM31 = fractions.sum();
        channel.mix_felts(&[sum, -sum]);
        verifier.commit(channel)?;
        verifier.verify(&borrowed(&self.components(&range, [sum, -sum])), channel)
    }
}
