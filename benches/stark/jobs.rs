//! One proof from nothing: set-up, trace, kernels, proof file and verifying.

use std::fs;

use benches::{Job, Suite};
use stark::stwo_constraint_framework::{
    EvalAtRow, FrameworkComponent, FrameworkEval, ORIGINAL_TRACE_IDX,
};
use stark::workloads::Workload;
use stark::{
    Backend, Blake2sChannel, Config, Layout, M31, Proof, Prover, QM31, Verifier, decode_proof,
    encode_proof, storage_row,
};

const NO_COLUMNS: &[Vec<M31>] = &[];

pub(crate) fn run(suite: &mut Suite) {
    for (log_rows, columns) in [(11, 40), (22, 400)] {
        let (narrow, wide) = (log_rows - 2, log_rows - 5);
        let fibonacci = Workload::WideFibonacci { log_rows, columns: 23 };
        let lookup = Workload::Lookup { log_rows: narrow, log_table: narrow - 1 };
        let lookup_words = format!("lookup --log-rows {narrow} --log-table {}", narrow - 1);
        for (name, workload, words) in [
            (
                format!("fib-{log_rows}"),
                fibonacci,
                format!("wide-fibonacci --log-rows {log_rows} --columns 23"),
            ),
            (
                format!("poseidon2-{wide}"),
                Workload::Poseidon2 { log_rows: wide },
                format!("poseidon2 --log-rows {wide}"),
            ),
            (format!("lookup-{narrow}"), lookup, lookup_words.clone()),
        ] {
            suite.job(&format!("stark/job/prove-{name}"), |job| {
                command(job, &format!("prove {words} --out proof"));
                let expected = fs::read(job.folder().join("proof")).unwrap();
                job.library(|backend| assert!(prove(backend, workload) == expected));
            });
        }
        suite.job(&format!("stark/job/verify-lookup-{narrow}"), |job| {
            let bytes = prove(&Backend::cpu(), lookup);
            fs::write(job.folder().join("proof"), &bytes).unwrap();
            command(job, &format!("verify {lookup_words} --proof proof"));
            job.library(|backend| {
                lookup.verify(backend, &Config::DEFAULT, decode_proof(&bytes).unwrap()).unwrap()
            });
        });
        suite.job(&format!("stark/job/own-air-{columns}-columns"), |job| {
            let air = Cubics { log_rows: wide, columns };
            let trace = air.trace();
            job.library(|backend| air.verify(air.prove(backend, &trace).unwrap()).unwrap());
        });
    }
}

fn command(job: &mut Job, line: &str) {
    job.binary(&Vec::from_iter(line.split(' ')));
}

fn prove(backend: &Backend, workload: Workload) -> Vec<u8> {
    let mut prover = Prover::new(backend, &workload.layout().unwrap(), &Config::DEFAULT).unwrap();
    encode_proof(&workload.prove(&mut prover, &workload.trace().unwrap()).unwrap())
}

/// A user's AIR. Column `j` is `j` plus the product of columns `j - 1` and `j / 2` and, one step
/// on, column `j / 3`.
#[derive(Clone, Copy)]
struct Cubics {
    log_rows: u32,
    columns: usize,
}

impl FrameworkEval for Cubics {
    fn log_size(&self) -> u32 {
        self.log_rows
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.log_rows + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let read = |_| eval.next_interaction_mask(ORIGINAL_TRACE_IDX, [0, 1]);
        let (now, next): (Vec<E::F>, Vec<E::F>) =
            (0..self.columns).map(read).map(|[a, b]| (a, b)).unzip();
        for j in 1..self.columns {
            let product: E::F = now[j - 1].clone() * now[j / 2].clone() * next[j / 3].clone();
            eval.add_constraint(product + E::F::from(M31::from(j)) - now[j].clone());
        }
        eval
    }
}

impl Cubics {
    fn trace(self) -> Vec<Vec<M31>> {
        let mut next = vec![0; 1 << self.log_rows];
        for step in 0..next.len() {
            next[storage_row(step, self.log_rows)] = storage_row(step + 1, self.log_rows);
        }
        let mut trace = vec![Vec::from_iter((0..next.len()).map(M31::from))];
        for j in 1..self.columns {
            let cell = |(row, &next): (usize, &usize)| {
                trace[j - 1][row] * trace[j / 2][row] * trace[j / 3][next] + M31::from(j)
            };
            trace.push(next.iter().enumerate().map(cell).collect());
        }
        trace
    }

    fn component(self) -> FrameworkComponent<Self> {
        FrameworkComponent::new(&mut Default::default(), self, QM31::default())
    }

    fn prove(self, backend: &Backend, trace: &[Vec<M31>]) -> stark::Result<Proof> {
        let (component, channel) = (self.component(), &mut Blake2sChannel::default());
        let mut prover = Prover::new(backend, &Layout::new(&[&component])?, &Config::DEFAULT)?;
        let trees = [&prover.commit(0, NO_COLUMNS)?, &prover.commit(1, trace)?];
        prover.config().mix_into(channel);
        trees.iter().for_each(|tree| tree.mix_into(channel));
        prover.prove(&[&component], &trees, channel)
    }

    fn verify(self, proof: Proof) -> stark::Result<()> {
        let (component, channel) = (self.component(), &mut Blake2sChannel::default());
        let layout = Layout::new(&[&component])?;
        let root = layout.preprocessed_root(&Backend::cpu(), &Config::DEFAULT, NO_COLUMNS)?;
        let mut verifier = Verifier::new(&layout, &Config::DEFAULT, root, proof)?;
        verifier.config().mix_into(channel);
        verifier.commit(channel)?;
        verifier.commit(channel)?;
        verifier.verify(&[&component], channel)
    }
}
