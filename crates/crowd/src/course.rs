//! One person's way to an exit, and what they do when it stops working.

use crate::sight::{Sight, Way, distance};
use crate::{Person, Point};

/// Getting this much closer to the exit than ever before, in metres, is progress.
const PROGRESS: f64 = 0.1;
/// Somebody looks around after every so many reviews without progress.
const HESITATION: u32 = 2;
/// Being this much further from the exit than the record, in metres, starts a new record.
const DETOUR: f64 = 3.0;
/// How often a new record or a turn back counts as progress. The limit makes every run end.
const MAX_EXCUSES: u32 = 30;
/// How many earlier positions are remembered, and their least distance apart in metres.
const TRAIL_LENGTH: usize = 16;
const TRAIL_SPACING: f64 = 1.0;

pub(crate) struct Course {
    /// The point in an exit that was last in sight.
    aim: Point,
    /// Where the person is heading: the aim, or a point on the way back into sight of it.
    pub(crate) goal: Point,
    radius: f64,
    /// Earlier positions, the latest last.
    trail: Vec<Point>,
    /// The least distance to the aim so far.
    record: f64,
    /// Reviews since the last progress.
    idle: u32,
    excuses: u32,
}

impl Course {
    pub(crate) fn new(&Person { position, goal, radius, .. }: &Person) -> Self {
        let (radius, record) = (radius.into(), distance(position, goal));
        Self { aim: goal, goal, radius, trail: vec![position], record, idle: 0, excuses: 0 }
    }

    /// Notes the person's position, changes the goal if need be, and says whether there is progress.
    pub(crate) fn review(&mut self, sight: &Sight<'_>, at: Point) -> bool {
        let on_course = self.goal == self.aim;
        if on_course && self.trail.last().is_none_or(|&last| distance(last, at) > TRAIL_SPACING) {
            self.trail.drain(..self.trail.len().saturating_sub(TRAIL_LENGTH - 1));
            self.trail.push(at);
        }
        if on_course && distance(at, self.aim) <= self.record - PROGRESS {
            (self.record, self.idle) = (distance(at, self.aim), 0);
            return true;
        }
        self.idle += 1;
        let waiting = || sight.is(Way::Wide(self.radius), at, self.aim, &mut None);
        if on_course && (!self.idle.is_multiple_of(HESITATION) || waiting()) {
            return false;
        }
        let Some(aim) = sight.aim(at, self.radius) else {
            let goal = self.way_back(sight, at).unwrap_or(self.aim);
            return std::mem::replace(&mut self.goal, goal) != goal && self.excuse();
        };
        (self.aim, self.goal) = (aim, aim);
        let restart = distance(at, aim) > self.record + DETOUR && self.excuse();
        if restart {
            self.record = distance(at, aim);
        }
        restart
    }

    /// Round one corner into sight of the aim, or else back along the trail.
    fn way_back(&mut self, sight: &Sight<'_>, at: Point) -> Option<Point> {
        if let Some(via) = sight.round_corner(at, self.aim, self.radius) {
            return Some(via);
        }
        let reachable = |&point: &Point| sight.is(Way::Passable(self.radius), at, point, &mut None);
        if let Some(oldest) = self.trail.iter().position(reachable) {
            self.trail.truncate(oldest + 1);
            if distance(at, self.trail[oldest]) > TRAIL_SPACING / 2.0 {
                return Some(self.trail[oldest]);
            }
            self.trail.pop();
        }
        sight.round_corner(at, *self.trail.last()?, self.radius)
    }

    fn excuse(&mut self) -> bool {
        self.excuses += 1;
        self.excuses <= MAX_EXCUSES
    }
}
