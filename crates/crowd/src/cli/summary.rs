//! A run's figures, as JSON and as text.

use std::collections::BTreeMap;
use std::fmt;

use crowd::{LineCount, Outcome, Plan, Point};
use serde::Serialize;

/// The version of `summary.json`, and of the `people.csv` beside it.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Summary {
    format_version: u32,
    seed: u64,
    entered: usize,
    exited: usize,
    present: usize,
    evacuation_time_s: Option<f64>,
    exits: BTreeMap<String, Exit>,
    lines: BTreeMap<String, Line>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stuck_at: Vec<Point>,
}

#[derive(Serialize)]
struct Exit {
    /// What `people.csv` calls this exit.
    index: usize,
    exited: usize,
}

#[derive(Serialize)]
struct Line {
    crossings: usize,
    flow_per_s: Option<f64>,
}

impl Summary {
    pub(super) fn new(plan: &Plan, outcome: &Outcome, seed: u64) -> Self {
        let mut counts = vec![0; plan.exit_names().count()];
        outcome.departures.iter().flatten().for_each(|departure| counts[departure.exit] += 1);
        let exit =
            |(index, name): (usize, &str)| (name.into(), Exit { index, exited: counts[index] });
        let line = |line: &LineCount| {
            (line.name.clone(), Line { crossings: line.times.len(), flow_per_s: line.flow() })
        };
        Self {
            format_version: FORMAT_VERSION,
            seed,
            entered: outcome.entered(),
            exited: outcome.exited(),
            present: outcome.present(),
            evacuation_time_s: outcome.evacuation_time(),
            exits: plan.exit_names().enumerate().map(exit).collect(),
            lines: outcome.lines.iter().map(line).collect(),
            stuck_at: Vec::new(),
        }
    }

    /// For a run that stalled.
    pub(super) fn stuck_at(self, places: &[Point]) -> Self {
        Self { stuck_at: places.to_vec(), ..self }
    }
}

/// A name must not steer the terminal.
fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} people left", self.exited, self.entered)?;
        if let Some(time) = self.evacuation_time_s {
            write!(f, " in {time:.2} s")?;
        }
        for (name, exit) in &self.exits {
            write!(f, "\nexit {}: {} left", printable(name), exit.exited)?;
        }
        for (name, line) in &self.lines {
            write!(f, "\nline {}: {} crossed", printable(name), line.crossings)?;
            if let Some(flow) = line.flow_per_s {
                write!(f, ", {flow:.2} per second")?;
            }
        }
        Ok(())
    }
}
