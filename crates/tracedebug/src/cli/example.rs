//! Span files to start from.

use std::fmt::Write;
use std::path::Path;

use gpu_core::cli::{Failure, Report, json};
use gpu_core::files;

const FAULTY: &str = "\
# Three minutes in a made-up shop. The frontend calls the cart and the payments service in turn.
# Payments takes 200 ms longer from second 40 to 60. The cart fails from second 130 to 136.
# Try: tracedebug analyze spans.csv --baseline normal.csv --out case.json --html report.html
";
const NORMAL: &str = "# The same shop an hour earlier, with nothing wrong.\n";
const HEADER: &str = "\
# Lines above the header are skipped. Ids are hex. Times are microseconds. `error` is optional.
trace_id,span_id,parent_id,service,operation,start_us,duration_us,error
";
/// 2026-01-01T00:00:00Z.
const ORIGIN_US: u64 = 1_767_225_600_000_000;
const TRACES_PER_SECOND: u64 = 2;
const USUAL_US: u64 = 1000;

const HOUR_US: u64 = 3_600_000_000;

fn spans(faulty: bool) -> String {
    let mut csv = [if faulty { FAULTY } else { NORMAL }, HEADER].concat();
    let (origin, first_id) = if faulty { (ORIGIN_US, 1) } else { (ORIGIN_US - HOUR_US, 1 << 16) };
    for trace in 0..180 * TRACES_PER_SECOND {
        let (id, second) = (first_id + trace, trace / TRACES_PER_SECOND);
        let start = origin + trace * 1_000_000 / TRACES_PER_SECOND;
        let payment = USUAL_US + if faulty && (40..60).contains(&second) { 200_000 } else { 0 };
        let cart_fails = faulty && (130..136).contains(&second);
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
    let (faulty, normal) = (spans(true), spans(false));
    files::write_example(
        dir,
        &[("spans.csv", faulty.as_bytes()), ("normal.csv", normal.as_bytes())],
    )?;
    let [file, baseline] =
        ["spans.csv", "normal.csv"].map(|name| dir.join(name).display().to_string());
    Ok(Report::new(
        json!({ "file": file, "baseline": baseline }),
        format!("Wrote two files. Try: tracedebug analyze {file} --baseline {baseline}"),
    ))
}
