//! Evacuations: the driver of one run or of many side by side.

mod cast;
mod ensemble;
mod exit_choice;
mod landings;
mod presence;
mod run;
mod single_file;
mod wayfinding;

use std::ops::ControlFlow;

use cast::Cast;
pub use ensemble::{RunSummary, Statistics};
use gpu_core::{Backend, Job};
use presence::Presence;
use rayon::prelude::*;
use run::Run;
use single_file::SingleFile;
use wayfinding::Wayfinding;

use crate::error::{Error, Result, check_range};
use crate::gpu::params::{LOG_DEPARTURE, LOG_EXIT, NONE};
use crate::setup::{Crowd, Rules, Setup};
use crate::simulation::{CPU_SECONDS_PER_PERSON_STEP, Clock, GPU_SECONDS_PER_STEP};
use crate::{Group, Model, Outcome, Participant, Placement, Plan, State, cpu};

/// Seconds between reviews of a run, when only its progress needs watching.
const SLOW_REVIEW: f64 = 3.0;
/// The same with sources, stairs or waypoints, which act at reviews.
const QUICK_REVIEW: f64 = 0.15;
/// With exits of this size and a plan a hundred times larger, in m², the unit is not the metre.
const HUGE_EXIT: f64 = 1000.0;

/// Groups of people in a plan, with their routes, ready to be run from any seed.
pub struct Evacuation<'a> {
    plan: &'a Plan,
    cast: Cast<'a>,
    ways: Wayfinding,
    /// For one run.
    rules: Rules,
    /// `None` if nobody can come to creep against anybody.
    single_file: Option<SingleFile>,
    time_step: f64,
    /// Steps between reviews, a multiple of the steps between sorts.
    review_period: u32,
}

/// What watches a batch of runs.
struct Watch<'a> {
    /// Steps between calls of `look`; `None` calls it at each review, without people.
    period: Option<u32>,
    look: &'a mut dyn FnMut(f64, &[State]) -> ControlFlow<()>,
}

impl<'a> Evacuation<'a> {
    /// Checks the groups and computes their routes, for every state that the doors will be in.
    ///
    /// The routes may take `memory_limit` bytes, or 32 GiB if that is `None`.
    pub fn new(
        plan: &'a Plan,
        model: impl Into<Model>,
        groups: &[Group],
        memory_limit: Option<u64>,
    ) -> Result<Self> {
        let model = model.into();
        model.check()?;
        let size =
            plan.exit_areas().map(|exit| exit.size()).reduce(f64::min).ok_or(Error::NoExits)?;
        if size > HUGE_EXIT && plan.walkable().size() > 100.0 * HUGE_EXIT {
            return Err(Error::HugeExits { size });
        }
        let cast = Cast::new(plan, &model, groups)?;
        let rules = Rules::new(plan, &model, cast.extremes, cast.count)?;
        let budget = Backend::cpu().with_memory_limit(memory_limit);
        budget.check_memory("the crowd", rules.bytes(plan))?;
        let time_step = model.time_step();
        let ways = Wayfinding::new(plan, &cast, &rules, time_step, &budget)?;
        let is_busy = |group: &Group| {
            !group.via.is_empty() || matches!(group.placement, Placement::Source { .. })
        };
        let busy = !plan.stairs.is_empty() || groups.iter().any(is_busy);
        let may_meet = ways.has_several_fields()
            || groups.iter().any(|group| group.pre_movement.highest(Plan::MAX_TIME) > 0.0);
        let radius = (cast.extremes.radius * plan.lattice().scale()) as f32;
        let single_file = SingleFile::new(&rules, radius).filter(|_| may_meet);
        let seconds = (single_file.iter().map(|rule| rule.seconds_to_pass(plan)))
            .fold(if busy { QUICK_REVIEW } else { SLOW_REVIEW }, f64::min);
        let sorts = seconds / (time_step * f64::from(rules.period));
        let review_period = (sorts.round() as u32).max(1) * rules.period;
        Ok(Self { plan, cast, ways, rules, single_file, time_step, review_period })
    }

    /// The people that a seed gives, group after group. Those from sources have no entry yet.
    pub fn people(&self, seed: u64) -> Result<Vec<Participant>> {
        Ok(Run::new(self, seed, 0)?.people)
    }

    /// Estimates the work of `runs` runs, for [`Backend::select`].
    pub fn job(&self, runs: usize) -> Job {
        let count = self.cast.count;
        // An exit passes about two people a second, and each waits for half of the others.
        let seconds = self.plan.walkable().size().sqrt() / 2.0
            + count as f64 / (4.0 * self.plan.exits.len() as f64);
        let threads = rayon::current_num_threads().min(runs * (count / cpu::TASK + 1)).max(1);
        let step = (count * runs) as f64 * CPU_SECONDS_PER_PERSON_STEP / threads as f64;
        Job {
            device_bytes: self.rules.bytes(self.plan) + self.ways.bytes(),
            cpu_seconds: (step - 3.0 * GPU_SECONDS_PER_STEP).max(0.0) * seconds / self.time_step,
        }
    }

