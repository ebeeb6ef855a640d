//! `crowd verify`.

mod guidelines;
mod laboratory;

use std::fmt::Write as _;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use crowd::{Backend, CollisionFreeSpeed, Evacuation, Model, Outcome, Point, State};
use gpu_core::cli::{Failure, Report, Session, json};
use gpu_core::{Job, files};
use rayon::prelude::*;
use serde::Serialize;

use super::output::{describe, escape};
use super::scenario::Scenario;
use super::{failure, make_folder};

/// Steps between the frames that cases measure from.
const FRAME: u32 = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write verification.html into this folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Run only the cases whose name contains this
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// Seeds the start positions and speeds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

struct Case {
    name: &'static str,
    set_up: &'static str,
    criterion: &'static str,
    /// Gives what was measured, and whether that passes.
    check: fn(&mut Trial) -> Verdict,
}

type Verdict = Result<(String, bool), Failure>;

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    set_up: &'static str,
    criterion: &'static str,
    measured: String,
    passed: bool,
    #[serde(skip)]
    scenarios: Vec<String>,
}

/// Runs one case's scenarios, and keeps their text for the report.
struct Trial<'a> {
    backend: &'a Backend,
    seed: u64,
    scenarios: Vec<String>,
}

impl Trial<'_> {
    /// Runs until everybody is out or the time is `end`, showing `look` ten frames a second.
    fn watch(
        &mut self,
        text: String,
        end: f64,
        mut look: impl FnMut(f64, &[State]),
    ) -> Result<Outcome, Failure> {
        let Scenario { plan, model, groups, .. } =
            Scenario::parse(&text, Path::new("verification"))?;
        self.scenarios.push(text);
        let evacuation =
            Evacuation::new(&plan, model, &groups, self.backend.memory_limit()).map_err(failure)?;
        let look = |time, present: &[State]| {
            look(time, present);
            if time < end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        match evacuation.watch(self.backend, self.seed, FRAME, look) {
            Err(crowd::Error::Interrupted(outcome) | crowd::Error::Stalled(outcome)) => {
                Ok(*outcome)
            }
            result => result.map_err(failure),
        }
    }

    fn run(&mut self, text: String) -> Result<Outcome, Failure> {
        self.watch(text, f64::INFINITY, |_, _| {})
    }

    /// When the last person left; not a number after a stall, so that every comparison fails.
    fn time(&mut self, text: String) -> Result<f64, Failure> {
        Ok(self.run(text)?.evacuation_time().unwrap_or(f64::NAN))
    }

    /// The flow over the first line; not a number after a stall.
    fn flow(&mut self, text: String) -> Result<f64, Failure> {
        let outcome = self.run(text)?;
        Ok(outcome.evacuation_time().and(outcome.lines[0].flow()).unwrap_or(f64::NAN))
    }

    /// People per metre of corridor and their speed along it, in a section and a span of time.
    fn stream(
        &mut self,
        width: f64,
        group: &str,
        section: Range<f64>,
        times: Range<f64>,
    ) -> Result<[f64; 2], Failure> {
        let corridor = geometry(&[[0.0, 0.0], [90.0, 0.0], [90.0, width], [0.0, width]]);
        let text = corridor + &exit("end", [89.0, 0.0], [90.0, width]) + group;
        let (mut last, mut frames, mut samples, mut sum) = (Vec::<State>::new(), 0.0, 0.0, 0.0);
        let mut last_time = 0.0;
        self.watch(text, times.end, |time, present| {
            if times.contains(&time) {
                frames += 1.0;
                for now in present.iter().filter(|now| section.contains(&now.position[0])) {
                    let Ok(index) = last.binary_search_by_key(&now.id, |then| then.id) else {
                        continue;
                    };
                    samples += 1.0;
                    sum += (now.position[0] - last[index].position[0]) / (time - last_time);
                }
            }
            (last, last_time) = (present.to_vec(), time);
        })?;
        Ok([samples / frames / (section.end - section.start), sum / samples])
    }
}

fn polygon(vertices: &[Point]) -> String {
    let vertices: Vec<_> =
        vertices.iter().chain(&vertices[..1]).map(|[x, y]| format!("{x} {y}")).collect();
    format!("\"POLYGON (({}))\"", vertices.join(", "))
}

fn rectangle([x0, y0]: Point, [x1, y1]: Point) -> String {
    polygon(&[[x0, y0], [x1, y0], [x1, y1], [x0, y1]])
}

fn geometry(vertices: &[Point]) -> String {
    format!("geometry = {}\n", polygon(vertices))
}

fn exit(name: &str, low: Point, high: Point) -> String {
    format!("[[exits]]\nname = \"{name}\"\narea = {}\n", rectangle(low, high))
}

