//! Made-up traffic in which any service can be made to misbehave.

use std::fmt::Write;
use std::ops::Range;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

pub(crate) const HEADER: &str =
    "trace_id,span_id,parent_id,service,operation,start_us,duration_us,error\n";
pub(crate) const ORIGIN_S: u64 = 1_700_000_000;

/// What is wrong with one service in one second.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trouble {
    pub(crate) slower_us: u64,
    /// Added on the way to it.
    pub(crate) network_us: u64,
    /// The chance that it fails, and with it its callers.
    pub(crate) failure: f64,
    /// It is not called.
    pub(crate) silent: bool,
    /// It runs an operation that it usually does not.
    pub(crate) detour: bool,
}

/// `a` calls `b`, which calls `c`; then `a` calls `d`.
#[derive(Clone, Copy)]
pub(crate) struct Shop {
    pub(crate) traces_per_second: u64,
    /// Whether a caller records a span of its own around each call.
    pub(crate) client_spans: bool,
}

pub(crate) const SHOP: Shop = Shop { traces_per_second: 3, client_spans: true };

pub(crate) fn healthy(_: &str, _: u64) -> Trouble {
    Trouble::default()
}

/// Trouble for one service during some seconds.
pub(crate) fn only(
    service: &str,
    seconds: Range<u64>,
    trouble: Trouble,
) -> impl Fn(&str, u64) -> Trouble {
    move |name, second| {
        if name == service && seconds.contains(&second) { trouble } else { Trouble::default() }
    }
}

struct Trace<'a> {
    id: u64,
    spans: u64,
    now_us: u64,
    rng: SmallRng,
    rows: &'a mut String,
    trouble: &'a dyn Fn(&str) -> Trouble,
    client_spans: bool,
}

impl Trace<'_> {
    /// Records a span around `body`, which tells whether it failed.
    fn span(
        &mut self,
        parent: u64,
        names: [&str; 2],
        body: impl FnOnce(&mut Self, u64) -> bool,
    ) -> bool {
        self.spans += 1;
        let (id, start) = (self.spans, self.now_us);
        self.now_us += self.rng.random_range(500..3000);
        let failed = body(self, id);
        let (trace, [service, name], length) = (self.id, names, self.now_us - start);
        writeln!(
            self.rows,
            "{trace:x},{id:x},{parent:x},{service},{name},{start},{length},{failed}"
        )
        .unwrap();
        failed
    }

    fn serve(&mut self, parent: u64, service: &str) -> bool {
        self.span(parent, [service, "serve"], |trace, id| {
            let trouble = (trace.trouble)(service);
            trace.now_us += trouble.slower_us;
            if trouble.detour {
                trace.span(id, [service, "detour"], |_, _| false);
            }
            let mut failed = trace.rng.random_bool(trouble.failure);
            let callees: &[&str] = match service {
                "a" => &["b", "d"],
                "b" => &["c"],
                _ => &[],
            };
            for callee in callees {
                let trouble = (trace.trouble)(callee);
                failed |= match (trouble.silent, trace.client_spans) {
                    (true, _) => false,
                    (false, false) => trace.serve(id, callee),
                    (false, true) => trace.span(id, [service, "call"], |trace, id| {
                        trace.now_us += trouble.network_us;
                        trace.serve(id, callee)
                    }),
                };
            }
            failed
        })
    }
}

impl Shop {
    /// CSV of the traces that start in `seconds`. A trace's id is 1000 times its second, and more.
    pub(crate) fn csv(
        self,
        seconds: impl Iterator<Item = u64>,
        trouble: impl Fn(&str, u64) -> Trouble,
    ) -> String {
        let mut rows = HEADER.to_owned();
        for second in seconds {
            for number in 0..self.traces_per_second {
                let id = 1000 * second + number;
                let mut trace = Trace {
                    id,
                    spans: 0,
                    now_us: (ORIGIN_S + second) * 1_000_000
                        + number * 1_000_000 / self.traces_per_second,
                    rng: SmallRng::seed_from_u64(id),
                    rows: &mut rows,
                    trouble: &|service| trouble(service, second),
                    client_spans: self.client_spans,
                };
                trace.serve(0, "a");
            }
        }
        rows
    }
}
