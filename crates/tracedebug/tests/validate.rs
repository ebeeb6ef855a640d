//! Real traces, against figures computed with other tools and faults that others injected.
//!
//! With `--nocapture`, the quality tests print the manual's tables.

use std::fs::File;
use std::path::PathBuf;

use gpu_core::{Backend, files, testing};
use serde::Deserialize;
use tracedebug::{Analyzer, Claim, Parameters, Profile, Reader, Settings, Spans};

#[path = "suite/reference.rs"]
#[allow(dead_code, reason = "only the tables are needed here")]
mod reference;

#[derive(Deserialize)]
struct Label {
    file: String,
    baseline: String,
    inject_unix_s: u64,
    service: String,
    fault: String,
    spans: u64,
    traces: u64,
    quiet_s: u64,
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
    let labelled = labels().into_iter().map(|label| format!("faults/{}", label.file));
    labelled.chain(NORMAL.map(String::from)).collect()
}

fn read(names: &[impl AsRef<str>]) -> Spans {
    let reader = Reader::new();
    for name in names {
        reader.read_file(&File::open(path(name.as_ref())).unwrap()).unwrap();
    }
    reader.finish().unwrap()
}

#[test]
fn each_fault_file_has_its_labelled_totals() {
    for Label { file, spans, traces, sum_duration_us, sum_self_us, .. } in labels() {
        let s = read(&[format!("faults/{file}")]).stats();
        let expected = (spans, traces, 1000 * sum_duration_us, 1000 * sum_self_us);
        assert_eq!((s.records, s.traces, s.duration_ns, s.self_time_ns), expected, "{file}");
    }
}

