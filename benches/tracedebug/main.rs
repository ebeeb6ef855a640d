//! From events in ordinary host memory, or from a file, to the bytes of a case file, with
//! everything hashed.

mod files;
mod jobs;
mod mesh;

use benches::{Case, Suite};
use files::Format;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use tracedebug::{Analyzer, Backend, Event, Parameters, Profile, sample_events};

/// A workload, and its published numbers of candidates and episodes.
struct Workload {
    events: fn() -> Vec<Event>,
    profile: Profile,
    expected: (usize, usize),
}

const SMALL: Workload = Workload {
    events: || sample_events(16, 128, 10_000),
    profile: Profile::D64,
    expected: (37, 13),
};
const LARGE: Workload = Workload {
    events: || sample_events(256, 4096, 1 << 22),
    profile: Profile::D64,
    expected: (3977, 2120),
};
const LARGE_D16: Workload = Workload { profile: Profile::D16, expected: (36_687, 4209), ..LARGE };

fn keep(_: &mut [Event]) {}

fn shuffle(events: &mut [Event]) {
    events.shuffle(&mut SmallRng::seed_from_u64(1));
}

/// Times the workload after `arrange`, which must not change the case file.
fn time(
    case: &mut Case<'_>,
    workload: &Workload,
    arrange: fn(&mut [Event]),
    threads: Option<usize>,
) {
    let mut events = (workload.events)();
    let parameters = Parameters { profile: workload.profile, ..Parameters::default() };
    let expected = Analyzer::new(&Backend::cpu()).unwrap().analyze(&events, &parameters).unwrap();
    assert_eq!((expected.candidates().len(), expected.episodes().len()), workload.expected);
    arrange(&mut events);

    let mut analyzer = Analyzer::new(&case.backend()).unwrap();
    let pool = threads
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut run = || {
        let mut analyze = || analyzer.analyze(&events, &parameters).unwrap().to_json();
        match &pool {
            Some(pool) => pool.install(analyze),
            None => analyze(),
        }
    };
    assert!(run() == expected.to_json());
    case.time(run);
}

fn main() {
    let mut suite = Suite::from_args();
    // These come first, because the peak of memory that is reported is the whole process's.
    suite.case_with_data("tracedebug/auto/csv", |case, data| files::time(case, data, Format::Csv));
    suite
        .case_with_data("tracedebug/auto/otlp", |case, data| files::time(case, data, Format::Otlp));
    suite.case_with_data("tracedebug/cpu/learned", files::time_diagnosis);
    suite.case_with_data("tracedebug/gpu/learned", files::time_diagnosis);
    let _ = std::fs::remove_dir_all(files::folder());
    suite.case("tracedebug/gpu/classic-large", |case| time(case, &LARGE, keep, None));
    suite.case("tracedebug/gpu/classic-shuffled", |case| time(case, &LARGE, shuffle, None));
    suite.case("tracedebug/gpu/classic-small", |case| time(case, &SMALL, keep, None));
    suite.case("tracedebug/cpu/classic-large", |case| time(case, &LARGE_D16, keep, Some(1)));
    suite.case("tracedebug/cpu/classic-shuffled", |case| time(case, &LARGE_D16, shuffle, Some(1)));
    suite.case("tracedebug/cpu/classic-all-cores", |case| time(case, &LARGE, keep, None));
    jobs::add(&mut suite);
}
