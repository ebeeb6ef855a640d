//! Runs the binary on real meshes, compares with what Gmsh and OpenFOAM found, and solves on them.

use fvm::{Condition, Transport};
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
        let all = meshes();
        let files: Vec<_> =
            all.iter().filter(|file| file.0.starts_with("gmsh/")).collect();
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

#[test]
fn polymeshes_match_checkmesh() {
    for (file, expected) in meshes().into_iter().filter(|file| file.0.starts_with("polymesh/")) {
        let report = fvm(&["mesh", &gpu_core::testing::data("fvm").join(&file).to_string_lossy()]);
        for key in ["cells", "internal_faces"] {
            assert_eq!(report[key], expected[key], "{file}");
        }
        assert_near(&report["volume"], &expected["volume"], &file);
        let keys = [("min_volume", 0.0), ("max_volume", 0.0), ("max_non_orthogonality_deg", 1e-6)];
        // OpenFOAM weights a face's centroid by unsigned areas, which is wrong for a concave face.
        // These are from NumPy with signed areas; with unsigned ones it gives checkMesh's figures.
        let extremes = match file.ends_with("dual_box") {
            true => [1.73848863968e-04, 1.92136884987e-02, 52.0731873320],
            false => keys.map(|(key, _)| expected[key].as_f64().unwrap()),
        };
        for ((key, floor), wanted) in keys.into_iter().zip(extremes) {
            let found = report[key].as_f64().unwrap();
            assert!((found - wanted).abs() <= 1e-9 * wanted + floor, "{file}: {key} is {found}");
        }
        for (index, patch) in expected["patches"].as_array().unwrap().iter().enumerate() {
            let found = &report["face_groups"][index];
            assert_eq!([&found["name"], &found["faces"]], [&patch["name"], &patch["faces"]]);
            assert_near(&found["area"], &patch["area"], &file);
        }
    }
}

gpu_core::backend_tests! {
    fn conduction_in_pitzdaily_matches_openfoam(backend) {
        // Every 1500th cell, from laplacianFoam 1912 with least-squares gradients and ten correctors.
        let expected = [
            0.995_485, 0.735_888, 0.563_022, 0.843_789, 0.740_289, 0.563_114, 0.891_107, 0.743_940,
            0.282_827,
        ];
        let folder = gpu_core::testing::data("fvm").join("polymesh/pitzDaily");
        let (mesh, _) = load::mesh(&folder).unwrap();
        let plan = fvm::Plan::new(backend, &mesh).unwrap();
        let mut duct = Transport::new(&plan, Default::default(), Default::default()).unwrap();
        duct.operator().set_diffusivity(0, 1.0).unwrap();
        duct.operator().set_default_boundary(0, Condition::Flux(0.0)).unwrap();
        duct.operator().set_boundary(&mesh, 0, "inlet", Condition::Value(1.0)).unwrap();
        duct.operator().set_boundary(&mesh, 0, "outlet", Condition::Value(0.0)).unwrap();
        duct.solve_steady(&mesh, |_| ()).unwrap();
        let found = duct.field().to_vec().unwrap();
        for (found, expected) in found.into_iter().step_by(1500).zip(expected) {
            assert!((found - expected).abs() < 5e-5, "{found} is not {expected}");
        }
    }

    fn every_mesh_solves_for_a_linear_field_and_for_its_ambient(backend) {
        let solvable = |file: &(String, Value)| file.1.get("error").is_none() && file.1["boundary_faces"] != 0;
        for (file, _) in meshes().into_iter().filter(solvable) {
            let (mut mesh, _) = load::mesh(&gpu_core::testing::data("fvm").join(&file)).unwrap();
            mesh.set_periodic(Vec::new()).unwrap();
            let plan = fvm::Plan::new(backend, &mesh).unwrap();
            let solve = |condition: &dyn Fn([f64; 3]) -> Condition, exact: &dyn Fn([f64; 3]) -> f64| {
                let mut body = Transport::new(&plan, Default::default(), Default::default()).unwrap();
                body.operator().set_diffusivity(0, 3.0).unwrap();
                let faces = mesh.face_centres().iter().map(|&at| condition(at)).enumerate();
                body.operator().override_boundary(&mesh, 0, faces.skip(mesh.internal_faces())).unwrap();
                body.solve_steady(&mesh, |_| ()).unwrap();
                let exact: Vec<f64> = mesh.cell_centres().iter().map(|&at| exact(at)).collect();
                let scale = exact.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
                for (found, exact) in body.field().to_vec().unwrap().into_iter().zip(exact) {
                    assert!((found - exact).abs() < 1e-8 * scale, "{file}: {found} is not {exact}");
                }
            };
            let linear = |[x, y, z]: [f64; 3]| x + 2.0 * y + 3.0 * z;
            solve(&|at| Condition::Value(linear(at)), &linear);
            solve(&|_| Condition::Transfer { coefficient: 5.0, ambient: 298.0 }, &|_| 298.0);
        }
    }
}

fn meshes() -> serde_json::Map<String, Value> {
    let path = gpu_core::testing::data("fvm").join("expected.json");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn fvm(arguments: &[&str]) -> Value {
    let mut command = gpu_core::testing::binary(env!("CARGO_BIN_EXE_fvm"));
    let output = command.args(arguments).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[path = "../src/cli/load.rs"]
mod load;
