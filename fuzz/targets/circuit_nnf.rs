//! d4, c2d, SDD and vtree files. What is accepted must evaluate to its exact count.
#![no_main]

use circuit::{Backend, Circuit, CountOptions, Evaluator, Plan, Query, vtree_variables};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = vtree_variables(text);
    let Ok(circuit) = Circuit::parse(text, None).or_else(|_| Circuit::parse(text, Some(12))) else {
        return;
    };
    if circuit.variables() > 100 {
        return;
    }
    let counts = circuit.count(&CountOptions::default()).expect("there is no limit");
    let plan = Plan::new(&circuit, Query::Marginals).expect("the circuit was checked");
    let mut evaluator = Evaluator::<f64>::new(&Backend::cpu(), plan, 1).expect("it is small");
    let weights = vec![1.0; 2 * circuit.variables() as usize];
    let z = evaluator.evaluate(1, &weights).expect("the weights are valid").ln_z()[0].exp();
    let models: f64 = counts.models.to_string().parse().expect("a count is a number");
    assert!((z - models).abs() <= 1e-9 * models, "{z} against {models}");
});
