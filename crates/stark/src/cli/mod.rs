//! Proves and verifies the built-in workloads.

mod args;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use args::{Args, Command};
use clap::Parser;
use gpu_core::Job;
use gpu_core::cli::{self, Failure, Report, Session, json};
use gpu_core::files::{self, FileError};
use stark::workloads::Workload;
use stark::{Config, Error, MAX_PROOF_BYTES, Prover, decode_proof, encode_proof};

pub(crate) fn main() -> ExitCode {
    let Args { common, command } = Args::parse();
    cli::run(&common, |session| match &command {
        Command::Prove(statement) => {
            let (workload, config, file) = statement.parts();
            prove(session, workload, &config, &file.out)
        }
        Command::Verify(statement) => {
            let (workload, config, file) = statement.parts();
            verify(session, workload, &config, &file.proof)
        }
    })
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Setting { .. } | Error::LiftingTooSmall { .. } | Error::TraceTooShort { .. } => {
            Failure::input(error)
        }
        _ => Failure::job(error),
    }
}

fn prove(
    session: &Session,
    workload: Workload,
    config: &Config,
    out: &Path,
) -> Result<Report, Failure> {
    let layout = workload.layout().map_err(failure)?;
    let backend = session.backend(layout.job(config).map_err(failure)?)?;
    let mut prover = Prover::new(&backend, &layout, config).map_err(failure)?;
    let trace = {
        let _stage = backend.stage("trace");
        workload.trace().map_err(failure)?
    };
    let start = Instant::now();
    let proof = workload.prove(&mut prover, &trace).map_err(failure)?;
    let ms = start.elapsed().as_secs_f64() * 1e3;
    let bytes = encode_proof(&proof);
    files::replace(out, |file| file.write_all(&bytes))?;

    let (size, bits) = (bytes.len(), config.security_bits());
    let fields = json!({
        "proof_bytes": size,
        "security_bits": bits,
        "lifting_log_size": proof.config.lifting_log_size,
        "nonce": proof.proof_of_work,
        "roots": proof.commitments.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "prove_ms": ms,
    });
    Ok(Report::new(
        fields,
        format!(
            "wrote {}: {size} bytes, {bits} bits, proved in {ms:.1} ms on {backend}",
            out.display()
        ),
    ))
}

fn verify(
    session: &Session,
    workload: Workload,
    config: &Config,
    path: &Path,
) -> Result<Report, Failure> {
    workload.layout().and_then(|layout| layout.resolve(config)).map_err(failure)?;
    let mut bytes = Vec::new();
    let read = files::open(path)?.take(MAX_PROOF_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|source| FileError::Read { path: path.into(), source })?;
    let backend = session.backend(Job::default())?;
    let bits = config.security_bits();
    let report = |verified: bool, text: String| {
        Report::new(json!({ "verified": verified, "security_bits": bits }), text)
    };
    match decode_proof(&bytes).and_then(|proof| workload.verify(&backend, config, proof)) {
        Ok(()) => Ok(report(true, format!("{} is a valid proof, at {bits} bits", path.display()))),
        Err(error) => Err(failure(error).in_file(path).with_report(report(false, String::new()))),
    }
}
