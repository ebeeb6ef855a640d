//! People as the host sees them at a review.

use crate::Point;
use crate::gpu::params::{GUIDE_UNIT, Intent, Spot, Vector};
use crate::lattice::Lattice;
use crate::routing::Routes;
use crate::setup::Crowd;

/// Somebody in the plan.
#[derive(Clone, Copy)]
pub(super) struct Presence {
    pub(super) at: Spot,
    pub(super) velocity: Vector,
    pub(super) radius: f32,
    pub(super) intent: Intent,
}

impl Presence {
    /// Those of each run who have not left, then the leavers of all runs, each in their order.
    pub(super) fn by_run(crowd: &Crowd, people_each: usize, runs: usize) -> Vec<Vec<Self>> {
        let mut lists = vec![Vec::new(); runs + 1];
        for (slot, &at) in crowd.spots.iter().enumerate().filter(|(_, at)| !at.is_gone()) {
            let (velocity, radius, intent) =
                (crowd.velocities[slot], crowd.radii[slot], crowd.intents[slot]);
            let list = if intent.is_leaver() { runs } else { intent.id as usize / people_each };
            lists[list].push(Self { at, velocity, radius, intent });
        }
        lists
    }

    pub(super) fn together(lists: &[Vec<Self>]) -> Crowd {
        let mut crowd = Crowd::default();
        lists.iter().for_each(|present| Self::append(present, &mut crowd));
        crowd
    }

    /// The centre and the radius, in metres.
    pub(super) fn body(&self, lattice: &Lattice) -> (Point, f64) {
        (lattice.point(self.at), f64::from(self.radius) / lattice.scale())
    }

    /// The direction of their route, which is zero on a landing, and the way that remains.
    pub(super) fn way(&self, routes: &Routes) -> (Vector, f32) {
        let guide = routes.guide(self.intent.field(), self.at);
        (Vector { x: guide.x.into(), y: guide.y.into() } * GUIDE_UNIT.recip(), guide.distance)
    }

    pub(super) fn append(present: &[Self], crowd: &mut Crowd) {
        crowd.spots.extend(present.iter().map(|person| person.at));
        crowd.velocities.extend(present.iter().map(|person| person.velocity));
        crowd.radii.extend(present.iter().map(|person| person.radius));
        crowd.intents.extend(present.iter().map(|person| person.intent));
    }
}
