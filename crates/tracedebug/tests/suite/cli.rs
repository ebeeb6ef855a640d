//! The binary, as its users run it.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use gpu_core::Backend;
use serde_json::Value;
use tempfile::TempDir;

use crate::shop::{HEADER, SHOP, Trouble, only};

/// A folder that holds the example.
struct Folder {
    dir: TempDir,
    backend: String,
}

impl Folder {
    fn new(backend: &Backend) -> Self {
        let folder = Self { dir: TempDir::new().unwrap(), backend: backend.to_string() };
        assert_eq!(folder.run("example .").0, 0);
        folder
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = gpu_core::testing::binary(env!("CARGO_BIN_EXE_tracedebug"));
        command.current_dir(&self.dir).args(arguments.split(' '));
        command.args(["--backend", &self.backend]);
        command
    }

    fn run(&self, arguments: &str) -> (i32, Value) {
        let output = self.command(arguments).arg("--json").output().unwrap();
        (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
    }

    fn error(&self, arguments: &str) -> (i32, String) {
        let (status, report) = self.run(arguments);
        (status, report["error"].as_str().unwrap().to_owned())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.dir.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.dir.path().join(name), text).unwrap();
    }
}

gpu_core::backend_tests! {
    fn the_example_blames_the_callee_and_verifies(backend) {
        let folder = Folder::new(backend);
        let (status, report) = folder.run("analyze spans.csv --baseline normal.csv --out case.json");
        assert_eq!((status, &report["backend"]), (0, &backend.to_string().into()));
        let incidents: Vec<_> = report["incidents"].as_array().unwrap().iter().map(|incident| {
            let second = incident["start_unix_s"].as_f64().unwrap() - 1_767_225_600.;
            (incident["suspects"][0]["service"].as_str().unwrap(), incident["suspects"][0]["symptoms"][0].as_str().unwrap(), second)
        }).collect();
        assert_eq!(incidents, [("payments", "stall", 40.), ("cart", "errors", 130.)]);

        let (status, verdict) = folder.run("verify case.json spans.csv --baseline normal.csv");
        assert_eq!((status, &verdict["digest"]), (0, &report["digest"]));
    }
}

#[test]
fn a_changed_span_is_rejected_with_status_1() {
    let folder = Folder::new(&Backend::cpu());
    assert_eq!(folder.run("analyze spans.csv --profile D64 --out case.json").0, 0);
    folder.write("other.csv", &folder.read("spans.csv").replacen("GetCart", "GetCard", 1));
    let (status, error) = folder.error("verify case.json other.csv");
    assert!(status == 1 && error.ends_with("differs is `input`"), "{error}");
}

