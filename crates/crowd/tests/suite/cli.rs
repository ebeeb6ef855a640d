//! The binary.

use std::fs;
use std::path::Path;

use serde_json::Value;

const CORRIDOR: &str = r#"geometry = "POLYGON ((0 0, 6 0, 6 4, 0 4, 0 0))"
[[exits]]
name = "east"
area = "POLYGON ((5 0, 6 0, 6 4, 5 4, 5 0))"
[[groups]]
positions = [[4, 1], [3.5, 3]]
[[lines]]
name = "door"
from = [4.5, 0]
to = [4.5, 4]
"#;

/// The exit status and the JSON on standard output.
fn crowd(folder: &Path, args: &[&str]) -> (i32, Value) {
    let mut command = gpu_core::testing::binary(env!("CARGO_BIN_EXE_crowd"));
    let output = command.current_dir(folder).args(args).arg("--json").output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

fn run(scenario: &str, args: &[&str]) -> (i32, Value) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), scenario).unwrap();
    crowd(folder.path(), &[&["run", "s.toml"], args].concat())
}

gpu_core::backend_tests! {
    fn a_run_gives_every_field(backend) {
        let (status, json) = run(CORRIDOR, &["--backend", &backend.to_string()]);
        assert_eq!((status, &json["backend"]), (0, &backend.to_string().into()));
        assert_eq!([&json["entered"], &json["exited"], &json["present"]], [2, 2, 0]);
        assert_eq!([&json["lines"]["door"]["crossings"], &json["exits"]["east"]["exited"]], [2, 2]);
        // From rest, 1.34 (t - 0.5 (1 - exp(-2 t))) is 0.5, 1 and 1.5 m at 0.76, 1.20 and 1.60 s.
        assert!((json["evacuation_time_s"].as_f64().unwrap() - 1.60).abs() < 0.02);
        assert!((json["lines"]["door"]["flow_per_s"].as_f64().unwrap() - 1.0 / 0.44).abs() < 0.1);
    }
}

#[test]
fn the_example_runs_and_writes_its_results() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(crowd(folder.path(), &["example", "hall"]).0, 0);
    let (status, json) = crowd(folder.path(), &["run", "hall/scenario.toml", "--out", "a/b"]);
    assert_eq!((status, &json["exited"]), (0, &302.into()));
    let read = |name| fs::read_to_string(folder.path().join("a/b").join(name)).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&read("summary.json")).unwrap()["lines"],
        json["lines"]
    );
    assert_eq!(read("people.csv").lines().count(), 303);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_result() {
    assert_eq!(
        run(&format!("\u{feff}{}", CORRIDOR.replace('\n', "\r\n")), &[]),
        run(CORRIDOR, &[])
    );
}

#[test]
fn bad_scenarios_name_file_place_and_cause() {
    for (old, new, cause) in [
        ("positions", "postions", "unknown field `postions`"),
        ("[[exits]]", "model = \"magic\"\n[[exits]]", "expected `social-force`"),
        ("[[exits]]", "version = 2\n[[exits]]", "line 2: this program reads only version 1"),
        ("[[exits]]", "time_step = 1\n[[exits]]", "time_step is 1"),
        ("POLYGON ((0 0, 6 0, 6 4, 0 4, 0 0))", "gone.wkt", "line 1: cannot read gone.wkt"),
        ("5 0, 6 0, 6 4, 5 4, 5 0", "7 0, 8 0, 8 4, 7 0", "line 4: exit `east` does not overlap"),
        ("[4.5, 0]", "[4,5, 0]", "expected two numbers"),
        ("[3.5, 3]", "[3.5, 30]", "1 person at (3.50, 30.00)"),
        ("positions", "count = 5\npositions", "line 5: a group takes either"),
        ("positions", "desired_speed = { mean = 1 }\npositions", "{ mean = .., sd = .. }"),
        ("positions", "desired_speed = 0\npositions", "group 1: desired_speed is 0"),
    ] {
        let (status, json) = run(&CORRIDOR.replace(old, new), &[]);
        let message = json["error"].as_str().unwrap();
        assert!(
            status == 2 && message.starts_with("s.toml: ") && message.contains(cause),
            "{message}"
        );
    }
    assert_eq!(run(CORRIDOR, &["--runs", "5"]).0, 2);
}

#[test]
fn a_stall_is_a_failed_job_that_says_where() {
    let slit = "4.2 0, 4.2 1.9, 4.4 1.9, 4.4 0, 6 0, 6 4, 4.4 4, 4.4 2.1, 4.2 2.1, 4.2 4, 0 4";
    let scenario = CORRIDOR.replace("6 0, 6 4, 0 4", slit).replace("[4, 1], [3.5, 3]", "[2, 2]");
    let (status, json) = run(&scenario, &[]);
    assert_eq!((status, &json["evacuation_time_s"]), (1, &Value::Null));
    assert_eq!([&json["entered"], &json["exited"], &json["present"]], [1, 0, 1]);
    assert_eq!(json["lines"]["door"]["crossings"], 0);
    assert_eq!(json["stuck_at"].as_array().unwrap().len(), 1);
    assert!(json["error"].as_str().unwrap().contains("1 person at (3."), "{json}");
}
