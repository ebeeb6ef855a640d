//! Times `dsfb-gpu-debug-core` in throughput mode, from events to its case file. The cases that
//! start from a file go to `engines.py`, which needs `requirements.txt` installed for `python3`.

use std::process::Command;
use std::time::Instant;

use dsfb_gpu_debug_core::casefile::build_cpu_throughput;
use dsfb_gpu_debug_core::contract::Contract;
use dsfb_gpu_debug_core::fixture::{DEFAULT_SEED, synthesize_scaled};

const RUNS: usize = 3;

fn main() {
    match std::env::args().nth(1).as_deref() {
        // Its GPU crate is published without kernels, so only the CPU case has a peer.
        Some("tracedebug/cpu/classic-large") => classic(),
        Some(case @ ("tracedebug/auto/csv" | "tracedebug/auto/otlp")) => {
            let script = include_str!("../engines.py");
            let status = Command::new("python3").args(["-c", script, case]).status();
            std::process::exit(status.ok().and_then(|status| status.code()).unwrap_or(1));
        }
        _ => {}
    }
}

fn classic() {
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
