//! Random AIRs with valid traces. The columns, interaction ones included, are filled by plain
//! scalar code. The differential oracle in `benches/peers/stark` includes this file too.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use stark::stwo::core::channel::Channel;
use stark::stwo::core::pcs::CommitmentSchemeVerifier;
use stark::stwo::core::utils::{bit_reverse_index, coset_index_to_circle_domain_index};
use stark::stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel;
use stark::stwo::core::verifier::{VerificationError, verify};
use stark::stwo_constraint_framework::preprocessed_columns::PreProcessedColumnId;
use stark::stwo_constraint_framework::{
    EvalAtRow, FrameworkComponent, FrameworkEval, Relation, RelationEntry, TraceLocationAllocator,
    relation,
};
use stark::{
    Backend, Blake2sChannel, Component, Config, Layout, Lifting, M31, Proof, Prover, QM31, stwo,
};

relation!(Triples, 3);

type Columns = Vec<Vec<M31>>;

/// Three free columns and a fixed one, then columns that are each `a·b·c + k·d` of earlier values.
#[derive(Debug, Clone)]
pub(crate) struct Air {
    log_rows: u32,
    enabled: bool,
    has_preprocessed: bool,
    offsets: [isize; 3],
    gates: Vec<([usize; 4], M31)>,
    /// The batch of each entry, and which values are its multiplicity and its triple.
    entries: Vec<(usize, [usize; 4])>,
    relation: Triples,
}

/// The first column at three offsets, the second at two, the third, and the fixed one.
const FREE_VALUES: usize = 7;

impl FrameworkEval for Air {
    fn log_size(&self) -> u32 {
        self.log_rows
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.log_rows + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let mut values = Vec::from(eval.next_interaction_mask(1, self.offsets));
        values.extend(eval.next_interaction_mask(1, [0, 1]));
        values.push(eval.next_trace_mask());
        values.push(match self.has_preprocessed {
            true => {
                eval.get_preprocessed_column(PreProcessedColumnId { id: self.log_rows.to_string() })
            }
            false => M31(5).into(),
        });
        for (index, (inputs, k)) in self.gates.iter().enumerate() {
            let ([a, b, c, d], out) =
                (inputs.map(|input| values[input].clone()), eval.next_trace_mask());
            let difference = a * b * c + d * *k - out.clone();
            match index % 3 {
                0 => eval.add_constraint(difference * QM31::from_u32_unchecked(1, 2, 3, k.0)),
                _ => eval.add_constraint(difference),
            }
            values.push(out);
        }
        for (_, inputs) in &self.entries {
            let [multiplicity, triple @ ..] = inputs.map(|input| values[input].clone());
            eval.add_to_relation(RelationEntry::new(&self.relation, multiplicity.into(), &triple));
        }
        if !self.entries.is_empty() {
            eval.finalize_logup_batched(&self.entries.iter().map(|entry| entry.0).collect());
        }
        eval
    }
}

fn fixed_column(log_rows: u32) -> Vec<M31> {
    (0..1 << log_rows).map(|row| M31(row * 3 + log_rows)).collect()
}

fn word(rng: &mut SmallRng) -> M31 {
    M31([0, 1, (1 << 31) - 2, rng.random_range(0..(1 << 31) - 1)]
        [rng.random_range(0..8usize).min(3)])
}

impl Air {
    fn new(rng: &mut SmallRng, max_log_rows: u32, max_gates: usize) -> Self {
        let picks =
            |rng: &mut SmallRng, values: usize| [(); 4].map(|()| rng.random_range(0..values));
        let gates: Vec<_> = (0..rng.random_range(1..=max_gates))
            .map(|index| (picks(rng, FREE_VALUES + index), word(rng)))
            .collect();
        let (count, pairs) = (rng.random_range(0..=max_gates / 4), rng.random_range(1..=2));
        let batches = count.div_ceil(pairs);
        Self {
            log_rows: rng.random_range(1..=max_log_rows),
            enabled: true,
            has_preprocessed: rng.random_bool(0.4),
            offsets: [rng.random_range(-9..0i64) as isize, 0, rng.random_range(1..9i64) as isize],
            entries: (0..count)
                .map(|index| (index % batches, picks(rng, FREE_VALUES + gates.len())))
                .collect(),
            gates,
            relation: Triples::dummy(),
        }
    }

