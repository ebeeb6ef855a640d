//! The crate's tests. Each body runs on the CPU and, when asked for, on a GPU.

#[cfg(feature = "cli")]
mod cli;
mod device;
mod evacuation;
mod forces;
mod input;
mod oracle;
mod walls;

use crowd::{Area, Backend, Person, Plan, Point, Simulation, SocialForce, State};
use oracle::Floor;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

fn plan(floor: &Floor) -> Plan {
    Plan::new(floor.wkt().parse().unwrap()).unwrap()
}

fn rectangle(low: Point, high: Point) -> Area {
    Floor::room(low, high).wkt().parse().unwrap()
}

/// People of mixed size and speed in the box from `low` to `high`, with goals around it.
fn scatter(floor: &Floor, [low, high]: [Point; 2], count: usize, seed: u64) -> Vec<Person> {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut people: Vec<Person> = Vec::new();
    while people.len() < count {
        let position = [0, 1].map(|axis| random.random_range(low[axis]..high[axis]));
        let apart = |other: &Person| oracle::distance(other.position, position) > 0.45;
        if floor.contains(position) && floor.clearance(position) > 0.2 && people.iter().all(apart) {
            people.push(Person {
                position,
                goal: [0, 1].map(|axis| random.random_range(low[axis] - 3.0..high[axis] + 3.0)),
                velocity: [0, 1].map(|_| random.random_range(-1.0..1.0)),
                radius: random.random_range(0.15..0.25),
                desired_speed: random.random_range(0.5..2.0),
            });
        }
    }
    people
}

fn after(
    backend: &Backend,
    plan: &Plan,
    model: &SocialForce,
    people: &[Person],
    steps: u32,
) -> Vec<State> {
    let mut simulation = Simulation::new(backend, plan, model, people).unwrap();
    simulation.advance(steps).unwrap();
    simulation.present().unwrap()
}
