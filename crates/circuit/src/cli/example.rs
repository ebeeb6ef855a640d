//! `circuit example`.

use std::path::Path;

use gpu_core::cli::{Failure, Report, json};
use gpu_core::files;

const FILES: [(&str, &[u8]); 4] = [
    ("trip.cnf", include_bytes!("../../examples/trip.cnf")),
    ("trip.nnf", include_bytes!("../../examples/trip.nnf")),
    ("trip.weights", include_bytes!("../../examples/trip.weights")),
    ("rain.csv", include_bytes!("../../examples/rain.csv")),
];

pub(crate) fn run(dir: &Path) -> Result<Report, Failure> {
    files::write_example(dir, &FILES)?;
    let paths = FILES.map(|(name, _)| dir.join(name).display().to_string());
    let [formula, _, weights, _] = &paths;
    let text =
        format!("Wrote an example. Run: circuit wmc {formula} --weights {weights} --marginals");
    Ok(Report::new(json!({ "files": paths }), text))
}
