//! Social force steps, with sorting and the wall guard, from shuffled order; and whole evacuations.

mod building;
mod jobs;
#[path = "../../crates/crowd/tests/suite/oracle.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod oracle;
mod workload;

use crowd::{Person, Plan, Simulation, SocialForce};
use oracle::Floor;
use rayon::prelude::*;
use workload::{CASES, PILLAR, STEPS, WARM_UP, Workload};

/// How many people are checked against all others: spread evenly, and again next to pillars.
const SAMPLES: usize = 32;

fn main() {
    let mut suite = benches::Suite::from_args();
    for (name, count, density, pillars) in CASES {
        suite.case(name, |case| {
            let Workload { side, pillars, people } = Workload::new(count, density, pillars);
            let floor = pillars.iter().fold(Floor::room([0.0; 2], [side; 2]), |floor, &corner| {
                floor.with_block(corner, corner.map(|low| low + PILLAR))
            });
            let plan = Plan::new(floor.wkt().parse().unwrap()).unwrap();
            let people: Vec<_> =
                people.into_iter().map(|[at, goal]| Person::new(at, goal)).collect();
            let (backend, model) = (case.backend(), SocialForce::default());
            let warm = || {
                let mut simulation = Simulation::new(&backend, &plan, model, &people).unwrap();
                simulation.advance(WARM_UP).unwrap();
                simulation
            };
            check(warm(), &floor, &pillars, &people);
            case.time_steps(STEPS, warm, |simulation| simulation.advance(STEPS).unwrap());
        });
    }
    building::cases(&mut suite);
    jobs::cases(&mut suite);
}

/// Compares the last of the timed steps with the oracle.
fn check(mut simulation: Simulation, floor: &Floor, pillars: &[[f64; 2]], people: &[Person]) {
    let mut after = |steps| -> Vec<Person> {
        simulation.advance(steps).unwrap();
        let states = simulation.present().unwrap().into_par_iter();
        states
            .map(|now| Person { position: now.position, velocity: now.velocity, ..people[now.id] })
            .collect()
    };
    let (before, found) = (after(STEPS - 1), after(1));
    assert_eq!(found.len(), people.len());
    let beside = |&pillar| before.iter().position(|p| oracle::distance(p.position, pillar) < 0.6);
    let mut samples: Vec<usize> = (0..people.len()).step_by(people.len() / SAMPLES).collect();
    samples.par_extend(pillars.par_iter().take(SAMPLES).filter_map(beside));
    samples.into_par_iter().for_each(|index| {
        let (expected, found) =
            (oracle::next(floor, &SocialForce::default(), &before, index), found[index]);
        let close =
            (0..2).all(|axis| (found.velocity[axis] - expected.velocity[axis]).abs() < 1e-5);
        assert!(
            close && oracle::distance(found.position, expected.position) < 2e-6,
            "{found:?} {expected:?}"
        );
    });
}
