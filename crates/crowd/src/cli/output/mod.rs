//! The files of `--out`.

mod density;
mod replay;
mod tables;
mod trajectories;

use std::io;
use std::path::Path;

use crowd::{Area, Model, Outcome, Plan, Point, RunSummary, State};
use density::Density;
use gpu_core::cli::{Failure, json};
use gpu_core::files::{self, Draft, FileError};
use replay::{Frames, Replay};
use trajectories::Trajectories;

use super::scenario::Scenario;
use super::summary::Summary;

/// Frames per second for the replay and the density map, when no trajectories are written.
const SKETCH_FPS: u16 = 2;

/// Text as it must be written in HTML to stay text.
pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// The model and its parameters, by their keys in a scenario.
pub(super) fn describe(model: &Model) -> String {
    let name = match model {
        Model::SocialForce(_) => "social force",
        _ => "collision-free speed",
    };
    let fields = format!("{model:?}");
    let parameters = fields.split(['{', '}']).nth(1).unwrap_or_default();
    format!("{name}: {}", parameters.trim().replace(':', " ="))
}

/// The frames stay apart, since as JSON values they would take several times their memory.
#[derive(serde::Serialize)]
struct PageData {
    #[serde(flatten)]
    facts: serde_json::Value,
    frames: Frames,
}

/// Collects the frames of a run, and replaces the files at its end.
pub(super) struct Recorder<'a> {
    folder: &'a Path,
    scenario: &'a Scenario,
    period: u32,
    /// One per floor, or none.
    trajectories: Vec<Trajectories>,
    density: Density,
    replay: Replay,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(folder: &'a Path, scenario: &'a Scenario, fps: u16) -> Result<Self, Failure> {
        let (plan, time_step) = (&scenario.plan, scenario.model.time_step());
        let period = (f64::from(if fps == 0 { SKETCH_FPS } else { fps }) * time_step)
            .recip()
            .round()
            .max(1.0);
        let floors = floors(plan);
        let names = trajectories::names(if fps == 0 { 0 } else { floors.len() });
        trajectories::check_replaced(folder, &names)?;
        let trajectories = names.iter().zip(floors).map(|(name, (_, walkable, _))| {
            Trajectories::new(folder.join(name), walkable, time_step.recip() / period)
        });
        Ok(Self {
            folder,
            scenario,
            period: period as u32,
            trajectories: trajectories.collect::<Result<_, _>>()?,
            density: Density::new(period * time_step),
            replay: Replay::new(period * time_step),
        })
    }

    /// Steps between frames.
    pub(super) fn period(&self) -> u32 {
        self.period
    }

    pub(super) fn add(&mut self, time: f64, present: &[State]) -> Result<(), FileError> {
        for (floor, file) in self.trajectories.iter_mut().enumerate() {
            let on_floor = |state: &State| {
                let (found, position) = self.scenario.plan.locate(state.position);
                (found == floor).then_some(State { position, ..*state })
            };
            file.add(present.iter().filter_map(on_floor).collect())?;
        }
        self.density.add(time, present);
        self.replay.add(time, present);
        Ok(())
    }

    pub(super) fn finish(
        self,
        summary: &Summary,
        outcome: &Outcome,
        runs: &[RunSummary],
    ) -> Result<(), FileError> {
        let (plan, cells) = (&self.scenario.plan, self.density.cells());
        let drafts = self.trajectories.into_iter().map(Trajectories::finish);
        let mut drafts = drafts.collect::<Result<Vec<_>, _>>()?;
        let mut write = |name: &str, body: &dyn Fn(&mut dyn io::Write) -> io::Result<()>| {
            files::draft(&self.folder.join(name), body).map(|draft| drafts.push(draft))
        };
        write("people.csv", &|file| tables::people(file, plan, outcome))?;
        write("egress.csv", &|file| tables::egress(file, plan, outcome))?;
        write("density.csv", &|file| tables::density(file, plan, &cells))?;
        write("runs.csv", &|file| tables::runs(file, runs))?;

        let rings = |area: &Area| area.rings().collect::<Vec<Vec<Point>>>();
        let facts = json!({
            "summary": summary,
            "text": summary.to_string(),
            "set_up": format!("{}, run by crowd {} with the model of {}", self.scenario.name, env!("CARGO_PKG_VERSION"), describe(&self.scenario.model)),
            "landings": plan.landings().flat_map(Area::rings).collect::<Vec<_>>(),
            "floors": floors(plan).iter().map(|(name, _, corners)| json!({ "name": name, "corners": corners })).collect::<Vec<_>>(),
            "walls": rings(plan.walkable()),
            "exits": plan.exit_names().zip(plan.exit_areas().map(rings)).collect::<Vec<_>>(),
            "lines": plan.line_ends().collect::<Vec<_>>(),
            "doors": plan.door_ends().collect::<Vec<_>>(),
            "egress": tables::egress_curve(plan, outcome),
            "density": cells.iter().map(|cell| json!([cell.centre, cell.peak])).collect::<Vec<_>>(),
            "times": runs.iter().filter_map(|run| run.evacuation_time).collect::<Vec<_>>(),
        });
        let data = PageData { facts, frames: self.replay.frames(outcome) };
        write("report.html", &|file| {
            // In JSON a `<` occurs only within strings, where the escape means the same.
            let (style, data) =
                (include_str!("style.css"), serde_json::to_string(&data)?.replace('<', "\\u003c"));
            write!(
                file,
                include_str!("report.html"),
                style = style,
                data = data,
                script = include_str!("report.js")
            )
        })?;
        write("summary.json", &|file| {
            serde_json::to_writer_pretty(&mut *file, summary)?;
            writeln!(file)
        })?;
        drafts.into_iter().try_for_each(Draft::commit)
    }
}

/// Each floor's name, its own walkable area, and its corners in the plan's coordinates.
fn floors(plan: &Plan) -> Vec<(&str, &Area, [Point; 2])> {
    if plan.floors().is_empty() {
        return vec![("", plan.walkable(), plan.walkable().corners())];
    }
    (plan.floors().iter()).map(|floor| (floor.name(), floor.walkable(), floor.corners())).collect()
}
