//! What happens to one run between steps: sources, stairs, waypoints, and noticing a stall.

use std::ops::Range;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::exit_choice::Chooser;
use super::landings::change_floors;
use super::presence::Presence;
use super::{Evacuation, steps};
use crate::error::Result;
use crate::gpu::params::{Intent, MARK_LANDING, Vector};
use crate::lattice::Lattice;
use crate::model::Kind;
use crate::placement::Occupancy;
use crate::routing::Routes;
use crate::setup::{Crowd, Scene};
use crate::{Departure, Outcome, Participant, Placement, Point};

/// A run has stalled when nothing is scheduled and nobody has made progress for this many seconds.
const PATIENCE: f64 = 60.0;
/// Coming this much closer than ever before is progress, in metres.
const PROGRESS: f32 = 0.25;
/// A waypoint is reached at this distance, in metres.
const WAYPOINT_REACH: f32 = 0.125;
/// Under social forces, somebody slower than the first of these in m/s starts to their right at
/// the second. Without that, two who meet exactly head-on would balance for ever.
const STANDSTILL: f32 = 0.01;
const SHUFFLE: f32 = 0.1;
/// Places tried for one person at a source, at each review.
const ENTRY_TRIES: usize = 30;

/// How far one person has come.
#[derive(Clone, Copy)]
pub(super) struct Journey {
    /// The index in their itinerary.
    pub(super) leg: usize,
    /// The least distance so far on the field that they follow; `None` until first seen on it.
    pub(super) closest: Option<f32>,
}

pub(super) struct Run<'a> {
    study: &'a Evacuation<'a>,
    lattice: Lattice,
    random: Xoshiro256PlusPlus,
    first_id: usize,
    pub(super) people: Vec<Participant>,
    journeys: Vec<Journey>,
    /// Those who have yet to enter, for each source.
    queues: Vec<Range<usize>>,
    chooser: Option<Chooser>,
    /// Those whom a stair put into an exit. They crossed no outline, so the log lacks them.
    landed_in_exits: Vec<(usize, Departure)>,
    present: usize,
    /// The last step with progress, or with anything scheduled.
    busy_until: u32,
    ended: Option<u32>,
    stuck: Vec<Point>,
}

fn routes(scene: &Scene) -> &Routes {
    scene.routes.as_ref().expect("an evacuation has routes")
}

