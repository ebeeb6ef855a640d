//! The binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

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
        assert!((json["evacuation_time_s"].as_f64().unwrap() - 1.5 / 1.34).abs() < 0.02);
        assert!((json["lines"]["door"]["flow_per_s"].as_f64().unwrap() - 1.34 / 0.5).abs() < 0.1);
    }

    fn every_large_verification_case_passes(backend) {
        let folder = tempfile::tempdir().unwrap();
        let (status, json) = crowd(folder.path(), &["verify", "--backend", &backend.to_string()]);
        assert_eq!((status, &json["passed"]), (0, &17.into()), "{json}");
        assert!(fs::read_to_string(folder.path().join("verification.html")).unwrap().contains("17 of 17"));
    }
}

#[test]
fn the_example_runs_and_writes_its_results() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(crowd(folder.path(), &["example", "hall"]).0, 0);
    let (status, json) =
        crowd(folder.path(), &["run", "hall/scenario.toml", "--out", "a/b", "--runs", "3"]);
    assert_eq!((status, &json["exited"]), (0, &302.into()));
    let read = |name| fs::read_to_string(folder.path().join("a/b").join(name)).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&read("summary.json")).unwrap()["lines"],
        json["lines"]
    );
    assert_eq!(read("people.csv").lines().count(), 303);
    assert_eq!((read("runs.csv").lines().count(), &json["ensemble"]["runs"]), (4, &3.into()));
    assert_eq!(read("egress.csv").lines().last().unwrap().split(',').nth(1), Some("302"));
    let database =
        rusqlite::Connection::open(folder.path().join("a/b/trajectories.sqlite")).unwrap();
    let query = "SELECT count(*), (SELECT value FROM metadata WHERE key = 'fps') FROM trajectory_data WHERE frame = 0";
    assert_eq!(
        database.query_row(query, [], |row| Ok((row.get(0)?, row.get(1)?))),
        Ok((302, "10".to_owned()))
    );
}

#[test]
#[cfg(unix)]
fn a_folder_never_mixes_two_runs() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let contents = || -> BTreeMap<_, _> {
        let paths = fs::read_dir(folder.join("o")).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    };
    // Its trajectories pass SQLite's cache, so that writing fails in the middle of the run.
    let crowded =
        CORRIDOR.replace("positions = [[4, 1], [3.5, 3]]", "count = 30\npre_movement = 40");
    fs::write(folder.join("s.toml"), CORRIDOR).unwrap();
    fs::write(folder.join("long.toml"), crowded).unwrap();
    // The limits are in blocks of 512 bytes: the first fits the tables, but not the report.
    for (fps, blocks, file) in [("0", "10", "report.html"), ("100", "400", "trajectories.sqlite")] {
        assert_eq!(crowd(folder, &["run", "s.toml", "--out", "o", "--fps", fps]).0, 0);
        let (before, binary) = (contents(), gpu_core::testing::binary(env!("CARGO_BIN_EXE_crowd")));
        let mut limited = Command::new("sh");
        limited
            .args(["-c", "trap '' XFSZ; ulimit -f $0; exec \"$@\"", blocks])
            .arg(binary.get_program());
        limited.args(["run", "long.toml", "--backend", "cpu", "--out", "o", "--fps", fps]);
        let output = limited.current_dir(folder).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(message.contains(&format!("cannot write o/{file}")), "{message}");
        assert!(contents() == before);
    }
    let before = contents();
    let (status, json) = crowd(folder, &["run", "long.toml", "--out", "o", "--fps", "0"]);
    assert_eq!(status, 2);
    assert!(json["error"].as_str().unwrap().contains("trajectories.sqlite: it is from an earlier"));
    assert!(contents() == before);
}

