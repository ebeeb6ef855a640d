//! Writes the measurements of a `bench.json` into the tables of `docs/performance.md`.
//!
//! The page holds what is not measured: the cases, their goals and floors, and reference times of
//! peers. A row is found by its section's name and the case that it starts with. The table of whole
//! jobs is written anew.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use xshell::Shell;

const PAGE: &str = "docs/performance.md";
/// The start of the line that names the machine.
const HARDWARE: &str = "**Measured on:**";
/// Marks a peer's time from another run.
const REFERENCE: char = '†';

/// The section with the table of whole jobs.
const JOBS: &str = "Whole jobs";
/// That table's columns after the name, each with the unit that it is shown in.
const JOB_COLUMNS: [(&str, f64); 7] = [
    ("binary_cpu_ms", 1.0),
    ("binary_gpu_ms", 1.0),
    ("binary_auto_ms", 1.0),
    ("host_bytes", 1e6),
    ("library_cpu_ms", 1.0),
    ("library_gpu_ms", 1.0),
    ("device_bytes", 1e6),
];
/// `auto` misses if it takes this many times as long as the better backend, and this many ms more.
const SLOW_AUTO: (f64, f64) = (1.5, 200.0);

#[derive(Deserialize)]
struct Results {
    commit: String,
    card: String,
    cpu: String,
    results: Vec<Measured>,
    jobs: Vec<Value>,
}

#[derive(Deserialize)]
struct Measured {
    case: String,
    ms: f64,
    peak_bytes: Option<u64>,
    peer: Option<String>,
    peer_ms: Option<f64>,
}

/// To `digits` significant digits, or whole, with commas between thousands. Zero leaves the cell empty.
fn figure(value: f64, digits: i32) -> String {
    if value == 0.0 {
        return String::new();
    }
    let decimals = (digits - 1 - value.log10().floor() as i32).clamp(0, 9) as usize;
    let mut text = format!("{value:.decimals$}");
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().filter(|at| (whole - at) % 3 == 0).for_each(|at| text.insert(at, ','));
    text
}

/// The number that a cell ends with.
fn number(cell: &str) -> Option<f64> {
    cell.trim_end_matches([REFERENCE, ' ']).rsplit(' ').next()?.replace(',', "").parse().ok()
}

fn bold_if(missed: bool, text: String) -> String {
    if missed { format!("**{text}**") } else { text }
}

/// `None` if the line is no row of a table of cases.
fn row(line: &str, section: &str, results: &[Measured]) -> Option<Result<String>> {
    let cells: Vec<&str> = line.strip_prefix('|')?.split('|').map(str::trim).collect();
    let [case, _, goal, floor, _, peer, _, wanted, ""] = cells[..] else { return None };
    let name = format!("{section}/{}", case.strip_prefix('`')?.split('`').next()?);
    let found = results.iter().find(|measured| measured.case == name);
    Some(found.with_context(|| format!("`{name}` was not measured")).map(|found| {
        let peer = match (&found.peer, found.peer_ms) {
            (Some(name), Some(ms)) => format!("{name}, {}", figure(ms, 3)),
            _ if number(peer).is_some() => {
                format!("{} {REFERENCE}", peer.trim_end_matches([REFERENCE, ' ']))
            }
            _ => peer.into(),
        };
        let ms = bold_if(number(goal).is_some_and(|goal| found.ms > goal), figure(found.ms, 3));
        let ratio = number(&peer).map(|peer| peer / found.ms).map_or(String::new(), |ratio| {
            bold_if(number(wanted).is_some_and(|wanted| ratio < wanted), figure(ratio, 2))
        });
        let bytes = found.peak_bytes.filter(|_| name.contains("/gpu/"));
        let megabytes = bytes.map_or(String::new(), |bytes| figure(bytes as f64 / 1e6, 2));
        let cells = [case, &ms, goal, floor, &megabytes, &peer, &ratio, wanted];
        format!("| {} |", cells.join(" | ")).replace("  ", " ")
    }))
}

