//! The crate's tests, in one binary.

#[cfg(feature = "cli")]
mod command;
mod compiling;
mod evaluation;
mod queries;
mod reading;
mod reference;
mod resources;

use circuit::{Circuit, Evaluation, Evaluator, Plan, Query};
use gpu_core::Backend;

/// Variables enough that no GPU holds a row in shared memory, so that the other schedule runs.
const BEYOND_SHARED_MEMORY: usize = 20_000;

const QUERIES: [Query; 5] =
    [Query::Value, Query::Marginals, Query::Gradient, Query::LnDerivatives, Query::Explanation];

fn evaluate(backend: &Backend, circuit: &Circuit, rows: usize, weights: &[f64]) -> Evaluation {
    let plan = Plan::new(circuit, Query::Marginals).unwrap();
    Evaluator::new(backend, plan, rows).unwrap().evaluate(rows, weights).unwrap()
}
