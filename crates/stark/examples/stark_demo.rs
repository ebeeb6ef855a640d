//! Proves and verifies 1,024 Poseidon2 permutations.

use stark::workloads::Workload;
use stark::{Config, Prover, encode_proof};

fn main() -> std::process::ExitCode {
    gpu_core::testing::demo(|backend| {
        let (workload, config) = (Workload::Poseidon2 { log_rows: 10 }, Config::default());
        let mut prover = Prover::new(backend, &workload.layout()?, &config)?;
        let proof = workload.prove(&mut prover, &workload.trace()?)?;
        let (bytes, bits) = (encode_proof(&proof).len(), config.security_bits());
        workload.verify(backend, &config, proof)?;
        Ok(format!(
            "1,024 Poseidon2 permutations: a verified proof of {bytes} bytes, at {bits} bits"
        ))
    })
}
