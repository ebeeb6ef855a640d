//! `peer-stark CASE` times upstream's prover on a benchmark case.
//! `peer-stark oracle BACKEND COUNT` compares proofs of random statements with upstream's.

mod oracle;
#[path = "../../../../crates/stark/tests/suite/random.rs"]
mod random;
mod timing;
mod upstream;

use std::{env, process};

use stark::workloads::Workload;

/// Keeps freed memory mapped, which saves upstream a fifth of its time on large traces.
const MALLOC: (&str, &str) =
    ("GLIBC_TUNABLES", "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0xffffffffff");

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if env::var_os(MALLOC.0).is_none() {
        let mut again = process::Command::new(env::current_exe().unwrap());
        process::exit(
            again.args(arguments).env(MALLOC.0, MALLOC.1).status().unwrap().code().unwrap_or(1),
        );
    }
    let words: Vec<&str> =
        arguments.iter().flat_map(|argument| argument.split(['/', '-'])).collect();
    let workload = match words[..] {
        ["oracle", backend, count] => return oracle::run(backend, count.parse().unwrap()),
        ["stark", _, "fib", size, ..] => {
            Workload::WideFibonacci { log_rows: size.parse().unwrap(), columns: 100 }
        }
        ["stark", _, "lookup", size] => {
            Workload::Lookup { log_rows: size.parse().unwrap(), log_table: 16 }
        }
        ["stark", _, "poseidon2", size] => Workload::Poseidon2 { log_rows: size.parse().unwrap() },
        _ => return,
    };
    println!(r#"{{"peer": "stwo 2.3.0 SIMD", "ms": {}}}"#, timing::time(workload));
}
