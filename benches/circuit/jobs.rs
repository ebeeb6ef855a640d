//! Every command and file format, on generated inputs whose counts are known.

use std::fmt::Write;
use std::fs;

use benches::{Job, Suite};
use circuit::{
    BigUint, Circuit, Cnf, CountOptions, Evaluator, Format, Limits, Plan, Query, Sampler,
};
use gpu_core::files;
use rayon::prelude::*;

/// The interleaved checks of [`parities`].
const CHECKS: u32 = 6;

pub(crate) fn run(suite: &mut Suite) {
    for (rungs, variables, rows) in [(50, 120, 100), (1000, 2400, 20_000)] {
        suite.job(&format!("circuit/job/count-{}-vars", 6 * rungs), |job| count(job, rungs));
        suite.job(&format!("circuit/job/compile-{}-vars", 60 * rungs), |job| {
            put(job, "in.cnf", ladder(10 * rungs));
            command(job, "compile in.cnf --out out.nnf");
        });
        for (name, format, query) in [
            ("wmc-d4", Format::D4, Query::Marginals),
            ("wmc-sdd", Format::Sdd, Query::Marginals),
            ("explain-c2d", Format::C2d, Query::Explanation),
        ] {
            suite.job(&format!("circuit/job/{name}-{variables}-vars"), |job| {
                weigh(job, variables, format, query)
            });
        }
        suite.job(&format!("circuit/job/sample-{rows}-models"), |job| sample(job, rows));
        suite.job(&format!("circuit/job/batch-csv-{rows}-rows"), |job| batch_csv(job, rows));
        suite.job(&format!("circuit/job/batch-npy-{rows}-rows"), |job| batch_npy(job, rows));
    }
}

fn put(job: &Job, name: &str, contents: impl AsRef<[u8]>) {
    fs::write(job.folder().join(name), contents).unwrap();
}

fn command(job: &mut Job, line: &str) {
    job.binary(&Vec::from_iter(line.split(' ')));
}

fn compile(text: &str) -> Circuit {
    Cnf::parse(text).unwrap().compile(&Limits::default(), |_| ()).unwrap()
}

/// The 2 · 3^rungs ways to give a ladder's vertices three colours, with neighbours unlike.
fn ladder(rungs: u32) -> String {
    let mut clauses = String::new();
    for vertex in 0..2 * rungs {
        let has = |vertex: u32, colour: u32| 3 * vertex + colour % 3 + 1;
        _ = writeln!(clauses, "{} {} {} 0", has(vertex, 0), has(vertex, 1), has(vertex, 2));
        let earlier = [vertex.checked_sub(2), (vertex % 2 == 1).then(|| vertex - 1)];
        for colour in 0..3 {
            let rivals = earlier.into_iter().flatten().map(|other| has(other, colour));
            for rival in rivals.chain([has(vertex, colour + 1)]) {
                _ = writeln!(clauses, "-{} -{rival} 0", has(vertex, colour));
            }
        }
    }
    format!("p cnf {} {}\n{clauses}", 6 * rungs, clauses.lines().count())
}

/// Each class of variables modulo [`CHECKS`] has an even number of trues, as a decision diagram.
fn parities(variables: u32, format: Format) -> String {
    let mut text = String::new();
    let mut lines = 0;
    let mut add = |line: std::fmt::Arguments| {
        _ = writeln!(text, "{line}");
        lines += 1;
        lines - 1
    };
    // Ids are line numbers, but d4's must leave room for the root.
    let [no, yes] = match format {
        Format::D4 => [add(format_args!("f 2 0")) + 2, add(format_args!("t 3 0")) + 2],
        Format::C2d => [add(format_args!("O 0 0")), add(format_args!("A 0"))],
        _ => [add(format_args!("F 0")), add(format_args!("T 1"))],
    };
    let mut layer = Vec::from_iter((0..1 << CHECKS).map(|odd| if odd == 0 { yes } else { no }));
    let mut id = yes;
    for v in (1..=variables).rev() {
        let [p, n] = [id + 1, id + 2];
        match format {
            Format::D4 => {}
            Format::C2d => _ = [add(format_args!("L {v}")), add(format_args!("L -{v}"))],
            _ => _ = [add(format_args!("L {p} 0 {v}")), add(format_args!("L {n} 0 -{v}"))],
        }
        id += 2;
        let decide = |odd: usize| {
            let (low, high) = (layer[odd], layer[odd ^ 1 << (v % CHECKS)]);
            id += 1;
            match format {
                Format::D4 => {
                    _ = add(format_args!("o {id} 0\n{id} {low} -{v} 0\n{id} {high} {v} 0"))
                }
                Format::C2d => {
                    let a = add(format_args!("A 2 {n} {low}"));
                    let b = add(format_args!("A 2 {p} {high}"));
                    id = add(format_args!("O {v} 2 {a} {b}"));
                }
                _ => _ = add(format_args!("D {id} 0 2 {n} {low} {p} {high}")),
            }
            id
        };
        layer = (0..if v == 1 { 1 } else { 1 << CHECKS }).map(decide).collect();
    }
    match format {
        Format::D4 => format!("o 1 0\n{text}1 {id} 0\n"),
        Format::C2d => format!("nnf {lines} 0 {variables}\n{text}"),
        _ => format!("sdd {lines}\n{text}"),
    }
}

