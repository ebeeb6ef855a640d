//! Runs the targets in `fuzz/` under cargo-fuzz.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

/// Inputs are kept short, since parsers go wrong in few bytes and short inputs run faster.
const MAX_BYTES: &str = "-max_len=16384";
/// Any one input that takes longer, or needs more, is a finding.
const BUDGET: [&str; 2] = ["-timeout=10", "-rss_limit_mb=2048"];

pub(crate) fn run(sh: &Shell, filter: &str, seconds: u32) -> Result<()> {
    let targets = cmd!(sh, "cargo fuzz list")
        .read()
        .context("run `cargo install --locked cargo-fuzz` first")?;
    let targets: Vec<&str> = targets.lines().filter(|name| name.contains(filter)).collect();
    ensure!(!targets.is_empty(), "no target's name contains `{filter}`");
    sh.set_var("NVCC", "none");
    // On one thread, an input always takes the same paths.
    sh.set_var("RAYON_NUM_THREADS", "1");
    let time = format!("-max_total_time={seconds}");
    for target in targets {
        let engine = target.split('_').next();
        let corpus = sh.create_dir(format!("fuzz/corpus/{target}"))?;
        let seeds = Some(format!("fuzz/seeds/{target}")).filter(|seeds| sh.path_exists(seeds));
        // Sanitizers need nightly Rust. Overflow checks and debug assertions are on.
        let build = "--sanitizer none --codegen-units 16".split(' ');
        cmd!(
            sh,
            "cargo fuzz run {build...} --features {engine...} {target} {corpus} {seeds...}
             -- {time} {MAX_BYTES} {BUDGET...} -verbosity=0 -print_final_stats=1"
        )
        .run()?;
    }
    Ok(())
}
