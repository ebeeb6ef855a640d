//! What the case file binds, and what it is independent of.

use std::assert_matches;

use gpu_core::Backend;
use serde_json::{Value, json};
use tracedebug::{Analyzer, Claim, Error, Event, Mismatch, Parameters, Profile, sample_events};

use crate::inputs::{analyze, profile, rough_events, shuffled};
use crate::reference::sha256;

fn sample() -> Vec<Event> {
    sample_events(12, 64, 1500)
}

fn verify(case: &Value, events: &[Event]) -> Result<(), Error> {
    let json = serde_json::to_vec(case).unwrap();
    Analyzer::new(&Backend::cpu()).unwrap().verify(&Claim::parse(&json)?, events, None).map(drop)
}

fn sample_case() -> Value {
    serde_json::from_slice(&analyze(&Backend::cpu(), &sample()).to_json()).unwrap()
}

fn mismatch(case: &Value, events: &[Event]) -> Mismatch {
    match verify(case, events) {
        Err(Error::Rejected(mismatch)) => mismatch,
        other => panic!("expected a rejection, got {other:?}"),
    }
}

gpu_core::backend_tests! {
    fn bytes_depend_on_neither_backend_order_nor_duplicates(backend) {
        let events = sample();
        let expected = analyze(&Backend::cpu(), &events).to_json();
        let doubled = [&events[..], &events[..700]].concat();
        for events in [shuffled(events, 1), shuffled(doubled, 2)] {
            assert_eq!(analyze(backend, &events).to_json(), expected);
        }
    }

    fn one_analyzer_takes_long_and_short_inputs_in_turn(backend) {
        let mut analyzer = Analyzer::new(backend).unwrap();
        for count in [45_001, 1500, 44_000] {
            let events = sample_events(12, 64, count);
            let case = analyzer.analyze(&events, &Parameters::default()).unwrap();
            assert_eq!(case, analyze(&Backend::cpu(), &events));
        }
    }

    fn evidence_only_stops_at_the_candidates(backend) {
        let events = sample();
        let parameters = Parameters { evidence_only: true, ..Parameters::default() };
        let mut analyzer = Analyzer::new(backend).unwrap();
        let case = analyzer.analyze(&events, &parameters).unwrap();
        assert_eq!(case.candidates(), analyze(&Backend::cpu(), &events).candidates());
        assert_eq!((case.episodes().len(), case.chain().len()), (0, 11));
        let file: Value = serde_json::from_slice(&case.to_json()).unwrap();
        assert_eq!(file["candidates"].as_array().unwrap().len(), case.candidates().len());
        assert_eq!(analyzer.verify(&Claim::parse(&case.to_json()).unwrap(), &events, None).unwrap(), case.digest());
    }
}

#[test]
fn bytes_do_not_depend_on_the_thread_count() {
    let events = rough_events(3, &[0, 1, 2, 3, 4, 1000, 1001], 3000);
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| analyze(&Backend::cpu(), &events).to_json())
    });
    assert_eq!(one, five);
}

#[test]
fn each_episode_has_a_line_of_its_own() {
    for events in [sample(), Vec::new()] {
        let case = analyze(&Backend::cpu(), &events);
        let (text, plain) = (String::from_utf8(case.to_json()).unwrap(), json!(case));
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), plain);
        let lines = text.lines().filter(|line| line.contains("\"kind\""));
        let parse = |line: &str| serde_json::from_str::<Value>(line.trim_end_matches(',')).unwrap();
        assert_eq!(Value::from_iter(lines.map(parse)), plain["episodes"]);
        assert_eq!(case.episodes().is_empty(), events.is_empty());
    }
}

#[test]
fn each_of_twelve_links_hashes_the_one_before() {
    let case = analyze(&Backend::cpu(), &sample());
    let chain = case.chain();
    assert_eq!((chain.len(), chain[0].link, chain[11].link), (12, chain[0].digest, case.digest()));
    for [before, link] in chain.array_windows() {
        assert_eq!(link.link.0, sha256(&[link.stage.as_bytes(), &link.digest.0, &before.link.0]));
    }
    let hex: String = case.digest().0.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(sample_case()["digest"], hex);
}

#[test]
fn every_byte_of_an_event_is_bound() {
    let case = sample_case();
    verify(&case, &sample()).unwrap();
    // The top two bytes of the latency would pass its limit.
    for byte in (0..size_of::<Event>()).filter(|byte| !(14..16).contains(byte)) {
        let mut events = sample();
        bytemuck::bytes_of_mut(&mut events[777])[byte] ^= 1;
        assert_eq!(mismatch(&case, &events), Mismatch::Stage("input"), "byte {byte}");
    }
    assert_eq!(mismatch(&case, &sample()[1..]), Mismatch::Stage("input"));
}

#[test]
fn every_parameter_is_bound() {
    let changes = json!({
        "profile": "D64", "window_ms": 999, "baseline_us": 1001, "max_gap": 31, "evidence_only": true
    });
    let original = sample_case();
    for name in original["parameters"].as_object().unwrap().keys() {
        let mut case = original.clone();
        case["parameters"][name] = changes[name].clone();
        assert_eq!(mismatch(&case, &sample()), Mismatch::Stage("parameters"), "{name}");
    }
}

#[test]
fn profiles_have_their_own_detector_digests() {
    let mut analyzer = Analyzer::new(&Backend::cpu()).unwrap();
    let [a, b] =
        [Profile::D128, Profile::D205].map(|p| analyzer.analyze(&sample(), &profile(p)).unwrap());
    assert_eq!(a.chain()[3].stage, "detectors");
    assert_ne!(a.chain()[3].digest, b.chain()[3].digest);
}

#[test]
fn edits_to_the_file_are_named() {
    let edited = |edit: fn(&mut Value)| {
        let mut case = sample_case();
        edit(&mut case);
        mismatch(&case, &sample())
    };
    let field = |name: &str| Mismatch::Field(name.into());
    assert_eq!(
        edited(|case| drop(case["episodes"].as_array_mut().unwrap().pop())),
        field("episodes")
    );
    assert_eq!(edited(|case| case["episodes"][0]["entity"] = json!(99)), field("episodes"));
    assert_eq!(edited(|case| case["digest"] = json!("00")), field("digest"));
    assert_eq!(edited(|case| case["verdict"] = json!("fine")), field("verdict"));
    assert_eq!(edited(|case| case["chain"][7]["digest"] = json!("00")), Mismatch::Stage("signs"));
    assert_eq!(edited(|case| case["chain"] = json!(3)), Mismatch::Stage("input"));
}

#[test]
fn other_files_and_versions_are_refused() {
    let mut case = sample_case();
    case["version"] = json!(2);
    assert_matches!(verify(&case, &[]), Err(Error::CaseFormat { version: 2, .. }));
    assert_matches!(verify(&json!([1]), &[]), Err(Error::NotACaseFile(_)));
}
