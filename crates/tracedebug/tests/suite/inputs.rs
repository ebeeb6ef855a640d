//! Inputs and shorthands that several test modules use.

use bytemuck::Zeroable;
use gpu_core::Backend;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tracedebug::{Analyzer, CaseFile, Event, Input, Parameters, Profile, Reader, Spans};

pub(crate) const PROFILES: [Profile; 4] =
    [Profile::D16, Profile::D64, Profile::D128, Profile::D205];
pub(crate) const SECOND: u64 = 1_000_000_000;
pub(crate) const MILLISECOND: u64 = 1_000_000;
/// A moment in November 2023.
pub(crate) const EPOCH: u64 = 1_700_000_000 * SECOND;

pub(crate) fn profile(profile: Profile) -> Parameters {
    Parameters { profile, ..Parameters::default() }
}

pub(crate) fn analyze<'a>(backend: &Backend, input: impl Into<Input<'a>>) -> CaseFile {
    Analyzer::new(backend).unwrap().analyze(input, &Parameters::default()).unwrap()
}

pub(crate) fn read(inputs: &[impl AsRef<[u8]>]) -> Spans {
    let reader = Reader::new();
    inputs.iter().for_each(|input| drop(reader.read(input.as_ref()).unwrap()));
    reader.finish().unwrap()
}

pub(crate) fn refusal(input: impl AsRef<[u8]>) -> String {
    Reader::new().read(input.as_ref()).unwrap_err().to_string()
}

/// Self times in microseconds, in order of start.
pub(crate) fn self_us(spans: &Spans) -> Vec<u64> {
    let mut events = spans.events();
    events.sort_by_key(|event| (event.start_ns, event.entity));
    events.iter().map(|event| event.latency_ns / 1000).collect()
}

pub(crate) fn event(entity: u32, start_ns: u64, latency_ns: u64) -> Event {
    Event { entity, start_ns, latency_ns, ..Event::zeroed() }
}

pub(crate) fn shuffled(mut events: Vec<Event>, seed: u64) -> Vec<Event> {
    events.shuffle(&mut SmallRng::seed_from_u64(seed));
    events
}

/// Shuffled events with changing regimes, errors, gaps, equal timestamps and duplicates.
pub(crate) fn rough_events(seed: u64, entities: &[u32], windows: usize) -> Vec<Event> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut events = Vec::new();
    for &entity in entities {
        let (mut second, mut level_us, mut jitter_us, mut failure) = (0, 1000, 200, 0.);
        for _ in 0..windows {
            if rng.random_bool(0.15) {
                level_us = [0, 1000, 1000, 2000, 4000, 6000, 11_000, 40_000, 40_000_000]
                    [rng.random_range(0..9)];
                jitter_us = [0, 0, 200, 5000][rng.random_range(0..4)];
                failure = [0., 0., 0.1, 0.9][rng.random_range(0..4)];
            }
            second += if rng.random_bool(0.03) { rng.random_range(2..60) } else { 1 };
            for _ in 0..if rng.random_bool(0.02) { 70 } else { rng.random_range(1..4) } {
                events.push(Event {
                    start_ns: EPOCH + second * SECOND + rng.random_range(0..4) * 250 * MILLISECOND,
                    latency_ns: 1000 * (level_us + rng.random_range(0..=jitter_us)),
                    span: rng.random_range(0..2),
                    parent: rng.random_range(0..2),
                    entity,
                    trace: rng.random_range(0..2),
                    route: rng.random_range(0..2),
                    status: rng.random_bool(failure).into(),
                });
            }
        }
    }
    shuffled(events, seed)
}
