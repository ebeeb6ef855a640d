//! The learned pipeline's case file, and its windows against a direct count.

use std::assert_matches;
use std::collections::BTreeMap;

use gpu_core::Backend;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tracedebug::{Analyzer, Claim, Diagnosis, Error, Mismatch, Parameters, Settings, Spans};

use crate::inputs::read;
use crate::shop::{HEADER, SHOP, Trouble, healthy};

fn diagnose(backend: &Backend, spans: &Spans, baseline: Option<&Spans>) -> Diagnosis {
    Analyzer::new(backend).unwrap().diagnose(spans, baseline, &Settings::default()).unwrap()
}

/// Something else is wrong with each service in each ten seconds.
fn troubled() -> String {
    SHOP.csv(0..60, |service, second| {
        let mut rng = SmallRng::seed_from_u64(second / 10 * 256 + u64::from(service.as_bytes()[0]));
        Trouble {
            slower_us: [0, 0, 30_000, 900_000][rng.random_range(0..4)],
            network_us: [0, 0, 30_000][rng.random_range(0..3)],
            failure: [0., 0., 0.5][rng.random_range(0..3)],
            silent: rng.random_bool(0.2),
            detour: rng.random_bool(0.2),
        }
    })
}

gpu_core::backend_tests! {
    fn the_bytes_depend_on_neither_backend_threads_order_nor_files(backend) {
        let (text, baseline) = (troubled(), read(&[SHOP.csv(100..130, healthy)]));
        let mut rows: Vec<&str> = text.split_inclusive('\n').skip(1).collect();
        rows.extend_from_within(..100);
        for (threads, baseline) in [(1, None), (5, Some(&baseline))] {
            let expected = diagnose(&Backend::cpu(), &read(&[&text]), baseline);
            assert!(!expected.incidents().is_empty());
            rows.shuffle(&mut SmallRng::seed_from_u64(threads as u64));
            let files: Vec<_> = rows.chunks(300).map(|rows| HEADER.to_owned() + &rows.concat()).collect();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| diagnose(backend, &read(&files), baseline).to_json()) == expected.to_json());
        }
    }

    fn windows_count_each_trace_once_for_each_signal(backend) {
        // Each trace is a root in `a` with clients that call `b` or `c`, and nothing else. In the
        // baseline every time is 1 ms, so the limit is 11 ms; and only roots with one client occur.
        let mut rng = SmallRng::seed_from_u64(3);
        let mut expected: BTreeMap<(u16, Option<u16>, u64), [u32; 5]> = BTreeMap::new();
        let mut traffic = |traces: u64, faulty: bool| {
            let mut text = HEADER.to_owned();
            for trace in 1..=traces {
                let (start, mut seen) = (trace * 300_000, BTreeMap::<_, [bool; 5]>::new());
                let calls = if faulty { rng.random_range(0..4) } else { 1 };
                seen.insert((0, None), [true, false, false, false, calls == 0]);
                let mut now = start;
                for call in 0..calls {
                    let callee: u16 = rng.random_range(1..3);
                    let [gap, work] = [(); 2].map(|()| [1000, 20_000, 500_000][rng.random_range(0..=2 * usize::from(faulty))]);
                    let (failed, name) = (faulty && rng.random_bool(0.3), ["", "b", "c"][usize::from(callee)]);
                    let (client, server) = (2 * call + 2, 2 * call + 3);
                    text += &format!("{trace:x},{client},1,a,call,{now},{},{failed}\n", gap + work);
                    text += &format!("{trace:x},{server},{client},{name},serve,{now},{work},{failed}\n");
                    now += gap + work;
                    for (signal, us, failed) in [((0, Some(callee)), gap, false), ((callee, None), work, failed)] {
                        let marks = [true, us > 11_000, us > 110_000, failed, false];
                        seen.entry(signal).or_default().iter_mut().zip(marks).for_each(|(a, b)| *a |= b);
                    }
                }
                text += &format!("{trace:x},1,,a,serve,{start},{},0\n", now - start + 1000);
                for ((service, callee), marks) in seen.into_iter().filter(|_| faulty) {
                    let sums = expected.entry((service, callee, start / 1_000_000)).or_default();
                    sums.iter_mut().zip(marks).for_each(|(sum, mark)| *sum += u32::from(mark));
                }
            }
            read(&[text])
        };
        let (baseline, input) = (traffic(40, false), traffic(200, true));
        let found: BTreeMap<_, _> = (diagnose(backend, &input, Some(&baseline)).windows())
            .map(|w| ((w.service, w.callee(), w.window), [w.traces, w.slow, w.stalled, w.failed, w.odd]))
            .collect();
        assert_eq!(found, expected);
    }

    fn one_analyzer_sums_the_windows_of_both_profiles_in_turn(backend) {
        // Each trace is one span, so both count the same. Rows take from one span to several blocks.
        let starts_us = || (1..3000u64).map(|trace| (trace, 40_000_000_000 / trace));
        let row = |(trace, start): (u64, u64)| format!("{trace:x},1,,s{},op,{start},9,{}\n", trace % 2, trace % 7 == 0);
        let spans = read(&[HEADER.to_owned() + &starts_us().map(row).collect::<String>()]);
        let mut analyzer = Analyzer::new(backend).unwrap();
        for window_ms in [1, 30_000, 700] {
            let mut expected = BTreeMap::<_, (u32, u32)>::new();
            for (trace, start) in starts_us() {
                let sums = expected.entry((trace as u32 % 2, start / 1000 / u64::from(window_ms))).or_default();
                *sums = (sums.0 + 1, sums.1 + u32::from(trace % 7 == 0));
            }
            let case = analyzer.diagnose(&spans, None, &Settings { window_ms, ..Settings::default() }).unwrap();
            let learned = case.windows().map(|w| ((w.service.into(), w.window), (w.traces, w.failed)));
            assert!(learned.eq(expected.clone()));
            let parameters = Parameters { window_ms, ..Parameters::default() };
            let (case, windows) = analyzer.analyze_with_windows(spans.clone(), &parameters).unwrap();
            assert!(windows.iter().map(|w| ((w.entity, w.window), (w.count, w.errors))).eq(expected));
            assert_eq!(case, analyzer.analyze(&spans, &parameters).unwrap());
        }
    }

    fn too_small_a_budget_for_a_diagnosis_is_a_typed_error(backend) {
        let mut analyzer = Analyzer::new(&backend.clone().with_memory_limit(Some(200_000))).unwrap();
        let refused = analyzer.diagnose(&read(&[SHOP.csv(0..400, healthy)]), None, &Settings::default());
        assert_matches!(refused, Err(Error::Backend(gpu_core::Error::OutOfMemory(_))));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_diagnoses_again_alike_and_allocates_nothing() {
    let (backend, spans) = (gpu_core::testing::cuda(), read(&[troubled()]));
    let device = backend.stream().unwrap().device();
    let mut analyzer = Analyzer::new(&backend).unwrap();
    let first = analyzer.diagnose(&spans, None, &Settings::default()).unwrap();
    let before = device.counters();
    assert!(analyzer.diagnose(&spans, None, &Settings::default()).unwrap() == first);
    assert_eq!(device.counters().allocations, before.allocations);
    assert!(device.counters().uploaded_bytes - before.uploaded_bytes < spans.bytes() + 1024);
    assert!(device.memory().peak <= Analyzer::diagnosis_job(spans.len()).device_bytes);
}

#[test]
fn any_change_to_a_span_a_parameter_or_an_incident_is_rejected() {
    let (text, normal) =
        (troubled().replacen(",serve,", ",serve 1234,", 1), SHOP.csv(100..130, healthy));
    let case = json!(diagnose(&Backend::cpu(), &read(&[&text]), Some(&read(&[&normal]))));
    let verdict = |case: &Value, text: &str, normal: Option<&str>| {
        let claim = Claim::parse(case.to_string().as_bytes()).unwrap();
        let (mut analyzer, baseline) =
            (Analyzer::new(&Backend::cpu()).unwrap(), normal.map(|n| read(&[n])));
        match analyzer.verify(&claim, read(&[text]), baseline.as_ref()) {
            Err(Error::Rejected(mismatch)) => Some(mismatch),
            other => other.map(|_| None).unwrap(),
        }
    };
    assert_eq!(verdict(&case, &text, Some(&normal)), None);
    for (from, to) in
        [("serve 1234", "serve 1235"), ("false", "true"), (",1700000030", ",1700000031")]
    {
        let changed = text.replacen(from, to, 1);
        assert_eq!(verdict(&case, &changed, Some(&normal)), Some(Mismatch::Stage("input")));
    }
    for other in [None, Some(&*normal.replacen("false", "true", 1))] {
        assert_eq!(verdict(&case, &text, other), Some(Mismatch::Stage("baseline")));
    }
    for (pointer, mismatch) in [
        ("/parameters/threshold", Mismatch::Stage("parameters")),
        ("/parameters/margin_us", Mismatch::Stage("parameters")),
        ("/parameters/window_ms", Mismatch::Stage("parameters")),
        ("/chain/5/digest", Mismatch::Stage("windows")),
        ("/incidents/0/start_unix_ms", Mismatch::Field("incidents".into())),
        ("/incidents/0/suspects/0/service", Mismatch::Field("incidents".into())),
    ] {
        let mut changed = case.clone();
        *changed.pointer_mut(pointer).unwrap() = json!(17);
        assert_eq!(verdict(&changed, &text, Some(&normal)), Some(mismatch));
    }

    fn has_float(value: &Value) -> bool {
        let mut inner = value
            .as_array()
            .into_iter()
            .flatten()
            .chain(value.as_object().into_iter().flat_map(|o| o.values()));
        value.is_f64() || inner.any(has_float)
    }
    assert!(!has_float(&case));
}
