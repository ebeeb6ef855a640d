//! The binary.

use std::fs;
use std::path::Path;

use gpu_core::{backend_tests, testing};
use serde_json::{Value, json};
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
    for command in ["compile", "sample"] {
        assert_refused(folder, &format!("{command} one.sdd --out one.vtree"), "would replace");
    }
}

#[test]
fn clauses_after_the_end_mark_are_refused() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("in"), "p cnf 2 1\n1 0\n%\n0\nc done\n").unwrap();
    assert_eq!(run(folder, "count in").1["count"], "2");
    fs::write(folder.join("in"), "p cnf 2 2\n1 0\n%\n2 0\n").unwrap();
    assert_refused(folder, "count in", "in: line 4: expected the end of the file");
}

#[test]
fn options_are_checked_before_compiling() {
    let folder = example();
    let batch = "batch --rows rain.csv --out out";
    let evidence = ["count", "wmc", "explain", "sample", batch].map(|name| (name, "--evidence"));
    for (name, option) in evidence.into_iter().chain(["wmc", batch].map(|n| (n, "--smooth-only"))) {
        let line = format!("{name} trip.cnf --time-limit 0 {option} 5");
        assert_refused(folder.path(), &line, &format!("{option}: literal 5"));
    }
}

#[cfg(unix)]
#[test]
fn a_table_can_come_from_a_pipe() {
    let folder = example();
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, b"3\n0.25\n").unwrap();
    drop(writer);
    let line = "batch trip.cnf --weights trip.weights --rows /dev/stdin --out out";
    let mut command = testing::binary(env!("CARGO_BIN_EXE_circuit"));
    let output = command.current_dir(&folder).args(line.split(' ')).stdin(reader).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = fs::read_to_string(folder.path().join("out")).unwrap();
    assert_ln_close(text.lines().nth(1).unwrap().parse().unwrap(), trip(0.25)[0]);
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

#[test]
fn a_formula_is_counted_compiled_explained_and_sampled() {
    let folder = example();
    let folder = folder.path();
    let (_, output) = run(folder, "count trip.cnf --per-variable");
    assert_eq!(output["count"], "6");
    assert_eq!(output["per_variable"], json!({ "1": "4", "2": "2", "3": "2", "4": "3" }));
    assert_eq!(run(folder, "count trip.cnf --evidence -1,4").1["count"], "1");
    assert_refused(folder, "count trip.cnf --evidence 5", "--evidence: literal 5");
    assert_refused(folder, "count trip.cnf --vars 5", "trip.cnf: the file declares 4");

    assert_eq!(run(folder, "compile trip.cnf --out mine.nnf").0, 0);
    assert_refused(folder, "count mine.nnf", "--vars N");
    assert_eq!(run(folder, "count mine.nnf --vars 4").1["count"], "6");
    assert_refused(folder, "compile trip.cnf --out ./trip.cnf", "would replace");
    for limit in ["--time-limit 0", "--memory-limit 8"] {
        assert_eq!(run(folder, &format!("compile trip.cnf --out never.nnf {limit}")).0, 1);
        assert!(!folder.join("never.nnf").exists());
    }

    let (_, best) = run(folder, "explain trip.cnf --weights trip.weights");
    assert_eq!(best["model"], json!([-1, 2, -3, -4]));
    assert_ln_close(best["ln_weight"].as_f64().unwrap(), (0.6 * 0.7 * 0.75 * 3.0f64).ln());
    assert_eq!(run(folder, "explain trip.cnf --evidence 2,3").0, 1);

    let (_, drawn) = run(folder, "sample trip.cnf --evidence 3,4 --samples 2");
    assert_eq!(drawn["models"], json!([[1, -2, 3, 4], [1, -2, 3, 4]]));
    for (seed, threads) in [(1, 1), (1, 3), (2, 3)] {
        run(
            folder,
            &format!(
                "sample trip.cnf --samples 99 --seed {seed} --threads {threads} --out {seed}{threads}"
            ),
        );
    }
    let [first, same, other] =
        ["11", "13", "23"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    assert!(first.lines().count() == 99 && first == same && first != other);
}

/// A version 1.0 array of `f64`, written by hand.
fn npy(shape: &str, fortran: &str, values: &[f64]) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    let start =
        b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(format!("{header:117}\n").into_bytes());
    start.chain(values.iter().flat_map(|value| value.to_le_bytes())).collect()
}

