//! The harness that every benchmark shares: criterion's sampling, the peer's time, `bench.json`.
//!
//! ```ignore
//! fn main() {
//!     let mut suite = benches::Suite::from_args();
//!     suite.case("engine/gpu/case", |case| {
//!         let mut engine = Engine::new(case.backend());
//!         assert_eq!(engine.run(), expected);
//!         case.time(|| engine.run());
//!     });
//! }
//! ```

mod job;
mod results;

use std::env;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use gpu_core::Backend;
pub use job::Job;
use results::Row;

const SAMPLES: usize = 10;
const WARM_UP: Duration = Duration::from_millis(100);
const MEASUREMENT: Duration = Duration::from_millis(400);

/// One engine's benchmarks.
pub struct Suite {
    criterion: Criterion,
    filter: String,
}

impl Suite {
    /// Reads the filter from the command line: alternatives separated by `|`, each a part of a name.
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .sample_size(SAMPLES)
            .warm_up_time(WARM_UP)
            .measurement_time(MEASUREMENT)
            .nresamples(1001);
        let filter = env::args().skip(1).find(|argument| !argument.starts_with('-'));
        Self { criterion, filter: filter.unwrap_or_default() }
    }

    /// Runs `body` if the filter matches `name` and this machine can. `body` sets the case up, checks
    /// its result, and then calls one of the timing methods of [`Case`].
    ///
    /// The middle part of the name picks the backend: `cpu`, or else the first GPU. An `auto` case
    /// runs on any machine and chooses for itself.
    pub fn case(&mut self, name: &str, body: impl FnOnce(&mut Case<'_>)) {
        if !self.wants(name) {
            return;
        }
        let backend = match name.split('/').nth(1) {
            Some("cpu" | "auto") => Backend::cpu(),
            _ => match Backend::cuda(0) {
                Ok(backend) => backend,
                Err(error) => return println!("| {name:<34} | skipped: {error}"),
            },
        };
        let mut case = Case { name, backend, criterion: &mut self.criterion, ms: None };
        body(&mut case);
        let ms = case.ms.expect("a case must time something");
        let device = case.backend.stream().map(|stream| stream.device().clone());
        let card = device.as_ref().map(|device| device.info().name.clone());
        let peak_bytes =
            device.map(|device| device.memory().peak).or_else(|| results::peak_host_bytes("self"));
        drop(case);
        let (peer, peer_ms) = time_peer(name).unzip();
        results::add(Row { case: name.into(), ms, peak_bytes, peer, peer_ms }, card);
    }

    /// Like [`Suite::case`], for a case that reads the reference data, whose folder `body` receives.
    pub fn case_with_data(&mut self, name: &str, body: impl FnOnce(&mut Case<'_>, &Path)) {
        if env::var_os("VALIDATION_DATA").is_some() {
            let engine = name.split('/').next().unwrap_or_default();
            self.case(name, |case| body(case, &gpu_core::testing::data(engine)));
        } else if self.wants(name) {
            println!("| {name:<34} | skipped: needs --data");
        }
    }

    /// Runs `body` if the filter matches `name`, which is `ENGINE/job/...`. `body` writes the
    /// inputs and then calls the timing methods of [`Job`].
    pub fn job(&mut self, name: &str, body: impl FnOnce(&mut Job)) {
        if self.wants(name) {
            let mut job = Job::new(name);
            body(&mut job);
            results::add_job(job.row);
        }
    }

    fn wants(&self, name: &str) -> bool {
        self.filter.split('|').any(|part| name.contains(part))
    }
}

/// One benchmark.
pub struct Case<'a> {
    name: &'a str,
    backend: Backend,
    criterion: &'a mut Criterion,
    ms: Option<f64>,
}

impl Case<'_> {
    /// The backend to run on. A GPU is opened afresh for each case.
    pub fn backend(&self) -> Backend {
        self.backend.clone()
    }

    /// Times `work`, waiting for the device after each call.
    pub fn time<T>(&mut self, mut work: impl FnMut() -> T) {
        self.time_steps(1, || (), |()| work());
    }

    /// Times one call of `work`, for a job of seconds. Its result is returned, to be checked.
    pub fn time_once<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let output = work();
        self.backend.synchronize().expect("the device failed");
        self.ms = Some(start.elapsed().as_secs_f64() * 1e3);
        output
    }

    /// Times `work`, which does `steps` steps on a fresh, untimed result of `setup`, and reports
    /// the time of one step.
    pub fn time_steps<S, T>(
        &mut self,
        steps: u32,
        mut setup: impl FnMut() -> S,
        mut work: impl FnMut(&mut S) -> T,
    ) {
        let backend = &self.backend;
        let mut once = || {
            let mut input = setup();
            backend.synchronize().expect("the device failed");
            let start = Instant::now();
            let output = black_box(work(&mut input));
            backend.synchronize().expect("the device failed");
            let time = start.elapsed();
            drop(output);
            time
        };
        let mut samples = Vec::new();
        let mut group = self.criterion.benchmark_group(self.name);
        group.sampling_mode(SamplingMode::Flat).bench_function("time", |bencher| {
            bencher.iter_custom(|iterations| {
                let total: Duration = (0..iterations).map(|_| once()).sum();
                samples.push(total.as_secs_f64() * 1e3 / iterations as f64 / f64::from(steps));
                total
            });
        });
        group.finish();
        // The calls before the last `SAMPLES` were criterion's warm-up.
        let mut samples = samples.split_off(samples.len() - SAMPLES);
        samples.sort_by(f64::total_cmp);
        self.ms = Some(samples[SAMPLES / 2 - 1].midpoint(samples[SAMPLES / 2]));
    }
}

/// Asks the engine's program in the folder `BENCH_PEERS` for its name and time on this case.
fn time_peer(case: &str) -> Option<(String, f64)> {
    #[derive(serde::Deserialize)]
    struct Answer {
        peer: String,
        ms: f64,
    }
    let program =
        Path::new(&env::var_os("BENCH_PEERS")?).join(format!("peer-{}", case.split('/').next()?));
    let output = Command::new(program).arg(case).stderr(Stdio::inherit()).output().ok()?;
    if !output.status.success() {
        println!("| {case:<34} | the peer failed: {}", output.status);
    }
    let answer: Answer = serde_json::from_slice(&output.stdout).ok()?;
    Some((answer.peer, answer.ms))
}

/// An engine's binary: that of a bundle, or else the one beside this program's folder, built now.
pub fn binary(engine: &str) -> Command {
    if let (None, Some(cargo)) = (env::var_os("TEST_BINARIES"), env::var_os("CARGO")) {
        let build = Command::new(cargo).args(["build", "--release", "--package", engine]).status();
        assert!(build.is_ok_and(|status| status.success()), "cannot build {engine}");
    }
    let program = env::current_exe().expect("this program has a path");
    let folder = program.ancestors().nth(2).expect("this program is in a build folder");
    gpu_core::testing::binary(&folder.join(engine).to_string_lossy())
}
