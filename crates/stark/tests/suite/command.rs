use std::fs;
use std::path::Path;

use gpu_core::Backend;
use serde_json::Value;

/// Runs the binary in `folder`, and gives its status and its JSON.
fn stark(backend: &Backend, folder: &Path, arguments: &str) -> (i32, Value) {
    let mut command = gpu_core::testing::binary(env!("CARGO_BIN_EXE_stark"));
    command
        .current_dir(folder)
        .env("STARK_CACHE_DIR", folder.join("cache"))
        .args(arguments.split(' '));
    let output = command.args(["--json", "--backend", &backend.to_string()]).output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap_or_default())
}

const LOOKUP: &str = "lookup --log-rows 6 --log-table 4 --pow-bits 12";

gpu_core::backend_tests! {
    fn a_large_round_of_commands_has_the_right_statuses(backend) {
        let folder = tempfile::tempdir().unwrap();
        let stark = |arguments: &str| stark(backend, folder.path(), arguments);
        let (status, report) = stark(&format!("prove {LOOKUP} --out p"));
        assert_eq!((status, &report["backend"], &report["security_bits"]), (0, &backend.to_string().into(), &82.into()));
        let (status, report) = stark(&format!("verify {LOOKUP} --proof p"));
        assert_eq!((status, &report["verified"]), (0, &true.into()));

        let bytes = fs::read(folder.path().join("p")).unwrap();
        fs::write(folder.path().join("short"), &bytes[..1000]).unwrap();
        for rejected in ["--proof short", "--proof p --queries 69"] {
            let (status, report) = stark(&format!("verify {LOOKUP} {rejected}"));
            assert_eq!((status, &report["verified"]), (1, &false.into()));
        }
        assert_eq!(stark(&format!("verify {LOOKUP} --proof absent")).0, 2);
        let (status, report) = stark(&format!("verify {LOOKUP} --proof p --memory-limit 100B"));
        assert!(status == 1 && report["verified"].is_null(), "unchecked is not refuted");
        for (status, options) in [(2, "--lifting 3"), (2, "--lifting some"), (2, "--fold-step 0"), (1, "--memory-limit 1KB")] {
            assert_eq!(stark(&format!("prove {LOOKUP} --out p {options}")).0, status, "{options}");
        }
        assert_eq!(fs::read(folder.path().join("p")).unwrap(), bytes);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_kernel_cache_survives_damage_and_a_large_number_of_processes() {
    let (backend, folder) = (gpu_core::testing::cuda(), tempfile::tempdir().unwrap());
    let prove = |options: &str| {
        assert_eq!(stark(&backend, folder.path(), &format!("prove {LOOKUP} {options}")).0, 0)
    };
    let entries =
        || fs::read_dir(folder.path().join("cache")).unwrap().map(|entry| entry.unwrap().path());
    std::thread::scope(|scope| {
        (0..3).for_each(|index| drop(scope.spawn(move || prove(&format!("--out {index}")))))
    });
    let count = entries().count();
    entries().for_each(|entry| fs::write(entry, "damaged").unwrap());
    prove("--out 3");
    assert!(count > 0 && entries().all(|entry| fs::metadata(entry).unwrap().len() > 100));
    let proofs = ["0", "1", "2", "3"].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert!(proofs.iter().all(|proof| *proof == proofs[0]));
    prove("--out 4 --queries 9");
    assert_eq!(entries().count(), count, "other challenges use the same kernels");
}
