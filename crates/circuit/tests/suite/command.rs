//! The binary.

use std::fs;
use std::path::Path;

use gpu_core::{backend_tests, testing};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::reference::{assert_close, assert_ln_close};

/// The exit status and the JSON output.
fn run(folder: &Path, line: &str) -> (i32, Value) {
    let mut command = testing::binary(env!("CARGO_BIN_EXE_circuit"));
    let output = command.current_dir(folder).args(line.split(' ')).arg("--json").output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

fn example() -> TempDir {
    let folder = tempdir().unwrap();
    assert_eq!(run(folder.path(), "example .").0, 0);
    folder
}

#[track_caller]
fn assert_refused(folder: &Path, line: &str, message: &str) {
    let (status, output) = run(folder, line);
    assert_eq!(status, 2);
    assert!(output["error"].as_str().unwrap().contains(message), "{output}");
    assert!(output.get("ln_wmc").is_none());
}

backend_tests! {
    fn the_example_runs_as_written(backend) {
        let line = format!("wmc trip.nnf --weights trip.weights --marginals --backend {backend}");
        let (status, output) = run(example().path(), &line);
        assert_eq!((status, &output["backend"]), (0, &Value::from(backend.to_string())));
        let (train, bicycle) = (0.4 * 0.3, 0.6 * 0.7 * 0.75);
        let z: f64 = train + bicycle;
        assert_ln_close(output["ln_wmc"].as_f64().unwrap(), (4.0 * z).ln());
        let marginals = ["1", "2", "3", "4"].map(|v| output["marginals"][v].as_f64().unwrap());
        assert_close(&marginals, &[train / z, bicycle / z, 0.25 * train / z, 0.25]);
    }
}

#[test]
fn a_d4_file_needs_its_variable_count() {
    let folder = example();
    let folder = folder.path();
    fs::write(folder.join("bare.weights"), "c p weight 3 0.5 0").unwrap();
    assert_refused(folder, "wmc trip.nnf", "--vars N");
    assert_refused(folder, "wmc trip.nnf --weights bare.weights", "--vars N");
    assert_refused(folder, "wmc trip.nnf --vars 2", "trip.nnf: line 13: literal -3");
    assert_refused(
        folder,
        "wmc trip.nnf --vars 5 --weights trip.weights",
        "trip.weights: the file declares 4",
    );
    let (_, output) = run(folder, "wmc trip.nnf --vars 5");
    assert_ln_close(output["ln_wmc"].as_f64().unwrap(), 12f64.ln());
    assert!(output.get("marginals").is_none());
}

#[test]
fn an_sdd_takes_its_variable_count_from_the_vtree_beside_it() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("one.sdd"), "sdd 1\nL 0 0 1\n").unwrap();
    assert_refused(folder, "wmc one.sdd", "--vars N");
    fs::write(folder.join("one.vtree"), "vtree 3\nL 0 1\nL 2 2\nI 1 0 2\n").unwrap();
    assert_ln_close(run(folder, "wmc one.sdd").1["ln_wmc"].as_f64().unwrap(), 2f64.ln());
    assert_refused(folder, "wmc one.sdd --vars 3", "one.vtree: the file declares 2");
}

#[test]
fn impossible_evidence_is_flagged_and_has_no_probabilities() {
    let folder = example();
    fs::write(folder.path().join("stay"), "c p weight 1 0 0\nc p weight 2 0 0\n").unwrap();
    let (status, output) = run(folder.path(), "wmc trip.nnf --vars 4 --weights stay --marginals");
    assert_eq!((status, &output["zero_weight"]), (0, &Value::Bool(true)));
    assert_eq!([output.get("ln_wmc"), output.get("marginals")], [Some(&Value::Null); 2]);
}

#[test]
fn a_missing_file_is_bad_input_and_a_small_limit_fails_the_job() {
    let folder = example();
    assert_refused(folder.path(), "wmc absent.nnf", "absent.nnf");
    assert_eq!(run(folder.path(), "wmc trip.nnf --vars 4 --memory-limit 8").0, 1);
}
