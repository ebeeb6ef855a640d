//! Compares the binary with `expected.json`, and runs a large batch in little memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use circuit::{Circuit, Evaluator, Plan, Query};
use gpu_core::{Backend, backend_tests, files, testing};
use rayon::prelude::*;
use serde_json::Value;

const TOLERANCE: f64 = 1e-10;

fn run(backend: &Backend, subcommand: &str, file: &Path, options: &[&str]) -> Value {
    let mut command = testing::binary(env!("CARGO_BIN_EXE_circuit"));
    command.arg(subcommand).arg(file).args(["--json", "--backend", &backend.to_string()]);
    serde_json::from_slice(&command.args(options).output().unwrap().stdout).unwrap()
}

/// The weights that the reference data calls `formula`. They do not sum to one.
fn write_formula_weights(folder: &Path, variables: u64) -> PathBuf {
    let line = |v| format!("c p weight {v} {}/4 0\nc p weight -{v} {}/4 0\n", 2 + v % 5, 3 + v % 3);
    let path = folder.join("formula.weights");
    fs::write(&path, (1..=variables).map(line).collect::<String>()).unwrap();
    path
}

#[track_caller]
fn assert_near(found: &Value, expected: &Value, what: &str) {
    let close =
        found.as_f64().is_some_and(|found| (found - expected.as_f64().unwrap()).abs() <= TOLERANCE);
    assert!(close, "{what} is {found}, not {expected}");
}

fn check(backend: &Backend, data: &Path, case: &Value) {
    let scratch = tempfile::tempdir().unwrap();
    let (name, variables) = (case["file"].as_str().unwrap(), case["vars"].to_string());
    let mut file = data.join(name);
    if name == "berkeleydb_dsharp.nnf" {
        // It has stray text before its header, and its answers are for the rest.
        assert!(run(backend, "count", &file, &[])["error"].as_str().unwrap().contains("line 1"));
        let text = fs::read_to_string(&file).unwrap();
        file = scratch.path().join(name);
        fs::write(&file, &text[text.find("nnf 445").unwrap()..]).unwrap();
    }
    let weights = match case["weights"].as_str().unwrap() {
        "file" => None,
        "formula" => Some(write_formula_weights(scratch.path(), variables.parse().unwrap())),
        other => Some(data.join(format!("{}.gz", other.strip_prefix("file of ").unwrap()))),
    };
    let mut options = vec!["--vars", &variables, "--marginals"];
    options.extend(weights.iter().flat_map(|path| ["--weights", path.to_str().unwrap()]));
    // Exact counting is the same on every backend.
    let count = || backend.stream().is_none().then(|| run(backend, "count", &file, &options[..2]));
    let (found, counted) = rayon::join(|| run(backend, "wmc", &file, &options), count);
    assert!(counted.is_none_or(|counted| counted["count"] == case["count"]), "{name}");
    assert_eq!(found["error"], Value::Null, "{name}");
    assert_near(&found["ln_wmc"], &case["ln_wmc"], name);
    for (variable, expected) in case["marginals"].as_object().into_iter().flatten() {
        assert_near(&found["marginals"][variable], expected, &format!("P({variable}) of {name}"));
    }
    // The `or-` formulas take seconds to compile, and are among the simplest to write.
    if backend.stream().is_none() && !name.starts_with("or-") {
        let out = scratch.path().join("compiled.nnf");
        run(backend, "compile", &file, &["--vars", &variables, "--out", out.to_str().unwrap()]);
        assert_eq!(
            run(backend, "count", &out, &["--vars", &variables])["count"],
            case["count"],
            "{name}"
        );
    }
}

backend_tests! {
    fn every_file_matches_its_expected_values(backend) {
        let data = testing::data("circuit");
        let cases: Vec<Value> = serde_json::from_slice(&fs::read(data.join("expected.json")).unwrap()).unwrap();
        assert!(cases.len() >= 32, "only {} files are listed", cases.len());
        cases.par_iter().with_max_len(1).for_each(|case| check(backend, &data, case));
    }

    fn a_large_batch_in_256_mb_equals_its_single_rows(backend) {
        const ROWS: usize = 100_000;
        const WIDTH: usize = 2 * 1065;
        /// Rows repeat with this prime period, so each distinct one meets many places in a chunk.
        const PERIOD: usize = 997;
        let text = files::read_text(&testing::data("circuit").join("75-15-1-q.nnf.gz")).unwrap();
        let circuit = Circuit::parse(&text, Some(1065)).unwrap();
        let plan = Arc::new(Plan::new(&circuit, Query::Marginals).unwrap());
        let weight = |index: usize| 0.05 + ((7919 * (index % WIDTH) + 104_729 * (index / WIDTH % PERIOD)) % 1000) as f64 / 999.0;
        let weights: Vec<f64> = (0..ROWS * WIDTH).into_par_iter().map(weight).collect();
        let backend = backend.clone().with_memory_limit(Some(256_000_000));
        let batch = Evaluator::new(&backend, plan.clone(), ROWS).unwrap().evaluate(ROWS, &weights).unwrap();
        assert!(backend.stream().is_none_or(|stream| stream.device().memory().peak <= 256_000_000));
        let mut single = Evaluator::new(&backend, plan, 1).unwrap();
        for (first, weights) in weights.chunks(WIDTH).take(PERIOD).enumerate() {
            let alone = single.evaluate(1, weights).unwrap();
            for row in (first..ROWS).step_by(PERIOD) {
                assert!(batch.ln_z()[row] == alone.ln_z()[0] && batch.literals(row) == alone.literals(0), "row {row}");
            }
        }
    }
}
