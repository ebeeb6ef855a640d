//! Each reader, command and output as a whole job.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use benches::{Job, Suite};
use tracedebug::{
    Analyzer, Backend, Claim, Diagnosis, Parameters, Profile, Reader, Settings, Spans,
};

use crate::mesh::{self, CSV_HEADER, CULPRIT, SHEET_COLUMNS, SHEET_HEADER, traces};

/// The files into which protobuf is cut.
const FILES: usize = 50;

fn write(job: &Job, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = job.folder().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

fn run(job: &mut Job, command: &str) {
    job.binary(&command.split(' ').collect::<Vec<_>>());
}

fn read(paths: &[impl AsRef<Path>], count: u64) -> Spans {
    let reader = Reader::new().with_columns(SHEET_COLUMNS.parse().ok());
    paths.iter().for_each(|path| _ = reader.read_file(&File::open(path).unwrap()).unwrap());
    let spans = reader.finish().unwrap();
    assert_eq!((spans.stats().records, spans.stats().orphans), (count, 0));
    spans
}

fn diagnose(backend: &Backend, spans: &Spans, baseline: Option<&Spans>) -> Diagnosis {
    let mut analyzer = Analyzer::new(backend).unwrap();
    let case = analyzer.diagnose(spans, baseline, &Settings::default()).unwrap();
    assert_eq!(case.incidents()[0].suspects[0].service, CULPRIT);
    case
}

fn gzip_with_baseline(job: &mut Job, count: u64) {
    let csv = |count, faulty| CSV_HEADER.to_owned() + &traces(count, faulty, mesh::csv).concat();
    let plain = write(job, "spans.csv", csv(count, true));
    assert!(Command::new("gzip").arg("-1").arg(&plain).status().unwrap().success());
    let paths = [plain.with_extension("csv.gz"), write(job, "normal.csv", csv(count / 2, false))];
    run(job, "analyze spans.csv.gz --baseline normal.csv --out c.json --html r.html --dump tables");
    job.library(|backend| {
        diagnose(backend, &read(&paths[..1], count), Some(&read(&paths[1..], count / 2))).to_json()
    });
}

fn classic(job: &mut Job, path: &Path, count: u64, parameters: Parameters) {
    job.library(|backend| {
        let mut analyzer = Analyzer::new(backend).unwrap();
        let case = analyzer.analyze(read(&[path], count), &parameters).unwrap();
        assert!(!case.candidates().is_empty());
        case.to_json()
    });
}

fn otlp_document(job: &mut Job, count: u64) {
    let items = traces(count, true, mesh::otlp).join(",");
    let path = write(job, "spans.json", format!(r#"{{"resourceSpans":[{items}]}}"#));
    run(job, "analyze spans.json --profile d128 --out c.json --html r.html --json");
    classic(job, &path, count, Parameters { profile: Profile::D128, ..Parameters::default() });
}

fn sheet(job: &mut Job, count: u64) {
    let rows = traces(count, true, mesh::sheet).concat();
    let path = write(job, "spans.csv", SHEET_HEADER.to_owned() + &rows);
    let options = "--profile d205 --evidence-only --dump tables";
    run(job, &format!("analyze spans.csv --columns {SHEET_COLUMNS} {options}"));
    let usual = Parameters::default();
    classic(job, &path, count, Parameters { profile: Profile::D205, evidence_only: true, ..usual });
}

fn jaeger(job: &mut Job, count: u64) {
    let items = traces(count, true, mesh::jaeger).join(",");
    let paths = [write(job, "spans.json", format!(r#"{{"data":[{items}]}}"#))];
    let case = diagnose(&Backend::cpu(), &read(&paths, count), None).to_json();
    write(job, "c.json", &case);
    run(job, "verify c.json spans.json");
    job.library(|backend| {
        let (claim, spans) = (Claim::parse(&case).unwrap(), read(&paths, count));
        Analyzer::new(backend).unwrap().verify(&claim, spans, None).unwrap()
    });
}

fn zipkin(job: &mut Job, count: u64) {
    let items = traces(count, true, mesh::zipkin).join(",");
    let paths = [write(job, "spans.json", format!("[{items}]"))];
    run(job, "stats spans.json");
    job.library(|_| read(&paths, count).count_service_operations());
}

fn protobuf(job: &mut Job, count: u64) {
    let messages = traces(count, true, mesh::protobuf);
    let names: Vec<_> = (0..FILES).map(|number| format!("{number}.pb")).collect();
    let files = names.iter().zip(messages.chunks(messages.len() / FILES));
    let paths: Vec<_> = files.map(|(name, messages)| write(job, name, messages.concat())).collect();
    run(job, &format!("analyze {} --json", names.join(" ")));
    job.library(|backend| diagnose(backend, &read(&paths, count), None));
}

pub(crate) fn add(suite: &mut Suite) {
    suite.job("tracedebug/job/example", |job| job.binary(&["example", "shop"]));
    let kinds = [
        ("gzip-baseline-report", gzip_with_baseline as fn(&mut Job, u64)),
        ("otlp-classic-report", otlp_document),
        ("sheet-classic-dump", sheet),
        ("jaeger-verify", jaeger),
        ("zipkin-stats", zipkin),
        ("protobuf-50-files", protobuf),
    ];
    for (name, body) in kinds {
        for thousands in [6, 600] {
            let name = format!("tracedebug/job/{name}-{thousands}k-spans");
            suite.job(&name, |job| body(job, 1000 * thousands));
        }
    }
}
