//! Proves "256 steps of x ← x³ + 7 lead from `input` to `output`", with both values public.
//!
//! A transition constraint links each row to the next. Boundary constraints pin the first and last
//! rows, which preprocessed selector columns mark. The public values enter the constraints as
//! constants, and the transcript before anything is committed.

use stark::stwo::core::channel::Channel;
use stark::stwo_constraint_framework::preprocessed_columns::PreProcessedColumnId;
use stark::stwo_constraint_framework::{
    EvalAtRow, FrameworkComponent, FrameworkEval, ORIGINAL_TRACE_IDX,
};
use stark::{
    Backend, Blake2sChannel, Config, Layout, M31, Proof, Prover, QM31, Verifier, storage_row,
};

const LOG_ROWS: u32 = 8;
const ROWS: usize = 1 << LOG_ROWS;
const CONFIG: Config = Config { pow_bits: 16, queries: 80, ..Config::DEFAULT };

#[derive(Clone, Copy)]
struct Claim {
    input: M31,
    output: M31,
}

impl FrameworkEval for Claim {
    fn log_size(&self) -> u32 {
        LOG_ROWS
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        LOG_ROWS + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let [first, last] = ["first", "last"]
            .map(|id| eval.get_preprocessed_column(PreProcessedColumnId { id: id.into() }));
        let [before, next] = eval.next_interaction_mask(ORIGINAL_TRACE_IDX, [0, 1]);
        let after = eval.next_trace_mask();
        eval.add_constraint(
            before.clone() * before.clone() * before.clone() + E::F::from(M31(7)) - after.clone(),
        );
        // The last row's next row is the first, so the link is switched off there.
        eval.add_constraint((E::F::from(M31(1)) - last.clone()) * (next - after.clone()));
        eval.add_constraint(first * (before - E::F::from(self.input)));
        eval.add_constraint(last * (after - E::F::from(self.output)));
        eval
    }
}

impl Claim {
    fn component(self) -> FrameworkComponent<Self> {
        FrameworkComponent::new(&mut Default::default(), self, QM31::default())
    }

    fn transcript(self) -> Blake2sChannel {
        let mut channel = Blake2sChannel::default();
        channel.mix_u32s(&[self.input.0, self.output.0]);
        channel
    }
}

fn selectors() -> [Vec<M31>; 2] {
    [0, ROWS - 1]
        .map(|step| (0..ROWS).map(|row| M31((row == storage_row(step, LOG_ROWS)).into())).collect())
}

fn prove(backend: &Backend, input: M31) -> stark::Result<(Claim, Proof)> {
    let (mut columns, mut x) = ([vec![M31(0); ROWS], vec![M31(0); ROWS]], input);
    for row in (0..ROWS).map(|step| storage_row(step, LOG_ROWS)) {
        columns[0][row] = x;
        x = x * x * x + M31(7);
        columns[1][row] = x;
    }
    let claim = Claim { input, output: x };
    let (component, selectors, channel) = (claim.component(), selectors(), &mut claim.transcript());
    let mut prover = Prover::new(backend, &Layout::new(&[&component])?, &CONFIG)?;
    prover.config().mix_into(channel);
    let trees = [&prover.commit(0, &selectors)?, &prover.commit(1, &columns)?];
    trees.iter().for_each(|tree| tree.mix_into(channel));
    Ok((claim, prover.prove(&[&component], &trees, channel)?))
}

fn verify(claim: Claim, proof: Proof) -> stark::Result<()> {
    let (component, channel) = (claim.component(), &mut claim.transcript());
    let layout = Layout::new(&[&component])?;
    let root = layout.preprocessed_root(&Backend::cpu(), &CONFIG, &selectors())?;
    let mut verifier = Verifier::new(&layout, &CONFIG, root, proof)?;
    verifier.config().mix_into(channel);
    verifier.commit(channel)?;
    verifier.commit(channel)?;
    verifier.verify(&[&component], channel)
}

fn main() -> std::process::ExitCode {
    stark::gpu_core::testing::demo(|backend| {
        let (claim, proof) = prove(backend, M31(3))?;
        verify(claim, proof)?;
        Ok(format!("verified that {} leads to {}", claim.input, claim.output))
    })
}

#[test]
fn the_proof_binds_both_public_values() {
    let (claim, proof) = prove(&Backend::cpu(), M31(3)).unwrap();
    let output = (0..ROWS).fold(3u128, |x, _| (x * x * x + 7) % ((1 << 31) - 1));
    assert_eq!(u128::from(claim.output.0), output);
    verify(claim, proof.clone()).unwrap();
    for forged in [Claim { input: M31(4), ..claim }, Claim { output: M31(4), ..claim }] {
        assert!(matches!(verify(forged, proof.clone()), Err(stark::Error::Rejected(_))));
    }
}
