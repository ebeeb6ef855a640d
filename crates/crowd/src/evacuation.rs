//! Walks everybody to an exit in sight, and notices when that has stopped working.

use gpu_core::{Backend, Job};
use rayon::prelude::*;

use crate::error::{Error, Places, Result};
use crate::setup::check_people;
use crate::sight::{Sight, Way, distance};
use crate::{Outcome, Person, Plan, Point, Simulation, SocialForce, State};

/// Simulated seconds between looks at everybody's progress.
const INTERVAL: f64 = 2.0;
/// Getting this much closer to an exit than ever before, in metres, is progress.
const PROGRESS: f64 = 0.1;
/// A run has stalled when nobody has left or made progress for this many seconds.
const PATIENCE: f64 = 60.0;
/// Somebody looks around after every so many intervals without progress.
const HESITATION: u32 = 2;
/// Turning to an exit that is this much further away, in metres, starts a new record.
const DETOUR: f64 = 3.0;
const MAX_DETOURS: u32 = 10;

/// What one person is heading for.
#[derive(Clone, Copy)]
struct Course {
    /// From where the exit was last seen, to the point aimed for in it.
    sight_line: [Point; 2],
    radius: f64,
    /// The least distance to that point so far. But for a few detours it only falls, so every run
    /// ends.
    record: f64,
    detours: u32,
    /// Intervals since the last progress.
    idle: u32,
}

/// Everybody in a plan, each heading straight for the nearest exit they can see.
///
/// Somebody who stops making progress looks again. If the crowd has pushed them out of sight of
/// every exit, they return to the line along which they last saw one.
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
            distance(person.position, person.goal) / f64::from(person.desired_speed).max(PROGRESS)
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
        let mut goals: Vec<Point> = self.people.iter().map(|person| person.goal).collect();
        let mut courses: Vec<Course> = (self.people.iter())
            .map(|&Person { position, goal, radius, .. }| Course {
                sight_line: [position, goal],
                radius: radius.into(),
                record: distance(position, goal),
                detours: 0,
                idle: 0,
            })
            .collect();
        let (mut remaining, mut last_progress) = (self.people.len(), 0.0);
        while remaining > 0 {
            simulation.advance((INTERVAL / self.model.time_step).round() as u32)?;
            let (time, present) = (simulation.time(), simulation.present()?);
            observe(time, &present);
            let halted = present.iter().filter(|state| !courses[state.id].progress(state.position));
            if halted.count() < remaining {
                last_progress = time;
            }
            remaining = present.len();
            if time - last_progress >= PATIENCE {
                let stuck = Places(present.iter().map(|state| state.position).collect());
                let outcome = Box::new(simulation.outcome()?);
                return Err(Error::Stalled { time, idle: PATIENCE, stuck, outcome });
            }
            let turns: Vec<_> = (present.par_iter())
                .filter(|state| courses[state.id].hesitates())
                .filter_map(|state| {
                    Some((state.id, self.look(state.position, goals[state.id], courses[state.id])?))
                })
                .collect();
            for &(id, (course, goal)) in &turns {
                (courses[id], goals[id]) = (course, goal);
            }
            if !turns.is_empty() {
                simulation.set_goals(&goals)?;
            }
        }
        simulation.outcome()
    }

    /// A new course and goal for somebody who is not getting anywhere.
    fn look(&self, from: Point, goal: Point, mut course: Course) -> Option<(Course, Point)> {
        if goal == course.sight_line[1]
            && self.sight.is(Way::Wide(course.radius), from, goal, &mut None)
        {
            return None;
        }
        let Some(aim) = self.sight.aim(from, course.radius) else {
            return Some((course, self.sight.rejoin(from, course.sight_line)?));
        };
        course.sight_line = [from, aim];
        if distance(from, aim) > course.record + DETOUR && course.detours < MAX_DETOURS {
            (course.record, course.detours) = (distance(from, aim), course.detours + 1);
        }
        Some((course, aim))
    }
}

impl Course {
    /// Whether `position` is a new record.
    fn progress(&mut self, position: Point) -> bool {
        let left = distance(position, self.sight_line[1]);
        self.idle += 1;
        if left <= self.record - PROGRESS {
            (self.record, self.idle) = (left, 0);
        }
        self.idle == 0
    }

    fn hesitates(&self) -> bool {
        self.idle > 0 && self.idle.is_multiple_of(HESITATION)
    }
}