/// ln WMC and P(bicycle) of the example.
fn trip(rain: f64) -> [f64; 2] {
    let bicycle = 0.6 * 0.7 * (1.0 - rain);
    [(4.0 * (0.12 + bicycle)).ln(), bicycle / (0.12 + bicycle)]
}

backend_tests! {
    fn batches_come_from_any_table_and_go_to_either(backend) {
        let folder = example();
        let folder = folder.path();
        let line = format!("batch trip.cnf --weights trip.weights --rows in --query marginals --backend {backend}");
        let pairs = |rain: f64| [0.4, 0.6, 0.7, 0.3, rain, 1.0 - rain, 1.0, 3.0];
        let by_column: Vec<f64> = (0..16).map(|i| pairs([0.25, 1.0][i % 2])[i / 2 % 4 * 2 + i / 8]).collect();
        for (table, options) in [
            (b"3\n0.25\n1\n".to_vec(), " --f32"),
            ("\u{feff}\r\n\"-3\"; 3;\r\n0,75; 1/4;\r\n;;\r\n0;1".into(), ""),
            (b"3,\t-3\t\n0.25,\t0.75\n1,0".to_vec(), ""),
            (b"Rain, by day;\n2026-01-01\n;\n3;-3\n0,25;0,75\n1;0\n".to_vec(), ""),
            (b"Rainy days\r3\t-3\r0.25\t0.75\r1\t0".to_vec(), ""),
            (npy("(2, 4, 2)", "False", [pairs(0.25), pairs(1.0)].as_flattened()), ""),
            (npy("(2, 4, 2)", "True", &by_column), ""),
        ] {
            fs::write(folder.join("in"), table).unwrap();
            assert_eq!(run(folder, &format!("{line} --out out.csv{options}")).1["rows"], 2);
            let text = fs::read_to_string(folder.join("out.csv")).unwrap();
            assert!(text.starts_with("ln_wmc,1,-1,2,-2,3,-3,4,-4\n"));
            let cells: Vec<f64> = text.split([',', '\n']).skip(9).take(18).map(|cell| cell.parse().unwrap()).collect();
            for (index, expected) in [0, 3, 9, 12].into_iter().zip([trip(0.25), trip(1.0)].concat()) {
                assert!((cells[index] - expected).abs() < 1e-6, "{text}");
            }
        }
        fs::write(folder.join("in"), npy("(1, 4)", "False", &[0.4, 0.7, 0.5, 0.5])).unwrap();
        assert_eq!(run(folder, &format!("{line} --out out.npy")).0, 0);
        let bytes = fs::read(folder.join("out.npy")).unwrap();
        let cells: Vec<f64> = bytes[bytes.len() - 72..].as_chunks().0.iter().map(|&cell| f64::from_le_bytes(cell)).collect();
        assert_close(&[cells[0] + 4f64.ln(), cells[3]], &trip(0.5));
    }
}

#[test]
fn a_weight_that_evidence_excludes_has_no_slope() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("f.cnf"), "p cnf 2 1\n1 2 0\n").unwrap();
    fs::write(folder.join("in"), "\"1\", \"-1\"\n0.25, 5\n").unwrap();
    // Given 1, Z = w(1) · (w(2) + w(−2)).
    let gradient = [4.0, 0.0, 0.5, 0.5];
    let ln_derivatives = [2.0, 0.0, 0.25, 0.25].map(f64::ln);
    for (query, expected) in [("gradient", gradient), ("ln-derivatives", ln_derivatives)] {
        let line = format!("batch f.cnf --rows in --evidence 1 --query {query} --out out");
        assert_eq!(run(folder, &line).0, 0);
        let text = fs::read_to_string(folder.join("out")).unwrap();
        let cells = Vec::from_iter(text.lines().nth(1).unwrap().split(',').skip(1));
        assert_eq!(cells.len(), expected.len());
        for (cell, expected) in cells.into_iter().zip(expected) {
            let found: f64 = cell.parse().unwrap();
            assert!(found == expected || (found - expected).abs() < 1e-12, "{text}");
        }
    }
}

