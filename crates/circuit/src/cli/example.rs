//! `circuit example`.

use std::path::Path;

use gpu_core::cli::{Failure, Report, json};
use gpu_core::files;

const FILES: [(&str, &[u8]); 2] = [
    ("trip.nnf", include_bytes!("../../examples/trip.nnf")),
    ("trip.weights", include_bytes!("../../examples/trip.weights")),
];

pub(crate) fn run(dir: &Path) -> Result<Report, Failure> {
    files::write_example(dir, &FILES)?;
    let [circuit, weights] = FILES.map(|(name, _)| dir.join(name).display().to_string());
    let text =
        format!("Wrote an example. Run: circuit wmc {circuit} --weights {weights} --marginals");
    Ok(Report::new(json!({ "files": [circuit, weights] }), text))
}
