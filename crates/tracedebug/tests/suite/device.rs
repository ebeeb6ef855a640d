//! Memory, transfers and repeatability.

use std::assert_matches;

use gpu_core::testing::cuda;
use tracedebug::{Analyzer, Error, Parameters, Profile, sample_events};

use crate::inputs::{SECOND, event, profile, rough_events};

gpu_core::backend_tests! {
    fn too_small_a_budget_is_a_typed_error(backend) {
        let mut analyzer = Analyzer::new(&backend.clone().with_memory_limit(Some(200_000))).unwrap();
        for too_many in [sample_events(16, 128, 10_000), sample_events(16, 128, 2000)] {
            let refused = analyzer.analyze(&too_many, &Parameters::default());
            assert_matches!(refused, Err(Error::Backend(gpu_core::Error::OutOfMemory(_))));
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_repeats_itself_and_moves_only_events_and_results() {
    let backend = cuda();
    let device = backend.stream().unwrap().device();
    let (events, parameters) = (rough_events(7, &[0, 1, 2], 100), profile(Profile::D64));
    let mut analyzer = Analyzer::new(&backend).unwrap();
    let first = analyzer.audit(&events, &parameters).unwrap();
    assert_eq!(analyzer.audit(&events, &parameters).unwrap(), first);

    let before = device.counters();
    let case = analyzer.analyze(&events, &parameters).unwrap();
    let after = device.counters();
    assert_eq!(after.allocations, before.allocations);
    assert_eq!(after.uploaded_bytes - before.uploaded_bytes, size_of_val(&*events) as u64);
    let candidates = size_of_val(case.candidates()) as u64;
    assert!(after.downloaded_bytes - before.downloaded_bytes < candidates + 512);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_large_worst_case_stays_within_the_estimate() {
    let (backend, parameters) = (cuda(), profile(Profile::D205));
    let events: Vec<_> = (0..65_537).map(|entity| event(entity, 0, SECOND)).collect();
    let case = Analyzer::new(&backend).unwrap().analyze(&events, &parameters).unwrap();
    assert_eq!(case.candidates().len(), events.len());
    let peak = backend.stream().unwrap().device().memory().peak;
    assert!(peak <= Analyzer::job(events.len(), &parameters).device_bytes);
}
