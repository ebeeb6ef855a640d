//! Walls hold, hide people from each other, and act the same however they are drawn.

use crowd::{Backend, CollisionFreeSpeed, Model, Person, Simulation, SocialForce};

use crate::forces::furnished;
use crate::oracle::{Floor, distance};
use crate::{after, plan, scatter};

/// Follows every move, and gives the least distance from a wall at the end.
fn press(
    backend: &Backend,
    floor: &Floor,
    model: impl Into<Model>,
    people: &[Person],
    steps: u32,
) -> f64 {
    let mut simulation = Simulation::new(backend, &plan(floor), model, people).unwrap();
    let mut before = simulation.present().unwrap();
    for _ in 0..steps {
        simulation.advance(1).unwrap();
        let now = simulation.present().unwrap();
        assert_eq!(now.len(), people.len());
        for (from, to) in before.iter().zip(&now) {
            assert!(floor.contains(to.position) && !floor.separates(from.position, to.position));
        }
        before = now;
    }
    before.iter().map(|state| floor.clearance(state.position)).fold(f64::INFINITY, f64::min)
}

gpu_core::backend_tests! {
    fn a_large_crowd_pressing_on_a_closed_room_stays_in(backend) {
        let floor = Floor::room([0.0, 0.0], [14.0, 14.0]);
        let mut people = scatter(&floor, [[0.0, 0.0], [14.0, 14.0]], 400, 1);
        people.iter_mut().for_each(|person| person.goal = [30.0, 9.0]);
        let model = SocialForce { time_step: 0.05, ..Default::default() };
        assert!(press(backend, &floor, model, &people, 400) < 0.3);
        let rough = SocialForce { contact: 1.2e5, friction: 2.4e5, ..model };
        assert!(press(backend, &floor, rough, &people, 400) < 0.3);
        for time_step in [0.01, 0.05] {
            let model = CollisionFreeSpeed { time_step, ..Default::default() };
            assert!(press(backend, &floor, model, &people, 400) < 0.3);
        }
    }

    fn walls_hold_without_any_repulsion(backend) {
        let (floor, bounds) = furnished([500_000.0, 5_000_000.0]);
        let mut people = scatter(&floor, bounds, 100, 2);
        people.iter_mut().for_each(|person| person.desired_speed = 10.0);
        let model = SocialForce { time_step: 0.05, max_speed: 10.0, wall_strength: 0.0, ..Default::default() };
        assert!(press(backend, &floor, model, &people, 50) < 0.01);
    }

    fn nobody_slips_through_a_corner(backend) {
        let floor = Floor::room([0.0, 0.0], [8.0, 8.0]).with_block([3.0, 3.0], [4.0, 4.0]);
        // Straight at an inner corner, at an outer corner, and along the line of a wall.
        let people = [([7.0, 7.0], [9.0, 9.0]), ([2.0, 2.0], [5.0, 5.0]), ([5.0, 3.0], [0.0, 3.0])];
        let people = people.map(|(at, goal)| Person::new(at, goal));
        let model = SocialForce { time_step: 0.05, wall_strength: 0.0, strength: 0.0, ..Default::default() };
        press(backend, &floor, model, &people, 50);
        let end = after(backend, &plan(&floor), model, &people, 50);
        for (state, corner) in end.iter().zip([[8.0, 8.0], [3.0, 3.0], [4.0, 3.0]]) {
            assert!(distance(state.position, corner) < 0.02, "{state:?}");
        }
    }

    fn people_do_not_feel_each_other_through_a_wall(backend) {
        // The second wall has more pieces than a person's mask of screens has bits.
        for pieces in [1, 400] {
            let mut floor = Floor::room([0.0, 0.0], [8.0, 8.0]);
            let face = (0..=pieces).map(|i| [4.0, 1.0 + 6.0 * f64::from(i) / f64::from(pieces)]);
            floor.0.push(face.chain([[4.02, 7.0], [4.02, 1.0]]).collect());
            let people = [Person::new([3.7, 4.0], [7.0, 4.0]), Person::new([4.3, 4.1], [0.0, 4.0])];
            for model in [Model::default(), Model::SocialForce(SocialForce::default())] {
                let run = |people| after(backend, &plan(&floor), model, people, 10)[0];
                assert_eq!(run(&people), run(&people[..1]));
            }
        }
    }

    fn extra_vertices_do_not_strengthen_a_wall(backend) {
        let plain = Floor::room([0.0, 0.0], [4.0, 4.0]);
        let mut fine = Floor::room([0.0, 0.0], [4.0, 4.0]);
        fine.0[0].splice(1..1, (1..32).map(|i| [f64::from(i) / 8.0, 0.0]));
        let walker = [Person::new([2.0, 0.3], [3.5, -1.0])];
        let [a, b] = [plain, fine].map(|floor| after(backend, &plan(&floor), SocialForce::default(), &walker, 30)[0]);
        assert!(distance(a.position, b.position) < 1e-5, "{a:?} {b:?}");
    }
}
