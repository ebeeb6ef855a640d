//! Evacuations of the BUW plan by 300 people, with the default model.

use std::fs;
use std::path::Path;

use crowd::{Evacuation, Group, Model, Placement, Plan};
use serde_json::{Value, json};

const PEOPLE: usize = 300;

/// The exits and the start positions that the peer uses too.
fn reference(data: &Path) -> Value {
    serde_json::from_slice(&fs::read(data.join("reference/BUW_cfs_a_dt0.01_n300.json")).unwrap())
        .unwrap()
}

pub(crate) fn cases(suite: &mut benches::Suite) {
    suite.case_with_data("crowd/gpu/ensemble-500", |case, data| {
        let geometry = json!(data.join("plans/BUW.wkt").canonicalize().unwrap());
        let mut text = format!("geometry = {geometry}\n[[groups]]\ncount = {PEOPLE}\n");
        for (index, area) in reference(data)["exits"].as_array().unwrap().iter().enumerate() {
            text += &format!("[[exits]]\nname = \"{index}\"\narea = {area}\n");
        }
        let scenario =
            std::env::temp_dir().join(format!("crowd-ensemble-{}.toml", std::process::id()));
        fs::write(&scenario, text).unwrap();
        let mut command = benches::binary("crowd");
        command.arg("run").arg(&scenario).args(["--runs", "500", "--backend", "cuda", "--json"]);
        let mut run = || {
            let output = command.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            serde_json::from_slice::<Value>(&output.stdout).unwrap()["ensemble"].take()
        };
        let ensemble = run();
        assert!(
            ensemble["runs"] == 500 && ensemble["evacuation_time_s"]["min"].as_f64() > Some(20.0)
        );
        case.time(run);
        fs::remove_file(scenario).unwrap();
    });

    suite.case_with_data("crowd/cpu/building", |case, data| {
        let (reference, walkable) =
            (reference(data), fs::read_to_string(data.join("plans/BUW.wkt")).unwrap());
        let starts: Vec<[f64; 3]> =
            serde_json::from_value(reference["agents_x_y_exit"].clone()).unwrap();
        let (backend, pool) =
            (case.backend(), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        let run = || {
            let mut plan = Plan::new(walkable.parse().unwrap()).unwrap();
            for (index, area) in reference["exits"].as_array().unwrap().iter().enumerate() {
                plan.add_exit(&index.to_string(), &area.as_str().unwrap().parse().unwrap())
                    .unwrap();
            }
            let group = Group::new(Placement::At(starts.iter().map(|&[x, y, _]| [x, y]).collect()));
            Evacuation::new(&plan, Model::default(), &[group], None)
                .unwrap()
                .run(&backend, 0)
                .unwrap()
        };
        assert_eq!(pool.install(run).exited(), PEOPLE);
        case.time(|| pool.install(run));
    });
}
