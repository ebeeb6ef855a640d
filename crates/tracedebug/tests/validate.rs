//! Real traces, against figures computed with other tools.

use std::path::PathBuf;

use gpu_core::{Backend, files, testing};
use serde::Deserialize;
use tracedebug::{Analyzer, Parameters, Profile, Records, Spans};

#[path = "suite/reference.rs"]
#[allow(dead_code, reason = "only the tables are needed here")]
mod reference;

#[derive(Deserialize)]
struct Label {
    file: String,
    spans: u64,
    traces: u64,
    sum_duration_us: u128,
    sum_self_us: u128,
}

const NORMAL: [&str; 2] = ["faults/trainticket-normal.csv.gz", "faults/boutique-normal.csv.gz"];
const NEZHA: &str = "formats/nezha-original.csv.gz";

fn path(name: &str) -> PathBuf {
    testing::data("tracedebug").join(name)
}

fn labels() -> Vec<Label> {
    let reader = csv::Reader::from_path(path("faults/labels.csv")).unwrap();
    let labels: Vec<Label> = reader.into_deserialize().map(Result::unwrap).collect();
    assert_eq!(labels.len(), 59);
    labels
}

fn fault_files() -> Vec<String> {
    labels()
        .iter()
        .map(|label| format!("faults/{}", label.file))
        .chain(NORMAL.map(String::from))
        .collect()
}

fn read(names: &[impl AsRef<str>]) -> Spans {
    let records = |name: &str| Records::from_csv(&files::read_text(&path(name)).unwrap()).unwrap();
    Spans::new(names.iter().map(|name| records(name.as_ref()))).unwrap()
}

#[test]
fn each_fault_file_has_its_labelled_totals() {
    for Label { file, spans, traces, sum_duration_us, sum_self_us } in labels() {
        let s = read(&[format!("faults/{file}")]).stats();
        let expected = (spans, traces, 1000 * sum_duration_us, 1000 * sum_self_us);
        assert_eq!((s.records, s.traces, s.duration_ns, s.self_time_ns), expected, "{file}");
    }
}

#[test]
fn normal_files_have_their_totals() {
    let totals = NORMAL.map(|name| read(&[name]).stats());
    let totals = totals.map(|s| (s.records, s.traces, s.operations, s.duration_ns, s.self_time_ns));
    assert_eq!(totals[0], (59_289, 815, 242, 1_631_039_358_000, 379_514_912_000));
    assert_eq!(totals[1], (40_260, 886, 55, 884_403_746_000, 331_656_197_000));
}

#[test]
fn files_that_reuse_ids_add_up() {
    let s = read(&fault_files()).stats();
    assert_eq!(
        (s.records, s.duration_ns, s.self_time_ns),
        (594_610, 23_119_653_318_000, 7_434_062_716_000)
    );
    assert_eq!(s.traces, 815 + 886 + labels().iter().map(|label| label.traces).sum::<u64>());
}

#[test]
fn the_original_layout_has_its_totals() {
    let s = read(&[NEZHA]).stats();
    assert_eq!((s.records, s.traces, s.services, s.errors, s.orphans), (4595, 62, 28, 0, 0));
    assert_eq!((s.duration_ns, s.self_time_ns), (109_313_791_593, 26_213_737_486));
}

gpu_core::backend_tests! {
    fn real_spans_match_the_reference(backend) {
        let mut analyzer = Analyzer::new(backend).unwrap();
        let mut on_cpu = Analyzer::new(&Backend::cpu()).unwrap();
        let all = fault_files();
        let nezha = [NEZHA.to_owned()];
        let profiles = [Profile::D16, Profile::D64, Profile::D128, Profile::D205].into_iter().cycle();
        for (names, profile) in all.chunks(1).chain([&nezha[..], &all]).zip(profiles) {
            let (spans, parameters) = (read(names), Parameters { profile, ..Parameters::default() });
            let (case, tables) = analyzer.audit(&spans, &parameters).unwrap();
            assert!(tables == reference::tables(spans.events(), &parameters), "{names:?}");
            on_cpu.verify(&case.to_json(), &spans).unwrap();
        }
    }
}
