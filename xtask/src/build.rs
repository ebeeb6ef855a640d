//! Builds executables, and says where they are.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use xshell::{Shell, cmd};

pub(crate) struct Executable {
    /// The name of its package's folder.
    pub(crate) package: String,
    /// `bin`, `test`, `bench` or `example`.
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) path: PathBuf,
}

fn executable(message: &Value) -> Option<Executable> {
    let folder = Path::new(message["manifest_path"].as_str()?).parent()?;
    Some(Executable {
        package: folder.file_name()?.to_str()?.into(),
        kind: message["target"]["kind"][0].as_str()?.into(),
        name: message["target"]["name"].as_str()?.into(),
        path: message["executable"].as_str()?.into(),
    })
}

/// Runs one release build, so that each dependency is compiled once.
pub(crate) fn release(sh: &Shell, arguments: &str) -> Result<Vec<Executable>> {
    let arguments = arguments.split_whitespace();
    let messages =
        cmd!(sh, "cargo build --release --message-format json-render-diagnostics {arguments...}")
            .read()?;
    Ok(messages.lines().filter_map(|line| executable(&serde_json::from_str(line).ok()?)).collect())
}
