//! What the learned detectors make of faults whose cause and onset are known.

use gpu_core::Backend;
use tracedebug::{Analyzer, Incident, Settings, Symptom};

use crate::inputs::read;
use crate::shop::{HEADER, ORIGIN_S, SHOP, Shop, Trouble, healthy, only};

fn slower(slower_us: u64) -> Trouble {
    Trouble { slower_us, ..Trouble::default() }
}

fn silent() -> Trouble {
    Trouble { silent: true, ..Trouble::default() }
}

fn diagnose(backend: &Backend, input: &str, baseline: Option<&str>) -> Vec<Incident> {
    let baseline = baseline.map(|text| read(&[text]));
    let mut analyzer = Analyzer::new(backend).unwrap();
    let case = analyzer.diagnose(&read(&[input]), baseline.as_ref(), &Settings::default());
    case.unwrap().incidents().to_vec()
}

/// The incidents with a baseline, which must have the same causes and onsets as those without.
fn both_ways(shop: Shop, input: &str) -> Vec<Incident> {
    let with = diagnose(&Backend::cpu(), input, Some(&shop.csv(1000..1200, healthy)));
    assert_eq!(outline(&with), outline(&diagnose(&Backend::cpu(), input, None)));
    with
}

fn second(unix_ms: u64) -> u64 {
    unix_ms / 1000 - ORIGIN_S
}

/// Each incident's first suspect and onset.
fn outline(incidents: &[Incident]) -> Vec<(&str, u64)> {
    incidents.iter().map(|i| (&*i.suspects[0].service, second(i.start_unix_ms))).collect()
}

gpu_core::backend_tests! {
    fn a_slow_callee_is_one_incident_that_explains_itself(backend) {
        let input = SHOP.csv(0..60, only("c", 20..40, slower(200_000)));
        let incidents = diagnose(backend, &input, Some(&SHOP.csv(100..130, healthy)));
        assert_eq!(outline(&incidents), [("c", 20)]);
        let incident = &incidents[0];
        assert_eq!((second(incident.detected_unix_ms), second(incident.end_unix_ms)), (22, 40));
        assert_eq!(incident.suspects.len(), 1);
        assert_eq!(incident.affected_callers, ["b", "a"]);
        let suspect = &incident.suspects[0];
        assert_eq!((suspect.alarm.traces, suspect.alarm.affected), (60, 60));
        let operation = suspect.operation.as_ref().unwrap();
        assert!((1300..2200).contains(&operation.before.unwrap().p50_us));
        assert!((198_000..206_000).contains(&operation.after.p50_us));
        let second_of = |id: &String| u64::from_str_radix(id, 16).unwrap() / 1000;
        assert_eq!(incident.example_traces.iter().map(second_of).filter(|s| (20..40).contains(s)).count(), 3);
    }
}

#[test]
fn whichever_service_slows_is_first_at_any_rate_with_or_without_client_spans() {
    for (traces_per_second, client_spans) in [(1, true), (1, false), (40, true), (40, false)] {
        let shop = Shop { traces_per_second, client_spans };
        for (service, seconds) in [("a", 0..50), ("b", 60..200), ("c", 90..110), ("d", 170..200)] {
            let input = shop.csv(0..200, only(service, seconds.clone(), slower(200_000)));
            assert_eq!(outline(&both_ways(shop, &input)), [(service, seconds.start)]);
        }
    }
}

#[test]
fn a_slow_link_is_the_callees_when_its_caller_has_healthy_ones() {
    let trouble = Trouble { network_us: 50_000, ..Trouble::default() };
    let incidents = both_ways(SHOP, &SHOP.csv(0..200, only("d", 100..150, trouble)));
    assert_eq!(outline(&incidents), [("d", 100)]);
    assert!(incidents[0].alarms.iter().all(|alarm| alarm.network));
}

#[test]
fn slow_links_to_all_callees_are_the_callers() {
    let trouble = |service: &str, second| Trouble {
        network_us: if service != "c" && second >= 100 { 50_000 } else { 0 },
        ..Trouble::default()
    };
    assert_eq!(outline(&both_ways(SHOP, &SHOP.csv(0..200, trouble))), [("a", 100)]);
}

