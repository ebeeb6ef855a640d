//! Checks the prover against the proofs and vectors that upstream made.

use std::fs;
use std::process::Output;

use gpu_core::testing::{binary, data};
use gpu_core::{Backend, backend_tests};
use serde_json::Value;
use sha2::{Digest, Sha256};

fn stark(backend: &Backend, command: &str, case: &Value, file: [&str; 2]) -> Output {
    let mut stark = binary(env!("CARGO_BIN_EXE_stark"));
    stark
        .args([command, &case["workload"].as_str().unwrap().replace('_', "-"), "--json"])
        .args(file);
    stark.args(["--backend", &backend.to_string()]);
    let options = [
        ("--log-rows", "log_rows"),
        ("--columns", "columns"),
        ("--log-table", "log_table"),
        ("--pow-bits", "pow_bits"),
        ("--log-blowup", "log_blowup_factor"),
        ("--queries", "n_queries"),
        ("--log-last-layer", "log_last_layer_degree_bound"),
        ("--fold-step", "fold_step"),
        ("--lifting", "lifting_log_size"),
    ];
    for (flag, key) in options {
        if let Some(value) = case.get(key) {
            stark
                .args([flag, value.as_str().unwrap_or(&value.to_string().replace("null", "none"))]);
        }
    }
    stark.output().unwrap()
}

backend_tests! {
    fn every_proof_has_upstreams_bytes_and_verifies(backend) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("proof");
        let [out, proof] = ["--out", "--proof"].map(|flag| [flag, path.to_str().unwrap()]);
        let cases = fs::read_to_string(data("stark").join("proofs.jsonl")).unwrap();
        assert!(cases.lines().count() >= 20);
        for line in cases.lines() {
            let mut case: Value = serde_json::from_str(line).unwrap();
            let proved = stark(backend, "prove", &case, out);
            let report: Value = serde_json::from_slice(&proved.stdout).unwrap();
            if case["upstream_verify"] == "Ok(())" {
                assert_eq!(report["roots"], case["roots"], "{line}\n{report}");
                assert_eq!(report["nonce"], case["nonce"], "{line}");
                let bytes = fs::read(&path).unwrap();
                let digest: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
                assert_eq!(digest, case["proof_sha256"], "{line}");
                assert!(case["file"].as_str().is_none_or(|file| fs::read(data("stark").join(file)).unwrap() == bytes));
            } else {
                assert_eq!(proved.status.code(), Some(1), "{line}");
                assert!(report["error"].as_str().unwrap().contains("automatic lifting"));
                case["lifting_log_size"] = "auto".into();
                assert!(stark(backend, "prove", &case, out).status.success());
            }
            assert!(stark(&Backend::cpu(), "verify", &case, proof).status.success(), "{line}");
        }
    }
}