fn line(from: Point, to: Point) -> String {
    format!("[[lines]]\nname = \"{from:?}\"\nfrom = {from:?}\nto = {to:?}\n")
}

fn scattered(count: usize, low: Point, high: Point) -> String {
    format!("[[groups]]\ncount = {count}\narea = {}\n", rectangle(low, high))
}

fn standing(positions: &[Point]) -> String {
    format!("[[groups]]\npositions = {positions:.3?}\n")
}

/// A room of `size` whose east wall has a passage of `width` and `depth`, with a line in it.
fn room_with_passage([length, breadth]: Point, width: f64, depth: f64) -> String {
    let (low, high, beyond, end) =
        ((breadth - width) / 2.0, (breadth + width) / 2.0, length + depth, length + depth + 3.0);
    let south =
        [[0.0, 0.0], [length, 0.0], [length, low], [beyond, low], [beyond, 0.0], [end, 0.0]];
    let north = [
        [end, breadth],
        [beyond, breadth],
        [beyond, high],
        [length, high],
        [length, breadth],
        [0.0, breadth],
    ];
    geometry(&[south, north].concat())
        + &exit("out", [end - 1.0, 0.0], [end, breadth])
        + &line([beyond, 0.0], [beyond, breadth])
}

/// Joins the verdicts of a case's parts.
fn all(parts: impl Iterator<Item = Verdict>) -> Verdict {
    let (texts, passes): (Vec<_>, Vec<_>) =
        parts.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    Ok((texts.join("; "), passes.into_iter().all(|passed| passed)))
}

pub(crate) fn run(session: &Session, args: &Args) -> Result<Report, Failure> {
    let wanted = |case: &&Case| case.name.to_lowercase().contains(&args.only.to_lowercase());
    let cases: Vec<&Case> =
        guidelines::CASES.iter().chain(&laboratory::CASES).filter(wanted).collect();
    if cases.is_empty() {
        return Err(Failure::input(format!("no case's name contains `{}`", args.only)));
    }
    make_folder(&args.out)?;
    let (backend, bar) =
        (session.backend(Job::default())?, session.progress(cases.len() as u64, "cases"));
    let examine = |&&Case { name, set_up, criterion, check }: &&Case| {
        let mut trial = Trial { backend: &backend, seed: args.seed, scenarios: Vec::new() };
        let (measured, passed) = check(&mut trial)?;
        bar.inc(1);
        Ok(Finding { name, set_up, criterion, measured, passed, scenarios: trial.scenarios })
    };
    // One stream serves one case at a time.
    let at_once = if backend.stream().is_some() { cases.len() } else { 1 };
    let findings: Vec<Finding> =
        cases.par_iter().with_min_len(at_once).map(examine).collect::<Result<_, Failure>>()?;

    let path = args.out.join("verification.html");
    files::replace(&path, |file| file.write_all(page(&findings, &backend, args.seed).as_bytes()))?;
    let failed = findings.iter().filter(|finding| !finding.passed).count();
    let row = |finding: &Finding| {
        format!("{}  {}: {}\n", result(finding), finding.name, finding.measured)
    };
    let text =
        findings.iter().map(row).collect::<String>() + &format!("The report is {}", path.display());
    let fields = json!({ "passed": findings.len() - failed, "failed": failed, "cases": findings, "report": path.display().to_string() });
    let report = Report::new(fields, text);
    if failed == 0 {
        Ok(report)
    } else {
        Err(Failure::job(format!("{failed} of the cases failed")).with_report(report))
    }
}

fn result(finding: &Finding) -> &'static str {
    if finding.passed { "pass" } else { "FAIL" }
}

fn page(findings: &[Finding], backend: &Backend, seed: u64) -> String {
    let (mut rows, mut scenarios) = (String::new(), String::new());
    for finding in findings {
        let cells = [finding.name, finding.set_up, finding.criterion, &finding.measured]
            .map(escape)
            .join("<td>");
        let _ = writeln!(rows, "<tr><td>{cells}<td class={0}>{0}", result(finding));
        let texts: String =
            finding.scenarios.iter().map(|text| format!("<pre>{}</pre>", escape(text))).collect();
        let _ =
            writeln!(scenarios, "<details><summary>{}</summary>{texts}</details>", finding.name);
    }
    format!(
        include_str!("page.html"),
        style = include_str!("../output/style.css"),
        version = env!("CARGO_PKG_VERSION"),
        passed = findings.iter().filter(|finding| finding.passed).count(),
        total = findings.len(),
        parameters = describe(&Model::default()),
        imo = describe(&CollisionFreeSpeed::imo().into()),
        backend = backend,
        seed = seed,
        rows = rows,
        scenarios = scenarios,
    )
}
