//! CNF and weights. A small formula must compile to as many models as trying them all finds.
#![no_main]

use circuit::{Cnf, CountOptions, Limits, Weights};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Weights::parse(text).map(|weights| weights.row(20));
    let Ok(cnf) = Cnf::parse(text) else { return };
    if cnf.variables() > 10 {
        return;
    }
    _ = cnf.weights().row(cnf.variables());
    let holds = |model: u32, literal: i32| (model >> (literal.abs() - 1) & 1 == 1) == (literal > 0);
    let models = (0..1 << cnf.variables())
        .filter(|&model| cnf.clauses().all(|clause| clause.iter().any(|&one| holds(model, one))));
    let circuit = cnf.compile(&Limits::default(), |_| ()).expect("there is no limit");
    let counts = circuit.count(&CountOptions::default()).expect("there is no limit");
    assert_eq!(counts.models, models.count().into());
});
