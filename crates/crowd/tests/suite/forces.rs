//! Motion against the oracle, and against what can be worked out by hand.

use crowd::{Backend, Person, Point, Simulation, SocialForce};

use crate::oracle::{self, Floor, distance};
use crate::{after, plan, scatter};

/// A room with a thin partition, a pillar and a slanted wall, moved to `origin`.
pub(crate) fn furnished(origin: Point) -> (Floor, [Point; 2]) {
    let outline = vec![[0.0, 0.0], [10.0, 0.0], [10.0, 5.0], [7.0, 8.0], [0.0, 8.0]];
    let mut floor =
        Floor(vec![outline]).with_block([3.0, 1.0], [3.05, 6.0]).with_block([6.0, 3.0], [6.3, 3.3]);
    let shift = |[x, y]: Point| [x + origin[0], y + origin[1]];
    floor.0.iter_mut().flatten().for_each(|vertex| *vertex = shift(*vertex));
    (floor, [origin, shift([10.0, 8.0])])
}

/// The largest distance from the oracle's position after 20 steps.
fn error(backend: &Backend, floor: &Floor, model: &SocialForce, people: &[Person]) -> f64 {
    let mut expected = people.to_vec();
    for _ in 0..20 {
        expected = (0..people.len()).map(|i| oracle::next(floor, model, &expected, i)).collect();
    }
    let found = after(backend, &plan(floor), *model, people, 20);
    assert_eq!(found.len(), people.len());
    found.iter().zip(expected).map(|(a, b)| distance(a.position, b.position)).fold(0.0, f64::max)
}

