//! The frames that the report plays back, thinned so that the page stays small.

use crowd::{Outcome, State};
use serde::Serialize;

/// Positions in all frames together. Beyond this, every second frame is dropped.
const MAX_POSITIONS: usize = 600_000;
/// Of a larger crowd only a sample is shown.
const MAX_PEOPLE: usize = 20_000;
/// The least time between frames, in seconds.
const MIN_INTERVAL: f64 = 0.2;

/// What the page's script is given.
#[derive(Serialize)]
pub(super) struct Frames {
    origin: [i64; 2],
    /// Each frame as its time and a flat list of ids and positions, relative to `origin`.
    list: Vec<(f64, Vec<i64>)>,
    radius: f64,
    one_in: usize,
    end: f64,
}

pub(super) struct Replay {
    /// The time, and each person's id and position in centimetres.
    frames: Vec<(f64, Vec<[i64; 3]>)>,
    positions: usize,
    offered: usize,
    frame_stride: usize,
    id_stride: usize,
}

impl Replay {
    /// Frames are offered every `interval` seconds.
    pub(super) fn new(interval: f64) -> Self {
        let frame_stride = (MIN_INTERVAL / interval).round().max(1.0) as usize;
        Self { frames: Vec::new(), positions: 0, offered: 0, frame_stride, id_stride: 1 }
    }

    pub(super) fn add(&mut self, time: f64, present: &[State]) {
        self.offered += 1;
        if !(self.offered - 1).is_multiple_of(self.frame_stride) {
            return;
        }
        self.id_stride = self.id_stride.max(present.len().div_ceil(MAX_PEOPLE).next_power_of_two());
        let shown = present.iter().filter(|state| state.id.is_multiple_of(self.id_stride));
        let entry = |state: &State| {
            let [x, y] = state.position.map(|part| (part * 100.0).round() as i64);
            [state.id as i64, x, y]
        };
        self.frames.push((time, shown.map(entry).collect()));
        let size = |frame: &(f64, Vec<_>)| frame.1.len() + 1;
        self.positions += self.frames.last().map_or(0, size);
        if self.positions > MAX_POSITIONS {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            (self.positions, self.frame_stride) =
                (self.frames.iter().map(size).sum(), 2 * self.frame_stride);
        }
    }

    pub(super) fn frames(&self, outcome: &Outcome) -> Frames {
        let origin = self
            .frames
            .iter()
            .find_map(|frame| frame.1.first())
            .map_or([0, 0], |&[_, x, y]| [x, y]);
        let flat = |people: &[[i64; 3]]| -> Vec<i64> {
            people.iter().flat_map(|&[id, x, y]| [id, x - origin[0], y - origin[1]]).collect()
        };
        let list: Vec<_> = self.frames.iter().map(|(time, people)| (*time, flat(people))).collect();
        let radius = outcome.people.iter().map(|person| f64::from(person.radius)).sum::<f64>()
            / outcome.people.len().max(1) as f64;
        Frames { origin, list, radius, one_in: self.id_stride, end: outcome.end_time }
    }
}