#[test]
fn normal_files_have_their_totals() {
    let totals = NORMAL.map(|name| read(&[name])).map(|spans| {
        let (s, pairs) = (spans.stats(), spans.count_service_operations());
        (s.records, s.traces, s.services, pairs, s.duration_ns, s.self_time_ns)
    });
    assert_eq!(totals[0], (59_289, 815, 28, 242, 1_631_039_358_000, 379_514_912_000));
    assert_eq!(totals[1], (40_260, 886, 10, 55, 884_403_746_000, 331_656_197_000));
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
fn each_format_has_its_totals() {
    for (name, counts, duration_ns, self_time_ns) in [
        ("jaeger-overlap.json", [4, 1, 2, 0, 0, 0], 450_000, Some(440_000)),
        ("jaeger-pair.json", [4, 1, 1, 0, 0, 0], 467_286_000, Some(176_321_000)),
        ("jaeger-rideshare.json", [4, 1, 2, 0, 0, 0], 4_083_329_000, Some(1_181_596_000)),
        ("nezha-original.csv.gz", [4595, 62, 28, 0, 0, 0], 109_313_791_593, Some(26_213_737_486)),
        ("otlp-demo.jsonl.gz", [547, 141, 8, 107, 1, 0], 175_065_867_998, Some(135_720_491_020)),
        ("otlp-pair.json", [4, 1, 1, 0, 0, 0], 467_288_708, Some(176_321_958)),
        ("zipkin-messaging-kafka.json", [28, 1, 2, 3, 0, 0], 763_953_000, Some(757_758_000)),
        ("zipkin-skew.json", [4, 1, 2, 0, 0, 1], 352_527_000, None),
        ("zipkin-yelp.json", [16, 1, 6, 0, 0, 3], 471_102_000, None),
    ] {
        let s = read(&[format!("formats/{name}")]).stats();
        let found = [s.records, s.traces, s.services, s.errors, s.orphans, s.repeated_ids];
        assert_eq!((found, s.duration_ns), (counts, duration_ns), "{name}");
        assert!(self_time_ns.is_none_or(|ns| ns == s.self_time_ns), "{name}");
    }
    let root =
        read(&["formats/jaeger-overlap.json"]).events().into_iter().min_by_key(|e| e.start_ns);
    assert_eq!(root.unwrap().latency_ns, 30_000);
    let both = read(&["formats/otlp-pair.json", "formats/jaeger-pair.json"]).stats();
    assert_eq!((both.records, both.duplicates), (4, 4));
}

/// One injected fault. The analysis never sees the label.
struct Trial {
    label: Label,
    spans: Spans,
    /// The traces that start before the injection, if the file has a quiet period.
    quiet: Option<Spans>,
    system: usize,
}

fn trials() -> Vec<Trial> {
    let trial = |label: Label| {
        let name = format!("faults/{}", label.file);
        let text = files::read_text(&path(&name)).unwrap();
        let field = |row: &str, place: usize| row.split(',').nth(place).unwrap().to_owned();
        let is_early =
            |row: &&str| field(row, 5).parse::<u64>().unwrap() < label.inject_unix_s * 1_000_000;
        let early: foldhash::HashSet<_> =
            text.lines().skip(1).filter(is_early).map(|row| field(row, 0)).collect();
        let rows = text
            .split_inclusive('\n')
            .zip(0..)
            .filter(|&(row, n)| n == 0 || early.contains(&field(row, 0)));
        let reader = Reader::new();
        reader.read(rows.map(|(row, _)| row).collect::<String>().as_bytes()).unwrap();
        let quiet = (label.quiet_s > 0).then(|| reader.finish().unwrap());
        let system = NORMAL.iter().position(|name| name.ends_with(&label.baseline)).unwrap();
        Trial { spans: read(&[name]), quiet, system, label }
    };
    labels().into_iter().map(trial).collect()
}

/// Latency faults found first and among three, code faults likewise, and quiet periods alarmed.
type Score = [u32; 5];

fn sum(scores: impl IntoIterator<Item = Score>) -> Score {
    scores.into_iter().fold([0; 5], |a, b| std::array::from_fn(|i| a[i] + b[i]))
}

fn scores(trials: &[Trial], baselines: Option<&[Spans; 2]>, settings: &Settings) -> Vec<Score> {
    let mut analyzer = Analyzer::new(&Backend::cpu()).unwrap();
    let score = |trial: &Trial| {
        let baseline = baselines.map(|spans| &spans[trial.system]);
        let mut diagnose = |spans| analyzer.diagnose(spans, baseline, settings).unwrap();
        let case = diagnose(&trial.spans);
        let mut suspects = case.incidents().iter().take(1).flat_map(|incident| &incident.suspects);
        let rank = suspects.position(|suspect| suspect.service == trial.label.service);
        let (first, top) = (rank == Some(0), rank.is_some_and(|rank| rank < 3));
        let code = ["return", "exception"].contains(&&*trial.label.fault);
        // A quiet period fails alone, or by what is detected in it when the whole file is read.
        let early =
            case.incidents().iter().any(|i| i.detected_unix_ms <= 1000 * trial.label.inject_unix_s);
        let alarmed = trial
            .quiet
            .as_ref()
            .is_some_and(|quiet| early || !diagnose(quiet).incidents().is_empty());
        [first && !code, top && !code, first && code, top && code, alarmed].map(u32::from)
    };
    trials.iter().map(score).collect()
}

#[test]
fn quality_with_and_without_a_baseline() {
    let (trials, baselines) = (trials(), NORMAL.map(|name| read(&[name])));
    let with = scores(&trials, Some(&baselines), &Settings::default());
    for (trial, score) in trials.iter().zip(&with) {
        println!("{} {} {score:?}", trial.label.file, trial.label.fault);
    }
    let (with, without) = (sum(with), sum(scores(&trials, None, &Settings::default())));
    println!("with a baseline {with:?}, without {without:?}");
    assert_eq!(trials.iter().filter(|trial| trial.quiet.is_some()).count(), 22);
    assert!(with[0] >= 30 && with[1] >= 33 && with[4] <= 2);
}

/// Chooses the settings on some faults and scores them on the others.
#[test]
fn quality_holds_under_cross_validation() {
    let (trials, baselines) = (trials(), NORMAL.map(|name| read(&[name])));
    let mut grid = Vec::new();
    for threshold in [24, 20, 16, 12, 8] {
        for margin_us in [20_000, 10_000, 5000] {
            let settings = Settings { threshold, margin_us, ..Settings::default() };
            grid.push(scores(&trials, Some(&baselines), &settings));
            println!("{settings:?}: {:?}", sum(grid[grid.len() - 1].clone()));
        }
    }
    let held_out = |fold: &dyn Fn(usize) -> usize| {
        sum((0..trials.len()).map(|tested| {
            let merit = |scores: &&Vec<Score>| {
                let others = (0..trials.len()).filter(|&other| fold(other) != fold(tested));
                let [first, .., alarmed] = sum(others.map(|other| scores[other]));
                i64::from(alarmed) - i64::from(first)
            };
            grid.iter().min_by_key(merit).unwrap()[tested]
        }))
    };
    let (by_file, by_system) = (held_out(&|trial| trial), held_out(&|trial| trials[trial].system));
    println!("leaving out one file {by_file:?}, one system {by_system:?}");
    assert!(by_file[0] >= 30);
}

gpu_core::backend_tests! {
    fn real_spans_match_the_reference(backend) {
        let mut analyzer = Analyzer::new(backend).unwrap();
        let mut on_cpu = Analyzer::new(&Backend::cpu()).unwrap();
        let all = fault_files();
        let nezha = [NEZHA.to_owned()];
        let profiles = [Profile::D16, Profile::D64, Profile::D128, Profile::D205].into_iter().cycle();
        let baselines = NORMAL.map(|name| read(&[name]));
        for (names, profile) in all.chunks(1).chain([&nezha[..], &all]).zip(profiles) {
            let (spans, parameters) = (read(names), Parameters { profile, ..Parameters::default() });
            let (case, tables) = analyzer.audit(&spans, &parameters).unwrap();
            assert!(tables == reference::tables(&spans.events(), &parameters), "{names:?}");
            on_cpu.verify(&Claim::parse(&case.to_json()).unwrap(), &spans, None).unwrap();

            for baseline in [None, Some(&baselines[usize::from(names[0].contains("boutique"))])] {
                let case = analyzer.diagnose(&spans, baseline, &Settings::default()).unwrap();
                on_cpu.verify(&Claim::parse(&case.to_json()).unwrap(), &spans, baseline).unwrap();
            }
        }
    }
}
