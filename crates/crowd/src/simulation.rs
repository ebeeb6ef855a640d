//! The driver: people stay on the backend, sorted by cell, while time advances.

use gpu_core::{Backend, Job};

use crate::error::{Result, check_range};
use crate::gpu::params::{Intent, LOG_LINES};
use crate::lattice::Lattice;
use crate::model::check_goal;
use crate::setup::{Crowd, Setup, encode_goal};
use crate::{Outcome, Person, Plan, Point, SocialForce, cpu, gpu};

/// An upper estimate, without the log.
const BYTES_PER_PERSON: u64 = 124;
const CPU_SECONDS_PER_PERSON_STEP: f64 = 8e-8;
/// A GPU takes about this long for a step, however few people there are.
const GPU_SECONDS_PER_STEP: f64 = 8e-6;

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

    fn log(&self) -> Result<Vec<u32>>;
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
    engine: Box<dyn Engine>,
    lattice: Lattice,
    period: u32,
    steps: u32,
    time_step: f64,
    entered: usize,
    line_names: Vec<String>,
}

impl Simulation {
    /// Checks the input and moves it to the backend. People who start in an exit leave at once.
    pub fn new(
        backend: &Backend,
        plan: &Plan,
        model: &SocialForce,
        people: &[Person],
    ) -> Result<Self> {
        let _stage = backend.stage("set up");
        let setup = Setup::new(plan, model, people)?;
        let (lattice, period) = (setup.lattice, setup.rules.period);
        let engine: Box<dyn Engine> = match backend.stream() {
            Some(stream) => Box::new(gpu::Resident::new(stream, setup)?),
            None => {
                backend.check_memory("the crowd", Self::job(plan, people.len(), 0).device_bytes)?;
                Box::new(cpu::Resident::new(setup))
            }
        };
        Ok(Self {
            backend: backend.clone(),
            engine,
            lattice,
            period,
            steps: 0,
            time_step: model.time_step,
            entered: people.len(),
            line_names: plan.lines.iter().map(|line| line.name.clone()).collect(),
        })
    }

    /// Estimates the work of `steps` steps, for [`Backend::select`].
    pub fn job(plan: &Plan, people: usize, steps: u64) -> Job {
        let log_bytes = 4 * (u64::from(LOG_LINES) + plan.lines.len() as u64);
        let threads = rayon::current_num_threads().min(people / cpu::TASK + 1);
        let step = people as f64 * CPU_SECONDS_PER_PERSON_STEP / threads as f64;
        Job {
            device_bytes: people as u64 * (BYTES_PER_PERSON + log_bytes),
            cpu_seconds: (step - GPU_SECONDS_PER_STEP).max(0.0) * steps as f64,
        }
    }

    /// Takes `steps` steps and waits for them. On a GPU this transfers and allocates nothing.
    pub fn advance(&mut self, steps: u32) -> Result<()> {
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
        Ok(self.backend.synchronize()?)
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        f64::from(self.steps) * self.time_step
    }

    /// Everybody who has not left, in order of id.
    pub fn present(&self) -> Result<Vec<State>> {
        let Crowd { spots, velocities, intents, .. } = self.engine.crowd()?;
        let mut states = vec![None; self.entered];
        for ((at, velocity), intent) in spots.into_iter().zip(velocities).zip(intents) {
            let (id, position) = (intent.id as usize, self.lattice.point(at));
            let velocity = [velocity.x, velocity.y];
            states[id] = (!at.is_gone()).then_some(State { id, position, velocity });
        }
        Ok(states.into_iter().flatten().collect())
    }

    /// Gives each person present the goal `goals[id]`.
    pub fn set_goals(&mut self, goals: &[Point]) -> Result<()> {
        check_range("the number of goals", goals.len() as f64, [self.entered as f64; 2])?;
        goals.iter().copied().try_for_each(check_goal)?;
        let mut intents = self.engine.crowd()?.intents;
        for intent in &mut intents {
            intent.goal = encode_goal(&self.lattice, goals[intent.id as usize]);
        }
        self.engine.set_intents(&intents)
    }

    /// Who has left so far, and who has crossed each line.
    pub fn outcome(&self) -> Result<Outcome> {
        Ok(Outcome::new(&self.engine.log()?, self.entered, &self.line_names, self.time_step))
    }
}

/// Moves `people` by one time step, in place, for callers who keep their own arrays.
///
/// Returns the indices of those who reached an exit, whose entries stay as they were. Each call
/// checks and indexes its input anew, so a [`Simulation`] is far faster over many steps.
pub fn step(
    backend: &Backend,
    plan: &Plan,
    model: &SocialForce,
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
