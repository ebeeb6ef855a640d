//! Span exports in every format. The case file of what is read must verify.
#![no_main]

use tracedebug::{Analyzer, Backend, Claim, Parameters, Reader, Settings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reader = Reader::new();
    let Ok(spans) = reader.read(bytes).and_then(|_| reader.finish()) else { return };
    let mut analyzer = Analyzer::new(&Backend::cpu()).expect("the CPU is always there");
    let learned = analyzer.diagnose(&spans, None, &Settings::default()).map(|case| case.to_json());
    let classic = analyzer.analyze(&spans, &Parameters::default()).map(|case| case.to_json());
    for json in [learned, classic].into_iter().flatten() {
        let claim = Claim::parse(&json).expect("a case file reads back");
        analyzer.verify(&claim, &spans, None).expect("a case file verifies");
    }
});
