//! A span file to start from.

use std::fmt::Write;
use std::path::Path;

use gpu_core::cli::{Failure, Report, json};
use gpu_core::files;

const NAME: &str = "spans.csv";
const HEADER: &str = "\
# Two minutes in a made-up shop. The frontend calls the cart and the payments service in turn.
# Payments slows down from second 40 to 60. The cart fails from second 100 to 106.
# Try: tracedebug analyze spans.csv --out case.json
# Lines above the header are skipped. Ids are hex. Times are microseconds. `error` is optional.
trace_id,span_id,parent_id,service,operation,start_us,duration_us,error
";
/// 2026-01-01T00:00:00Z.
const ORIGIN_US: u64 = 1_767_225_600_000_000;
const TRACES_PER_SECOND: u64 = 2;
const USUAL_US: u64 = 1000;

fn spans() -> String {
    let mut csv = HEADER.to_owned();
    for trace in 0..120 * TRACES_PER_SECOND {
        let (id, second) = (trace + 1, trace / TRACES_PER_SECOND);
        let start = ORIGIN_US + trace * 1_000_000 / TRACES_PER_SECOND;
        let payment = USUAL_US + if (40..60).contains(&second) { 3000 * (second - 39) } else { 0 };
        let cart_fails = (100..106).contains(&second);
        let (cart_start, payment_start) = (start + 300, start + 600 + USUAL_US);
        let _ = writeln!(
            csv,
            "{id:x},1,,frontend,POST /checkout,{start},{},false\n\
             {id:x},2,1,cart,GetCart,{cart_start},{USUAL_US},{cart_fails}\n\
             {id:x},3,1,payments,Charge,{payment_start},{payment},false",
            2 * USUAL_US + payment,
        );
    }
    csv
}

pub(super) fn write(dir: &Path) -> Result<Report, Failure> {
    files::write_example(dir, &[(NAME, spans().as_bytes())])?;
    let path = dir.join(NAME).display().to_string();
    Ok(Report::new(
        json!({ "file": path }),
        format!("Wrote {path}. Try: tracedebug analyze {path}"),
    ))
}