gpu_core::backend_tests! {
    fn twenty_steps_match_the_oracle(backend) {
        for (seed, origin, count) in [(1, [0.0, 0.0], 170), (2, [395_000.3, 5_268_000.7], 60)] {
            let (floor, bounds) = furnished(origin);
            let people = scatter(&floor, bounds, count, seed);
            let error = error(backend, &floor, &SocialForce::default(), &people);
            assert!(error < 5e-5, "seed {seed}: {error}");
        }
    }

    fn other_parameters_match_the_oracle(backend) {
        let soft = SocialForce {
            time_step: 0.005,
            mass: 60.0,
            relaxation_time: 0.3,
            strength: 100.0,
            range: 0.25,
            wall_strength: 900.0,
            wall_range: 0.05,
            max_acceleration: 8.0,
            max_speed: 2.0,
            ..Default::default()
        };
        let (floor, bounds) = furnished([-2000.0, -600.0]);
        let error = error(backend, &floor, &soft, &scatter(&floor, bounds, 80, 3));
        assert!(error < 5e-5, "{error}");
    }

    fn contact_and_friction_match_the_oracle(backend) {
        let model = SocialForce { time_step: 0.001, contact: 1.2e5, friction: 2.4e5, max_acceleration: 1000.0, ..Default::default() };
        let (floor, bounds) = furnished([0.0, 0.0]);
        let mut people = scatter(&floor, bounds, 120, 9);
        people.iter_mut().for_each(|person| person.radius += 0.04);
        let error = error(backend, &floor, &model, &people);
        assert!(error < 2e-5, "{error}");
        let [rough, smooth] = [model, SocialForce { friction: 0.0, ..model }].map(|model| after(backend, &plan(&floor), model, &people, 20));
        assert!(rough.iter().zip(smooth).any(|(a, b)| distance(a.position, b.position) > 1e-3));
    }

    /// The plan has far more cells than the tables, so distant places share them.
    fn a_plan_kilometres_wide_matches_the_oracle(backend) {
        let outline = vec![[0.0, 0.0], [15_000.0, 40.0], [15_000.0, 900.0], [0.0, 900.0]];
        let floor = Floor(vec![outline]);
        let mut people = scatter(&floor, [[14_994.0, 40.0], [15_000.0, 46.0]], 60, 4);
        people.extend(scatter(&floor, [[7000.0, 18.0], [7002.0, 60.0]], 90, 5));
        let error = error(backend, &floor, &SocialForce::default(), &people);
        assert!(error < 3e-4, "{error}");
    }

    /// With a long range and the top speed, a neighbour missed between sorts would show.
    fn neighbours_are_found_between_sorts(backend) {
        let model = SocialForce { strength: 1e5, max_acceleration: 1000.0, ..Default::default() };
        let model = SocialForce { mass: 10.0, range: 0.1, max_speed: 2.5, ..model };
        let floor = Floor::room([0.0, 0.0], [60.0, 60.0]);
        let runner = |position: Point, sign: f32| Person {
            velocity: [0.0, 2.5 * sign],
            desired_speed: 2.5,
            radius: 0.5,
            ..Person::new(position, [position[0], 30.0 + 100.0 * f64::from(sign)])
        };
        let pair = |i: i32| {
            let (x, y) = (3.0 + 3.0 * f64::from(i), 28.0 + 0.13 * f64::from(i));
            [runner([x, y], 1.0), runner([x + 0.1, y + 2.013], -1.0)]
        };
        let people: Vec<Person> = (0..16).flat_map(pair).collect();
        let error = error(backend, &floor, &model, &people);
        assert!(error < 2e-4, "{error}");
    }

    fn a_lone_walker_relaxes_to_the_desired_speed(backend) {
        let walker = Person::new([2.0, 5.6e6 + 5.0], [90.0, 5.6e6 + 5.0]);
        let plan = plan(&Floor::room([0.0, 5.6e6], [100.0, 5.6e6 + 10.0]));
        let state = after(backend, &plan, SocialForce::default(), &[walker], 100)[0];
        // Each step closes dt / τ = 2% of the gap to 1.34 m/s.
        let gap = 0.98_f64.powi(100);
        assert!((f64::from(state.velocity[0]) - 1.34 * (1.0 - gap)).abs() < 1e-5);
        assert!((state.position[0] - 2.0 - 1.34 * (1.0 - 0.49 * (1.0 - gap))).abs() < 2e-5);
    }

    fn the_one_shot_step_updates_the_callers_array(backend) {
        let (floor, bounds) = furnished([0.0, 0.0]);
        let (model, start) = (SocialForce::default(), scatter(&floor, bounds, 100, 6));
        let mut people = start.clone();
        assert!(crowd::step(backend, &plan(&floor), model, &mut people).unwrap().is_empty());
        for (index, found) in people.iter().enumerate() {
            let expected = oracle::next(&floor, &model, &start, index);
            assert!(distance(found.position, expected.position) < 2e-6);
            assert!((0..2).all(|k| (found.velocity[k] - expected.velocity[k]).abs() < 1e-5));
            assert_eq!((found.goal, found.radius), (expected.goal, expected.radius));
        }
    }

    fn runs_repeat_bit_for_bit_however_they_are_divided(backend) {
        let (floor, bounds) = furnished([0.0, 0.0]);
        let (plan, model, people) = (plan(&floor), SocialForce::default(), scatter(&floor, bounds, 170, 7));
        let mut divided = Simulation::new(backend, &plan, model, &people).unwrap();
        [1, 0, 12, 30, 2, 15].into_iter().for_each(|steps| divided.advance(steps).unwrap());
        assert_eq!(divided.present().unwrap(), after(backend, &plan, model, &people, 60));
    }

    fn new_goals_turn_people_round(backend) {
        let plan = plan(&Floor::room([0.0, 0.0], [20.0, 20.0]));
        let people = [[10.0, 15.0], [10.0, 5.0]].map(|at| Person::new(at, at));
        let mut simulation = Simulation::new(backend, &plan, SocialForce::default(), &people).unwrap();
        simulation.advance(4).unwrap();
        simulation.set_goals(&[[0.0, 15.0], [20.0, 5.0]]).unwrap();
        simulation.advance(30).unwrap();
        let states = simulation.present().unwrap();
        assert!(states[0].velocity[0] < -0.5 && states[1].velocity[0] > 0.5, "{states:?}");
        assert!(simulation.set_goals(&[[0.0, 0.0]]).is_err());
    }

    fn an_empty_crowd_steps(backend) {
        let plan = plan(&Floor::room([0.0, 0.0], [5.0, 5.0]));
        assert_eq!(after(backend, &plan, SocialForce::default(), &[], 12), []);
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let floor = Floor::room([0.0, 0.0], [30.0, 30.0]);
    let people = scatter(&floor, [[0.0, 0.0], [30.0, 30.0]], 2000, 8);
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| after(&Backend::cpu(), &plan(&floor), SocialForce::default(), &people, 300))
    });
    assert_eq!(one, five);
}
