//! The crate's tests. Each body runs on the CPU and, when asked for, on a GPU.

#[cfg(feature = "cli")]
mod cli;
mod collision_free;
mod device;
mod ensembles;
mod evacuation;
mod exits;
mod forces;
mod input;
mod oracle;
mod passages;
mod routes;
mod walls;

use crowd::{
    Area, Backend, Error, Evacuation, Group, Model, Outcome, Person, Placement, Plan, Point,
    Simulation, State,
};
use oracle::Floor;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

fn plan(floor: &Floor) -> Plan {
    Plan::new(floor.wkt().parse().unwrap()).unwrap()
}

fn rectangle(low: Point, high: Point) -> Area {
    Area::rectangle(low, high).unwrap()
}

fn standing(positions: &[Point]) -> Group {
    Group::new(Placement::At(positions.to_vec()))
}

fn scattered(count: usize, low: Point, high: Point) -> Group {
    Group::new(Placement::Random { count, area: Some(rectangle(low, high)) })
}

/// With the default model, from seed zero.
fn evacuate(backend: &Backend, plan: &Plan, groups: &[Group]) -> Result<Outcome, Error> {
    Evacuation::new(plan, Model::default(), groups, None)?.run(backend, 0)
}

/// A room of 8 by 5 m whose door, in a wall 0.2 m thick, leads to a lobby with an exit.
fn room_with_door(width: f64) -> Plan {
    let (low, high) = (2.5 - width / 2.0, 2.5 + width / 2.0);
    let lower = [[0.0, 0.0], [8.0, 0.0], [8.0, low], [8.2, low], [8.2, 0.0], [12.0, 0.0]];
    let upper = [[12.0, 5.0], [8.2, 5.0], [8.2, high], [8.0, high], [8.0, 5.0], [0.0, 5.0]];
    let mut plan = plan(&Floor(vec![[lower, upper].concat()]));
    plan.add_exit("lobby", &rectangle([8.7, 0.0], [12.0, 5.0])).unwrap();
    plan.add_line("door", [8.1, 0.0], [8.1, 5.0]).unwrap();
    plan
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
    model: impl Into<Model>,
    people: &[Person],
    steps: u32,
) -> Vec<State> {
    let mut simulation = Simulation::new(backend, plan, model, people).unwrap();
    simulation.advance(steps).unwrap();
    simulation.present().unwrap()
}
