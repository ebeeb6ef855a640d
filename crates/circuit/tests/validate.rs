//! Runs the binary on every reference circuit and compares it with `expected.json`.

use std::fs;
use std::path::{Path, PathBuf};

use gpu_core::{Backend, backend_tests, testing};
use serde_json::Value;

const TOLERANCE: f64 = 1e-10;

/// The output of `circuit wmc`.
fn wmc(backend: &Backend, file: &Path, variables: u64, weights: Option<&Path>) -> Value {
    let mut command = testing::binary(env!("CARGO_BIN_EXE_circuit"));
    command.arg("wmc").arg(file).args(["--json", "--backend", &backend.to_string()]);
    command.args(["--vars", &variables.to_string()]);
    if let Some(weights) = weights {
        command.args(["--marginals", "--weights"]).arg(weights);
    }
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

/// The weights that the reference data calls `formula`. They do not sum to one.
fn write_formula_weights(folder: &Path, variables: u64) -> PathBuf {
    let line = |v| format!("c p weight {v} {}/4 0\nc p weight -{v} {}/4 0\n", 2 + v % 5, 3 + v % 3);
    let path = folder.join("formula.weights");
    fs::write(&path, (1..=variables).map(line).collect::<String>()).unwrap();
    path
}

/// The logarithm of a decimal integer of any length.
fn ln_of(digits: &str) -> f64 {
    format!("0.{digits}").parse::<f64>().unwrap().ln() + digits.len() as f64 * 10f64.ln()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, what: &str) {
    let close = found.as_f64().is_some_and(|found| (found - expected).abs() <= TOLERANCE);
    assert!(close, "{what} is {found}, not {expected}");
}

backend_tests! {
    fn every_circuit_matches_its_expected_values(backend) {
        let (data, scratch) = (testing::data("circuit"), tempfile::tempdir().unwrap());
        let cases: Vec<Value> = serde_json::from_slice(&fs::read(data.join("expected.json")).unwrap()).unwrap();
        let mut checked = 0;
        for case in cases {
            let (name, variables) = (case["file"].as_str().unwrap(), case["vars"].as_u64().unwrap());
            if !name.contains(".nnf") && !name.contains(".sdd") {
                continue;
            }
            let mut file = data.join(name);
            if name == "berkeleydb_dsharp.nnf" {
                // It has stray text before its header, and its answers are for the rest.
                let refusal = wmc(backend, &file, variables, None);
                assert!(refusal["error"].as_str().unwrap().contains("line 1"));
                let text = fs::read_to_string(&file).unwrap();
                file = scratch.path().join(name);
                fs::write(&file, &text[text.find("nnf 445").unwrap()..]).unwrap();
            }
            let weights = match case["weights"].as_str().unwrap().strip_prefix("file of ") {
                Some(formula) => data.join(format!("{formula}.gz")),
                None => write_formula_weights(scratch.path(), variables),
            };
            let found = wmc(backend, &file, variables, Some(&weights));
            assert_eq!(found["error"], Value::Null, "{name}");
            assert_near(&found["ln_wmc"], case["ln_wmc"].as_f64().unwrap(), name);
            for (variable, expected) in case["marginals"].as_object().unwrap() {
                let what = format!("P({variable}) of {name}");
                assert_near(&found["marginals"][variable], expected.as_f64().unwrap(), &what);
            }
            let count = ln_of(case["count"].as_str().unwrap());
            assert_near(&wmc(backend, &file, variables, None)["ln_wmc"], count, name);
            checked += 1;
        }
        assert!(checked >= 11, "only {checked} circuits were found");
    }
}
