//! Packs tests, binaries and benchmarks for a GPU host that has no Rust.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::{ENGINES, bench, toolkit};

const FOLDER: &str = "target/gpu-bundle";

/// Where a built executable goes in the bundle, given cargo's message about it.
fn place(message: &Value) -> Option<String> {
    let package = Path::new(message["manifest_path"].as_str()?).parent()?.file_name()?.to_str()?;
    let name = message["target"]["name"].as_str()?;
    Some(match (message["target"]["kind"][0].as_str()?, name) {
        ("bin", _) => format!("bin/{name}"),
        ("bench", _) => format!("bench/{name}"),
        ("test", "validate") => format!("validate/{package}"),
        ("test", _) => format!("test/{package}"),
        _ => return None,
    })
}

pub(crate) fn run(sh: &Shell, crates: &[&str], data: Option<&Path>, peers: bool) -> Result<()> {
    toolkit::install(sh)?;
    let name = if let [only] = crates { only } else { "all" };
    let root = sh.current_dir().join(FOLDER).join(name);
    sh.remove_path(&root)?;
    let engines: Vec<&str> = crates.iter().copied().filter(|name| ENGINES.contains(name)).collect();

    // One command builds everything, so that each dependency is compiled once.
    let mut build = cmd!(sh, "cargo build --release --message-format json-render-diagnostics")
        .args(["--package", "benches", "--no-default-features", "--test", "suite"])
        .args(crates.iter().flat_map(|name| ["--package", name]));
    for engine in &engines {
        let features = format!("benches/{engine},{engine}/cli");
        build = build.args(["--features", &features, "--bench", engine, "--bin", engine]);
    }
    if data.is_some() && !engines.is_empty() {
        build = build.args(["--test", "validate"]);
    }
    for line in build.read()?.lines() {
        let message: Value = serde_json::from_str(line)?;
        if let (Some(built), Some(place)) = (message["executable"].as_str(), place(&message)) {
            let target = root.join(place);
            sh.create_dir(target.parent().context("a place has a folder")?)?;
            sh.copy_file(built, target)?;
        }
    }

    for engine in engines {
        if let Some(data) = data {
            let (source, target) = (data.join(engine), sh.create_dir(root.join("data"))?);
            cmd!(sh, "cp -R --no-preserve=mode {source} {target}").quiet().run()?;
        }
        if peers && let Some(peer) = bench::build_peer(sh, engine)? {
            sh.copy_file(
                &peer,
                sh.create_dir(root.join("peers"))?
                    .join(peer.file_name().context("a peer has a name")?),
            )?;
        }
    }
    sh.write_file(root.join("commit"), bench::commit(sh))?;
    sh.copy_file("xtask/run-bundle.sh", root.join("run"))?;
    let archive = format!("{FOLDER}/{name}.tar.gz");
    cmd!(sh, "tar -czf {archive} -C {FOLDER} {name}").quiet().run()?;
    let megabytes = std::fs::metadata(sh.current_dir().join(&archive))?.len() as f64 / 1e6;
    println!(
        "{archive} ({megabytes:.1} MB). On the GPU host: tar -xzf {name}.tar.gz && {name}/run"
    );
    Ok(())
}
