//! Changing floors.

use std::collections::BTreeMap;

use super::presence::Presence;
use super::single_file::OPPOSED;
use crate::Plan;
use crate::gpu::params::Vector;
use crate::placement::Occupancy;
use crate::plan::TOUCH;
use crate::routing::Routes;

/// Moves those in `slots` from their landings to the next floor if there is room.
///
/// Those who come the other way do not take up that room. They cannot see who waits for them to
/// step aside, so neither would ever go.
pub(super) fn change_floors(
    plan: &Plan,
    routes: &Routes,
    slots: &[usize],
    present: &mut [Presence],
) {
    let lattice = plan.lattice();
    // In whole metres along x.
    let shift_of = |person: &Presence| {
        let centre = routes.tiles.centre(routes.tiles.square_at(person.at)?).into();
        let [x, y] = lattice.point(person.at);
        let distance = |at| routes.guide(person.intent.field(), at).distance;
        let stairs = plan.stairs.iter().filter(|stair| stair.landing.touches(centre));
        stairs.map(|stair| stair.shift as i32).find(|&shift| {
            let next = [x + f64::from(shift), y];
            distance(lattice.spot(next)) < distance(person.at) && plan.floor.holds(next, TOUCH)
        })
    };
    let shifts: BTreeMap<usize, i32> =
        slots.iter().filter_map(|&slot| Some((slot, shift_of(&present[slot])?))).collect();
    // Each body has its route's direction, and the shift that it waits to make.
    let mut taken = Occupancy::new();
    for (slot, person) in present.iter().enumerate() {
        let (centre, radius) = person.body(&lattice);
        taken.add(centre, radius, (person.way(routes).0, shifts.get(&slot).copied()));
    }
    for (slot, shift) in shifts {
        let ([x, y], radius) = present[slot].body(&lattice);
        let next = [x + f64::from(shift), y];
        let arrival = Presence { at: lattice.spot(next), ..present[slot] };
        let route = arrival.way(routes).0;
        let is_oncoming = |&(theirs, waits_for): &(Vector, Option<i32>)| {
            route.dot(theirs) < OPPOSED || waits_for == Some(-shift)
        };
        if taken.touched(next, radius).all(is_oncoming) {
            taken.add(next, radius, (route, None));
            present[slot] = arrival;
        }
    }
}
