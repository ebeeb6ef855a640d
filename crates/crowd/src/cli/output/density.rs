//! People per square metre, on a grid of whole metres.

use crowd::{Point, State};
use foldhash::HashMap;

/// The peak is the highest mean over this many seconds, since single frames are noisy.
const WINDOW: f64 = 5.0;

#[derive(Default)]
struct Tally {
    /// In person-seconds.
    total: f64,
    /// The window that `recent` is about.
    window: u32,
    recent: f64,
    most: f64,
}

pub(super) struct Cell {
    pub(super) centre: Point,
    pub(super) mean: f64,
    pub(super) peak: f64,
}

pub(super) struct Density {
    /// Seconds between frames.
    interval: f64,
    duration: f64,
    tallies: HashMap<[i64; 2], Tally>,
}

impl Density {
    pub(super) fn new(interval: f64) -> Self {
        Self { interval, duration: 0.0, tallies: HashMap::default() }
    }

    pub(super) fn add(&mut self, time: f64, present: &[State]) {
        self.duration += self.interval;
        let window = (time / WINDOW) as u32;
        for state in present {
            let tally =
                self.tallies.entry(state.position.map(|part| part.floor() as i64)).or_default();
            if tally.window != window {
                (tally.window, tally.recent) = (window, 0.0);
            }
            tally.total += self.interval;
            tally.recent += self.interval;
            tally.most = tally.most.max(tally.recent);
        }
    }

    /// Those that anybody was in, in order.
    pub(super) fn cells(&self) -> Vec<Cell> {
        let mut tallies: Vec<_> = self.tallies.iter().collect();
        tallies.sort_by_key(|tally| tally.0);
        let rounded = |value: f64| (value * 1e3).round() / 1e3;
        let cell = |(corner, tally): (&[i64; 2], &Tally)| Cell {
            centre: corner.map(|part| part as f64 + 0.5),
            mean: rounded(tally.total / self.duration),
            peak: rounded(tally.most / WINDOW.min(self.duration)),
        };
        tallies.into_iter().map(cell).collect()
    }
}