fn probability(index: u32) -> f64 {
    f64::from(1 + index % 9973 * 7919 % 9973) / 1e4
}

fn count(job: &mut Job, rungs: u32) {
    let text = ladder(rungs);
    put(job, "in.cnf", &text);
    command(job, "count in.cnf --per-variable --json");
    job.library(|_| {
        let options = CountOptions { per_variable: true, ..CountOptions::default() };
        let counts = compile(&text).count(&options).unwrap();
        let third = BigUint::from(3u8).pow(rungs - 1) * 2u8;
        assert!(counts.with_variable.iter().all(|count| *count == third));
    });
}

fn weigh(job: &mut Job, variables: u32, format: Format, query: Query) {
    let weight = |v| format!("c p weight {v} {} 0\n", probability(v));
    put(job, "weights", String::from_iter((1..=variables).map(weight)));
    put(job, "in", parities(variables, format));
    let (verb, path) = (
        if query == Query::Marginals { "wmc --marginals" } else { "explain" },
        job.folder().join("in"),
    );
    command(job, &format!("{verb} in --vars {variables} --weights weights --evidence 3,-7"));
    job.library(|backend| {
        let circuit = Circuit::parse(&files::read_text(&path).unwrap(), Some(variables)).unwrap();
        let mut ready = Evaluator::new(backend, Plan::new(&circuit, query).unwrap(), 1).unwrap();
        let ln_z = ready.evaluate(1, &vec![1.0; 2 * variables as usize]).unwrap().ln_z()[0];
        let bits = if query == Query::Marginals { variables - CHECKS } else { 0 };
        assert!((ln_z - f64::from(bits) * 2f64.ln()).abs() < 1e-9, "ln Z is {ln_z}");
    });
}

fn sample(job: &mut Job, models: u32) {
    let text = ladder(200);
    put(job, "in.cnf", &text);
    command(job, &format!("sample in.cnf --samples {models} --out models"));
    job.library(|_| {
        let circuit = compile(&text);
        let sampler = Sampler::new(&circuit, &[1.0; 2400]).unwrap();
        let colours = |index| sampler.draw(1, index).into_iter().filter(|&holds| holds).count();
        assert!((0..models.into()).into_par_iter().all(|index| colours(index) == 400));
    });
}

fn batch_csv(job: &mut Job, rows: u32) {
    let mut table = Vec::from_iter((1..=300).map(|v| v.to_string())).join(",");
    for cell in 0..300 * rows {
        _ = write!(table, "{}{}", if cell % 300 == 0 { '\n' } else { ',' }, probability(cell));
    }
    put(job, "rows.csv", table);
    put(job, "in.cnf", ladder(50));
    command(job, "batch in.cnf --rows rows.csv --query marginals --out out.csv");
}

fn batch_npy(job: &mut Job, rows: u32) {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, 300, 2)}}");
    let mut array = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    array.extend((0..600 * rows).flat_map(|cell| (probability(cell) as f32).to_le_bytes()));
    put(job, "rows.npy", array);
    put(job, "in.nnf", parities(300, Format::C2d));
    command(job, "batch in.nnf --rows rows.npy --query gradient --f32 --out out.npy");
}
