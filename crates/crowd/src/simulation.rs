//! People stay on the backend, sorted by cell, while time advances.

use gpu_core::{Backend, Job};

use crate::error::{Error, Result, check_range};
use crate::gpu::params::Intent;
use crate::lattice::Lattice;
use crate::model::check_goal;
use crate::setup::{Crowd, Scene, Setup, encode_goal};
use crate::{Model, Outcome, Person, Plan, Point, cpu, gpu};

/// An upper estimate, without the log.
const BYTES_PER_PERSON: u64 = 124;
pub(crate) const CPU_SECONDS_PER_PERSON_STEP: f64 = 1e-7;
/// A GPU takes about this long for a step, however few people there are.
pub(crate) const GPU_SECONDS_PER_STEP: f64 = 1e-5;

/// What a backend does for the driver.
pub(crate) trait Engine: Send {
    /// Sorts people by cell, and drops those who have left.
    fn sort(&mut self) -> Result<()>;

    /// Takes one step, `age` steps after the last sort.
    fn step(&mut self, age: u32) -> Result<()>;

    /// A sort and all the steps until the next.
    fn cycle(&mut self) -> Result<()>;

    /// Everybody who was present at the last sort.
    fn crowd(&self) -> Result<Crowd>;

    /// Replaces the `intents` of [`Engine::crowd`].
    fn set_intents(&mut self, intents: &[Intent]) -> Result<()>;

    /// Replaces everybody. A sort must come next.
    fn load(&mut self, crowd: Crowd) -> Result<()>;

    fn set_scene(&mut self, scene: Scene) -> Result<()>;

    fn log(&self) -> Result<Vec<u32>>;
}

/// An engine, and the step that it has come to.
pub(crate) struct Clock {
    pub(crate) engine: Box<dyn Engine>,
    pub(crate) steps: u32,
    period: u32,
}

impl Clock {
    pub(crate) fn new(backend: &Backend, setup: Setup) -> Result<Self> {
        let period = setup.rules.period;
        let engine: Box<dyn Engine> = match backend.stream() {
            Some(stream) => Box::new(gpu::Resident::new(stream, setup)?),
            None => Box::new(cpu::Resident::new(setup)),
        };
        Ok(Self { engine, steps: 0, period })
    }

    pub(crate) fn advance(&mut self, steps: u32) -> Result<()> {
        check_range("steps", steps.into(), [0.0, (u32::MAX - 1 - self.steps).into()])?;
        let end = self.steps + steps;
        while self.steps < end {
            let age = self.steps % self.period;
            if age == 0 && end - self.steps >= self.period {
                self.engine.cycle()?;
                self.steps += self.period;
                continue;
            }
            if age == 0 {
                self.engine.sort()?;
            }
            self.engine.step(age)?;
            self.steps += 1;
        }
        Ok(())
    }
}

/// Where one person is now.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct State {
    /// The person's index among those that the simulation started with.
    pub id: usize,
    /// The centre of the body.
    pub position: Point,
    /// In m/s.
    pub velocity: [f32; 2],
}

/// People walking towards their goals, on one backend.
///
/// Nobody ever crosses a wall. The same input gives the same bits on the same backend and machine,
/// whatever the number of threads and however the steps are divided among calls.
pub struct Simulation {
    backend: Backend,
    clock: Clock,
    lattice: Lattice,
    time_step: f64,
    entered: usize,
    line_names: Vec<String>,
}

impl Simulation {
    /// Checks the input and moves it to the backend. People who start in an exit leave at once.
    pub fn new(
        backend: &Backend,
        plan: &Plan,
        model: impl Into<Model>,
        people: &[Person],
    ) -> Result<Self> {
        let _stage = backend.stage("set up");
        if plan.needs_routes() {
            return Err(Error::NeedsEvacuation);
        }
        let model = model.into();
        if backend.stream().is_none() {
            backend.check_memory("the crowd", Self::job(plan, people.len(), 0).device_bytes)?;
        }
        Ok(Self {
            backend: backend.clone(),
            clock: Clock::new(backend, Setup::new(plan, &model, people)?)?,
            lattice: plan.lattice(),
            time_step: model.time_step(),
            entered: people.len(),
            line_names: plan.lines.iter().map(|line| line.name.clone()).collect(),
        })
    }

    /// Estimates the work of `steps` steps, for [`Backend::select`].
    pub fn job(plan: &Plan, people: usize, steps: u64) -> Job {
        let log_bytes = 4 * plan.log_columns() as u64;
        let threads = rayon::current_num_threads().min(people / cpu::TASK + 1);
        let step = people as f64 * CPU_SECONDS_PER_PERSON_STEP / threads as f64;
        Job {
            device_bytes: people as u64 * (BYTES_PER_PERSON + log_bytes),
            cpu_seconds: (step - GPU_SECONDS_PER_STEP).max(0.0) * steps as f64,
        }
    }

    /// Takes `steps` steps and waits for them. On a GPU this transfers and allocates nothing.
    pub fn advance(&mut self, steps: u32) -> Result<()> {
        self.clock.advance(steps)?;
        Ok(self.backend.synchronize()?)
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        f64::from(self.clock.steps) * self.time_step
    }

    /// Everybody who has not left, in order of id.
    pub fn present(&self) -> Result<Vec<State>> {
        Ok(self.clock.engine.crowd()?.states(&self.lattice, self.entered))
    }

    /// Gives each person present the goal `goals[id]`.
    pub fn set_goals(&mut self, goals: &[Point]) -> Result<()> {
        check_range("the number of goals", goals.len() as f64, [self.entered as f64; 2])?;
        goals.iter().copied().try_for_each(check_goal)?;
        let mut intents = self.clock.engine.crowd()?.intents;
        for intent in &mut intents {
            intent.goal = encode_goal(&self.lattice, goals[intent.id as usize]);
        }
        self.clock.engine.set_intents(&intents)
    }

    /// Who has left so far, and who has crossed each line.
    pub fn outcome(&self) -> Result<Outcome> {
        let log = self.clock.engine.log()?;
        let outcome =
            Outcome::new(&log, self.entered, 0..self.entered, &self.line_names, self.time_step);
        Ok(Outcome { end_time: self.time(), ..outcome })
    }
}

/// Moves `people` by one time step, in place, for callers who keep their own arrays.
///
/// Returns the indices of those who reached an exit, whose entries stay as they were. Each call
/// checks and indexes its input anew, so a [`Simulation`] is far faster over many steps.
pub fn step(
    backend: &Backend,
    plan: &Plan,
    model: impl Into<Model>,
    people: &mut [Person],
) -> Result<Vec<usize>> {
    let mut simulation = Simulation::new(backend, plan, model, people)?;
    simulation.advance(1)?;
    let mut left = vec![true; people.len()];
    for State { id, position, velocity } in simulation.present()? {
        people[id] = Person { position, velocity, ..people[id] };
        left[id] = false;
    }
    Ok((0..people.len()).filter(|&id| left[id]).collect())
}
