//! Compares this crate's proofs of random AIRs and configurations with upstream's.

use std::panic::{self, AssertUnwindSafe};

use stark::gpu_core::Job;
use stark::gpu_core::Options;
use stark::{Backend, Proof, encode_proof};
use stwo::core::channel::Channel;

use crate::random::{Statement, Triples};
use crate::upstream::{Upstream, evaluations};

fn upstream_proof(statement: &Statement) -> Proof {
    let upstream = Upstream::new(&statement.layout(), &statement.config);
    let mut proving = upstream.begin();
    proving.commit(evaluations(&statement.preprocessed));
    proving.commit(evaluations(&statement.trace));
    let relation = Triples::draw(&mut proving.channel);
    let (columns, sums) = statement.interaction(&relation);
    if !columns.is_empty() {
        proving.channel.mix_felts(&sums);
        proving.commit(evaluations(&columns));
    }
    let components = statement.components(&relation, &sums);
    proving.prove(&components.iter().map(|component| component as _).collect::<Vec<_>>())
}

pub(crate) fn run(backend: &str, count: u64) {
    let options = Options { request: backend.parse().unwrap(), memory_limit: None };
    let backend = Backend::select(&options, Job::default()).unwrap();
    let (mut identical, mut unverifiable, mut failed) = (0, 0, 0);
    for seed in 0..count {
        let statement = Statement::new(seed, 11, 20);
        let ours = statement.prove(&backend).unwrap();
        statement.verify(ours.clone()).unwrap();
        match panic::catch_unwind(AssertUnwindSafe(|| upstream_proof(&statement))) {
            Ok(theirs) if encode_proof(&ours) == encode_proof(&theirs) => identical += 1,
            Ok(theirs) => {
                assert!(statement.verify(theirs).is_err(), "seed {seed}: two valid proofs differ");
                unverifiable += 1;
            }
            Err(_) => failed += 1,
        }
    }
    println!(
        "{backend}: all {count} verify, and {identical} are identical. Upstream's proof does not verify for {unverifiable}, and it has none for {failed}."
    );
}
