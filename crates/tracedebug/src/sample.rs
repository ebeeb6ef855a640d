//! A synthetic workload with three known faults.

use crate::gpu::params::Event;

/// `count` events spread evenly over `entities` and over `seconds` from time zero.
///
/// Latencies are uniform between 0.8 and 1.2 ms. With time measured in 128ths of the whole,
/// entity 3 slows steadily from 20 to 36, entity 7 fails from 60 to 66, and entity 11 takes 100 ms
/// at 90 and recovers by 96. This is the fixture of the `dsfb-gpu-debug` crates.
///
/// # Panics
/// If `entities` is zero and `count` is not.
pub fn sample_events(entities: u32, seconds: u32, count: u32) -> Vec<Event> {
    let mut state: u64 = 0xD5FB_D5FB_D5FB_D5FB;
    let mut draw = |range: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 32) % range
    };
    let at = |part: u64| part * u64::from(seconds) / 128;
    let spacing_ns = u64::from(seconds) * 1_000_000_000 / u64::from(count.max(1));
    let event = |index: u32| {
        let (entity, span) = (index % entities, u64::from(index) + 1);
        let start_ns = u64::from(index) * spacing_ns;
        let second = start_ns / 1_000_000_000;
        let during = |from, to| (at(from)..at(to)).contains(&second);
        let route = entity.wrapping_mul(4) + draw(4) as u32;
        let usual_us = 800 + draw(401);
        let latency_us = match entity {
            3 if during(20, 36) => usual_us + 3000 * (second - at(20)),
            11 if second == at(90) => 100_000,
            11 if during(91, 96) => 25_000 - 24_000 * (second - at(91)) / (at(96) - at(91)),
            _ => usual_us,
        };
        Event {
            start_ns,
            latency_ns: 1000 * latency_us,
            span,
            parent: span.saturating_sub(entities.into()),
            entity,
            trace: entity,
            route,
            status: u32::from(entity == 7 && during(60, 66)),
        }
    };
    (0..count).map(event).collect()
}
