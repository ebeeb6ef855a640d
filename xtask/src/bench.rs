//! Runs the benchmarks, beside their peers if asked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{ENGINES, build};

const PEERS: &str = "target/peers";

/// The commit being measured, marked if the tree differs from it.
pub(crate) fn commit(sh: &Shell) -> String {
    cmd!(sh, "git describe --always --dirty").read().unwrap_or_else(|_| "unknown".into())
}

/// Builds the program that times an engine's peer, if `benches/peers` has one.
pub(crate) fn build_peer(sh: &Shell, engine: &str) -> Result<Option<PathBuf>> {
    let source = sh.current_dir().join("benches/peers").join(engine);
    let target = sh.create_dir(PEERS)?;
    let program = target.join(format!("peer-{engine}"));
    if source.join("Cargo.toml").exists() {
        // From its own folder, so that the peer's `.cargo/config.toml` applies.
        let _inside = sh.push_dir(&source);
        let _target = sh.push_env("CARGO_TARGET_DIR", &target);
        sh.copy_file(
            &build::release(sh, "")?.pop().context("a peer is a program")?.path,
            &program,
        )?;
    } else if source.join("peer.py").exists() {
        let python = "/usr/bin/env python3";
        cmd!(
            sh,
            "python3 -m zipapp {source} --main peer:main --python {python} --output {program}"
        )
        .run()?;
    } else {
        return Ok(None);
    }
    Ok(Some(program))
}

pub(crate) fn run(sh: &Shell, filter: &str, data: Option<&Path>, peers: bool) -> Result<()> {
    let named = ENGINES.into_iter().find(|engine| filter.split('/').next() == Some(engine));
    let results = sh.current_dir().join("bench.json");
    sh.remove_path(&results)?;
    sh.set_var("BENCH_JSON", &results);
    sh.set_var("BENCH_COMMIT", commit(sh));
    if let Some(data) = data {
        sh.set_var("VALIDATION_DATA", data);
    }
    let mut bench = cmd!(sh, "cargo bench --package benches --no-default-features");
    for engine in ENGINES.into_iter().filter(|&engine| named.is_none_or(|named| named == engine)) {
        bench = bench.args(["--features", engine, "--bench", engine]);
        if peers && build_peer(sh, engine)?.is_some() {
            bench = bench.env("BENCH_PEERS", sh.current_dir().join(PEERS));
        }
    }
    bench.args(["--", filter]).run()?;
    ensure!(results.exists(), "no benchmark that this machine can run matches `{filter}`");
    Ok(())
}
