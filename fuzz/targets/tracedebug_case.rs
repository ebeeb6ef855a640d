//! Case files and column mappings.
#![no_main]

use tracedebug::{Analyzer, Backend, Claim, Columns, Reader};

const SPANS: &str = "trace_id,span_id,parent_id,service,operation,start_us,duration_us
1,1,,web,GET,1000000,90000
1,2,1,db,SELECT,1000000,80000
2,1,,web,GET,9000000,500
";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = String::from_utf8_lossy(bytes).parse::<Columns>();
    let Ok(claim) = Claim::parse(bytes) else { return };
    let reader = Reader::new();
    let spans = reader.read(SPANS.as_bytes()).and_then(|_| reader.finish()).expect("it is valid");
    _ = Analyzer::new(&Backend::cpu()).and_then(|mut all| all.verify(&claim, &spans, None));
});
