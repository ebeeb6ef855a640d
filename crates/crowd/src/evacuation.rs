//! Walks everybody to an exit in sight, and notices when that has stopped working.

use gpu_core::{Backend, Job};
use rayon::prelude::*;

use crate::course::Course;
use crate::error::{Error, Places, Result};
use crate::population::MIN_SPEED;
use crate::setup::check_people;
use crate::sight::{Sight, distance};
use crate::{Outcome, Person, Plan, Point, Simulation, SocialForce, State};

/// Simulated seconds between looks at everybody's progress.
const INTERVAL: f64 = 2.0;
/// A run has stalled when nobody has left or made progress for this many seconds.
const PATIENCE: f64 = 60.0;
const REVIEWS_PER_TASK: usize = 256;

/// Everybody in a plan, each heading straight for the nearest exit they can see.
///
/// Somebody who stops making progress looks again. If the crowd has pushed them out of sight of
/// every exit, they go round a corner or retrace their steps.
pub struct Evacuation<'a> {
    sight: Sight<'a>,
    plan: &'a Plan,
    model: SocialForce,
    people: Vec<Person>,
}

impl<'a> Evacuation<'a> {
    /// Replaces each person's goal with a point in an exit. Fails if anybody sees none.
    pub fn new(plan: &'a Plan, model: &SocialForce, mut people: Vec<Person>) -> Result<Self> {
        if plan.exits.is_empty() {
            return Err(Error::NoExits);
        }
        people.iter_mut().for_each(|person| person.goal = [0.0; 2]);
        check_people(plan, model, &people)?;
        let sight = Sight::new(plan);
        let aim = |person: &mut Person| {
            let Person { position, radius, .. } = *person;
            let goal = match plan.exit_at(position) {
                Some(_) => Some(position),
                None => sight.aim(position, radius.into()),
            };
            person.goal = goal.unwrap_or(position);
            goal.is_none().then_some(position)
        };
        let lost: Vec<Point> = people.par_iter_mut().filter_map(aim).collect();
        if !lost.is_empty() {
            return Err(Error::NoExitInSight(Places(lost)));
        }
        Ok(Self { sight, plan, model: *model, people })
    }

    /// The people at the start, with their goals.
    pub fn people(&self) -> &[Person] {
        &self.people
    }

    /// Estimates the work, for [`Backend::select`].
    pub fn job(&self) -> Job {
        let count = self.people.len();
        let walk = |person: &Person| {
            distance(person.position, person.goal) / f64::from(person.desired_speed).max(MIN_SPEED)
        };
        let walking = self.people.iter().map(walk).sum::<f64>() / count.max(1) as f64;
        // An exit passes a few people a second, and half of them wait for half of the queue.
        let queueing = count as f64 / (10.0 * self.plan.exits.len() as f64);
        Simulation::job(self.plan, count, ((walking + queueing) / self.model.time_step) as u64)
    }

    /// Runs until everybody has left, or fails with [`Error::Stalled`].
    ///
    /// `observe` gets the time and the people present, every two simulated seconds.
    pub fn run(
        &self,
        backend: &Backend,
        mut observe: impl FnMut(f64, &[State]),
    ) -> Result<Outcome> {
        let mut simulation = Simulation::new(backend, self.plan, &self.model, &self.people)?;
        let _stage = backend.stage("evacuate");
        let mut courses: Vec<Course> = self.people.par_iter().map(Course::new).collect();
        let mut goals: Vec<Point> = courses.iter().map(|course| course.goal).collect();
        let mut positions = vec![None; courses.len()];
        let (mut remaining, mut last_progress) = (courses.len(), 0.0);
        while remaining > 0 {
            simulation.advance((INTERVAL / self.model.time_step).round() as u32)?;
            let (time, present) = (simulation.time(), simulation.present()?);
            observe(time, &present);
            present.iter().for_each(|state| positions[state.id] = Some(state.position));
            let review =
                |(course, goal, position): (&mut Course, &mut Point, &mut Option<Point>)| {
                    let progress = position.take().is_some_and(|at| course.review(&self.sight, at));
                    (progress, std::mem::replace(goal, course.goal) != course.goal)
                };
            let (progress, turned) = ((&mut courses, &mut goals, &mut positions).into_par_iter())
                .with_min_len(REVIEWS_PER_TASK)
                .map(review)
                .reduce(|| (false, false), |a, b| (a.0 | b.0, a.1 | b.1));
            if progress || present.len() < remaining {
                last_progress = time;
            }
            remaining = present.len();
            if time - last_progress >= PATIENCE {
                let stuck = Places(present.iter().map(|state| state.position).collect());
                let outcome = Box::new(simulation.outcome()?);
                return Err(Error::Stalled { time, idle: PATIENCE, stuck, outcome });
            }
            if turned {
                simulation.set_goals(&goals)?;
            }
        }
        simulation.outcome()
    }
}