impl<'a> Run<'a> {
    /// The run at `index` of its batch.
    pub(super) fn new(study: &'a Evacuation<'a>, seed: u64, index: usize) -> Result<Self> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let people = study.cast.draw(&study.ways, &mut random)?;
        let (mut queues, mut first) = (Vec::new(), 0);
        for group in &study.cast.groups {
            if matches!(group.placement, Placement::Source { .. }) {
                queues.push(first..first + group.count());
            }
            first += group.count();
        }
        let last_due = people.iter().map(|person| person.due).fold(0.0, f64::max);
        let last_door = study.ways.timeline.last().map_or(0, |change| change.0);
        Ok(Self {
            study,
            lattice: study.plan.lattice(),
            random,
            first_id: index * people.len(),
            journeys: vec![Journey { leg: 0, closest: None }; people.len()],
            queues,
            chooser: Chooser::new(study),
            landed_in_exits: Vec::new(),
            present: 0,
            busy_until: last_door.max(steps(last_due, study.time_step)),
            ended: None,
            stuck: Vec::new(),
            people,
        })
    }

    /// Adds those who are there from the start, and gives the id and exit of any who stand in one.
    pub(super) fn start(&mut self, crowd: &mut Crowd) -> Vec<(usize, usize)> {
        let (mut present, mut gone) = (Vec::new(), Vec::new());
        for index in 0..self.people.len() {
            let Some((_, at)) = self.people[index].entry else { continue };
            match self.study.plan.exit_at(at) {
                Some(exit) => gone.push((self.first_id + index, exit)),
                None => present.push(self.enter(index, at, 0)),
            }
        }
        Presence::append(&present, crowd);
        gone
    }

    fn enter(&mut self, index: usize, at: Point, step: u32) -> Presence {
        let person = &mut self.people[index];
        person.entry = Some((self.study.time(step), at));
        let first_step = step + steps(person.pre_movement, self.study.time_step) + 1;
        self.busy_until = self.busy_until.max(first_step);
        let field = self.study.ways.itineraries[person.group].legs[0];
        Presence {
            at: self.lattice.spot(at),
            velocity: Vector::ZERO,
            radius: person.radius * self.lattice.scale() as f32,
            intent: Intent::routed(self.first_id + index, person.desired_speed, field, first_step),
        }
    }

    /// Distances in the old scene say nothing about the new one.
    pub(super) fn forget_progress(&mut self) {
        self.journeys.iter_mut().for_each(|journey| journey.closest = None);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended.is_some()
    }

    pub(super) fn review(&mut self, step: u32, scene: &Scene, present: &mut Vec<Presence>) {
        if self.has_ended() {
            return;
        }
        let (study, routes) = (self.study, routes(scene));
        let mut progress = present.len() < self.present;
        let mut at_landings = Vec::new();
        for (slot, person) in present.iter_mut().enumerate() {
            let index = person.intent.id as usize - self.first_id;
            let (journey, guide) =
                (&mut self.journeys[index], routes.guide(person.intent.field(), person.at));
            let closest = journey.closest.get_or_insert(guide.distance);
            if guide.distance < *closest - PROGRESS {
                (*closest, progress) = (guide.distance, true);
            }
            if !person.intent.has_set_off(step) {
                continue;
            }
            if study.rules.kind != Kind::CollisionFree
                && guide.pace > 0
                && person.intent.has_set_off(step.saturating_sub(study.review_period))
                && person.velocity.dot(person.velocity) < STANDSTILL * STANDSTILL
            {
                let (Vector { x, y }, _) = person.way(routes);
                person.velocity = Vector { x: y, y: -x } * SHUFFLE;
            }
            let legs = &study.ways.itineraries[self.people[index].group].legs;
            if guide.mark == MARK_LANDING {
                at_landings.push(slot);
            } else if let Some(&next) =
                legs.get(journey.leg + 1).filter(|_| guide.distance <= WAYPOINT_REACH)
            {
                person.intent.follow(next);
                *journey = Journey { leg: journey.leg + 1, closest: None };
            }
        }
        let time = study.time(step);
        let is_due =
            |queue: &Range<usize>| !queue.is_empty() && self.people[queue.start].due <= time;
        if !at_landings.is_empty() {
            change_floors(study.plan, routes, &at_landings, present);
            for &slot in at_landings.iter().rev() {
                if let Some(exit) = study.plan.exit_at(self.lattice.point(present[slot].at)) {
                    let index = present.remove(slot).intent.id as usize - self.first_id;
                    self.landed_in_exits.push((index, Departure { time, exit }));
                    progress = true;
                }
            }
        }
        if self.queues.iter().any(is_due) {
            self.admit(step, present);
        }
        if let Some(chooser) = &mut self.chooser {
            let people = (&self.people[..], &mut self.journeys[..]);
            chooser.reconsider(study, step, routes, people, self.first_id, present);
        }

        if let Some(rule) = &study.single_file {
            for person in present.iter_mut() {
                let index = person.intent.id as usize - self.first_id;
                person.intent.desired_speed = self.people[index].desired_speed;
            }
            for slot in rule.blocked(study.plan, routes, step, present) {
                present[slot].intent.desired_speed = 0.0;
            }
        }

        self.present = present.len();
        if progress {
            self.busy_until = self.busy_until.max(step);
        }
        if present.is_empty() && self.queues.iter().all(Range::is_empty) {
            self.ended = Some(step);
        } else if study.time(step.saturating_sub(self.busy_until)) >= PATIENCE
            && !present.is_empty()
        {
            // The heads of the queues come first, since the cause is there.
            let remaining = |person: &Presence| person.way(routes).1;
            present.sort_by(|a, b| {
                remaining(a).total_cmp(&remaining(b)).then(a.intent.id.cmp(&b.intent.id))
            });
            self.stuck = present.drain(..).map(|person| self.lattice.point(person.at)).collect();
            self.ended = Some(step);
        }
    }

    /// Lets in those who are due, in order, as long as there is room.
    fn admit(&mut self, step: u32, present: &mut Vec<Presence>) {
        let (study, mut taken) = (self.study, Occupancy::new());
        for (centre, radius) in present.iter().map(|person| person.body(&self.lattice)) {
            taken.add(centre, radius, ());
        }
        for source in 0..self.queues.len() {
            while let Some(index) = self.queues[source].clone().next()
                && let person = self.people[index]
                && person.due <= study.time(step)
                && let Some(at) = study.cast.find_room(
                    &person,
                    &study.ways,
                    &taken,
                    &mut self.random,
                    ENTRY_TRIES,
                )
            {
                taken.add(at, person.radius.into(), ());
                present.push(self.enter(index, at, step));
                self.queues[source].start += 1;
            }
        }
    }

    pub(super) fn outcome(self, log: &[u32], capacity: usize, last_step: u32) -> Outcome {
        let study = self.study;
        let names: Vec<String> = study.plan.lines.iter().map(|line| line.name.clone()).collect();
        let ids = self.first_id..self.first_id + self.people.len();
        let mut outcome = Outcome::new(log, capacity, ids, &names, study.time_step);
        for (index, departure) in self.landed_in_exits {
            outcome.departures[index] = Some(departure);
        }
        Outcome {
            people: self.people,
            end_time: outcome
                .evacuation_time()
                .unwrap_or(study.time(self.ended.unwrap_or(last_step))),
            stuck: study.plan.places(self.stuck),
            ..outcome
        }
    }
}
