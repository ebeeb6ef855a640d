//! Packs tests, binaries and benchmarks for a GPU host that has no Rust.

use std::path::Path;

use anyhow::{Context, Result};

use xshell::{Shell, cmd};

use crate::{ENGINES, bench, build, toolkit};

const FOLDER: &str = "target/gpu-bundle";

/// The folder and the name that an executable has in the bundle.
fn place(executable: &build::Executable) -> (&str, &str) {
    match (&*executable.kind, &*executable.name) {
        ("test", "validate") => ("validate", &executable.package),
        ("test", _) => ("test", &executable.package),
        place => place,
    }
}

pub(crate) fn run(sh: &Shell, crates: &[&str], data: Option<&Path>, peers: bool) -> Result<()> {
    toolkit::install(sh)?;
    let name = if let [only] = crates { only } else { "all" };
    let root = sh.current_dir().join(FOLDER).join(name);
    sh.remove_path(&root)?;
    let engines: Vec<&str> = crates.iter().copied().filter(|name| ENGINES.contains(name)).collect();

    let mut arguments = String::from("--package benches --no-default-features --test suite");
    for name in crates {
        arguments += &format!(" --package {name}");
    }
    for engine in &engines {
        arguments +=
            &format!(" --features benches/{engine},{engine}/cli --bench {engine} --bin {engine}");
    }
    if engines.len() == ENGINES.len() {
        arguments += " --package tests";
    }
    if data.is_some() && !engines.is_empty() {
        arguments += " --test validate";
    }
    for executable in build::release(sh, &arguments)? {
        let (folder, name) = place(&executable);
        sh.copy_file(&executable.path, sh.create_dir(root.join(folder))?.join(name))?;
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
    let archive = format!("{FOLDER}/{name}.tar.xz");
    // The executables share most of their bytes, which only a large dictionary can see.
    sh.set_var("XZ_OPT", "--lzma2=preset=1,dict=192MiB");
    cmd!(sh, "tar -cJf {archive} -C {FOLDER} {name}").quiet().run()?;
    let megabytes = std::fs::metadata(sh.current_dir().join(&archive))?.len() as f64 / 1e6;
    println!("{archive} ({megabytes:.1} MB). On the GPU host: tar -xf {name}.tar.xz && {name}/run");
    Ok(())
}
