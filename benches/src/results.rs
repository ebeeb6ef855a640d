//! The printed table and `bench.json`.

use std::path::Path;
use std::{env, fs};

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
struct Results {
    commit: Option<String>,
    card: Option<String>,
    cpu: Option<String>,
    results: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) case: String,
    pub(crate) ms: f64,
    /// Device memory for a GPU case. For a CPU case, the resident set of the process so far.
    pub(crate) peak_bytes: Option<u64>,
    pub(crate) peer: Option<String>,
    pub(crate) peer_ms: Option<f64>,
}

/// The value of a `key: value` line in one of Linux's status files.
fn system_field(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    Some(text.lines().find(|line| line.starts_with(key))?.split_once(':')?.1.trim().into())
}

pub(crate) fn peak_host_bytes() -> Option<u64> {
    Some(
        system_field("/proc/self/status", "VmHWM")?.strip_suffix(" kB")?.parse::<u64>().ok()? << 10,
    )
}

/// Prints `row`, and adds it to the file that `BENCH_JSON` names.
pub(crate) fn add(row: Row, card: Option<String>) {
    let versus = row.peer.as_ref().zip(row.peer_ms);
    println!(
        "| {:<34} | {:>10.4} ms | {:>8.1} MB | {}",
        row.case,
        row.ms,
        row.peak_bytes.map_or(f64::NAN, |bytes| bytes as f64 / 1e6),
        versus
            .map_or(String::new(), |(peer, ms)| format!("{:.1}x {peer} ({ms:.4} ms)", ms / row.ms)),
    );
    let Some(path) = env::var_os("BENCH_JSON") else { return };
    let earlier = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut all: Results = earlier.unwrap_or_default();
    let threads = rayon::current_num_threads();
    all.commit = env::var("BENCH_COMMIT").ok();
    all.card = card.or(all.card);
    all.cpu =
        system_field("/proc/cpuinfo", "model name").map(|cpu| format!("{cpu}, {threads} threads"));
    all.results.retain(|earlier| earlier.case != row.case);
    all.results.push(row);
    gpu_core::files::replace(Path::new(&path), |out| Ok(serde_json::to_writer_pretty(out, &all)?))
        .expect("the results must be saved");
}
