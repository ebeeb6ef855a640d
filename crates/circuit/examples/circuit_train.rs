//! Trains weights by gradient descent under a constraint.
//!
//! Four people each take one of four seats, and no seat is shared. Variable `4 * person + seat + 1`
//! says who sits where. Seatings are observed, and the weights are fitted to them by maximum
//! likelihood. The gradient of the loss by a log weight is that literal's marginal minus its
//! observed frequency. The argument, if any, names the backend.

use std::process::ExitCode;

use circuit::{Cnf, Evaluator, Limits, Plan, Query, Result, Sampler};

const SEATS: i32 = 4;
const VARIABLES: usize = (SEATS * SEATS) as usize;
const OBSERVATIONS: u64 = 20_000;
const STEPS: usize = 300;
const LEARNING_RATE: f64 = 1.0;

fn one_seat_each() -> Result<Cnf> {
    let mut cnf = Cnf::new(VARIABLES as u32)?;
    let sits = |person: i32, seat: i32| SEATS * person + seat + 1;
    for own in 0..SEATS {
        cnf.add_clause(&Vec::from_iter((0..SEATS).map(|seat| sits(own, seat))))?;
        for (a, b) in (0..SEATS).flat_map(|a| (0..a).map(move |b| (a, b))) {
            cnf.add_clause(&[-sits(own, a), -sits(own, b)])?;
            cnf.add_clause(&[-sits(a, own), -sits(b, own)])?;
        }
    }
    Ok(cnf)
}

fn weights(logits: &[f64]) -> Vec<f64> {
    logits.iter().flat_map(|logit| [logit.exp(), 1.0]).collect()
}

fn main() -> ExitCode {
    gpu_core::testing::demo(|backend| {
        let circuit = one_seat_each()?.compile(&Limits::default(), |_| ())?;

        let hidden: Vec<f64> = (0..VARIABLES).map(|v| (v * v % 7) as f64 / 2.0).collect();
        let world = Sampler::new(&circuit, &weights(&hidden))?;
        let mut observed = [0.0; VARIABLES];
        for index in 0..OBSERVATIONS {
            for (frequency, holds) in observed.iter_mut().zip(world.draw(1, index)) {
                *frequency += f64::from(holds) / OBSERVATIONS as f64;
            }
        }

        let mut evaluator = Evaluator::new(backend, Plan::new(&circuit, Query::Marginals)?, 1)?;
        let (mut logits, mut losses) = ([0.0; VARIABLES], Vec::new());
        for _ in 0..STEPS {
            let model = evaluator.evaluate(1, &weights(&logits))?;
            let fit: f64 = logits.iter().zip(observed).map(|(logit, seen)| logit * seen).sum();
            losses.push(model.ln_z()[0] - fit);
            for (variable, logit) in logits.iter_mut().enumerate() {
                *logit -= LEARNING_RATE * (model.literals(0)[2 * variable] - observed[variable]);
            }
        }
        Ok(format!(
            "the loss fell from {:.4} to {:.4} in {STEPS} steps",
            losses[0],
            losses[STEPS - 1]
        ))
    })
}
