//! The prover's tests. Those with `cuda` in their name need a GPU and are ignored by default.

#[cfg(feature = "cli")]
mod command;
mod devices;
mod errors;
mod proofs;
mod random;
mod rejections;

use stark::workloads::Workload;
use stark::{Backend, Config, Proof, Prover};

/// Upstream's default: quick, and not secure.
const QUICK: Config = Config { pow_bits: 10, queries: 3, ..Config::DEFAULT };
const FIBONACCI: Workload = Workload::WideFibonacci { log_rows: 6, columns: 8 };

fn prover(backend: &Backend, workload: Workload, config: &Config) -> Prover {
    Prover::new(backend, &workload.layout().unwrap(), config).unwrap()
}

fn prove(backend: &Backend, workload: Workload, config: &Config) -> Proof {
    workload.prove(&mut prover(backend, workload, config), &workload.trace().unwrap()).unwrap()
}