#[test]
fn a_name_stays_text_in_the_report() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), CORRIDOR.replace("east", "</script><b>")).unwrap();
    assert_eq!(crowd(folder.path(), &["run", "s.toml", "--out", "."]).0, 0);
    assert!(!fs::read_to_string(folder.path().join("report.html")).unwrap().contains("<b>"));
}

#[test]
fn a_route_gives_its_length() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("p.wkt"), "POLYGON ((-5 -5, 5 -5, 5 5, -5 5))").unwrap();
    let (status, json) = crowd(folder.path(), &["route", "p.wkt", "--from=-1,-2", "--to", "2,2"]);
    assert_eq!((status, &json["length_m"]), (0, &5.0.into()));
    assert_eq!(crowd(folder.path(), &["route", "p.wkt", "--from=-1,-2", "--to=9,2"]).0, 2);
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
        ("[[exits]]", "model = \"magic\"\n[[exits]]", "or `social-force`"),
        ("[[exits]]", "version = 2\n[[exits]]", "line 2: this program reads only version 1"),
        ("[[exits]]", "time_step = 1\n[[exits]]", "time_step is 1"),
        ("POLYGON ((0 0, 6 0, 6 4, 0 4, 0 0))", "gone.wkt", "line 1: cannot read gone.wkt"),
        ("5 0, 6 0, 6 4, 5 4, 5 0", "7 0, 8 0, 8 4, 7 0", "line 4: exit `east` does not overlap"),
        ("[4.5, 0]", "[4,5, 0]", "expected two numbers"),
        ("[3.5, 3]", "[3.5, 30]", "1 person at (3.50, 30.00)"),
        ("positions", "count = 5\npositions", "line 5: a group takes either"),
        ("positions", "desired_speed = { mean = 1 }\npositions", "{ mean = .., sd = .. }"),
        ("positions", "desired_speed = 0\npositions", "group 1: desired_speed is 0"),
        ("positions", "exit = \"west\"\npositions", "group 1: there is no exit named `west`"),
        ("positions", "floor = \"roof\"\npositions", "line 5: there is no floor named `roof`"),
        ("[[exits]]", "[social_force]\nmass = 70\n[[exits]]", "line 2: this needs model"),
    ] {
        let (status, json) = run(&CORRIDOR.replace(old, new), &[]);
        let message = json["error"].as_str().unwrap();
        assert!(
            status == 2 && message.starts_with("s.toml: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_stair_declared_in_both_directions_is_refused() {
    let area = "\"POLYGON ((0 0, 6 0, 6 4, 0 4))\"";
    let table = |[from, to]: [&str; 2]| {
        format!(
            "[[floors]]\nname = '{from}'\ngeometry = {area}\n[[stairs]]\nname = 'to {to}'\n\
             from = '{from}'\nto = '{to}'\nflight = {area}\nlanding = {area}\n"
        )
    };
    let exit = format!("groups = []\n[[exits]]\nname = 'out'\nfloor = 'a'\narea = {area}\n");
    let (status, json) = run(&(exit + &table(["a", "b"]) + &table(["b", "a"])), &[]);
    assert!(status == 2 && json["error"].as_str().unwrap().contains("`to b` has this"), "{json}");
}

#[test]
fn a_stall_is_a_failed_job_that_says_where() {
    let door = "[[doors]]\nname = \"gate\"\nfrom = [4, 0]\nto = [4, 4]\nchanges_at = [0.5]\n";
    let scenario = CORRIDOR.replace("[4, 1], [3.5, 3]", "[2, 2]") + door;
    let (status, json) = run(&scenario, &[]);
    assert_eq!((status, &json["evacuation_time_s"]), (1, &Value::Null));
    assert_eq!([&json["entered"], &json["exited"], &json["present"]], [1, 0, 1]);
    assert_eq!(json["lines"]["door"]["crossings"], 0);
    assert_eq!(json["stuck_at"].as_array().unwrap().len(), 1);
    assert!(json["error"].as_str().unwrap().contains("1 person at (3."), "{json}");
}