#[test]
fn errors_are_charged_where_they_begin() {
    let trouble = Trouble { failure: 0.3, ..Trouble::default() };
    let incidents = both_ways(SHOP, &SHOP.csv(0..200, only("c", 100..130, trouble)));
    let [Incident { suspects, start_unix_ms, .. }] = &incidents[..] else {
        panic!("{incidents:?}")
    };
    assert!((100..104).contains(&second(*start_unix_ms)));
    assert_eq!((suspects.len(), &*suspects[0].service), (1, "c"));
    assert_eq!(suspects[0].symptoms, [Symptom::Errors]);
}

#[test]
fn errors_that_the_baseline_has_too_are_no_incident() {
    for failure in [0.02, 0.3, 0.7, 1.] {
        let trouble = only("c", 0..2000, Trouble { failure, ..Trouble::default() });
        let (input, baseline) = (SHOP.csv(0..600, &trouble), SHOP.csv(1000..1200, &trouble));
        for baseline in [Some(&*baseline), None] {
            assert_eq!(diagnose(&Backend::cpu(), &input, baseline), [], "{failure}");
        }
    }
}

#[test]
fn a_new_child_is_a_change_of_structure() {
    let trouble = Trouble { detour: true, ..Trouble::default() };
    let incidents = both_ways(SHOP, &SHOP.csv(0..200, only("b", 120..200, trouble)));
    assert_eq!(outline(&incidents), [("b", 120)]);
    assert_eq!(incidents[0].suspects[0].symptoms, [Symptom::Structure]);
}

#[test]
fn sixty_empty_windows_are_no_incident() {
    assert_eq!(both_ways(SHOP, &SHOP.csv((0..100).chain(160..260), healthy)), []);
}

#[test]
fn a_silent_service_is_a_traffic_drop_at_its_onset() {
    for (service, seconds) in [("c", 120..200), ("b", 110..160), ("d", 110..150)] {
        let incidents =
            both_ways(SHOP, &SHOP.csv(0..200, only(service, seconds.clone(), silent())));
        assert_eq!(outline(&incidents), [(service, seconds.start)]);
        let drop = incidents[0].alarms.iter().find(|alarm| {
            alarm.symptom == Symptom::TrafficDrop && alarm.service.as_deref() == Some(service)
        });
        let drop = drop.unwrap();
        assert_eq!(second(drop.start_unix_ms)..second(drop.end_unix_ms), seconds);
        // Three missing traces are 3 × 7/8 nats a second, which passes 16 in the seventh.
        assert_eq!(second(drop.detected_unix_ms), seconds.start + 7);
    }
}

/// The examples' ids, which are 1000 times their second, and their number in it.
fn examples(incident: &Incident) -> Vec<u64> {
    incident.example_traces.iter().map(|id| u64::from_str_radix(id, 16).unwrap()).collect()
}

#[test]
fn a_silent_services_examples_are_its_last_traces() {
    let called = both_ways(SHOP, &SHOP.csv(0..200, only("c", 120..200, silent())));
    assert_eq!(examples(&called[0]), [119_002, 119_001, 119_000]);

    let with_job = |seconds: std::ops::Range<u64>, until: u64| {
        let run = |s: u64| format!("{:x},1,,job,run,{}000000,900,0\n", 1000 * s + 7, ORIGIN_S + s);
        SHOP.csv(seconds.clone(), healthy) + &(seconds.start..until).map(run).collect::<String>()
    };
    let baseline = with_job(1000..1200, 1200);
    for (until, expected) in [(120, &[119_007, 118_007, 117_007][..]), (0, &[])] {
        let incidents = diagnose(&Backend::cpu(), &with_job(0..200, until), Some(&baseline));
        assert_eq!(outline(&incidents), [("job", until)]);
        assert_eq!(examples(&incidents[0]), expected);
    }
}

#[test]
fn the_examples_of_an_error_burst_failed() {
    // `c` fails in even seconds, and is slow in every tenth.
    let trouble = |service: &str, second: u64| match (service, second) {
        ("c", 100..150) if second.is_multiple_of(2) => Trouble { failure: 1., ..slower(0) },
        ("c", 100..150) if second % 10 == 1 => slower(50_000),
        _ => Trouble::default(),
    };
    let ids = examples(&both_ways(SHOP, &SHOP.csv(0..200, trouble))[0]);
    assert!(ids.len() == 3 && ids.iter().all(|id| (id / 1000).is_multiple_of(2)), "{ids:?}");
}

