//! The figures that a run produces.

use crate::gpu::params::{LOG_DEPARTURE, LOG_EXIT, LOG_LINES, NONE};

/// When and where a person left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Departure {
    /// In seconds.
    pub time: f64,
    /// The exit's index in [`Plan::exit_names`](crate::Plan::exit_names).
    pub exit: usize,
}

/// The crossings of one counting line.
#[derive(Debug, Clone, PartialEq)]
pub struct LineCount {
    /// The line's name.
    pub name: String,
    /// When each person who crossed first did so, in seconds, ascending.
    pub times: Vec<f64>,
}

impl LineCount {
    /// People per second: `(N - 1) / (last - first)`. `None` unless two crossings differ in time.
    pub fn flow(&self) -> Option<f64> {
        let duration = self.times.last()? - self.times.first()?;
        (duration > 0.0).then(|| (self.times.len() - 1) as f64 / duration)
    }
}

/// Departures and line counts, up to some moment of a run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// One entry per person; `None` for those still present.
    pub departures: Vec<Option<Departure>>,
    /// One entry per line, in the order they were added.
    pub lines: Vec<LineCount>,
}

impl Outcome {
    pub(crate) fn new(log: &[u32], people: usize, line_names: &[String], time_step: f64) -> Self {
        let column = |index: u32| &log[index as usize * people..][..people];
        // Dividing by the rate gives 0.07, where multiplying by the step gives 0.07000000000000001.
        let time = |step: u32| (step != NONE).then(|| f64::from(step) / time_step.recip());
        let departures = (column(LOG_DEPARTURE).iter().zip(column(LOG_EXIT)))
            .map(|(&step, &exit)| Some(Departure { time: time(step)?, exit: exit as usize }));
        let lines = line_names.iter().zip(LOG_LINES..).map(|(name, index)| {
            let mut times: Vec<f64> = column(index).iter().copied().filter_map(time).collect();
            times.sort_by(f64::total_cmp);
            LineCount { name: name.clone(), times }
        });
        Self { departures: departures.collect(), lines: lines.collect() }
    }

    /// How many people the run started with.
    pub fn entered(&self) -> usize {
        self.departures.len()
    }

    /// How many have left.
    pub fn exited(&self) -> usize {
        self.departures.iter().flatten().count()
    }

    /// How many have not.
    pub fn present(&self) -> usize {
        self.entered() - self.exited()
    }

    /// When the last person left, in seconds. `None` while anybody is present.
    pub fn evacuation_time(&self) -> Option<f64> {
        self.departures.iter().try_fold(0.0, |last, departure| Some((*departure)?.time.max(last)))
    }
}