    fn rows(&self) -> usize {
        if self.enabled { 1 << self.log_rows } else { 2 }
    }

    fn row(&self, step: isize) -> usize {
        let (step, log_rows) =
            (step.rem_euclid(self.rows() as isize) as usize, self.rows().ilog2());
        bit_reverse_index(coset_index_to_circle_domain_index(step, log_rows), log_rows)
    }

    /// Every value that `evaluate` sees, by step, and the trace's columns.
    fn fill(&self, rng: &mut SmallRng) -> (Columns, Columns) {
        let mut columns: Columns = (0..3 + self.gates.len())
            .map(|_| (0..self.rows()).map(|_| word(rng)).collect())
            .collect();
        let fixed = fixed_column(self.log_rows);
        let step = |step: isize| {
            let row = self.row(step);
            let mut values =
                Vec::from(self.offsets.map(|offset| columns[0][self.row(step + offset)]));
            values.extend([columns[1][row], columns[1][self.row(step + 1)], columns[2][row]]);
            values.push(if self.has_preprocessed { fixed[row] } else { M31(5) });
            for (index, &([a, b, c, d], k)) in self.gates.iter().enumerate() {
                columns[3 + index][row] = values[a] * values[b] * values[c] + values[d] * k;
                values.push(columns[3 + index][row]);
            }
            values
        };
        ((0..self.rows() as isize).map(step).collect(), columns)
    }

    /// The interaction columns and the claimed sum.
    fn interaction(&self, steps: &Columns, relation: &Triples) -> (Columns, QM31) {
        let batches = self.entries.iter().map(|entry| entry.0 + 1).max().unwrap_or(0);
        let mut columns = vec![vec![QM31::default(); self.rows()]; batches];
        for (step, values) in steps.iter().enumerate().filter(|_| self.enabled) {
            for (batch, inputs) in &self.entries {
                let [multiplicity, triple @ ..] = inputs.map(|input| values[input]);
                let denominator: QM31 = relation.combine(&triple);
                let fraction = QM31::from(multiplicity) / denominator;
                columns[*batch..]
                    .iter_mut()
                    .for_each(|column| column[self.row(step as isize)] += fraction);
            }
        }
        let sum: QM31 = columns.last().into_iter().flatten().sum();
        let mut running = QM31::default();
        for (step, last) in (0..self.rows()).flat_map(|step| Some((step, batches.checked_sub(1)?)))
        {
            running += columns[last][self.row(step as isize)] - sum / M31::from(self.rows());
            columns[last][self.row(step as isize)] = running;
        }
        let coordinate = |column: &Vec<QM31>, k: usize| {
            column.iter().map(|value| value.to_m31_array()[k]).collect()
        };
        (columns.iter().flat_map(|column| (0..4).map(|k| coordinate(column, k))).collect(), sum)
    }
}

pub(crate) struct Statement {
    airs: Vec<Air>,
    steps: Vec<Columns>,
    pub(crate) config: Config,
    pub(crate) preprocessed: Columns,
    pub(crate) trace: Columns,
}

pub(crate) fn borrowed(components: &[FrameworkComponent<Air>]) -> Vec<&dyn Component> {
    components.iter().map(|component| component as _).collect()
}

