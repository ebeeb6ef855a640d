//! The stages against the reference, and against the published results of the classic pipeline.

use std::assert_matches;
use std::collections::BTreeSet;

use gpu_core::Backend;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use tracedebug::{Analyzer, EpisodeKind, Error, Event, Parameters, Profile, sample_events};

use crate::inputs::{
    EPOCH, MILLISECOND, PROFILES, SECOND, analyze, event, profile, rough_events, shuffled,
};
use crate::reference::{self, sha256, table_digest};

/// Checks every table and its digest. Returns the union of the motifs that fired.
fn check(analyzer: &mut Analyzer, events: &[Event], parameters: &Parameters) -> u16 {
    let (case, tables) = analyzer.audit(events, parameters).unwrap();
    let expected = reference::tables(events, parameters);
    assert_eq!(tables.events, expected.events);
    assert_eq!(tables.windows, expected.windows);
    assert_eq!(tables.residuals, expected.residuals);
    assert_eq!(tables.signs, expected.signs);
    assert_eq!(tables.masks, expected.masks);
    assert_eq!(tables.consensus, expected.consensus);
    assert_eq!(tables.candidates, expected.candidates);
    assert_eq!(case.candidates(), expected.candidates);
    assert_eq!(case.counts().events as usize, expected.events.len());
    for (stage, digest) in [
        ("input", sha256(&[b"events", &table_digest(&expected.events)])),
        ("windows", table_digest(&expected.windows)),
        ("residuals", table_digest(&expected.residuals)),
        ("signs", table_digest(&expected.signs)),
        ("masks", table_digest(&expected.masks)),
        ("consensus", table_digest(&expected.consensus)),
        ("candidates", table_digest(&expected.candidates)),
    ] {
        let link = case.chain().iter().find(|link| link.stage == stage).unwrap();
        assert_eq!(link.digest.0, digest, "{stage}");
    }
    tables.masks.iter().fold(0, |all, mask| all | mask)
}

fn check_once(backend: &Backend, events: &[Event]) {
    check(&mut Analyzer::new(backend).unwrap(), events, &Parameters::default());
}

fn counts(backend: &Backend, events: &[Event], profiles: &[Profile]) -> Vec<(usize, usize)> {
    let mut analyzer = Analyzer::new(backend).unwrap();
    let case = |&p| analyzer.analyze(events, &profile(p)).unwrap();
    profiles.iter().map(case).map(|case| (case.candidates().len(), case.episodes().len())).collect()
}

