//! Passages too narrow for two.
//!
//! In the collision-free speed model, whoever has the right of way creeps on against those who must
//! give way. That ends deadlocks where people could shuffle past each other. Where the walls leave
//! no room to, it would take one body through another, so the creeper is made to wait. The others
//! then back out, or the run stalls.

use geo::{Coord, Intersects, Line};
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::presence::Presence;
use crate::Plan;
use crate::gpu::params::Headway;
use crate::model::Kind;
use crate::plan::{TOUCH, foot, length};
use crate::routing::Routes;
use crate::setup::Rules;

/// Routes are opposed if the cosine between them is below this.
pub(super) const OPPOSED: f32 = -0.5;

pub(super) struct SingleFile {
    headway: Headway,
    /// The largest radius, in lattice units.
    radius: f32,
}

impl SingleFile {
    /// `None` for a model in which nobody creeps. `radius` is the largest, in lattice units.
    pub(super) fn new(rules: &Rules, radius: f32) -> Option<Self> {
        (rules.kind == Kind::CollisionFree).then_some(Self { headway: rules.law.headway, radius })
    }

    /// In m/s.
    fn creeping_speed(&self) -> f32 {
        self.headway.creep * self.headway.rate
    }

    /// The seconds that it takes to creep from touching somebody to their centre.
    pub(super) fn seconds_to_pass(&self, plan: &Plan) -> f64 {
        f64::from(2.0 * self.radius * self.headway.squeeze / self.creeping_speed())
            / plan.lattice().scale()
    }

    /// The slots of those who must wait until the next review.
    pub(super) fn blocked(
        &self,
        plan: &Plan,
        routes: &Routes,
        step: u32,
        present: &[Presence],
    ) -> Vec<usize> {
        let (lattice, Headway { squeeze, creep, .. }) = (plan.lattice(), self.headway);
        let metres = |units: f32| f64::from(units) / lattice.scale();
        // Two people need the distance that they keep, twice: between them, and to the walls.
        let too_narrow = |person: &Presence, radii: f32| {
            is_narrower(plan, lattice.point(person.at).into(), metres(2.0 * squeeze * radii))
        };
        let creepers = present.iter().enumerate().filter(|(_, person)| {
            person.intent.has_set_off(step)
                && person.velocity.dot(person.velocity).sqrt() < 1.02 * self.creeping_speed()
                && too_narrow(person, person.radius + self.radius)
        });
        let located =
            |(slot, person): (usize, &Presence)| GeomWithData::new(lattice.point(person.at), slot);
        let creepers = RTree::bulk_load(creepers.map(located).collect());
        if creepers.size() == 0 {
            return Vec::new();
        }

        let blocks = |other: &Presence, creeper: &Presence| {
            let ((route, remaining), (theirs, their_remaining)) =
                (creeper.way(routes), other.way(routes));
            let (to, radii) = (other.at - creeper.at, creeper.radius + other.radius);
            let must_give_way = !other.intent.has_set_off(step + 1)
                || route.dot(theirs) < OPPOSED && remaining <= their_remaining;
            must_give_way
                && to.dot(route) > 0.0
                && to.dot(to).sqrt() < squeeze * radii + creep
                && too_narrow(creeper, radii)
        };
        let reach = metres(2.0 * squeeze * self.radius + creep);
        let blocked_by = |other| {
            let Presence { at, .. } = other;
            let near = creepers.locate_within_distance(lattice.point(at), reach * reach);
            near.map(|creeper| creeper.data).filter(move |&slot| blocks(&other, &present[slot]))
        };
        present.iter().copied().flat_map(blocked_by).collect()
    }
}

/// Whether a line from the nearest wall through `at` meets another within `width` metres.
fn is_narrower(plan: &Plan, at: Coord, width: f64) -> bool {
    let Some(wall) = plan.floor.nearest_edge(at.into()) else { return false };
    let start = foot(wall, at);
    let clearance = length(at - start).max(TOUCH);
    let across = Line::new(at, start + (at - start) * (width / clearance));
    2.0 * clearance < width
        && plan.floor.outline_along(across, TOUCH).any(|other| other.intersects(&across))
}
