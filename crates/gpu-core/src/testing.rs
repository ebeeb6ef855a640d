//! Support for the tests and demonstrations of crates that stand on this one.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use crate::{Backend, Job, Options};

/// Makes two tests of each function: `name::cpu`, and `name::cuda`, which is ignored by default and
/// fails if it is asked for without a GPU. The parameter is a `&Backend`.
///
/// ```
/// gpu_core::backend_tests! {
///     fn zeros_are_zero(backend) {
///         assert_eq!(backend.zeros::<u32>("x", 2).unwrap().to_vec().unwrap(), [0, 0]);
///     }
/// }
/// ```
#[macro_export]
macro_rules! backend_tests {
    ($($(#[$attribute:meta])* fn $name:ident($backend:ident) $body:block)*) => {$(
        $(#[$attribute])*
        fn $name($backend: &$crate::Backend) $body

        mod $name {
            #[test]
            fn cpu() {
                super::$name(&$crate::Backend::cpu());
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn cuda() {
                super::$name(&$crate::testing::cuda());
            }
        }
    )*};
}

/// The first GPU, with a budget and counters of its own.
///
/// # Panics
/// If there is none, so that a GPU test cannot pass without running.
pub fn cuda() -> Backend {
    Backend::cuda(0).unwrap_or_else(|error| panic!("this test needs a GPU: {error}"))
}

/// A command for a crate's binary, given `env!("CARGO_BIN_EXE_name")`. Where tests were moved to
/// another machine, `TEST_BINARIES` names the folder that holds it.
pub fn binary(built: &str) -> Command {
    let built = Path::new(built);
    match (env::var_os("TEST_BINARIES"), built.file_name()) {
        (Some(folder), Some(name)) => Command::new(Path::new(&folder).join(name)),
        _ => Command::new(built),
    }
}

/// An engine's folder of reference data, under the folder that `VALIDATION_DATA` names.
///
/// # Panics
/// If there is none.
pub fn data(engine: &str) -> PathBuf {
    let root =
        env::var_os("VALIDATION_DATA").expect("VALIDATION_DATA must name the reference data");
    let folder = Path::new(&root).join(engine);
    assert!(folder.is_dir(), "{} is not a folder", folder.display());
    folder
}

/// Runs an example and prints its backend, time and result on one line.
///
/// The program's first argument may name the backend. By default it is the GPU if there is one.
pub fn demo(example: impl FnOnce(&Backend) -> Result<String, Box<dyn Error>>) -> ExitCode {
    let run = || -> Result<(), Box<dyn Error>> {
        let request = env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
        let job = Job { device_bytes: 0, cpu_seconds: f64::INFINITY };
        let backend = Backend::select(&Options { request, memory_limit: None }, job)?;
        let start = Instant::now();
        let result = example(&backend)?;
        println!("{backend:<7} {:>8.1} ms  {result}", start.elapsed().as_secs_f64() * 1e3);
        Ok(())
    };
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
