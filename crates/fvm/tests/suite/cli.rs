//! The binary.

use std::path::Path;

use serde_json::Value;

use crate::gmsh::PLATE;

pub(crate) fn fvm(folder: &Path, arguments: &[&str]) -> (i32, Value) {
    let mut command = gpu_core::testing::binary(env!("CARGO_BIN_EXE_fvm"));
    let output = command.current_dir(folder).args(arguments).arg("--json").output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

gpu_core::backend_tests! {
    fn the_example_passes_the_linear_test(backend) {
        let (folder, backend) = (tempfile::tempdir().unwrap(), backend.to_string());
        assert_eq!(fvm(folder.path(), &["example", "demo"]).0, 0);
        let arguments = ["mesh", "demo/plate.msh", "--linear-test", "--backend", &backend];
        let (status, report) = fvm(folder.path(), &arguments);
        assert_eq!((status, &report["backend"]), (0, &backend.into()));
        assert_eq!(
            ["cells", "internal_faces", "boundary_faces"].map(|key| &report[key]),
            [6, 6, 8]
        );
        assert!((report["volume"].as_f64().unwrap() - 2.0).abs() < 1e-14);
        assert!(report["linear_residual"].as_f64().unwrap() < 1e-14);
        assert_eq!(report["face_groups"][1]["name"], "cold");
    }
}

#[test]
fn bad_input_names_the_file_and_exits_with_2() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cut.msh"), &PLATE[..PLATE.len() - 15]).unwrap();
    for (file, message) in
        [("cut.msh", "line 40: the file ends"), ("none.msh", ""), (".", "polyMesh")]
    {
        let (status, report) = fvm(folder.path(), &["mesh", file]);
        let error = report["error"].as_str().unwrap();
        assert!(status == 2 && error.contains(file) && error.contains(message), "{error}");
    }
}