gpu_core::backend_tests! {
    fn an_operation_that_the_baseline_lacks_is_judged_by_the_input(backend) {
        let baseline = read(&[SHOP.csv(1000..1100, healthy)]);
        for (slower_us, expected) in [(200_000, &[("a", 60)][..]), (0, &[])] {
            let text = SHOP.csv(0..100, only("a", 60..100, slower(slower_us)));
            let input = read(&[text.replace(",a,serve,", ",a,renamed,")]);
            let mut analyzer = Analyzer::new(backend).unwrap();
            let case = analyzer.diagnose(&input, Some(&baseline), &Settings::default()).unwrap();
            assert_eq!(outline(case.incidents()), expected);
            assert_eq!(case.operations_without_baseline(), [("a".into(), "renamed".into())]);
        }
    }
}

#[test]
fn a_slow_callee_with_a_new_operation_ranks_above_the_caller_of_it() {
    let input = SHOP.csv(0..200, only("c", 180..200, slower(200_000)));
    let (input, baseline) = (input.replace(",c,serve,", ",c,new,"), SHOP.csv(1000..1100, healthy));
    let incidents = diagnose(&Backend::cpu(), &input, Some(&baseline));
    let suspects: Vec<_> = incidents[0].suspects.iter().map(|suspect| &suspect.service).collect();
    assert_eq!(suspects, ["c", "b"]);
    // The unusual calls last ten times as long, and must not dilute the percentiles.
    let after = incidents[0].suspects[0].operation.as_ref().unwrap().after;
    assert!(after.spans == 60 && (198_000..206_000).contains(&after.p50_us), "{after:?}");
}

#[test]
fn a_little_healthy_time_at_either_end_is_enough() {
    for seconds in [15..200, 0..185] {
        for trouble in [slower(50_000), Trouble { failure: 1., ..Trouble::default() }] {
            let incidents = both_ways(SHOP, &SHOP.csv(0..200, only("c", seconds.clone(), trouble)));
            assert_eq!(outline(&incidents), [("c", seconds.start)]);
        }
    }
}

#[test]
fn a_service_that_only_the_baseline_has_is_silent_from_the_start() {
    let input = SHOP.csv(0..60, only("d", 0..60, silent()));
    let incidents = diagnose(&Backend::cpu(), &input, Some(&SHOP.csv(100..200, healthy)));
    assert_eq!(outline(&incidents), [("d", 0)]);
}

#[test]
fn neither_a_periodic_job_nor_a_surge_elsewhere_is_a_drop() {
    let with_job = |seconds: std::ops::Range<u64>| {
        let run =
            |i: u64| format!("f{i:07x},1,,job,run,{},900,0\n", (ORIGIN_S + i / 10) * 1_000_000 + i);
        let runs = (10 * seconds.start..10 * seconds.end).filter(|i| i / 10 % 60 < 10);
        SHOP.csv(seconds, healthy) + &runs.map(run).collect::<String>()
    };
    for baseline in [None, Some(&*with_job(1000..1300))] {
        assert_eq!(diagnose(&Backend::cpu(), &with_job(0..600), baseline), []);
    }
    let ping =
        |i: u64| format!("f{i:07x},1,,a,ping,{},900,0\n", (ORIGIN_S + 100) * 1_000_000 + i * 5000);
    let surge = SHOP.csv(0..200, healthy) + &(0..10_000).map(ping).collect::<String>();
    assert_eq!(both_ways(SHOP, &surge), []);
}

#[test]
fn one_slow_second_is_no_incident_however_busy() {
    let shop = Shop { traces_per_second: 200, ..SHOP };
    let input = shop.csv(0..20, only("c", 10..11, slower(50_000)));
    assert_eq!(diagnose(&Backend::cpu(), &input, None), []);
}

#[test]
fn separate_faults_are_listed_by_evidence_even_years_apart() {
    const LATER: u64 = 300_000_000;
    let trouble = |service: &str, second| match (service, second) {
        ("d", 50..60) => slower(50_000),
        ("c", LATER..) => slower(50_000),
        _ => Trouble::default(),
    };
    let input = SHOP.csv((0..150).chain(LATER..LATER + 40), trouble);
    assert_eq!(outline(&both_ways(SHOP, &input)), [("c", LATER), ("d", 50)]);
}

gpu_core::backend_tests! {
    fn no_spans_and_parent_cycles_are_no_incident(backend) {
        let cycle = format!("{HEADER}1,1,2,a,x,0,10,1\n1,2,1,b,x,0,10,1\n2,1,1,a,x,5,5,0\n");
        assert_eq!(diagnose(backend, HEADER, None), []);
        assert_eq!(diagnose(backend, HEADER, Some(&cycle)), []);
        assert_eq!(diagnose(backend, &cycle, None), []);
    }
}