#[test]
fn stats_count_the_example_once() {
    let (_, stats) = Folder::new(&Backend::cpu()).run("stats spans.csv spans.csv");
    let fields =
        ["records", "duplicates", "traces", "services", "errors", "orphans", "self_time_ns"];
    // 1 ms for each span, and 200 ms more for 40 of them.
    assert_eq!(
        fields.map(|name| stats[name].as_u64().unwrap()),
        [1080, 1080, 360, 3, 12, 0, 9_080_000_000]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_all_earlier_outputs() {
    let folder = Folder::new(&Backend::cpu());
    for detectors in ["", " --profile d16"] {
        for last in ["--out old --html /dev/full", "--html old --out /dev/full"] {
            folder.write("old", "old");
            folder.write("windows.csv", "old");
            let (_, error) = folder.error(&format!("analyze spans.csv{detectors} --dump . {last}"));
            assert!(error.contains("cannot write /dev/full"), "{error}");
            assert_eq!([folder.read("old"), folder.read("windows.csv")], ["old"; 2]);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_large_file_with_a_candidate_for_each_span_stays_within_160_bytes_a_span() {
    const SPANS: usize = 2_000_000;
    let folder = Folder::new(&Backend::cpu());
    let rows = (1..=SPANS).map(|i| format!("{i:x},1,,s{},op,{i}0000000,20000000,\n", i % 20));
    folder.write("sparse.csv", &format!("{HEADER}{}", String::from_iter(rows)));
    let line = "analyze sparse.csv --profile d64 --evidence-only --threads 2 --out /dev/stdout";
    let mut child = folder.command(line).stdout(Stdio::piped()).spawn().unwrap();
    // The analysis is over, and the process waits for the pipe.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    let bytes = peak.parse::<usize>().unwrap() * 1024 / SPANS;
    assert!(bytes <= 160, "{bytes}");
}

#[test]
fn the_dump_has_a_line_for_each_row() {
    let folder = Folder::new(&Backend::cpu());
    let (_, report) = folder.run("analyze spans.csv --evidence-only --profile d64 --dump tables");
    assert_eq!(report["candidates"].as_array().unwrap().len(), report["counts"]["candidates"]);
    for table in ["events", "windows", "candidates"] {
        let rows = folder.read(&format!("tables/{table}.csv")).lines().count() - 1;
        assert_eq!(rows, report["counts"][table]);
    }
    let first = folder.read("tables/windows.csv").lines().nth(1).unwrap().to_owned();
    assert_eq!(first, "1767225600,2000,0,2,0,0,0,0,0,0,0,16384,16384,16384,16384,16384,1");
}

#[test]
fn the_terminal_lists_ten_findings_and_the_json_all() {
    let folder = Folder::new(&Backend::cpu());
    let row = |n: u64| format!("{n:x},1,,a,op,{},{},0\n", n * 60_000_000, n * 100_000);
    folder.write("apart.csv", &(HEADER.to_owned() + &(1..=25).map(row).collect::<String>()));
    let arguments = "analyze apart.csv --profile d16 --evidence-only";
    assert_eq!(folder.run(arguments).1["candidates"].as_array().unwrap().len(), 25);
    let text = String::from_utf8(folder.command(arguments).output().unwrap().stdout).unwrap();
    let lines: Vec<_> = text.lines().collect();
    assert!(lines[0].ends_with("25 candidates") && lines[2].contains(" 2499.0 "), "{text}");
    assert!(lines[12].starts_with("... and 15 more"), "{text}");
}

#[test]
fn bad_input_has_status_2_and_touches_no_file() {
    let folder = Folder::new(&Backend::cpu());
    let spans = folder.read("spans.csv");
    folder.write("cut.csv", &spans[..spans.len() - 20]);
    folder.write("case.json", "{}");
    for (arguments, message) in [
        ("analyze cut.csv --out case.json", "cut.csv: line 1085: the row has 6 fields"),
        ("analyze spans.csv --out ./spans.csv", "./spans.csv: this output would replace an input"),
        ("stats absent.csv", "cannot read absent.csv"),
        ("analyze case.json", "the input holds no spans"),
        ("analyze spans.csv --baseline case.json", "the baseline holds no spans"),
        (
            "analyze normal.csv --baseline spans.csv --html spans.csv",
            "spans.csv: this output would",
        ),
        ("analyze spans.csv --max-gap 3", "--max-gap works only with a classic"),
        ("analyze spans.csv --profile d16 --baseline normal.csv", "--baseline works only with the"),
        ("analyze - --baseline -", "standard input can be read only once"),
        ("verify case.json spans.csv", "case.json: not a tracedebug case file"),
    ] {
        let (status, error) = folder.error(arguments);
        assert!(status == 2 && error.starts_with(message), "{error}");
    }
    assert_eq!((folder.read("spans.csv"), folder.read("case.json")), (spans, "{}".to_owned()));
}

#[test]
fn standard_input_and_any_thread_count_give_the_same_digest() {
    let folder = Folder::new(&Backend::cpu());
    let mut command = gpu_core::testing::binary(env!("CARGO_BIN_EXE_tracedebug"));
    command.args(["analyze", "-", "--json", "--threads", "5"]);
    let output =
        command.stdin(fs::File::open(folder.dir.path().join("spans.csv")).unwrap()).output();
    let piped: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert_eq!(piped["digest"], folder.run("analyze spans.csv --threads 1").1["digest"]);
    assert_eq!(piped["incidents"][0]["suspects"][0]["service"], "payments");
}

#[test]
fn names_stay_text_in_the_report() {
    let folder = Folder::new(&Backend::cpu());
    let hostile =
        folder.read("spans.csv").replace(",payments,Charge", ",<img src='x'>\x1b,</svg><script>");
    folder.write("hostile.csv", &hostile);
    let name = "&#60;img src=&#39;x&#39;&#62;\u{fffd}";
    for (profile, wanted) in [
        ("learned", format!("<h1>Likely cause: {name}</h1>")),
        ("d16", format!("<th>1<td class=\"figure\">{name}<")),
    ] {
        let command = format!("analyze hostile.csv --profile {profile} --html report.html");
        assert_eq!(folder.run(&command).0, 0);
        let page = folder.read("report.html");
        assert!(page.contains(&wanted) && page.contains("class=\"marked\""), "{page}");
        assert!(
            !["<img", "<script", "\x1b", "http:", "https:"].iter().any(|text| page.contains(text))
        );
        assert_eq!(page.matches("</svg>").count(), 2);
    }
}

#[test]
fn too_few_windows_do_not_pass_for_health() {
    let folder = Folder::new(&Backend::cpu());
    let (_, report) = folder.run("analyze spans.csv --window-ms 60000 --html report.html");
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.starts_with("all traces start in 3 windows"), "{warning}");
    assert!(folder.read("report.html").contains(warning));
    assert_eq!(folder.run("analyze spans.csv").1["warnings"], Value::Array(Vec::new()));
}

#[test]
fn operations_that_the_baseline_lacks_are_named() {
    let folder = Folder::new(&Backend::cpu());
    folder.write("new.csv", &folder.read("spans.csv").replace(",Charge,", ",Bill,"));
    let (_, report) = folder.run("analyze new.csv --baseline normal.csv");
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.contains("1 operation") && warning.contains("payments: Bill"), "{warning}");
}

#[test]
fn the_report_says_that_a_silent_suspect_is_missing() {
    let folder = Folder::new(&Backend::cpu());
    let silent = Trouble { silent: true, ..Trouble::default() };
    folder.write("silent.csv", &SHOP.csv(0..200, only("c", 120..200, silent)));
    assert_eq!(folder.run("analyze silent.csv --html report.html").0, 0);
    let both = "expected traces are missing in c; 240 of 240 traces make unusual calls in b";
    assert!(folder.read("report.html").contains(both));
}
