//! Whole jobs as users run them: once each, with nothing warm, on every backend.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use gpu_core::Backend;
use tempfile::TempDir;

use crate::results::{JobRow, peak_host_bytes};

/// One job, through an engine's binary, its library, or both.
pub struct Job {
    folder: TempDir,
    gpu: Option<Backend>,
    pub(crate) row: JobRow,
}

impl Job {
    pub(crate) fn new(name: &str) -> Self {
        let row = JobRow { case: name.into(), ..JobRow::default() };
        Self { folder: scratch(), gpu: Backend::cuda(0).ok(), row }
    }

    /// An empty folder for inputs and outputs, in which the binary runs.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Times the whole process with `--backend` set to `cpu`, `cuda` and `auto`. It must succeed.
    pub fn binary(&mut self, arguments: &[&str]) {
        self.row.binary_cpu_ms = Some(self.run(arguments, "cpu"));
        if self.gpu.is_some() {
            self.row.binary_gpu_ms = Some(self.run(arguments, "cuda"));
            self.row.binary_auto_ms = Some(self.run(arguments, "auto"));
        }
    }

    /// Times `work` on the CPU and on a GPU that is already open.
    pub fn library<T>(&mut self, mut work: impl FnMut(&Backend) -> T) {
        let mut time = |backend: &Backend| {
            let start = Instant::now();
            let _output = work(backend);
            backend.synchronize().expect("the device failed");
            start.elapsed().as_secs_f64() * 1e3
        };
        self.row.library_cpu_ms = Some(time(&Backend::cpu()));
        self.row.library_gpu_ms = self.gpu.as_ref().map(time);
        let stream = self.gpu.as_ref().and_then(Backend::stream);
        self.row.device_bytes = stream.map(|stream| stream.device().memory().peak);
    }

    fn run(&mut self, arguments: &[&str], backend: &str) -> f64 {
        let (caches, engine) = (scratch(), self.row.case.split('/').next().unwrap_or_default());
        let errors = caches.path().join("errors");
        let mut command = crate::binary(engine);
        command.current_dir(self.folder()).args(arguments).args(["--backend", backend]);
        command.env("XDG_CACHE_HOME", caches.path()).env("CUDA_CACHE_PATH", caches.path());
        command.stdout(Stdio::null()).stderr(fs::File::create(&errors).expect("it is writable"));

        let start = Instant::now();
        let mut child = command.spawn().expect("the binary must start");
        // The peak that `wait4` reports would include this process's own.
        let status = loop {
            let peak = peak_host_bytes(&child.id().to_string());
            self.row.host_bytes = self.row.host_bytes.max(peak);
            match child.try_wait().expect("it is our child") {
                Some(status) => break status,
                None => thread::sleep(Duration::from_millis(1)),
            }
        };
        let ms = start.elapsed().as_secs_f64() * 1e3;
        assert!(status.success(), "{command:?}: {:?}", fs::read_to_string(errors));
        ms
    }
}

fn scratch() -> TempDir {
    tempfile::tempdir().expect("there must be a temporary folder")
}
