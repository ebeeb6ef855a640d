//! Proves and verifies the built-in workloads.

pub(crate) mod statement;

use std::io::Read;
use std::time::Instant;

use gpu_core::cli::{Failure, Report, Session, json};
use gpu_core::files;
use stark::{Error, MAX_PROOF_BYTES, Prover, Rejection, decode_proof, encode_proof};
use statement::{In, Out, Statement};

fn failure(error: Error) -> Failure {
    match error {
        Error::Setting { .. } | Error::LiftingTooSmall { .. } | Error::TraceTooShort { .. } => {
            Failure::input(error)
        }
        _ => Failure::job(error),
    }
}

pub(crate) fn prove(session: &Session, statement: &Statement<Out>) -> Result<Report, Failure> {
    let (workload, config, Out { out }) = &statement.parts();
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

pub(crate) fn verify(session: &Session, statement: &Statement<In>) -> Result<Report, Failure> {
    let (workload, config, In { proof: path }) = &statement.parts();
    let job =
        workload.layout().and_then(|layout| layout.preprocessed_job(config)).map_err(failure)?;
    let bits = config.security_bits();
    let report = |verified: bool, text: String| {
        Report::new(json!({ "verified": verified, "security_bits": bits }), text)
    };
    let refusal = |error: Error| match error {
        Error::Rejected(_) => {
            failure(error).in_file(path).with_report(report(false, String::new()))
        }
        _ => failure(error),
    };
    let mut bytes = Vec::new();
    // The file could be opened and begun, so what fails now is its compression.
    let read = files::open(path)?.take(MAX_PROOF_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| refusal(Rejection::Encoding(error.into()).into()))?;
    let proof = decode_proof(&bytes).map_err(refusal)?;
    workload.verify(&session.backend(job)?, config, proof).map_err(refusal)?;
    Ok(report(true, format!("{} is a valid proof, at {bits} bits", path.display())))
}
