//! The commands.

mod output;
pub(crate) mod route;
pub(crate) mod run;
mod scenario;
mod summary;
pub(crate) mod verify;

use std::path::Path;

use gpu_core::cli::{Failure, Report, json};
use gpu_core::files::FileError;

/// A fault of the job or of its input.
fn failure(error: crowd::Error) -> Failure {
    use crowd::Error::{Backend, Interrupted, Stalled};
    if matches!(error, Backend(_) | Interrupted(_) | Stalled(_)) {
        Failure::job(error)
    } else {
        Failure::input(error)
    }
}

/// Makes the folder for results before the work, so that a bad name does not cost a whole run.
fn make_folder(path: &Path) -> Result<(), FileError> {
    std::fs::create_dir_all(path).map_err(|source| FileError::Write { path: path.into(), source })
}

pub(crate) fn example(dir: &Path) -> Result<Report, Failure> {
    let files: [(&str, &[u8]); 2] = [
        ("scenario.toml", include_bytes!("../../examples/hall/scenario.toml")),
        ("plan.wkt", include_bytes!("../../examples/hall/plan.wkt")),
    ];
    gpu_core::files::write_example(dir, &files)?;
    let scenario = dir.join(files[0].0).display().to_string();
    Ok(Report::new(json!({ "scenario": scenario }), format!("Now try: crowd run {scenario}")))
}