gpu_core::backend_tests! {
    fn every_profile_matches_the_reference(backend) {
        let mut analyzer = Analyzer::new(backend).unwrap();
        for (seed, p) in (0..).zip(PROFILES) {
            let events = rough_events(seed, &[0, 1, 2, 300, 70_000, u32::MAX], 110);
            assert_eq!(check(&mut analyzer, &events, &profile(p)), u16::MAX, "every motif is covered");
        }
    }

    fn large_spread_of_parameters_matches_the_reference(backend) {
        let mut analyzer = Analyzer::new(backend).unwrap();
        for seed in 0..24 {
            let parameters = Parameters {
                window_ms: [1000, 1, 250, 7000, u32::MAX][seed % 5],
                baseline_us: [1000, 0, 6000][seed % 3],
                max_gap: [30, 0, 1, 5, 250, 1000, u32::MAX][seed % 7],
                ..profile(PROFILES[seed % 4])
            };
            let entities: Vec<u32> = (0..1 + seed as u32 % 6).map(|entity| entity << seed).collect();
            check(&mut analyzer, &rough_events(seed as u64, &entities, 1 + seed * 37 % 400), &parameters);
        }
    }

    fn large_range_of_table_lengths_hashes_right(backend) {
        let mut analyzer = Analyzer::new(backend).unwrap();
        for rows in (1..=66).chain([511, 512, 513, 1024, 1025]) {
            let events: Vec<_> = (0..rows).map(|i| event(0, i * SECOND, i * i * 1000)).collect();
            check(&mut analyzer, &events, &Parameters::default());
        }
    }

    fn small_sample_gives_the_published_episodes(backend) {
        let events = sample_events(16, 128, 10_000);
        let latencies = || events.iter().map(|event| event.latency_ns / 1000);
        assert!(latencies().take(3).eq([1144, 1033, 1139]));
        assert_eq!(latencies().sum::<u64>(), 12_596_736);
        let case = analyze(backend, &events);
        let found: Vec<_> = case.episodes().iter().map(|episode| {
            let run = episode.evidence();
            (episode.kind(), run.entity, run.start_window..run.end_window, run.peak_norm, run.peak_drift)
        }).collect();
        assert!(found.contains(&(EpisodeKind::LatencyRamp, 3, 21..43, 2950692, 1758624)));
        assert!(found.contains(&(EpisodeKind::ErrorBurst, 7, 60..66, 72613, 39702)));
        assert!(found.contains(&(EpisodeKind::SlewShockRecovery, 11, 90..96, 6488064, 952202)));
    }

    fn large_samples_give_the_published_counts(backend) {
        let small = counts(backend, &sample_events(16, 128, 10_000), &PROFILES);
        assert_eq!(small, [(66, 15), (37, 13), (16, 6), (16, 7)]);
        let medium = counts(backend, &shuffled(sample_events(64, 512, 131_072), 1), &PROFILES);
        assert_eq!(medium, [(1173, 124), (217, 89), (64, 28), (64, 23)]);
    }

    fn largest_sample_gives_the_published_counts(backend) {
        let events = sample_events(256, 4096, 1 << 22);
        assert_eq!(counts(backend, &events, &PROFILES[..2]), [(36687, 4209), (3977, 2120)]);
        // The sample is in order of time, and no two events start together.
        let mut sorted = events.clone();
        sorted.sort_by_key(|event| event.entity);
        let input = analyze(backend, &events).chain()[0].digest;
        assert_eq!(input.0, sha256(&[b"events", &table_digest(&sorted)]));
    }

    fn epoch_timestamps_only_move_the_episodes(backend) {
        let events = sample_events(12, 64, 2000);
        let later: Vec<_> = events.iter().map(|e| Event { start_ns: e.start_ns + EPOCH, ..*e }).collect();
        let starts = |events: &[Event], origin: u64| -> Vec<u64> {
            let case = analyze(backend, events);
            case.episodes().iter().map(|episode| episode.evidence().start_window - origin).collect()
        };
        assert!(starts(&events, 0).len() >= 3);
        assert_eq!(starts(&events, 0), starts(&later, EPOCH / SECOND));
    }

    fn bursts_centuries_apart_take_one_row_each(backend) {
        let burst = |origin: u64| (0..300).map(move |i| event(9, origin - i * MILLISECOND, i));
        let mut events: Vec<_> = burst(EPOCH - 1).chain(burst(u64::MAX)).collect();
        events.push(event(9, 0, 5));
        check_once(backend, &events);
        assert_eq!(analyze(backend, &events).counts().windows, 3);
    }

    fn a_crowd_with_one_timestamp_is_ordered(backend) {
        let mut events = rough_events(5, &[1, 2], 100);
        events.iter_mut().for_each(|event| event.start_ns = EPOCH);
        check_once(backend, &events);
    }

    fn empty_windows_are_not_read_as_fast_ones(backend) {
        let seconds = (0..40).chain(50..60).chain(120..160);
        let events: Vec<_> = seconds.map(|s| event(0, s * SECOND, 50 * MILLISECOND)).collect();
        let parameters = Parameters { baseline_us: 50_000, ..Parameters::default() };
        let case = Analyzer::new(backend).unwrap().analyze(&events, &parameters).unwrap();
        assert_eq!((case.counts().windows, case.candidates()), (90, &[][..]));
    }

    fn long_latencies_do_not_saturate(backend) {
        const YEAR_MS: u64 = 365 * 86_400_000;
        let events = [event(0, 0, 36_801 * MILLISECOND), event(1, 0, YEAR_MS * MILLISECOND)];
        let peaks: Vec<_> = analyze(backend, &events).candidates().iter().map(|run| run.peak_norm).collect();
        assert_eq!(peaks, [36_800 << 16, (YEAR_MS as i64 - 1) << 16]);
        let longer = [event(0, 0, YEAR_MS * MILLISECOND + 1)];
        let refused = Analyzer::new(backend).unwrap().analyze(&longer, &Parameters::default());
        assert_matches!(refused, Err(Error::LatencyTooLong { latency_ns }) if latency_ns == longer[0].latency_ns);
    }

    fn large_sum_of_latencies_is_refused_before_it_overflows(backend) {
        let events: Vec<_> = (0..600_000).map(|i| event(0, i, 365 * 86_400 * SECOND)).collect();
        let refused = Analyzer::new(backend).unwrap().analyze(&events, &Parameters::default());
        assert_matches!(refused, Err(Error::TotalLatencyTooLong));
    }

    fn a_lone_entity_can_have_episodes(backend) {
        let fails = |s| Event { status: (10..15).contains(&s).into(), ..event(0, s * SECOND, MILLISECOND) };
        let case = analyze(backend, &(0..30).map(fails).collect::<Vec<_>>());
        let kinds: Vec<_> = case.episodes().iter().map(|episode| episode.kind()).collect();
        assert_eq!(kinds, [EpisodeKind::ErrorBurst]);
    }

    fn empty_input_gives_an_empty_case(backend) {
        let mut analyzer = Analyzer::new(backend).unwrap();
        check(&mut analyzer, &[event(0, 0, SECOND)], &Parameters::default());
        assert_eq!(check(&mut analyzer, &[], &Parameters::default()), 0);
    }

    fn zero_window_is_refused(backend) {
        let parameters = Parameters { window_ms: 0, ..Parameters::default() };
        let refused = Analyzer::new(backend).unwrap().analyze(&[event(0, 0, 0)], &parameters);
        assert_matches!(refused, Err(Error::ZeroWindow));
    }

    fn inputs_of_a_batch_are_independent(backend) {
        let inputs = [rough_events(1, &[0, 1], 80), Vec::new(), rough_events(2, &[1], 9)];
        let batch = Analyzer::new(backend).unwrap().analyze_batch(&inputs, &Parameters::default());
        assert_eq!(batch.unwrap(), inputs.each_ref().map(|events| analyze(&Backend::cpu(), events)));
    }
}

