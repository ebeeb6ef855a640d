//! The subcommands.

mod case;
mod checkpoint;
mod expression;
mod layout;
mod linear;
mod load;
pub(crate) mod mesh;
mod output;
pub(crate) mod solve;
mod summary;
mod terms;

use std::path::Path;

use gpu_core::cli::{Failure, Report, json};

const EXAMPLE: [(&str, &[u8]); 2] = [
    ("case.toml", include_bytes!("../../examples/case.toml")),
    ("plate.msh", include_bytes!("../../examples/plate.msh")),
];

pub(crate) fn example(folder: &Path) -> Result<Report, Failure> {
    gpu_core::files::write_example(folder, &EXAMPLE)?;
    let [case, mesh] = EXAMPLE.map(|file| folder.join(file.0).display().to_string());
    let out = folder.join("results");
    let text = format!("wrote {case} and {mesh}; try: fvm solve {case} --out {}", out.display());
    Ok(Report::new(json!({ "case": case, "mesh": mesh }), text))
}
