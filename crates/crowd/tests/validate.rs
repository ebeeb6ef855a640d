//! The real plans and experiments, against independently computed and measured values.

use std::fs;
use std::ops::ControlFlow;

use crowd::{Area, Distribution, Evacuation, Group, Model, Placement, Plan, Point};
use gpu_core::{files, testing};
use rayon::prelude::*;
use serde_json::Value;

/// The plan's file, its name among the references, and its area by Shapely.
const PLANS: [(&str, &str, f64); 3] = [
    ("BUW.wkt", "BUW", 1377.57),
    ("SiB2023_entrance_jupedsim.wkt", "SiB2023", 62_975.47),
    ("Geometrie_verwinkelt_v1.wkt", "verwinkelt", 38_746.68),
];

fn read(path: &str) -> String {
    fs::read_to_string(testing::data("crowd").join(path)).unwrap()
}

/// A plan with the exits of a reference run.
fn with_exits(walkable: &str, reference: &Value) -> Plan {
    let mut plan = Plan::new(walkable.parse().unwrap()).unwrap();
    for (index, exit) in reference["exits"].as_array().unwrap().iter().enumerate() {
        plan.add_exit(&index.to_string(), &exit.as_str().unwrap().parse().unwrap()).unwrap();
    }
    plan
}

fn reference(name: &str) -> Value {
    serde_json::from_str(&read(&format!("reference/{name}.json"))).unwrap()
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

/// Keeping a radius from a corner lengthens a path by at most the radius times the angle turned.
#[test]
fn routes_are_within_three_percent_of_the_shortest_path_plus_clearance() {
    for (file, name, _) in PLANS {
        let plan = Plan::new(read(&format!("plans/{file}")).parse().unwrap()).unwrap();
        geodesics(name).into_par_iter().for_each(|(start, goal, exact)| {
            let route = crowd::route(&plan, start, goal, 0.2).unwrap();
            let headings: Vec<f64> = route
                .points
                .windows(2)
                .map(|leg| (leg[1][1] - leg[0][1]).atan2(leg[1][0] - leg[0][0]))
                .collect();
            let turned: f64 =
                headings.windows(2).map(|pair| (pair[1] - pair[0]).cos().acos()).sum();
            assert!(
                (exact - 0.002..1.03 * exact + 0.2 * turned).contains(&route.length),
                "{name} {start:?}: {}",
                route.length
            );
        });
    }
}

gpu_core::backend_tests! {
    fn everybody_leaves_each_plan_from_many_seeds(backend) {
        let roundabout = serde_json::json!({ "exits": ["POLYGON ((-2313 -195, -2307 -195, -2307 -189, -2313 -189))"] });
        let cases = [(reference("BUW_cfs_a_dt0.01_n300"), 600, 60), (roundabout, 100, 10), (reference("verwinkelt_cfs_a_dt0.01_n100"), 300, 12)];
        for ((file, ..), (exits, count, runs)) in PLANS.into_iter().zip(cases) {
            let plan = with_exits(&read(&format!("plans/{file}")), &exits);
            let mut group = Group::new(Placement::Random { count, area: None });
            group.desired_speed = Distribution::Uniform { min: 1.0, max: 1.7 };
            let evacuation = Evacuation::new(&plan, Model::default(), &[group], None).unwrap();
            for run in evacuation.ensemble(backend, 0..runs, |_| ControlFlow::Continue(())).unwrap() {
                assert_eq!(run.exits.iter().map(|exit| exit.0).sum::<usize>(), count, "{file}: {run:?}");
            }
        }
    }

    /// From where the participants stood in the first frame, and from random places.
    fn the_narrow_entrance_passes_its_measured_flow(backend) {
        let reference = reference("b040_cfs_a_dt0.01_n75");
        let mut plan = with_exits(reference["walkable"].as_str().unwrap(), &reference);
        plan.add_line("entrance", [-0.4, 0.0], [0.4, 0.0]).unwrap();
        let text = files::read_text(&testing::data("crowd").join("experiments/040_c_56_h-.txt.gz")).unwrap();
        let rows = text.lines().filter(|row| !row.starts_with('#') && !row.is_empty());
        let mut rows: Vec<Vec<f64>> = rows.map(|row| row.split_whitespace().map(|field| field.parse().unwrap()).collect()).collect();
        rows.dedup_by_key(|row| row[0]);
        let measured = Placement::At(rows.iter().map(|row| [row[2], row[3]]).collect());
        let random = Placement::Random { count: 75, area: Area::rectangle([-2.8, 0.0], [2.8, 6.0]).ok() };
        for (placement, runs) in [(measured, 1), (random, 50)] {
            let evacuation = Evacuation::new(&plan, Model::default(), &[Group::new(placement)], None).unwrap();
            for run in evacuation.ensemble(backend, 0..runs, |_| ControlFlow::Continue(())).unwrap() {
                let (count, flow) = run.lines[0];
                assert!(count == 75 && (flow.unwrap() / 1.16 - 1.0).abs() <= 0.15, "{run:?}");
            }
        }
    }
}
