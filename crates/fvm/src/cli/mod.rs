//! The subcommands.

mod linear;
pub(crate) mod mesh;

use std::path::Path;

use gpu_core::cli::{Failure, Report, json};

pub(crate) fn example(folder: &Path) -> Result<Report, Failure> {
    const NAME: &str = "plate.msh";
    gpu_core::files::write_example(folder, &[(NAME, include_bytes!("../../examples/plate.msh"))])?;
    let path = folder.join(NAME).display().to_string();
    let text = format!("wrote {path}; try: fvm mesh {path} --linear-test");
    Ok(Report::new(json!({ "mesh": path }), text))
}
