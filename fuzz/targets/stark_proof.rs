//! Proofs. The input splices bytes into a true one, which must then be rejected.
#![no_main]

use std::sync::LazyLock;

use stark::workloads::Workload;
use stark::{Backend, Config, Prover, decode_proof, encode_proof};

const WORKLOAD: Workload = Workload::Lookup { log_rows: 4, log_table: 2 };

fn config() -> Config {
    Config { pow_bits: 0, queries: 3, ..Config::default() }
}

fn prove() -> stark::Result<Vec<u8>> {
    let mut prover = Prover::new(&Backend::cpu(), &WORKLOAD.layout()?, &config())?;
    Ok(encode_proof(&WORKLOAD.prove(&mut prover, &WORKLOAD.trace()?)?))
}

static PROOF: LazyLock<Vec<u8>> = LazyLock::new(|| prove().expect("the statement is true"));

libfuzzer_sys::fuzz_target!(|splices: Vec<(u16, u8, Vec<u8>)>| {
    let mut bytes = PROOF.clone();
    for (start, length, replacement) in splices {
        let start = usize::from(start) % (bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + usize::from(length)), replacement);
    }
    let verdict =
        decode_proof(&bytes).and_then(|proof| WORKLOAD.verify(&Backend::cpu(), &config(), proof));
    assert_eq!(verdict.is_ok(), bytes == *PROOF);
});
