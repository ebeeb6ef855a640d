//! Times `dsfb-gpu-debug-core` in throughput mode, from events to its case file.

use std::time::Instant;

use dsfb_gpu_debug_core::casefile::build_cpu_throughput;
use dsfb_gpu_debug_core::contract::Contract;
use dsfb_gpu_debug_core::fixture::{DEFAULT_SEED, synthesize_scaled};

const RUNS: usize = 3;

fn main() {
    // Its GPU crate is published without kernels, so only the CPU case has a peer.
    if std::env::args().nth(1).as_deref() != Some("tracedebug/cpu/classic-large") {
        return;
    }
    let events = synthesize_scaled(DEFAULT_SEED, 256, 4096, 4);
    let contract = Contract::scaled(256, 4096);
    let mut times = [(); RUNS].map(|()| {
        let start = Instant::now();
        let case = build_cpu_throughput(&events, &contract);
        let elapsed = start.elapsed();
        assert_eq!(case.episodes.len(), 4209);
        elapsed
    });
    times.sort();
    let ms = times[RUNS / 2].as_secs_f64() * 1e3;
    println!(r#"{{"peer": "dsfb-gpu-debug-core 0.1.1", "ms": {ms:.1}}}"#);
}
