//! The formulas of a case file.
#![no_main]

#[expect(dead_code, reason = "only parsing and evaluation are fuzzed")]
#[path = "../../crates/fvm/src/cli/expression.rs"]
mod expression;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(formula) = expression::Expression::parse(text) {
        let [early, late] = [0.5, 2.0].map(|time| formula.at([0.1, 0.2, 0.3], time).to_bits());
        assert!(formula.varies_in_time() || early == late);
    }
});
