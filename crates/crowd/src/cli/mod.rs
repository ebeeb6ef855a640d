//! The commands.

pub(crate) mod run;
mod scenario;
mod summary;

use std::path::Path;

use gpu_core::cli::{Failure, Report, json};

pub(crate) fn example(dir: &Path) -> Result<Report, Failure> {
    let files: [(&str, &[u8]); 2] = [
        ("scenario.toml", include_bytes!("../../examples/hall/scenario.toml")),
        ("plan.wkt", include_bytes!("../../examples/hall/plan.wkt")),
    ];
    gpu_core::files::write_example(dir, &files)?;
    let scenario = dir.join(files[0].0).display().to_string();
    Ok(Report::new(json!({ "scenario": scenario }), format!("Now try: crowd run {scenario}")))
}
