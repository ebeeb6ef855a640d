//! Derives each crate's `gpu/params.rs` from its `params.h`.

use anyhow::{Context, Result, ensure};
use bindgen::callbacks::{DeriveInfo, ParseCallbacks};
use xshell::{Shell, cmd};

const PREAMBLE: &str =
    "//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

";

/// Makes the structs that are stored in buffers `Pod`. The others hold pointers.
#[derive(Debug)]
struct PlainData {
    header: String,
}

impl ParseCallbacks for PlainData {
    fn add_derives(&self, info: &DeriveInfo<'_>) -> Vec<String> {
        let declares = |line: &str| {
            line.starts_with("struct ") && line.split(' ').any(|word| word == info.name)
        };
        let lines: Vec<&str> = self.header.lines().collect();
        let is_template =
            lines.windows(2).any(|pair| pair[0].starts_with("template") && declares(pair[1]));
        if is_template || info.name.ends_with("Params") || info.name.ends_with("View") {
            return Vec::new();
        }
        ["PartialEq", "bytemuck::Pod", "bytemuck::Zeroable"].map(String::from).into()
    }
}

fn generate(sh: &Shell, name: &str) -> Result<String> {
    let path = sh.current_dir().join(format!("cuda/{name}/params.h"));
    let bindings = bindgen::builder()
        .header(path.to_string_lossy())
        .clang_args(["-xc++", "-std=c++17", "-ffreestanding", "-Wno-pragma-once-outside-header"])
        .allowlist_file(r".*params\.h")
        .disable_header_comment()
        .parse_callbacks(Box::new(PlainData { header: sh.read_file(&path)? }))
        .generate()
        .with_context(|| format!("reading {}", path.display()))?
        .to_string();
    // Every template parameter is used by a field, so bindgen's marker fields would only be noise.
    let lines: Vec<_> = bindings.lines().filter(|line| !line.contains("pub _phantom_")).collect();
    let source = format!("{PREAMBLE}{}", lines.join("\n"));
    Ok(cmd!(sh, "rustfmt --edition 2024").stdin(source).read()? + "\n")
}

pub(crate) fn run(sh: &Shell, crates: &[&str], check: bool) -> Result<()> {
    for name in crates {
        let (path, source) = (format!("crates/{name}/src/gpu/params.rs"), generate(sh, name)?);
        if sh.read_file(&path).ok().as_ref() != Some(&source) {
            ensure!(!check, "{path} is out of date; run `cargo xtask bindings`");
            sh.write_file(&path, source)?;
        }
    }
    Ok(())
}
