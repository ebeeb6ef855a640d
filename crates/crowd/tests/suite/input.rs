//! Geometry, people and groups: what is read, and what is refused.

use std::assert_matches;

use crowd::{
    Area, Backend, Distribution, Error, Evacuation, Group, Model, Participant, Person, Placement,
    Plan, Preset, Simulation, SocialForce,
};

use crate::forces::furnished;
use crate::oracle::{Floor, distance};
use crate::{plan, rectangle, room_with_door, standing};

fn draw(plan: &Plan, groups: &[Group], seed: u64) -> Result<Vec<Participant>, Error> {
    Evacuation::new(plan, Model::default(), groups, None)?.people(seed)
}

/// The error with its causes.
fn message<T>(result: Result<T, Error>) -> String {
    let error = result.err().expect("this should be refused");
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

#[test]
fn wkt_is_read_as_it_comes() {
    for text in [
        "POLYGON ((0 0, 4 0, 4 3, 0 3, 0 0))",
        "\r\n polygon((0 0,0 3,0 3,4 3,4 0))\r\n",
        "POLYGON Z ((0 0 1, 4e0 0 1, +4 3. 1, 0 3 1, 0 0 1))",
        "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0), (1 1, 3 1, 3 3, 1 3, 1 1))",
        "MULTIPOLYGON (((0 0, 3 0, 3 3, 0 3, 0 0)), ((2 0, 2 3, 4 3, 4 0, 2 0)))",
        "GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POLYGON ((0 0, 2 0, 2 3, 0 3, 0 0))), \
         GEOMETRYCOLLECTION (POLYGON ((2 0, 4 0, 4 3, 2 3, 2 0)), POLYGON EMPTY), \
         GEOMETRYCOLLECTION EMPTY)",
    ] {
        assert!((text.parse::<Area>().unwrap().size() - 12.0).abs() < 1e-6, "{text}");
    }
}

#[test]
fn bad_wkt_is_refused_with_its_cause() {
    let square = "(0 0, 9 0, 9 9, 0 9, 0 0)";
    for (text, cause) in [
        (String::new(), "not a WKT"),
        ("POLYGON EMPTY".into(), "is empty"),
        ("LINESTRING (0 0, 1 1)".into(), "points or lines"),
        ("POLYGON ((0 0,\n 4 0, 4 3x, 0 0))".into(), "line 2, column 9"),
        ("POLYGON ((0 0, 1e999 0, 4 3, 0 0))".into(), "at most 1e9"),
        ("POLYGON ((0 0, 4,5 0, 4 3, 0 0))".into(), "decimal points"),
        (format!("POLYGON ({square}"), "bracket is missing"),
        (format!("POLYGON ({square})\nPOLYGON ({square})"), "line 2, column 1: text follows"),
        ("GEOMETRYCOLLECTION (".repeat(100_000), "nest over 32"),
        ("POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))".into(), "(2, 2): two edges cross"),
        ("POLYGON ((0 0, 4 0, 4 5, 4 2, 0 2, 0 0))".into(), "lie on each other"),
        ("POLYGON ((1 1, 1 1, 1 1, 1 1))".into(), "fewer than three"),
        (format!("POLYGON ({square}, (20 0, 21 0, 21 1, 20 0))"), "hole outside"),
        (
            format!(
                "GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POLYGON ({square}, (1 1, 2 1, 2 2, 1 1))), \
                 GEOMETRYCOLLECTION (POLYGON ({square})))"
            ),
            "covers an obstacle",
        ),
    ] {
        let message = message(text.parse::<Area>());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn bad_plans_are_refused() {
    assert!(message(Plan::new(rectangle([0.0, 0.0], [50_000.0, 9000.0]))).contains("in metres?"));
    assert!(message(Plan::new(rectangle([13.4, 52.5], [13.401, 52.501]))).contains("degrees"));
    let mut plan = plan(&Floor::room([0.0, 0.0], [5.0, 5.0]));
    assert!(
        message(plan.add_exit("a", &rectangle([5.0, 0.0], [6.0, 5.0]))).contains("`a` does not")
    );
    plan.add_exit("a", &rectangle([4.0, 0.0], [6.0, 5.0])).unwrap();
    assert!(message(plan.add_exit("a", &rectangle([0.0, 0.0], [1.0, 1.0]))).contains("twice"));
    for (from, to) in [([1.0, 1.0], [1.0, 1.0]), ([20.0, 0.0], [20.0, 5.0])] {
        assert!(message(plan.add_line("b", from, to)).contains("`b` does not"));
    }
    assert!(message(plan.add_line("b", [f64::NAN, 0.0], [1.0, 1.0])).contains("NaN"));
}

#[test]
fn bad_people_and_parameters_are_refused() {
    let (plan, model) = (plan(&furnished([0.0, 0.0]).0), SocialForce::default());
    let start =
        |model, people: &[Person]| message(Simulation::new(&Backend::cpu(), &plan, model, people));
    let at = |position| Person::new(position, [0.0, 0.0]);
    let good = at([1.0, 1.0]);
    for (bad, cause) in [
        (at([6.1, 3.1]), "on a wall: 1 person at (6.10, 3.10)"),
        (at([0.0, 1.0]), "on a wall"),
        (at([f64::NAN, 1.0]), "(NaN, 1.00)"),
        (good, "on top of somebody else: 1 person at (1.00, 1.00)"),
        (Person { radius: 20.0, ..good }, "index 1: radius is 20"),
        (Person { desired_speed: 3.0, ..good }, "between 0 and 2.5"),
        (Person { velocity: [f32::NAN, 0.0], ..good }, "velocity is NaN"),
        (Person { goal: [f64::INFINITY, 0.0], ..good }, "goal is inf"),
    ] {
        let message = start(model, &[good, bad]);
        assert!(message.contains(cause), "{message}");
    }
    let heap: Vec<_> = (0..50).map(|i| at([1.0 + f64::from(i) * 1e-3, 1.0])).collect();
    assert!(start(model, &heap).contains("on top of"));
    assert!(start(SocialForce { time_step: 0.1, ..model }, &[good]).contains("time_step is 0.1"));
}

#[test]
fn groups_are_placed_clear_of_walls_exits_and_each_other() {
    let (floor, _) = furnished([0.0, 0.0]);
    let mut plan = plan(&floor);
    plan.add_exit("west", &rectangle([0.0, 0.0], [1.0, 8.0])).unwrap();
    let mut mixed = Group::new(Placement::Random { count: 100, area: None });
    mixed.radius = Distribution::Uniform { min: 0.15, max: 0.3 };
    let area = Some(rectangle([7.0, -5.0], [20.0, 4.0]));
    let corner = Group::new(Placement::Random { count: 15, area });
    let groups = [corner, mixed, Group::new(Placement::At(vec![[8.0, 2.0]]))];
    for seed in 0..10 {
        let drawn = draw(&plan, &groups, seed).unwrap();
        let body = |person: &Participant| Person {
            radius: person.radius,
            ..Person::new(person.entry.unwrap().1, [0.0; 2])
        };
        let people: Vec<_> = drawn.iter().map(body).collect();
        assert_eq!((people.len(), people[115].position), (116, [8.0, 2.0]));
        assert!(people[..15].iter().all(|p| p.position[0] >= 7.0 && p.position[1] <= 4.0));
        for (index, &Person { position, radius, .. }) in people.iter().enumerate() {
            assert!(floor.contains(position) && position[0] >= 1.0);
            assert!(floor.clearance(position) >= radius.into());
            let clear =
                |p: &Person| distance(p.position, position) > f64::from(p.radius + radius) - 1e-6;
            assert!(people[..index].iter().all(clear));
        }
        assert_eq!(drawn, draw(&plan, &groups, seed).unwrap());
        assert_ne!(drawn, draw(&plan, &groups, seed + 1).unwrap());
    }
    for count in [400, 90_000_000] {
        let crush = [Group::new(Placement::Random { count, area: None })];
        let message = message(draw(&plan, &crush, 0));
        assert!(message.starts_with(&format!("group 1: {count} people do not fit")), "{message}");
    }
}

#[test]
fn quantities_follow_their_distribution() {
    let mut plan = plan(&Floor::room([0.0, 0.0], [100.0, 100.0]));
    plan.add_exit("corner", &rectangle([0.0, 0.0], [1.0, 1.0])).unwrap();
    let mut groups = [(); 2].map(|()| Group::new(Placement::Random { count: 5000, area: None }));
    groups[0].desired_speed = Distribution::Normal { mean: 1.34, sd: 0.26 };
    groups[0].pre_movement = Distribution::LogNormal { median: 30.0, sigma: 0.5 };
    groups[1].desired_speed = Distribution::Preset(Preset::Imo);
    let people = draw(&plan, &groups, 0).unwrap();
    let mean =
        |of: &dyn Fn(&Participant) -> f64| people[..5000].iter().map(of).sum::<f64>() / 5000.0;
    assert!((mean(&|p| p.desired_speed.into()) - 1.34).abs() < 0.015);
    assert!((mean(&|p| (f64::from(p.desired_speed) - 1.34).powi(2)).sqrt() - 0.26).abs() < 0.015);
    assert!((mean(&|p| p.entry.unwrap().1[0]) - 50.0).abs() < 1.5);
    assert!((mean(&|p| p.pre_movement.ln()) - 30.0_f64.ln()).abs() < 0.03);
    // 0.07 (1.24 + 0.95 + 1.48 + 1.30) + 0.16 (0.75 + 1.12) + 0.1 (0.57 + 0.49 + 0.85 + 0.73)
    let passengers = || people[5000..].iter().map(|person| f64::from(person.desired_speed));
    assert!((passengers().sum::<f64>() / 5000.0 - 0.9111).abs() < 0.015);
    assert!(passengers().all(|speed| (0.3675..=1.85).contains(&speed)));
}

#[test]
fn bad_evacuations_name_the_item() {
    let refusal = |plan: &Plan, group| message(draw(plan, &[group], 0));
    let door = room_with_door(1.0);
    assert!(
        refusal(&door, standing(&[[8.1, 1.0]])).ends_with("on a wall: 1 person at (8.10, 1.00)")
    );
    assert!(
        refusal(&door, standing(&[[2.0, 1.0], [2.1, 1.0]]))
            .ends_with("else: 1 person at (2.10, 1.00)")
    );
    assert!(
        refusal(&room_with_door(0.25), standing(&[[2.0, 1.0]]))
            .ends_with("exit `lobby` for 1 person at (2.00, 1.00)")
    );
    let mut lost = standing(&[[2.0, 1.0]]);
    lost.via = vec!["bar".into()];
    assert_eq!(refusal(&door, lost), "group 1: there is no waypoint named `bar`");
    let mut centimetres = plan(&Floor::room([0.0, 0.0], [800.0, 500.0]));
    centimetres.add_exit("east", &rectangle([700.0, 0.0], [800.0, 100.0])).unwrap();
    assert!(refusal(&centimetres, standing(&[[2.0, 1.0]])).ends_with("in metres?"));
    let tight = Evacuation::new(&door, Model::default(), &[standing(&[[2.0, 1.0]])], Some(1000));
    assert_matches!(tight.err(), Some(Error::Backend(crowd::gpu_core::Error::OutOfMemory(_))));
}

#[test]
fn a_source_of_one_is_checked_all_over_its_area() {
    let rooms = "MULTIPOLYGON (((0 0, 6 0, 6 6, 0 6, 0 0)), ((7 0, 13 0, 13 6, 7 6, 7 0)))";
    let mut plan = Plan::new(rooms.parse().unwrap()).unwrap();
    plan.add_exit("west", &rectangle([0.0, 0.0], [1.0, 6.0])).unwrap();
    let area = rectangle([0.0, 0.0], [13.0, 6.0]);
    let source = Placement::Source { count: 1, area, start: 0.0, rate: 1.0 };
    let groups = [Group::new(source)];
    let study = Evacuation::new(&plan, Model::default(), &groups, None).unwrap();
    for seed in 0..10 {
        let text = message(study.people(seed));
        assert!(text.contains("exit `west` for 1 person at"), "{text}");
    }
}