impl Statement {
    pub(crate) fn new(seed: u64, max_log_rows: u32, max_gates: usize) -> Self {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let mut airs: Vec<_> =
            (0..rng.random_range(1..=4)).map(|_| Air::new(rng, max_log_rows, max_gates)).collect();
        for air in airs.iter_mut().skip(1).filter(|air| !air.has_preprocessed) {
            air.enabled = rng.random_bool(0.8);
        }
        let log_size = airs.iter().map(|air| air.rows().ilog2()).max().unwrap();
        let (log_blowup, fold_step) =
            (rng.random_range(1..=4), rng.random_range(1..=log_size.min(4)));
        let config = Config {
            pow_bits: rng.random_range(0..9),
            log_blowup,
            queries: rng.random_range(1..30),
            log_last_layer: rng.random_range(0..=(log_size - fold_step).min(10)),
            fold_step,
            lifting: if rng.random_bool(0.7) {
                Lifting::Auto
            } else {
                Lifting::To(log_size + log_blowup + rng.random_range(0..2))
            },
        };
        let mut sizes = Vec::new();
        for air in airs.iter().filter(|air| air.has_preprocessed) {
            sizes.extend(Some(air.log_rows).filter(|size| !sizes.contains(size)));
        }
        let (steps, columns): (_, Vec<_>) = airs.iter().map(|air| air.fill(rng)).unzip();
        Self {
            airs,
            steps,
            config,
            preprocessed: sizes.into_iter().map(fixed_column).collect(),
            trace: columns.concat(),
        }
    }

    pub(crate) fn components(
        &self,
        relation: &Triples,
        sums: &[QM31],
    ) -> Vec<FrameworkComponent<Air>> {
        let allocator = &mut TraceLocationAllocator::default();
        let component = |(index, air): (usize, &Air)| {
            let (sum, air) = (
                sums.get(index).copied().unwrap_or_default(),
                Air { relation: relation.clone(), ..air.clone() },
            );
            let disabled = !air.enabled;
            FrameworkComponent::new_ex(allocator, air, sum, disabled)
        };
        self.airs.iter().enumerate().map(component).collect()
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout::new(&borrowed(&self.components(&Triples::dummy(), &[]))).unwrap()
    }

    /// The interaction columns, and each component's claimed sum.
    pub(crate) fn interaction(&self, relation: &Triples) -> (Columns, Vec<QM31>) {
        let (columns, sums): (Vec<_>, _) = self
            .airs
            .iter()
            .zip(&self.steps)
            .map(|(air, steps)| air.interaction(steps, relation))
            .unzip();
        (columns.concat(), sums)
    }

    /// Upstream's verifier, with nothing of this crate in between.
    pub(crate) fn verify(&self, proof: Proof) -> Result<(), VerificationError> {
        let (layout, channel) = (self.layout(), &mut Blake2sChannel::default());
        let config = layout.resolve(&self.config).unwrap();
        config.mix_into(channel);
        let mut scheme = CommitmentSchemeVerifier::<Blake2sMerkleChannel>::new(config);
        (0..2).for_each(|tree| {
            scheme.commit(proof.commitments[tree], &layout.trees()[tree], channel)
        });
        let relation = Triples::draw(channel);
        let (_, sums) = self.interaction(&relation);
        if let Some(sizes) = layout.trees().get(2) {
            channel.mix_felts(&sums);
            scheme.commit(proof.commitments[2], sizes, channel);
        }
        let components = self.components(&relation, &sums);
        verify(
            &components.iter().map(|component| component as _).collect::<Vec<_>>(),
            channel,
            &mut scheme,
            proof,
        )
    }

    /// Proves it, checking the generated interaction trace against the plain one.
    pub(crate) fn prove(&self, backend: &Backend) -> stark::Result<Proof> {
        let (layout, channel) = (self.layout(), &mut Blake2sChannel::default());
        let mut prover = Prover::new(backend, &layout, &self.config)?;
        prover.config().mix_into(channel);
        let mut trees = vec![prover.commit(0, &self.preprocessed)?, prover.commit(1, &self.trace)?];
        trees.iter().for_each(|tree| tree.mix_into(channel));
        let relation = Triples::draw(channel);
        let (columns, sums) = self.interaction(&relation);
        let components = self.components(&relation, &sums);
        if layout.trees().len() > 2 {
            let lookups = prover.lookups(
                &borrowed(&components),
                [&trees[0], &trees[1]],
                sums.iter().sum(),
            )?;
            assert_eq!(lookups.sums, sums);
            assert_eq!(lookups.tree.root(), prover.commit(2, &columns)?.root());
            channel.mix_felts(&sums);
            lookups.tree.mix_into(channel);
            trees.push(lookups.tree);
        }
        prover.prove(&borrowed(&components), &trees.iter().collect::<Vec<_>>(), channel)
    }
}