#[test]
fn a_long_table_keeps_its_order_and_reports_its_first_fault() {
    let folder = example();
    let folder = folder.path();
    let line = "batch trip.cnf --weights trip.weights --rows in --query marginals --out out";
    let rains = Vec::from_iter((0..270_000).map(|row| f64::from(row) / 3e5));
    let mut rows = Vec::from_iter(rains.iter().map(|rain| format!("{rain}\n")));
    fs::write(folder.join("in"), format!("3\n{}", rows.concat())).unwrap();
    assert_eq!(run(folder, line).0, 0);
    let text = fs::read_to_string(folder.join("out")).unwrap();
    assert_eq!(text.lines().count(), 1 + rains.len());
    for (row, rain) in text.lines().skip(1).zip(rains) {
        assert_ln_close(row.split(',').next().unwrap().parse().unwrap(), trip(rain)[0]);
    }
    rows[266_000..].fill("x\n".into());
    fs::write(folder.join("in"), format!("3\n{}", rows.concat())).unwrap();
    assert_refused(folder, line, "in: line 266002, literal 3");
}

#[test]
fn a_bad_table_is_refused_with_its_place_and_keeps_the_old_output() {
    let folder = example();
    let folder = folder.path();
    fs::write(folder.join("out"), "old").unwrap();
    for (table, message) in [
        (Vec::new(), "in: the file is empty"),
        (b"0.5,0.5\n".to_vec(), "in: line 1: the first row must name"),
        (b",1\n0,1\n".to_vec(), "found a column with no name"),
        (b"x,y\n1,2\n1,1\n".to_vec(), "in: line 1: the first row must name"),
        (b"x;y\n0,5;0,5\n".to_vec(), "found `x`"),
        (b"rain\n1,2\n0,1\n".to_vec(), "found `rain`. Remove any names or title"),
        (b"a,b,\n2,3,1\n1,1,1\n".to_vec(), "found `a`"),
        (b"\"w\"\n\"1\"\t3\n\"2\"\t1\n".to_vec(), "found `w`"),
        (b"rain\n1\n0.5\n".to_vec(), "found `rain`"),
        (b"Rain\n1,2,5\n".to_vec(), "in: line 2: the first row must name"),
        (b"1,1\n".to_vec(), "in: line 1: the first row must name"),
        (b"1,5\n".to_vec(), "in: line 1: the first row must name"),
        (b"1,2\n0.5\n".to_vec(), "in: line 2: expected 2 columns, found 1"),
        (b"1,2\n0,0\n0,nan\n".to_vec(), "in: line 3, literal 2: expected a weight"),
        (b"1,2\r\n0,0\r\n0,x\r\n".to_vec(), "in: line 3, literal 2"),
        (b"1,2\r0,0\r0,x\r".to_vec(), "in: line 3, literal 2"),
        (b"\n1,2\n\n\n0\n".to_vec(), "in: line 5: expected 2 columns"),
        (b"1,2\n2,0\n".to_vec(), "in: line 2, literal 1: 2 is not a probability"),
        (b"1,-1\n1,1e-60\n".to_vec(), "in: row 0 has the weight 1e-60 for literal -1"),
        (npy("(1, 3)", "False", &[0.5; 3]), "in: the array's shape is [1, 3]"),
        (npy("(1, 4)", "False", &[0.5, -0.5, 0.5, 0.5]), "in: row 0, literal 2: -0.5 is not"),
        (npy("(4000000000000, 4)", "False", &[0.5; 4]), "in: the array cannot be read"),
        (npy("(4611686018427387904, 4)", "False", &[]), "in: the array's shape is too large"),
        (npy("(0, 4294967296, 4294967296)", "False", &[]), "in: the array's shape is too large"),
    ] {
        fs::write(folder.join("in"), table).unwrap();
        assert_refused(folder, "batch trip.cnf --rows in --out out --f32", message);
        assert_eq!(fs::read(folder.join("out")).unwrap(), b"old");
    }
}
