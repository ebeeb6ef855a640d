use std::assert_matches;

use gpu_core::{Backend, Device, Error, HAS_KERNELS, Job, Options, Reason, Request, backend_tests};

use crate::{isolated, logged};

const LONG: Job = Job { device_bytes: 1 << 20, cpu_seconds: 100.0 };

fn select(request: Request, job: Job) -> gpu_core::Result<Backend> {
    Backend::select(&Options { request, memory_limit: None }, job)
}

#[test]
fn requests_are_parsed() {
    let parsed = ["auto", "CPU", "cuda", "cuda:3"].map(|text| text.parse::<Request>().unwrap());
    assert_eq!(parsed, [Request::Auto, Request::Cpu, Request::Cuda(0), Request::Cuda(3)]);
    for text in ["", "gpu", "cuda:", "cuda:-1"] {
        assert!(text.parse::<Request>().unwrap_err().to_string().contains("cuda:N"));
    }
}

#[test]
fn the_cpu_refuses_more_memory_than_the_machine_has() {
    assert!(Backend::cpu().check_memory("little", 1 << 20).is_ok());
    assert_matches!(Backend::cpu().check_memory("a petabyte", 1 << 50), Err(Error::OutOfMemory(_)));
}

fn assert_no_gpu() {
    assert_eq!(Device::count(), 0);
    let auto = select(Request::Auto, LONG).unwrap();
    assert_eq!(auto.to_string(), "cpu");
    assert_matches!(auto.reason(), Reason::NoGpu(Error::Unavailable(_)));
    assert!(select(Request::Cuda(0), LONG).unwrap_err().to_string().starts_with("no usable GPU"));
}

#[test]
fn without_a_visible_gpu_auto_takes_the_cpu_and_a_request_fails() {
    if isolated(|command| command.env("CUDA_VISIBLE_DEVICES", "")) {
        assert_no_gpu();
    }
}

/// Runs the calling test against a driver library built from `source`.
#[cfg(target_os = "linux")]
fn with_driver(source: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    isolated(|command| {
        std::fs::write(folder.path().join("stub.c"), source).unwrap();
        let mut cc = std::process::Command::new("cc");
        cc.current_dir(&folder).args(["-shared", "-fPIC", "stub.c", "-o", "libcuda.so"]);
        assert!(cc.status().unwrap().success());
        command.env("LD_LIBRARY_PATH", folder.path())
    })
}

#[test]
#[cfg(target_os = "linux")]
fn a_stub_driver_library_is_no_driver() {
    if with_driver("int unrelated;") {
        assert_no_gpu();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_build_without_kernels_warns_once_beside_a_gpu() {
    let one_gpu = "int cuInit(int flags) { return 0; } int cuGetErrorString(void) { return 0; }
        int cuDriverGetVersion(int* v) { *v = 13000; return 0; }
        int cuDeviceGetCount(int* n) { *n = 1; return 0; }";
    if with_driver(one_gpu) {
        let log = logged(|| (0..3).for_each(|_| drop(select(Request::Auto, Job::default()))));
        assert_eq!(log.matches("a GPU is present").count(), usize::from(!HAS_KERNELS));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_is_chosen_only_for_jobs_that_fit_and_repay_it() {
    let auto = |job| select(Request::Auto, job).unwrap();
    assert_eq!(auto(LONG).to_string(), "cuda:0");
    assert_matches!(auto(Job { cpu_seconds: 1e-3, ..LONG }).reason(), Reason::TooSmall);
    assert_matches!(
        auto(Job { device_bytes: 1 << 50, ..LONG }).reason(),
        Reason::DoesNotFit { .. }
    );
    let limited =
        Backend::select(&Options { request: Request::Auto, memory_limit: Some(9) }, LONG).unwrap();
    assert_matches!(limited.reason(), Reason::DoesNotFit { available: 9, .. });
    assert!(limited.stream().is_none());
    assert_matches!(select(Request::Cuda(999), LONG), Err(Error::Unavailable(_)));
}

backend_tests! {
    fn stages_report_their_times(backend) {
        if isolated(|command| command) {
            let log = logged(|| drop(backend.stage("warm-up")));
            assert!(log.contains("stage=\"warm-up\" host_ms="), "{log}");
            assert_eq!(log.contains("device_ms="), backend.stream().is_some());
        }
    }
}