#[test]
fn every_rule_of_the_bank_matches_the_reference() {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut events = Vec::new();
    for entity in 0..4 {
        for second in 0..4000 {
            // Bursts of a few seconds, each of its own height and share of errors.
            let mut burst = SmallRng::seed_from_u64(second / (2 + u64::from(entity) * 3));
            let excess_ms = [0, 0, 0, 4, 8, 12, 16, 30][burst.random_range(0..8)];
            let failure = [0., 0., 0.1, 0.5][burst.random_range(0..4)];
            let latency_ns = (1 + excess_ms) * MILLISECOND + rng.random_range(0..200_000);
            events.extend((0..5).map(|i| Event {
                status: rng.random_bool(failure).into(),
                ..event(entity, second * SECOND + i, latency_ns)
            }));
        }
    }
    // Mild, steady drift with a single error.
    let steady = |i| event(4, EPOCH + i * SECOND / 5, 5 * MILLISECOND);
    events.extend((0..200).map(|i| Event { status: (i == 150).into(), ..steady(i) }));
    let case = analyze(&Backend::cpu(), &events);
    let named = |run| Some((reference::episode(run, 5)?, run));
    let expected: Vec<_> = case.candidates().iter().filter_map(named).collect();
    let found: Vec<_> = case.episodes().iter().map(|e| (e.kind().name(), e.evidence())).collect();
    assert_eq!(found, expected);
    let kinds: BTreeSet<_> = found.iter().map(|(name, _)| name).collect();
    assert_eq!(kinds.len(), 8, "only {kinds:?} are covered");
}