fn job_row(job: &Value) -> String {
    let time = |column: usize| job[JOB_COLUMNS[column].0].as_f64().unwrap_or(f64::NAN);
    let best = time(0).min(time(1));
    let slow = time(2) > (SLOW_AUTO.0 * best).max(best + SLOW_AUTO.1);
    let cells = JOB_COLUMNS.map(|(key, unit)| match job[key].as_f64() {
        Some(value) => bold_if(slow && key == "binary_auto_ms", figure(value / unit, 2)),
        None => String::new(),
    });
    let name = job["case"].as_str().unwrap_or_default().replace("/job/", "/");
    format!("\n| `{name}` | {} |", cells.join(" | ")).replace("  ", " ")
}

/// Fails unless every row was measured, so that the page never mixes machines.
fn rewrite(page: &str, Results { commit, card, cpu, results, jobs }: &Results) -> Result<String> {
    let (mut section, mut text) = ("", String::new());
    for line in page.lines() {
        section = line.strip_prefix("## ").unwrap_or(section);
        if section == JOBS && line.starts_with("| `") {
            continue;
        }
        text += &match row(line, section, results) {
            None if section == JOBS && line.starts_with("|-") => {
                jobs.iter().map(job_row).fold(line.to_owned(), |table, row| table + &row)
            }
            Some(row) => row?,
            None if line.starts_with(HARDWARE) => {
                format!("{HARDWARE} {card}; {cpu}; commit {commit}.")
            }
            None => line.into(),
        };
        text.push('\n');
    }
    Ok(text)
}

pub(crate) fn run(sh: &Shell, results: &Path) -> Result<()> {
    let parsed = serde_json::from_str(&sh.read_file(results)?)
        .with_context(|| format!("{} is not a whole run on a GPU", results.display()))?;
    Ok(sh.write_file(PAGE, rewrite(&sh.read_file(PAGE)?, &parsed)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str = "**Measured on:** another card.
## fvm
| Case | ms | Goal | Floor | MB | Peer, ms | Ratio | Goal |
|---|---|---|---|---|---|---|---|
| `gpu/a`, large | 1 | 2,000 | 9 | 1 | Old, 5 † | 1 | 3 |
| `cpu/b` | **7** | 0.5 | | | Other, 1.5 | 1 | 4 |
## Whole jobs
|---|
| `old` | 1 |
";

    fn results(second: &str) -> Results {
        let text = format!(
            r#"{{"commit": "abc", "card": "H100", "cpu": "Xeon", "results": [
            {{"case": "fvm/gpu/a", "ms": 2500.4, "peak_bytes": 1577000000, "peer": "New", "peer_ms": 1e4}},
            {{"case": "{second}", "ms": 0.41666, "peak_bytes": 5}}], "jobs": [
            {{"case": "fvm/job/c", "binary_cpu_ms": 2000, "binary_gpu_ms": 700.2, "binary_auto_ms": 1999,
              "host_bytes": 3.25e7, "library_cpu_ms": null}}]}}"#
        );
        serde_json::from_str(&text).unwrap()
    }

    #[test]
    fn rows_take_their_measurements_and_misses_turn_bold() {
        let page = rewrite(BEFORE, &results("fvm/cpu/b")).unwrap();
        let lines: Vec<&str> = page.lines().collect();
        assert_eq!(lines[0], "**Measured on:** H100; Xeon; commit abc.");
        assert_eq!(
            lines[4],
            "| `gpu/a`, large | **2,500** | 2,000 | 9 | 1,577 | New, 10,000 | 4.0 | 3 |"
        );
        assert_eq!(lines[5], "| `cpu/b` | 0.417 | 0.5 | | | Other, 1.5 † | **3.6** | 4 |");
        assert_eq!(lines[8..], ["| `fvm/c` | 2,000 | 700 | **1,999** | 32 | | | |"]);
    }

    #[test]
    fn a_case_that_ran_in_another_process_shows_no_memory() {
        let mut results = results("fvm/cpu/b");
        results.results[0].peak_bytes = Some(0);
        assert!(rewrite(BEFORE, &results).unwrap().contains("| 9 | | New, 10,000 |"));
    }

    #[test]
    fn a_row_that_was_not_measured_is_an_error() {
        let error = rewrite(BEFORE, &results("crowd/cpu/b")).unwrap_err();
        assert!(error.to_string().contains("fvm/cpu/b"));
    }
}
