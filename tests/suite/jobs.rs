//! A tiny job for each engine, from nothing to a result, with everything dropped at its end.

use std::error::Error;

use gpu_core::Backend;

/// The result is text that holds every bit of it.
type Outcome = Result<String, Box<dyn Error>>;
type Job = fn(&Backend) -> Outcome;

pub(crate) const JOBS: [(&str, Job); 6] = [
    ("crowd", evacuate),
    ("fvm", conduct),
    ("tracedebug, classic", analyze),
    ("tracedebug, learned", diagnose),
    ("circuit", count),
    ("stark", prove),
];

fn evacuate(backend: &Backend) -> Outcome {
    use crowd::{Area, Evacuation, Group, Model, Placement, Plan};
    let mut plan = Plan::new(Area::rectangle([0.0, 0.0], [2.0, 2.0])?)?;
    plan.add_exit("east", &Area::rectangle([1.5, 0.0], [2.0, 2.0])?)?;
    let groups = [Group::new(Placement::Random { count: 4, area: None })];
    let outcome = Evacuation::new(&plan, Model::default(), &groups, None)?.run(backend, 0)?;
    Ok(format!("{:?}", outcome.departures))
}

fn conduct(backend: &Backend) -> Outcome {
    use fvm::{Block, Condition, Plan, Scheme, Shape, Tolerance, Transport};
    let mesh = Block::new(Shape::Hexahedron, &[6; 3])?.mesh()?;
    let plan = Plan::new(backend, &mesh)?;
    let mut heat = Transport::new(&plan, Scheme::default(), Tolerance::default())?;
    heat.operator().set_diffusivity(0, 1.0)?;
    heat.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(1.0))?;
    heat.operator().set_default_boundary(0, Condition::Value(0.0))?;
    heat.solve_steady(&mesh, |_| ())?;
    Ok(format!("{:?}", heat.snapshot(&mesh, &[mesh.probe([0.3; 3])?])?.probes))
}

fn analyze(backend: &Backend) -> Outcome {
    use tracedebug::{Analyzer, Parameters, sample_events};
    let case =
        Analyzer::new(backend)?.analyze(&sample_events(16, 128, 2000), &Parameters::default())?;
    Ok(case.digest().to_string())
}

fn diagnose(backend: &Backend) -> Outcome {
    use tracedebug::{Analyzer, Reader, Settings};
    let mut text =
        String::from("trace_id,span_id,parent_id,service,operation,start_us,duration_us\n");
    for second in 1..120 {
        let duration = if second < 80 { 3000 } else { 203_000 };
        text += &format!("{second},1,,db,SELECT,{second}000000,{duration}\n");
    }
    let reader = Reader::new();
    reader.read(text.as_bytes())?;
    let case = Analyzer::new(backend)?.diagnose(&reader.finish()?, None, &Settings::default())?;
    Ok(case.digest().to_string())
}

fn count(backend: &Backend) -> Outcome {
    use circuit::{Cnf, Evaluator, Limits, Plan, Query};
    let circuit = Cnf::parse("p cnf 3 2\n1 2 0\n-2 3 0")?.compile(&Limits::default(), |_| ())?;
    let mut evaluator = Evaluator::<f64>::new(backend, Plan::new(&circuit, Query::Marginals)?, 64)?;
    Ok(format!("{:?}", evaluator.evaluate(64, &[0.3, 0.7].repeat(3 * 64))?.literals(63)))
}

fn prove(backend: &Backend) -> Outcome {
    use stark::workloads::Workload;
    use stark::{Config, Prover, encode_proof};
    let workload = Workload::WideFibonacci { log_rows: 6, columns: 8 };
    let config = Config { pow_bits: 4, queries: 10, ..Config::default() };
    let mut prover = Prover::new(backend, &workload.layout()?, &config)?;
    Ok(format!("{:?}", encode_proof(&workload.prove(&mut prover, &workload.trace()?)?)))
}
