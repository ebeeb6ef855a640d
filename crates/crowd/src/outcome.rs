//! The figures that a run produces.

use std::ops::Range;

use crate::gpu::params::{LOG_DEPARTURE, LOG_EXIT, LOG_LINES, NONE};
use crate::{Places, Point};

/// When and where a person left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Departure {
    /// In seconds.
    pub time: f64,
    /// The exit's index in [`Plan::exit_names`](crate::Plan::exit_names).
    pub exit: usize,
}

/// One person of an evacuation, as drawn from the seed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Participant {
    /// The index of their group.
    pub group: usize,
    /// In metres.
    pub radius: f32,
    /// In m/s.
    pub desired_speed: f32,
    /// How long they stand before setting off, in seconds.
    pub pre_movement: f64,
    /// When they are meant to enter, in seconds. Zero unless they come from a source.
    pub due: f64,
    /// When and where they entered; `None` while they queue at their source.
    pub entry: Option<(f64, Point)>,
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
    /// People per second; see [`flow`].
    pub fn flow(&self) -> Option<f64> {
        flow(&self.times)
    }
}

/// People per second from ascending times: `(N - 1) / (last - first)`. `None` unless two differ.
pub fn flow(times: &[f64]) -> Option<f64> {
    let duration = times.last()? - times.first()?;
    (duration > 0.0).then(|| (times.len() - 1) as f64 / duration)
}

/// Departures and line counts, up to some moment of a run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// One entry per person; `None` for those who have not left.
    pub departures: Vec<Option<Departure>>,
    /// One entry per line, in the order they were added.
    pub lines: Vec<LineCount>,
    /// One entry per person of an evacuation; empty for a [`Simulation`](crate::Simulation).
    pub people: Vec<Participant>,
    /// When the run ended, in seconds.
    pub end_time: f64,
    /// Where people stood when the run stalled; empty if it did not.
    pub stuck: Places,
}

impl Outcome {
    pub(crate) fn new(
        log: &[u32],
        capacity: usize,
        ids: Range<usize>,
        line_names: &[String],
        time_step: f64,
    ) -> Self {
        let column = |index: u32| &log[index as usize * capacity..][ids.clone()];
        // Dividing by the rate gives 0.07, where multiplying by the step gives 0.07000000000000001.
        let time = |step: u32| (step != NONE).then(|| f64::from(step) / time_step.recip());
        let departures = (column(LOG_DEPARTURE).iter().zip(column(LOG_EXIT)))
            .map(|(&step, &exit)| Some(Departure { time: time(step)?, exit: exit as usize }));
        let lines = line_names.iter().zip(LOG_LINES..).map(|(name, index)| {
            let mut times: Vec<f64> = column(index).iter().copied().filter_map(time).collect();
            times.sort_by(f64::total_cmp);
            LineCount { name: name.clone(), times }
        });
        Self {
            departures: departures.collect(),
            lines: lines.collect(),
            people: Vec::new(),
            end_time: 0.0,
            stuck: Places::default(),
        }
    }

    /// How many people have come into the plan.
    pub fn entered(&self) -> usize {
        self.departures.len() - self.waiting()
    }

    /// How many have yet to come from a source.
    pub fn waiting(&self) -> usize {
        self.people.iter().filter(|person| person.entry.is_none()).count()
    }

    /// The departures through each of `exits` exits, ascending, in seconds.
    pub fn exit_times(&self, exits: usize) -> Vec<Vec<f64>> {
        let mut times = vec![Vec::new(); exits];
        self.departures.iter().flatten().for_each(|left| times[left.exit].push(left.time));
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        times
    }

    /// How many have left.
    pub fn exited(&self) -> usize {
        self.departures.iter().flatten().count()
    }

    /// How many have entered and not left.
    pub fn present(&self) -> usize {
        self.entered() - self.exited()
    }

    /// When the last person left, in seconds. `None` while anybody has yet to.
    pub fn evacuation_time(&self) -> Option<f64> {
        self.departures.iter().try_fold(0.0, |last, departure| Some((*departure)?.time.max(last)))
    }
}
