//! Finds the three faults planted in a synthetic stream of events.

use tracedebug::{Analyzer, Parameters, sample_events};

fn main() -> std::process::ExitCode {
    gpu_core::testing::demo(|backend| {
        let events = sample_events(16, 128, 10_000);
        let case = Analyzer::new(backend)?.analyze(&events, &Parameters::default())?;
        let worst = case.episodes().iter().max_by_key(|episode| episode.evidence().peak_norm);
        let worst = worst.map_or("none", |episode| episode.kind().name());
        let (episodes, digest) = (case.episodes().len(), case.digest().to_string());
        Ok(format!(
            "{} events, {episodes} episodes, worst {worst}, case {digest:.12}",
            events.len()
        ))
    })
}
