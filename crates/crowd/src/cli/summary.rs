//! The figures of a run or an ensemble, as JSON and as text.

use std::collections::BTreeMap;
use std::fmt;

use crowd::{Group, Outcome, Placement, Places, Plan, Point, RunSummary, Statistics};
use serde::Serialize;

/// The version of `summary.json`, and of the CSV files beside it.
const FORMAT_VERSION: u32 = 1;

/// All but `ensemble` is about the first run.
#[derive(Serialize)]
pub(super) struct Summary {
    format_version: u32,
    /// `complete`, `stalled` or `interrupted`.
    pub(super) status: &'static str,
    seed: u64,
    entered: usize,
    exited: usize,
    present: usize,
    waiting: usize,
    evacuation_time_s: Option<f64>,
    exits: BTreeMap<String, Exit>,
    lines: BTreeMap<String, Line>,
    sources: Vec<Source>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stuck_at: Vec<Point>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stuck_on: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ensemble: Option<Ensemble>,
}

#[derive(Serialize)]
struct Exit {
    /// What `people.csv` calls this exit.
    index: usize,
    exited: usize,
    flow_per_s: Option<f64>,
}

#[derive(Serialize)]
struct Line {
    crossings: usize,
    flow_per_s: Option<f64>,
}

#[derive(Serialize)]
struct Source {
    /// Counts from 1.
    group: usize,
    entered: usize,
    mean_delay_s: f64,
    max_delay_s: f64,
}

#[derive(Serialize)]
struct Ensemble {
    runs: usize,
    stalled_seeds: Vec<u64>,
    /// Absent if any run stalled, since the others alone would look too good.
    evacuation_time_s: Option<Statistics>,
    exits: BTreeMap<String, Passage>,
    lines: BTreeMap<String, Passage>,
}

#[derive(Serialize)]
struct Passage {
    people: Option<Statistics>,
    flow_per_s: Option<Statistics>,
}

impl Summary {
    pub(super) fn new(plan: &Plan, groups: &[Group], outcome: &Outcome, run: &RunSummary) -> Self {
        let exit = |(index, (name, &(exited, flow_per_s))): (usize, (&str, _))| {
            (name.into(), Exit { index, exited, flow_per_s })
        };
        let line = |line: &crowd::LineCount| {
            (line.name.clone(), Line { crossings: line.times.len(), flow_per_s: line.flow() })
        };
        let source = |index: usize| {
            let members = outcome.people.iter().filter(|person| person.group == index);
            let delays: Vec<f64> =
                members.filter_map(|person| Some(person.entry?.0 - person.due)).collect();
            Source {
                group: index + 1,
                entered: delays.len(),
                mean_delay_s: delays.iter().sum::<f64>() / delays.len().max(1) as f64,
                max_delay_s: delays.iter().copied().fold(0.0, f64::max),
            }
        };
        let is_source =
            |&index: &usize| matches!(groups[index].placement, Placement::Source { .. });
        Self {
            format_version: FORMAT_VERSION,
            status: "complete",
            seed: run.seed,
            entered: outcome.entered(),
            exited: outcome.exited(),
            present: outcome.present(),
            waiting: outcome.waiting(),
            evacuation_time_s: outcome.evacuation_time(),
            exits: plan.exit_names().zip(&run.exits).enumerate().map(exit).collect(),
            lines: outcome.lines.iter().map(line).collect(),
            sources: (0..groups.len()).filter(is_source).map(source).collect(),
            stuck_at: outcome.stuck.points.clone(),
            stuck_on: outcome.stuck.floors.clone(),
            ensemble: None,
        }
    }

    pub(super) fn add_ensemble(&mut self, plan: &Plan, first: &Outcome, runs: &[RunSummary]) {
        let passage = |name: &str, of: &dyn Fn(&RunSummary) -> (usize, Option<f64>)| {
            let people = Statistics::of(runs.iter().map(|run| of(run).0 as f64));
            (
                name.to_owned(),
                Passage {
                    people,
                    flow_per_s: Statistics::of(runs.iter().filter_map(|run| of(run).1)),
                },
            )
        };
        let times: Option<Vec<f64>> = runs.iter().map(|run| run.evacuation_time).collect();
        self.ensemble = Some(Ensemble {
            runs: runs.len(),
            stalled_seeds: runs
                .iter()
                .filter(|run| run.evacuation_time.is_none())
                .map(|run| run.seed)
                .collect(),
            evacuation_time_s: times.and_then(Statistics::of),
            exits: plan
                .exit_names()
                .enumerate()
                .map(|(index, name)| passage(name, &|run| run.exits[index]))
                .collect(),
            lines: first
                .lines
                .iter()
                .enumerate()
                .map(|(index, line)| passage(&line.name, &|run| run.lines[index]))
                .collect(),
        });
    }
}

/// A name must not steer the terminal.
fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

fn per_second(flow: Option<f64>) -> String {
    flow.map_or(String::new(), |flow| format!(", {flow:.2} per second"))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Ensemble { runs, stalled_seeds, evacuation_time_s, .. }) = &self.ensemble {
            match evacuation_time_s {
                Some(Statistics { mean, mean_ci95: [low, high], p95, .. }) => writeln!(
                    f,
                    "{runs} runs: mean {mean:.1} s (95% confidence: {low:.1} to {high:.1}), 95th percentile {p95:.1} s"
                )?,
                None => writeln!(f, "{runs} runs, of which {} stalled", stalled_seeds.len())?,
            }
            write!(f, "seed {}: ", self.seed)?;
        }
        write!(f, "{} of {} people left", self.exited, self.entered + self.waiting)?;
        match self.evacuation_time_s {
            Some(time) => write!(f, " in {time:.2} s")?,
            None if self.stuck_at.is_empty() => write!(f, " before the run was interrupted")?,
            None => {
                let stuck = Places { points: self.stuck_at.clone(), floors: self.stuck_on.clone() };
                write!(f, " before the run stalled, with {stuck}")?;
            }
        }
        for (name, exit) in &self.exits {
            write!(
                f,
                "\nexit {}: {} left{}",
                printable(name),
                exit.exited,
                per_second(exit.flow_per_s)
            )?;
        }
        for (name, line) in &self.lines {
            write!(
                f,
                "\nline {}: {} crossed{}",
                printable(name),
                line.crossings,
                per_second(line.flow_per_s)
            )?;
        }
        for Source { group, entered, mean_delay_s, max_delay_s } in &self.sources {
            write!(
                f,
                "\ngroup {group}: {entered} entered, {mean_delay_s:.1} s late on average and {max_delay_s:.1} s at most"
            )?;
        }
        Ok(())
    }
}
