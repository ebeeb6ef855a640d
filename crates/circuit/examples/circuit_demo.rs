//! Evaluates a rule about a trip under 1,000 chances of rain.

use std::process::ExitCode;

use circuit::{Circuit, Evaluator, Plan, Query, Weights};

const ROWS: usize = 1000;
/// Where the weights of "bicycle" and "rain" are in a row.
const BICYCLE: usize = 2;
const RAIN: usize = 4;

fn main() -> ExitCode {
    gpu_core::testing::demo(|backend| {
        let weights = Weights::parse(include_str!("trip.weights"))?;
        let circuit = Circuit::parse(include_str!("trip.nnf"), weights.variables())?;
        let row = weights.row(circuit.variables())?;
        let mut batch = row.repeat(ROWS);
        for (index, row) in batch.chunks_mut(row.len()).enumerate() {
            row[RAIN] = index as f64 / ROWS as f64;
            row[RAIN + 1] = 1.0 - row[RAIN];
        }
        let plan = Plan::new(&circuit, Query::Marginals)?;
        let results = Evaluator::new(backend, plan, ROWS)?.evaluate(ROWS, &batch)?;
        let [dry, wet] = [0, ROWS * 9 / 10].map(|row| results.literals(row)[BICYCLE]);
        Ok(format!("{ROWS} weightings: P(bicycle) is {dry:.3} when dry, {wet:.3} at 90% rain"))
    })
}