    /// Runs until everybody has left, or fails with [`Error::Stalled`].
    pub fn run(&self, backend: &Backend, seed: u64) -> Result<Outcome> {
        self.run_alone(
            backend,
            seed,
            Watch { period: None, look: &mut |_, _| ControlFlow::Continue(()) },
        )
    }

    /// The same run, showing `look` the time and everybody present at the start and every `period` steps.
    ///
    /// If `look` breaks, the run ends with [`Error::Interrupted`].
    pub fn watch(
        &self,
        backend: &Backend,
        seed: u64,
        period: u32,
        mut look: impl FnMut(f64, &[State]) -> ControlFlow<()>,
    ) -> Result<Outcome> {
        check_range("the steps between frames", period.into(), [1.0, 1e9])?;
        self.run_alone(backend, seed, Watch { period: Some(period), look: &mut look })
    }

    fn run_alone(&self, backend: &Backend, seed: u64, watch: Watch) -> Result<Outcome> {
        let _stage = backend.stage("evacuate");
        let outcome = self.drive(backend, &[seed], watch)?.remove(0);
        if outcome.stuck.points.is_empty() {
            Ok(outcome)
        } else {
            Err(Error::Stalled(Box::new(outcome)))
        }
    }

    /// Runs the seeds side by side, each until it has emptied or stalled. The CPU takes one at a time.
    fn drive(&self, backend: &Backend, seeds: &[u64], watch: Watch) -> Result<Vec<Outcome>> {
        let rules = self.rules.times(seeds.len());
        if backend.stream().is_none() {
            backend.check_memory("the crowd with its routes", self.job(1).device_bytes)?;
        }
        let runs: Vec<_> = seeds
            .par_iter()
            .enumerate()
            .map(|(index, &seed)| Run::new(self, seed, index))
            .collect();
        let mut runs = runs.into_iter().collect::<Result<Vec<_>>>()?;
        let mut scenes = self.ways.timeline.iter().peekable();
        let mut scene = &scenes.next().expect("the timeline starts at step zero").1;
        let mut log = vec![NONE; rules.capacity * self.plan.log_columns()];
        let mut crowd = Crowd::default();
        for run in &mut runs {
            for (id, exit) in run.start(&mut crowd) {
                log[LOG_DEPARTURE as usize * rules.capacity + id] = 0;
                log[LOG_EXIT as usize * rules.capacity + id] = exit as u32;
            }
        }
        let mut clock = Clock::new(backend, Setup { rules, scene: scene.clone(), crowd, log })?;

        let interrupted = loop {
            let step = clock.steps;
            if let Some((_, next)) = scenes.next_if(|change| change.0 == step) {
                scene = next;
                clock.engine.set_scene(scene.clone())?;
                runs.iter_mut().for_each(Run::forget_progress);
            }
            let reviewing = step.is_multiple_of(self.review_period);
            if reviewing {
                let crowd = clock.engine.crowd()?;
                let mut present = Presence::by_run(&crowd, self.cast.count, runs.len());
                runs.par_iter_mut()
                    .zip(&mut present)
                    .for_each(|(run, present)| run.review(step, scene, present));
                if runs.iter().all(Run::has_ended) {
                    break false;
                }
                clock.engine.load(Presence::together(&present))?;
            }
            let flow = match watch.period {
                Some(period) if step.is_multiple_of(period) => {
                    let states = clock.engine.crowd()?.states(&self.plan.lattice(), rules.capacity);
                    (watch.look)(self.time(step), &states)
                }
                None if reviewing => (watch.look)(self.time(step), &[]),
                _ => ControlFlow::Continue(()),
            };
            if flow.is_break() {
                break true;
            }
            let until = |period: u32| period - step % period;
            let stops = [watch.period.map(until), scenes.peek().map(|change| change.0 - step)];
            clock.advance(stops.into_iter().flatten().fold(until(self.review_period), u32::min))?;
        };
        let (log, last_step) = (clock.engine.log()?, clock.steps);
        let mut outcomes: Vec<_> =
            runs.into_par_iter().map(|run| run.outcome(&log, rules.capacity, last_step)).collect();
        if interrupted {
            Err(Error::Interrupted(Box::new(outcomes.remove(0))))
        } else {
            Ok(outcomes)
        }
    }

    fn time(&self, step: u32) -> f64 {
        f64::from(step) / self.time_step.recip()
    }
}

/// The number of whole steps in `time`, rounded to the nearest.
fn steps(time: f64, time_step: f64) -> u32 {
    (time / time_step).round() as u32
}
