//! Many seeded runs, and their statistics.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering};

use gpu_core::Backend;
use rayon::prelude::*;

use super::{Evacuation, Watch};
use crate::error::{Error, Result, check_size};
use crate::{Outcome, Places, flow};

const MAX_RUNS: usize = 1_000_000;
/// The most device memory that a batch takes for its people. Larger ones are no faster.
const BATCH_BYTES: u64 = 256 << 20;
/// In one round on the CPU. An interruption loses a round at most, and each ends with idle threads.
const RUNS_PER_THREAD: usize = 16;
/// The normal deviate of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// The figures of one run of an ensemble.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RunSummary {
    /// The run's seed.
    pub seed: u64,
    /// When the last person left, in seconds; `None` if the run stalled.
    pub evacuation_time: Option<f64>,
    /// Where people stood when the run stalled.
    pub stuck: Places,
    /// For each exit, the people who took it and their flow per second.
    pub exits: Vec<(usize, Option<f64>)>,
    /// The same for each line.
    pub lines: Vec<(usize, Option<f64>)>,
}

impl Evacuation<'_> {
    /// Runs each seed. On a GPU many share one array; each gives exactly what it would alone.
    ///
    /// `progress` is called now and then, from any thread, with the number of finished runs. If it
    /// breaks, the result holds only the first seeds: those before the first unfinished one.
    ///
    /// ```
    /// # use crowd::{Backend, Evacuation, Group, Model, Placement, Plan, Statistics};
    /// # use std::ops::ControlFlow;
    /// # let mut plan = Plan::new("POLYGON ((0 0, 9 0, 9 2, 0 2, 0 0))".parse()?)?;
    /// # plan.add_exit("east", &"POLYGON ((8 0, 9 0, 9 2, 8 2, 8 0))".parse()?)?;
    /// # let groups = [Group::new(Placement::Random { count: 5, area: None })];
    /// let evacuation = Evacuation::new(&plan, Model::default(), &groups, None)?;
    /// let runs = evacuation.ensemble(&Backend::cpu(), 0..20, |_| ControlFlow::Continue(()))?;
    /// let times = Statistics::of(runs.iter().filter_map(|run| run.evacuation_time));
    /// assert!(times.is_some_and(|times| times.p95 < 10.0));
    /// # Ok::<(), crowd::Error>(())
    /// ```
    pub fn ensemble(
        &self,
        backend: &Backend,
        seeds: Range<u64>,
        progress: impl Fn(usize) -> ControlFlow<()> + Sync,
    ) -> Result<Vec<RunSummary>> {
        check_size("the number of runs", seeds.end.saturating_sub(seeds.start) as usize, MAX_RUNS)?;
        let _stage = backend.stage("ensemble");
        let (seeds, finished): (Vec<u64>, _) = (seeds.collect(), AtomicUsize::new(0));
        let batch = |seeds: &[u64]| -> Result<Vec<RunSummary>> {
            let look = &mut |_, _: &[_]| progress(finished.load(Ordering::Relaxed));
            let outcomes =
                self.drive(backend, seeds, Watch { period: None, look }).map_err(|error| {
                    let misfit = matches!(error, Error::Group { .. });
                    match seeds.iter().find(|&&seed| misfit && self.people(seed).is_err()) {
                        Some(&seed) => Error::Seed { seed, source: Box::new(error) },
                        None => error,
                    }
                })?;
            finished.fetch_add(seeds.len(), Ordering::Relaxed);
            Ok(seeds
                .iter()
                .zip(&outcomes)
                .map(|(&seed, outcome)| self.summarise(seed, outcome))
                .collect())
        };
        // Half of the spare memory is left for walls and scratch space.
        let spare = backend.memory_limit().map(|limit| limit.saturating_sub(self.ways.bytes()) / 2);
        let at_once = |bytes: u64| (bytes / self.rules.bytes(self.plan)).max(1) as usize;
        // A GPU takes a round as one batch, and the CPU's threads take its seeds one by one.
        let (round, each) = match backend.stream() {
            Some(_) => (at_once(spare.unwrap_or(BATCH_BYTES).min(BATCH_BYTES)), MAX_RUNS),
            None => {
                let round = RUNS_PER_THREAD * rayon::current_num_threads();
                (spare.map_or(round, at_once).min(round), 1)
            }
        };
        let mut runs = Vec::new();
        for seeds in seeds.chunks(round) {
            for result in seeds.par_chunks(each).map(batch).collect::<Vec<_>>() {
                match result {
                    Err(Error::Interrupted(_)) => return Ok(runs),
                    result => runs.extend(result?),
                }
            }
        }
        Ok(runs)
    }

    /// The figures that [`Evacuation::ensemble`] keeps of a run.
    pub fn summarise(&self, seed: u64, outcome: &Outcome) -> RunSummary {
        let count = |times: &Vec<f64>| (times.len(), flow(times));
        RunSummary {
            seed,
            evacuation_time: outcome.evacuation_time(),
            stuck: outcome.stuck.clone(),
            exits: outcome.exit_times(self.plan.exits.len()).iter().map(count).collect(),
            lines: outcome.lines.iter().map(|line| count(&line.times)).collect(),
        }
    }
}

/// The spread of a figure over runs.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Statistics {
    /// The arithmetic mean.
    pub mean: f64,
    /// The sample standard deviation.
    pub sd: f64,
    /// The 95% confidence interval of the mean, by Student's t.
    pub mean_ci95: [f64; 2],
    /// The lowest value that at least 95% of the runs do not exceed.
    pub p95: f64,
    /// The lowest value.
    pub min: f64,
    /// The highest value.
    pub max: f64,
}

impl Statistics {
    /// `None` for fewer than two values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        let [min, .., max] = values[..] else { return None };
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let sd =
            (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
        let half = student(values.len() - 1) * sd / count.sqrt();
        let p95 = values[(values.len() * 95).div_ceil(100) - 1];
        Some(Self { mean, sd, mean_ci95: [mean - half, mean + half], p95, min, max })
    }
}

/// The 97.5% point of Student's t, within 0.1%: a table, then the Cornish-Fisher series.
fn student(freedom: usize) -> f64 {
    let series = [
        (Z.powi(3) + Z) / 4.0,
        (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0,
        (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / 384.0,
    ];
    let expansion = || Z + series.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom as f64);
    [12.706, 4.303, 3.182, 2.776].get(freedom - 1).copied().unwrap_or_else(expansion)
}
