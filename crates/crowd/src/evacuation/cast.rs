//! Draws the people of a run from their groups.

use std::f64::consts::PI;

use geo::{BooleanOps, unary_union};
use rand::rngs::Xoshiro256PlusPlus;

use super::wayfinding::Wayfinding;
use crate::error::{Error, Result, check_range, check_size};
use crate::gpu::params::MARK_NOOK;
use crate::model::{Extremes, RADIUS_RANGE};
use crate::placement::{Ground, Occupancy};
use crate::plan::TOUCH;
use crate::setup::MAX_PEOPLE;
use crate::{Area, Group, Model, Participant, Placement, Plan, Point};

/// An area is full once this many tries in a row find no room.
const MAX_TRIES: usize = 20_000;
/// Places of a source that are checked for a way out.
const SOURCE_SAMPLES: usize = 32;
/// In m/s.
const MIN_SPEED: f64 = 0.1;
const PRE_MOVEMENT_RANGE: [f64; 2] = [0.0, Plan::MAX_TIME];

/// The groups, checked and ready to be drawn from.
pub(super) struct Cast<'a> {
    plan: &'a Plan,
    pub(super) groups: Vec<Group>,
    /// Where each group may be put.
    grounds: Vec<Ground>,
    speeds: [f64; 2],
    pub(super) extremes: Extremes,
    pub(super) count: usize,
}

pub(super) fn in_group(index: usize) -> impl Fn(Error) -> Error {
    move |error| Error::Group { number: index + 1, source: Box::new(error) }
}

impl<'a> Cast<'a> {
    pub(super) fn new(plan: &'a Plan, model: &Model, groups: &[Group]) -> Result<Self> {
        let count = groups.iter().map(Group::count).fold(0, usize::saturating_add);
        check_size("the number of people", count, MAX_PEOPLE)?;
        let speeds = [MIN_SPEED, model.max_speed()];
        let exits = unary_union(plan.exits.iter().map(|exit| &exit.region.area.polygons));
        let floor = plan.walkable().polygons.difference(&exits);
        let within = |area: &Area| Ground::new(&area.polygons.intersection(&floor));
        let ground = |group: &Group| {
            group.desired_speed.check("desired_speed", speeds)?;
            group.radius.check("radius", RADIUS_RANGE)?;
            group.pre_movement.check("pre_movement", PRE_MOVEMENT_RANGE)?;
            let (ground, bodies) = match &group.placement {
                Placement::At(_) => return Ok(Ground::new(&geo::MultiPolygon::empty())),
                Placement::Random { count, area } => {
                    (area.as_ref().map_or_else(|| Ground::new(&floor), within), *count)
                }
                Placement::Source { count, area, start, rate } => {
                    check_range("start", *start, [0.0, Plan::MAX_TIME])?;
                    check_range("rate", *rate, [(*count).max(1) as f64 / Plan::MAX_TIME, 1e6])?;
                    (within(area), 1)
                }
            };
            // Even the smallest bodies must fit, before any memory is spent on them.
            match ground.may_hold(bodies as f64 * PI * RADIUS_RANGE[0].powi(2)) {
                true => Ok(ground),
                false => Err(Error::NoRoom { count: group.count(), area: ground.size }),
            }
        };
        let grounds =
            groups.iter().enumerate().map(|(index, group)| ground(group).map_err(in_group(index)));
        let extremes = groups.iter().fold(Extremes::default(), |most, group| Extremes {
            desired_speed: most.desired_speed.max(group.desired_speed.highest(speeds[1])),
            radius: most.radius.max(group.radius.highest(RADIUS_RANGE[1])),
        });
        Ok(Self {
            plan,
            groups: groups.to_vec(),
            grounds: grounds.collect::<Result<_>>()?,
            speeds,
            extremes,
            count,
        })
    }

