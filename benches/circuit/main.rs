//! Value and gradients in `f64` on five circuits, with the weights already on the backend.
//!
//! The `qmr` circuit is d4's, and too large to distribute. The built-in compiler gives another, so
//! make it with `benches/peers/circuit/d4.py or-60-20-1.cnf or-60-20-1.nnf`. Then put it among the
//! reference data, or name its folder in `CIRCUIT_FILES`.

mod jobs;

use std::cell::OnceCell;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use benches::{Case, Suite};
use circuit::{Builder, Circuit, Evaluator, Node, Plan, Query};
use gpu_core::{Backend, files};

const TOLERANCE: f64 = 1e-10;

/// A circuit file, its variable count, and ln Z of the first row of [`weights`].
struct Workload {
    name: &'static str,
    file: &'static str,
    variables: u32,
    ln_z: f64,
}

const WORKLOADS: [Workload; 4] = [
    Workload { name: "4grid", file: "4-grid.sdd", variables: 40, ln_z: -21.670869626045 },
    Workload {
        name: "automotive",
        file: "automotive01.nnf",
        variables: 2513,
        ln_z: -1586.225442247475,
    },
    Workload { name: "grid", file: "75-15-1-q.nnf", variables: 1065, ln_z: -169.753789188738 },
    Workload { name: "qmr", file: "or-60-20-1.nnf", variables: 120, ln_z: -49.593809211520 },
];
const CHAIN_LN_Z: f64 = -390.607991250105;

/// The plan that is timed, and the one that checks it.
struct Plans {
    variables: u32,
    marginals: Arc<Plan>,
    value: Arc<Plan>,
}

impl Plans {
    fn new(circuit: &Circuit) -> Self {
        let plan = |query| Arc::new(Plan::new(circuit, query).unwrap());
        let (marginals, value) = rayon::join(|| plan(Query::Marginals), || plan(Query::Value));
        Self { variables: circuit.variables(), marginals, value }
    }
}

fn main() {
    let mut suite = Suite::from_args();
    for rows in [1, 256] {
        suite.case(&format!("circuit/gpu/chain-b{rows}"), |case| {
            time(case, &Plans::new(&chain()), CHAIN_LN_Z, rows)
        });
    }
    for workload in &WORKLOADS {
        let Workload { name, file, ln_z, .. } = *workload;
        let data = env::var_os("VALIDATION_DATA").map(|root| Path::new(&root).join("circuit"));
        if data.is_some_and(|data| workload.find(&data).is_none()) {
            println!(
                "| {:<34} | skipped: needs {file}; see benches/circuit/main.rs",
                format!("circuit/*/{name}")
            );
            continue;
        }
        let plans = OnceCell::new();
        let mut evaluate = |backend, rows| {
            suite.case_with_data(&format!("circuit/{backend}/{name}-b{rows}"), |case, data| {
                time(case, plans.get_or_init(|| Plans::new(&workload.read(data))), ln_z, rows);
            });
        };
        evaluate("gpu", 1);
        evaluate("gpu", 256);
        if name == "grid" {
            evaluate("cpu", 256);
        } else if name == "qmr" {
            suite.case_with_data("circuit/cpu/load-qmr", |case, data| {
                time_load(case, workload, data)
            });
        }
    }
    jobs::run(&mut suite);
}

impl Workload {
    fn find(&self, data: &Path) -> Option<PathBuf> {
        let folders =
            [data.to_owned()].into_iter().chain(env::var_os("CIRCUIT_FILES").map(PathBuf::from));
        folders
            .flat_map(|folder| ["", ".gz"].map(|end| folder.join(format!("{}{end}", self.file))))
            .find(|path| path.exists())
    }

    fn read(&self, data: &Path) -> Circuit {
        let text = files::read_text(&self.find(data).unwrap()).unwrap();
        Circuit::parse(&text, Some(self.variables)).unwrap()
    }
}

/// Exactly 10 of 500 variables are true.
fn chain() -> Circuit {
    let mut builder = Builder::new(500).unwrap();
    // Entry `k` says that `k` of the variables after this one are true.
    let mut layer = [Node::FALSE; 11];
    layer[0] = Node::TRUE;
    for variable in (1..=500).rev() {
        let mut fewer = Node::FALSE;
        for node in &mut layer {
            (fewer, *node) = (*node, builder.decision(variable, *node, fewer).unwrap());
        }
    }
    builder.finish(layer[10]).unwrap()
}

fn weights(variables: u32, rows: usize) -> Vec<f64> {
    let pair = |row: usize, variable: u32| {
        let p = 0.05 + 0.9 * ((7919 * variable as usize + 104_729 * row) % 1000) as f64 / 999.0;
        [p, 1.0 - p]
    };
    (0..rows)
        .flat_map(|row| (1..=variables).flat_map(move |variable| pair(row, variable)))
        .collect()
}

fn time(case: &mut Case, plans: &Plans, first_ln_z: f64, rows: usize) {
    let backend = case.backend();
    let mut evaluator = Evaluator::new(&backend, plans.marginals.clone(), rows).unwrap();
    let host_weights = weights(plans.variables, rows);
    let weights = backend.array_from("weights", &host_weights).unwrap();
    let mut ln_z = backend.zeros("ln Z", rows).unwrap();
    let mut marginals = backend.zeros("marginals", weights.len()).unwrap();
    evaluator.evaluate_arrays(&weights, &mut ln_z, Some(&mut marginals)).unwrap();
    let found = ln_z.to_vec().unwrap();
    assert!((found[0] - first_ln_z).abs() < TOLERANCE, "ln Z is {}", found[0]);
    check_by_conditioning(plans, host_weights, &found, &marginals.to_vec().unwrap());
    case.time(|| evaluator.evaluate_arrays(&weights, &mut ln_z, Some(&mut marginals)).unwrap());
}

/// Checks one marginal of each row against Z(variable is true) / Z, from values alone on the CPU.
fn check_by_conditioning(plans: &Plans, mut weights: Vec<f64>, ln_z: &[f64], marginals: &[f64]) {
    let (rows, variables) = (ln_z.len(), plans.variables as usize);
    let chosen = |row: usize| 2 * (row * variables + (37 * row + 11) % variables);
    (0..rows).for_each(|row| weights[chosen(row) + 1] = 0.0);
    let mut values = Evaluator::new(&Backend::cpu(), plans.value.clone(), rows).unwrap();
    for (row, conditioned) in values.evaluate(rows, &weights).unwrap().ln_z().iter().enumerate() {
        let (found, expected) = (marginals[chosen(row)], (conditioned - ln_z[row]).exp());
        assert!(
            (found - expected).abs() <= TOLERANCE * expected,
            "row {row}: {found}, not {expected}"
        );
    }
}

fn time_load(case: &mut Case, workload: &Workload, data: &Path) {
    let backend = case.backend();
    let mut evaluator = case.time_once(|| {
        let plan = Plan::new(&workload.read(data), Query::Marginals).unwrap();
        Evaluator::new(&backend, plan, 1).unwrap()
    });
    let ln_z = evaluator.evaluate(1, &weights(workload.variables, 1)).unwrap().ln_z()[0];
    assert!((ln_z - workload.ln_z).abs() < TOLERANCE, "ln Z is {ln_z}");
}
