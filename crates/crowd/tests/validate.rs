//! The three real plans, against independently computed areas and shortest paths.

use std::fs;

use crowd::{Area, Backend, Error, Evacuation, Group, Placement, Plan, Point, SocialForce};
use gpu_core::testing;
use serde_json::{Value, json};

/// The plan's file, its name among the references, and its area by Shapely.
const PLANS: [(&str, &str, f64); 3] = [
    ("BUW.wkt", "BUW", 1377.57),
    ("SiB2023_entrance_jupedsim.wkt", "SiB2023", 62_975.47),
    ("Geometrie_verwinkelt_v1.wkt", "verwinkelt", 38_746.68),
];

fn read(path: &str) -> String {
    fs::read_to_string(testing::data("crowd").join(path)).unwrap()
}

fn square([x, y]: Point, half: f64) -> String {
    let (x0, y0, x1, y1) = (x - half, y - half, x + half, y + half);
    format!("POLYGON (({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}, {x0} {y0}))")
}

/// Runs the binary on one plan and one group, and gives its exit status and JSON.
fn run(backend: &Backend, plan: &str, exits: &[String], group: &str) -> (i32, Value) {
    let geometry = json!(testing::data("crowd").join("plans").join(plan).canonicalize().unwrap());
    let mut text = format!("geometry = {geometry}\n[[groups]]\n{group}\n");
    for (index, area) in exits.iter().enumerate() {
        text += &format!("[[exits]]\nname = \"{index}\"\narea = \"{area}\"\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let scenario = folder.path().join("scenario.toml");
    fs::write(&scenario, text).unwrap();
    let mut command = testing::binary(env!("CARGO_BIN_EXE_crowd"));
    command.arg("run").arg(scenario).args(["--json", "--backend", &backend.to_string()]);
    let output = command.output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

/// Each row's start, goal and exact shortest path.
fn geodesics(name: &str) -> Vec<(Point, Point, f64)> {
    let row = |line: &str| {
        let row: Vec<f64> = line.split(',').map(|field| field.parse().unwrap()).collect();
        ([row[0], row[1]], [row[2], row[3]], row[4])
    };
    read(&format!("reference/{name}_geodesic.csv")).lines().skip(1).map(row).collect()
}

#[test]
fn plans_have_their_reference_areas() {
    for (file, _, expected) in PLANS {
        let area: Area = read(&format!("plans/{file}")).parse().unwrap();
        assert!((area.size() - expected).abs() < 0.01, "{file}: {}", area.size());
    }
}

gpu_core::backend_tests! {
    /// A start sees its goal exactly if the shortest path is the straight one.
    fn straight_paths_take_their_time_and_bent_ones_are_refused(backend) {
        let mut walked = 0;
        for (file, name, _) in PLANS {
            for (start, goal, exact) in geodesics(name) {
                let group = format!("positions = [{start:?}]");
                let straight = (start[0] - goal[0]).hypot(start[1] - goal[1]);
                if exact > straight + 0.002 {
                    let (status, json) = run(&Backend::cpu(), file, &[square(goal, 0.05)], &group);
                    let place = format!("none for 1 person at ({:.2}, {:.2})", start[0], start[1]);
                    assert!(status == 2 && json["error"].as_str().unwrap().ends_with(&place), "{json}");
                    continue;
                }
                let (_, json) = run(backend, file, &[square(goal, 0.05)], &group);
                let time = json["evacuation_time_s"].as_f64().unwrap_or_else(|| panic!("{json}"));
                assert!((time - (exact / 1.34 + 0.5)).abs() < 0.15, "{name} {start:?}: {time}");
                walked += 1;
            }
        }
        assert_eq!(walked, 5);
    }

    /// The crowd pushes some into side rooms, from which they must find their way back.
    fn everybody_who_sees_an_exit_leaves_the_building(backend) {
        let reference: Value = serde_json::from_str(&read("reference/BUW_cfs_a_dt0.01_n300.json")).unwrap();
        let mut plan = Plan::new(read("plans/BUW.wkt").parse().unwrap()).unwrap();
        for (index, exit) in reference["exits"].as_array().unwrap().iter().enumerate() {
            plan.add_exit(&index.to_string(), &exit.as_str().unwrap().parse().unwrap()).unwrap();
        }
        let model = SocialForce::default();
        for seed in 0..8 {
            let anywhere = Group::new(Placement::Random { count: 800, area: None });
            let mut people = crowd::populate(&plan, &model, &[anywhere], seed).unwrap();
            let Err(Error::NoExitInSight(lost)) = Evacuation::new(&plan, &model, people.clone()) else {
                panic!("most rooms have no exit in sight");
            };
            people.retain(|person| !lost.0.contains(&person.position));
            let count = people.len();
            let outcome = Evacuation::new(&plan, &model, people).unwrap().run(backend, |_, _| {});
            assert_eq!(outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}")).exited(), count);
            assert!(count > 200, "{count}");
        }
    }

    fn crowds_leave_each_plan(backend) {
        let starts = [([10.0, 23.0], 1.4, 20), ([-2280.0, -192.0], 12.0, 1000), ([395_014.5, 5_268_325.0], 3.0, 50)];
        for ((file, name, _), (centre, half, count)) in PLANS.into_iter().zip(starts) {
            let exit = square(geodesics(name)[0].1, 1.0);
            let group = format!("count = {count}\narea = \"{}\"", square(centre, half));
            let (status, json) = run(backend, file, &[exit], &group);
            assert_eq!(status, 0, "{name}: {json}");
            assert_eq!([&json["entered"], &json["exited"], &json["present"]], [count, count, 0]);
        }
    }
}