    /// Everybody, group after group, with a place for those who are there from the start.
    pub(super) fn draw(
        &self,
        ways: &Wayfinding,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<Vec<Participant>> {
        // Given positions go first, so that random ones keep clear of them.
        let mut order: Vec<usize> = (0..self.groups.len()).collect();
        order.sort_by_key(|&index| !matches!(self.groups[index].placement, Placement::At(_)));
        let (mut members, mut taken) = (vec![Vec::new(); order.len()], Occupancy::new());
        for index in order {
            let group = &self.groups[index];
            let person = |_| Participant {
                group: index,
                desired_speed: group.desired_speed.sample(random, self.speeds) as f32,
                radius: group.radius.sample(random, RADIUS_RANGE) as f32,
                pre_movement: group.pre_movement.sample(random, PRE_MOVEMENT_RANGE),
                due: 0.0,
                entry: None,
            };
            members[index] = (0..group.count()).map(person).collect();
            self.place(index, &mut members[index], ways, &mut taken, random)
                .map_err(in_group(index))?;
        }
        Ok(members.concat())
    }

    fn place(
        &self,
        group: usize,
        people: &mut [Participant],
        ways: &Wayfinding,
        taken: &mut Occupancy,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<()> {
        let (plan, ground, count) = (self.plan, &self.grounds[group], people.len());
        let full = || Error::NoRoom { count, area: ground.size };
        let mut places = Vec::new();
        match &self.groups[group].placement {
            Placement::At(positions) => {
                let outside: Vec<_> =
                    positions.iter().copied().filter(|&at| !plan.floor.holds(at, TOUCH)).collect();
                if !outside.is_empty() {
                    return Err(Error::Outside(plan.places(outside)));
                }
                let mut stacked = Vec::new();
                for (person, &at) in people.iter().zip(positions) {
                    // Measured positions overlap a little, but no centre lies in another body.
                    if taken.is_free(at, 0.0) {
                        taken.add(at, person.radius.into(), ())
                    } else {
                        stacked.push(at)
                    }
                }
                if !stacked.is_empty() {
                    return Err(Error::Stacked(plan.places(stacked)));
                }
                places.clone_from(positions);
            }
            Placement::Random { .. } => {
                if !ground.may_hold(
                    people.iter().map(|person| PI * f64::from(person.radius).powi(2)).sum(),
                ) {
                    return Err(full());
                }
                for person in people.iter() {
                    let at =
                        self.find_room(person, ways, taken, random, MAX_TRIES).ok_or_else(full)?;
                    taken.add(at, person.radius.into(), ());
                    places.push(at);
                }
            }
            Placement::Source { start, rate, .. } => {
                for (index, person) in people.iter_mut().enumerate() {
                    person.due = start + index as f64 / rate;
                }
                let Some(widest) = people.iter().max_by(|a, b| a.radius.total_cmp(&b.radius))
                else {
                    return Ok(());
                };
                let sample = |_| self.find_room(widest, ways, &Occupancy::new(), random, MAX_TRIES);
                let samples =
                    (0..SOURCE_SAMPLES).map(sample).collect::<Option<Vec<_>>>().ok_or_else(full)?;
                return ways.check_reach(plan, group, &samples, count);
            }
        }
        people.iter_mut().zip(&places).for_each(|(person, &at)| person.entry = Some((0.0, at)));
        ways.check_reach(plan, group, &places, count)
    }

    /// A random place in the person's area, clear of walls, nooks and other people.
    pub(super) fn find_room(
        &self,
        person: &Participant,
        ways: &Wayfinding,
        taken: &Occupancy,
        random: &mut Xoshiro256PlusPlus,
        tries: usize,
    ) -> Option<Point> {
        let radius = f64::from(person.radius);
        (0..tries).map(|_| self.grounds[person.group].sample(random)).find(|&at| {
            taken.is_free(at, radius)
                && self.plan.floor.holds(at, radius)
                && ways.first_guide(person.group, at).mark != MARK_NOOK
        })
    }
}
