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
    jobs: Vec<JobRow>,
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

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct JobRow {
    pub(crate) case: String,
    pub(crate) binary_cpu_ms: Option<f64>,
    pub(crate) binary_gpu_ms: Option<f64>,
    pub(crate) binary_auto_ms: Option<f64>,
    pub(crate) library_cpu_ms: Option<f64>,
    pub(crate) library_gpu_ms: Option<f64>,
    /// The binary's largest resident set, on any backend.
    pub(crate) host_bytes: Option<u64>,
    /// The library's peak on the device.
    pub(crate) device_bytes: Option<u64>,
}

/// The value of a `key: value` line in one of Linux's status files.
fn system_field(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    Some(text.lines().find(|line| line.starts_with(key))?.split_once(':')?.1.trim().into())
}

/// The largest resident set so far of a process, given by its id or as `self`.
pub(crate) fn peak_host_bytes(process: &str) -> Option<u64> {
    let field = system_field(&format!("/proc/{process}/status"), "VmHWM")?;
    Some(field.strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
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
    save(|all| {
        all.card = card.or(all.card.take());
        all.results.retain(|earlier| earlier.case != row.case);
        all.results.push(row);
    });
}

/// The same for a whole job.
pub(crate) fn add_job(row: JobRow) {
    let ms = |ms: Option<f64>| ms.map_or("-".into(), |ms| format!("{ms:.0}"));
    let megabytes = |bytes: Option<u64>| ms(bytes.map(|bytes| bytes as f64 / 1e6));
    println!(
        "| {:<44} | binary cpu {} gpu {} auto {} ms, {} MB | library cpu {} gpu {} ms, {} MB",
        row.case,
        ms(row.binary_cpu_ms),
        ms(row.binary_gpu_ms),
        ms(row.binary_auto_ms),
        megabytes(row.host_bytes),
        ms(row.library_cpu_ms),
        ms(row.library_gpu_ms),
        megabytes(row.device_bytes),
    );
    save(|all| {
        all.jobs.retain(|earlier| earlier.case != row.case);
        all.jobs.push(row);
    });
}

fn save(change: impl FnOnce(&mut Results)) {
    let Some(path) = env::var_os("BENCH_JSON") else { return };
    let earlier = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut all: Results = earlier.unwrap_or_default();
    let threads = rayon::current_num_threads();
    all.commit = env::var("BENCH_COMMIT").ok();
    all.cpu =
        system_field("/proc/cpuinfo", "model name").map(|cpu| format!("{cpu}, {threads} threads"));
    change(&mut all);
    gpu_core::files::replace(Path::new(&path), |out| Ok(serde_json::to_writer_pretty(out, &all)?))
        .expect("the results must be saved");
}
