//! Proving times at 96 bits, from columns to proof, with a prover that has proved before.

mod jobs;

use benches::{Case, Suite};
use stark::workloads::Workload;
use stark::{Backend, Column, Config, Lifting, Prover};

/// Where the trace is when the clock starts.
#[derive(Clone, Copy, PartialEq)]
enum Trace {
    Host,
    Device,
}

fn time(case: &mut Case<'_>, workload: Workload, place: Trace) {
    // Without lifting, as the peer proves it, so that both do the same proof of work.
    let config = Config { lifting: Lifting::None, ..Config::default() };
    let (backend, trace) = (case.backend(), workload.trace().unwrap());
    let resident: Vec<_> = (backend.stream().filter(|_| place == Trace::Device).into_iter())
        .flat_map(|stream| trace.iter().map(|column| stream.buffer_from("trace", column).unwrap()))
        .collect();
    let columns: Vec<Column<'_>> = match place {
        Trace::Host => trace.iter().map(Column::from).collect(),
        Trace::Device => resident.iter().map(Column::from).collect(),
    };
    let mut prover = Prover::new(&backend, &workload.layout().unwrap(), &config).unwrap();
    let mut prove = || workload.prove(&mut prover, columns.iter().copied()).unwrap();
    workload.verify(&Backend::cpu(), &config, prove()).unwrap();
    case.time(prove);
}

fn main() {
    // SAFETY: no other thread has started.
    unsafe {
        // No job may find kernels that an earlier one compiled.
        std::env::set_var("STARK_CACHE_DIR", "");
        std::env::set_var("CUDA_CACHE_DISABLE", "1");
    }
    let fibonacci = |log_rows| Workload::WideFibonacci { log_rows, columns: 100 };
    let lookup = Workload::Lookup { log_rows: 20, log_table: 16 };
    let poseidon2 = Workload::Poseidon2 { log_rows: 20 };
    let mut suite = Suite::from_args();
    for (name, workload, place) in [
        ("stark/gpu/fib-16-host", fibonacci(16), Trace::Host),
        ("stark/gpu/fib-20-host", fibonacci(20), Trace::Host),
        ("stark/gpu/fib-22-host", fibonacci(22), Trace::Host),
        ("stark/gpu/fib-20-device", fibonacci(20), Trace::Device),
        ("stark/gpu/fib-22-device", fibonacci(22), Trace::Device),
        ("stark/gpu/lookup-20", lookup, Trace::Host),
        ("stark/gpu/poseidon2-20", poseidon2, Trace::Host),
        ("stark/cpu/fib-20", fibonacci(20), Trace::Host),
        ("stark/cpu/lookup-20", lookup, Trace::Host),
    ] {
        suite.case(name, |case| time(case, workload, place));
    }
    jobs::run(&mut suite);
}
