//! Times `laplacianFoam` on all cores, in the faster of two decompositions, which are not timed.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use crate::cube;

const RUNS: usize = 3;

const FILES: [(&str, &str); 4] = [
    (
        "system/controlDict",
        "startFrom startTime; startTime 0; stopAt endTime; endTime 1; deltaT 1; \
         writeControl timeStep; writeInterval 1000; writeFormat binary;",
    ),
    (
        "system/fvSchemes",
        "ddtSchemes { default steadyState; } gradSchemes { default Gauss linear; } \
         divSchemes { default none; } laplacianSchemes { default Gauss linear corrected; }",
    ),
    (
        "system/fvSolution",
        "solvers { T { solver GAMG; smoother GaussSeidel; tolerance 1e-8; relTol 0; } } SIMPLE { }",
    ),
    ("constant/transportProperties", "DT 1;"),
];
const FIELD: &str = "dimensions [0 0 0 1 0 0 0]; internalField uniform 0; boundaryField { \
    hot { type fixedValue; value uniform 1; } cold { type fixedValue; value uniform 0; } }";

/// The milliseconds that a command takes.
fn run(folder: &Path, words: &str) -> Result<f64, Box<dyn Error>> {
    let (mut words, start) = (words.split(' '), Instant::now());
    let mut command = Command::new(words.next().unwrap_or_default());
    if env::var_os("WM_PROJECT_DIR").is_none() {
        command.env("WM_PROJECT_DIR", "/usr/share/openfoam");
    }
    let status = command.args(words).current_dir(folder).stdout(Stdio::null()).status()?;
    if !status.success() {
        return Err(format!("{command:?}: {status}").into());
    }
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// The parts along each axis that cut the cube least.
fn blocks(cores: usize) -> [usize; 3] {
    let splits = (1..=cores).flat_map(|x| (x..=cores).map(move |y| [x, y, cores / (x * y)]));
    let whole = splits.filter(|parts| parts.iter().product::<usize>() == cores);
    whole.min_by_key(|parts| parts.iter().sum::<usize>()).unwrap_or([1, 1, cores])
}

/// The median time with one process for each part.
fn time_split(folder: &Path, [x, y, z]: [usize; 3]) -> Result<f64, Box<dyn Error>> {
    let (parts, mut solve) = (x * y * z, "laplacianFoam".to_owned());
    if parts > 1 {
        let split =
            format!("numberOfSubdomains {parts}; method simple; coeffs {{ n ({x} {y} {z}); }}");
        cube::write_file(folder, "system/decomposeParDict", "dictionary", split.as_bytes())?;
        run(folder, "decomposePar -force")?;
        solve = format!("mpirun --oversubscribe -np {parts} laplacianFoam -parallel");
    }
    let mut times = (0..RUNS).map(|_| run(folder, &solve)).collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}

pub(crate) fn time() -> Result<(), Box<dyn Error>> {
    let folder = env::temp_dir().join(format!("peer-fvm-{}", std::process::id()));
    cube::write(&folder)?;
    cube::write_file(&folder, "0/T", "volScalarField", FIELD.as_bytes())?;
    for (name, body) in FILES {
        cube::write_file(&folder, name, "dictionary", body.as_bytes())?;
    }
    let cores = thread::available_parallelism()?.get();
    let ms = time_split(&folder, [1, 1, cores])?.min(time_split(&folder, blocks(cores))?);
    println!(r#"{{"peer": "OpenFOAM laplacianFoam", "ms": {ms}}}"#);
    Ok(fs::remove_dir_all(folder)?)
}
