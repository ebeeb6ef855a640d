//! The files of `--out`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fvm::{Mesh, State, vtk};
use gpu_core::cli::Failure;
use gpu_core::files::{self, Draft, FileError};

use super::checkpoint;
use super::summary::Figures;

const CHECKPOINT: &str = "checkpoint.bin";
const MONITOR: &str = "monitor.csv";
const RESIDUALS: &str = "residuals.csv";
const SERIES: &str = "solution.pvd";
/// The tables and the series grow with the run, so rewriting them for each of many quick frames
/// would take quadratic time. They wait this long, and the checkpoint with them.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error(
    "it has no row for the checkpoint's time, as after another run in this folder; move it and \
     {RESIDUALS} away to go on without them"
)]
struct ForeignTables;

fn frame(index: usize) -> String {
    format!("solution_{index:05}.vtu")
}

/// A CSV cell that a spreadsheet takes as text, since it begins with our own words.
fn quoted(label: &str, component: &str) -> String {
    format!(
        "\"{}\"",
        format!("{label} ({component})").replace('"', "\"\"").replace(char::is_control, " ")
    )
}

pub(super) struct Output<'a> {
    folder: &'a Path,
    grid: vtk::Grid<'a>,
    names: Vec<&'a str>,
    fingerprint: u32,
    frames: Vec<f64>,
    /// The rows of the two tables, each of which begins with the time.
    monitor: String,
    residuals: String,
    monitor_header: String,
    /// The states at the last frame, until the checkpoint has them.
    unsaved: Option<Vec<State>>,
    /// Waits for the first save, so that it never joins the series of an earlier run.
    first_frame: Option<Draft>,
    saved_at: Option<Instant>,
}

impl<'a> Output<'a> {
    pub(super) fn new(
        folder: &'a Path,
        mesh: &'a Mesh,
        names: Vec<&'a str>,
    ) -> Result<Self, Failure> {
        std::fs::create_dir_all(folder)
            .map_err(|source| FileError::Write { path: folder.into(), source })?;
        Ok(Self {
            folder,
            grid: vtk::Grid::new(mesh),
            fingerprint: checkpoint::fingerprint(mesh, names.iter().copied()),
            names,
            frames: Vec::new(),
            monitor: String::new(),
            residuals: String::new(),
            monitor_header: String::new(),
            unsaved: None,
            first_frame: None,
            saved_at: None,
        })
    }

    /// Reads the checkpoint, and keeps what the tables said up to its time.
    pub(super) fn resume(&mut self, cells: usize) -> Result<Vec<State>, Failure> {
        let path = self.folder.join(CHECKPOINT);
        let read =
            checkpoint::read(&files::read(&path)?, self.fingerprint, cells, self.names.len());
        let states;
        (self.frames, states) = read.map_err(|error| Failure::input(error).in_file(&path))?;
        let time = |row: &str| row.split(',').next()?.parse::<f64>().ok();
        let earlier = |row: &&str| time(row).is_some_and(|time| time <= states[0].time);
        for (name, rows) in [(MONITOR, &mut self.monitor), (RESIDUALS, &mut self.residuals)] {
            let path = self.folder.join(name);
            if path.exists() {
                *rows = files::read_text(&path)?.split_inclusive('\n').filter(earlier).collect();
            }
        }
        if self.monitor.lines().last().is_some_and(|row| time(row) != Some(states[0].time)) {
            return Err(Failure::input(ForeignTables).in_file(&self.folder.join(MONITOR)));
        }
        Ok(states)
    }

    /// Notes the share of a component's first residual that is left after an iteration.
    pub(super) fn note_residual(
        &mut self,
        time: f64,
        component: usize,
        iteration: usize,
        left: f64,
    ) {
        let _ = writeln!(self.residuals, "{time:?},{},{iteration},{left:e}", component + 1);
    }

    pub(super) fn draft_residuals(&self) -> Result<Draft, FileError> {
        files::draft(&self.folder.join(RESIDUALS), |out| {
            write!(out, "time,component,iteration,residual\n{}", self.residuals)
        })
    }

    /// Writes the fields and the tables. Given the `states` of a transient run, it writes a frame
    /// and leaves the rest to [`Self::save`]. Returns the file to open.
    pub(super) fn write(
        &mut self,
        fields: &[Vec<f64>],
        figures: &BTreeMap<String, Figures>,
        states: Option<Vec<State>>,
    ) -> Result<PathBuf, Failure> {
        let name = if states.is_some() { frame(self.frames.len()) } else { "solution.vtu".into() };
        let path = self.folder.join(name);
        let fields: Vec<_> =
            self.names.iter().copied().zip(fields.iter().map(Vec::as_slice)).collect();
        let solution = files::draft(&path, |out| self.grid.write(out, &fields))?;

        let time = states.as_ref().map_or(0.0, |states| states[0].time);
        self.monitor_header = "time".into();
        let _ = write!(self.monitor, "{time:?}");
        for (component, figures) in figures {
            for (label, value) in figures.columns() {
                let _ = write!(self.monitor_header, ",{}", quoted(&label, component));
                let _ = write!(self.monitor, ",{value:?}");
            }
        }
        self.monitor.push('\n');
        if states.is_none() {
            self.commit_with_tables([solution])?;
            return Ok(path);
        }
        if self.frames.is_empty() {
            self.first_frame = Some(solution);
        } else {
            solution.commit()?;
        }
        self.frames.push(time);
        self.unsaved = states;
        self.save_if_due()?;
        Ok(self.folder.join(SERIES))
    }

    fn commit_with_tables(&self, others: impl IntoIterator<Item = Draft>) -> Result<(), FileError> {
        let monitor = files::draft(&self.folder.join(MONITOR), |out| {
            write!(out, "{}\n{}", self.monitor_header, self.monitor)
        })?;
        [monitor, self.draft_residuals()?].into_iter().chain(others).try_for_each(Draft::commit)
    }

    /// Brings the tables, the series and the checkpoint up to the last frame.
    pub(super) fn save(&mut self) -> Result<(), Failure> {
        let Some(states) = self.unsaved.take() else { return Ok(()) };
        let series: Vec<_> = self.frames.iter().enumerate().map(|(i, &t)| (t, frame(i))).collect();
        let series =
            files::draft(&self.folder.join(SERIES), |out| vtk::write_series(out, &series))?;
        let checkpoint = files::draft(&self.folder.join(CHECKPOINT), |out| {
            checkpoint::write(out, self.fingerprint, &self.frames, &states)
        })?;
        let first_frame = self.first_frame.take();
        self.commit_with_tables(first_frame.into_iter().chain([series, checkpoint]))?;
        self.saved_at = Some(Instant::now());
        Ok(())
    }

    pub(super) fn save_if_due(&mut self) -> Result<(), Failure> {
        if self.saved_at.is_none_or(|at| at.elapsed() >= PAUSE) { self.save() } else { Ok(()) }
    }
}
