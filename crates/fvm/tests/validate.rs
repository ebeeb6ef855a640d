//! Runs the binary on real Gmsh files, and compares with what Gmsh itself found in them.

use serde_json::Value;

#[track_caller]
fn assert_near(found: &Value, expected: &Value, file: &str) {
    let (found, expected) = (found.as_f64().unwrap(), expected.as_f64().unwrap());
    assert!((found - expected).abs() <= 1e-9 * expected, "{file}: {found} is not {expected}");
}

fn check_groups(report: &Value, expected: &Value, file: &str) {
    let groups = expected["groups"].as_array().unwrap();
    let count = |list: &str| report[list].as_array().unwrap().len();
    assert_eq!(count("cell_groups") + count("face_groups"), groups.len(), "{file}");
    for group in groups {
        let name = group["name"].as_str().filter(|name| !name.is_empty());
        let name = name.map_or_else(|| group["tag"].to_string(), str::to_owned);
        let [list, members, measure] = match group["dim"] == expected["dim"] {
            true => ["cell_groups", "cells", "volume"],
            false => ["face_groups", "faces", "area"],
        };
        let found = report[list].as_array().unwrap().iter().find(|found| found["name"] == name);
        let found = found.unwrap_or_else(|| panic!("{file}: no group {name}"));
        assert_eq!(found[members], group["elements"], "{file}: {name}");
        let internal =
            [&found["internal_faces"], &group["interior"]].map(|n| n.as_u64().unwrap_or(0));
        assert_eq!(internal[0], internal[1], "{file}: {name}");
        assert_near(&found[measure], &group["measure"], file);
    }
}

gpu_core::backend_tests! {
    fn gmsh_files_match_gmsh_and_keep_linear_fields(backend) {
        let folder = gpu_core::testing::data("fvm");
        let all: Value =
            serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let files: Vec<_> =
            all.as_object().unwrap().iter().filter(|file| file.0.starts_with("gmsh/")).collect();
        assert!(!files.is_empty());
        for (file, expected) in files {
            let run = |options: &[&str]| {
                let mut command = gpu_core::testing::binary(env!("CARGO_BIN_EXE_fvm"));
                let output = command
                    .args(["mesh", "--json"])
                    .arg(folder.join(file))
                    .args(options)
                    .output()
                    .unwrap();
                (
                    output.status.code().unwrap(),
                    serde_json::from_slice::<Value>(&output.stdout).unwrap(),
                )
            };
            let (status, report) = run(&[]);
            if expected.get("error").is_some() {
                assert_eq!(status, 2, "{file}");
                continue;
            }
            assert_eq!(status, 0, "{file}: {report}");
            for (found, wanted) in [
                ("dimension", "dim"),
                ("shapes", "cells"),
                ("internal_faces", "internal_faces"),
                ("boundary_faces", "boundary_faces"),
            ] {
                assert_eq!(report[found], expected[wanted], "{file}");
            }
            assert_near(&report["volume"], &expected["volume"], file);
            check_groups(&report, expected, file);

            // The library is called directly, since each process would start the GPU anew.
            let mesh =
                fvm::gmsh::read(&gpu_core::files::read(&folder.join(file)).unwrap()).unwrap();
            let plan = fvm::Plan::<f64>::new(backend, &mesh);
            if expected["boundary_faces"] == 0 {
                assert!(matches!(plan, Err(fvm::Error::Curved)), "{file}");
                continue;
            }
            plan.unwrap();
            let residual = linear::relative_residual(backend, mesh).unwrap();
            assert!(residual < 1e-12, "{file}: a linear field leaves {residual:e}");
        }
    }
}

#[path = "../src/cli/linear.rs"]
mod linear;
