//! The learned pipeline: from spans to incidents, the same for both backends.
//!
//! A backend does the work that is done for each span. What is left is a few counts for each
//! operation and window, and is done here.

mod alarms;
mod cusum;
mod diagnosis;
mod examples;
mod explain;
mod incidents;
mod norms;
mod periods;
mod traffic;
mod windows;

pub use alarms::Symptom;
pub use diagnosis::{Alarm, Diagnosis, Incident, Operation, Settings, Suspect};
use foldhash::HashSet;
use gpu_core::Backend;
pub use norms::Percentiles;
pub(crate) use norms::{Judge, Norms, bin};
use periods::Stretches;
use windows::{Timeline, Windows};

use crate::cpu::count::count;
use crate::error::{Error, Result};
use crate::gpu::params::{
    BIN_BITS, NO_CALLEE, PERIOD_BITS, Periods, SHAPE_BITS, SignalWindow, Span,
};
use crate::spans::Spans;

/// Distinct keys in order, each with the number of times that it occurred.
pub(crate) type Counted = Vec<(u64, u32)>;

/// Whether two counted keys agree above their lowest `bits`.
fn same(bits: u32) -> impl Fn(&(u64, u32), &(u64, u32)) -> bool + Copy {
    move |a, b| (a.0 ^ b.0) >> bits == 0
}

/// What spans usually look like.
#[derive(Default)]
pub(crate) struct Profile {
    /// By class, period and bin of the charged time.
    pub(crate) latencies: Counted,
    /// By service, operation, shape and period.
    pub(crate) shapes: Counted,
}

/// The inner loops of the learned pipeline. There is at least one span.
pub(crate) trait Counter: Send {
    /// Comes before the other two are called with these spans.
    fn load(&mut self, spans: &Spans) -> Result<()>;
    /// May leave out the spans of the `covered` classes.
    fn profile(
        &mut self,
        spans: &Spans,
        periods: Periods,
        covered: &HashSet<u64>,
    ) -> Result<Profile>;
    /// Makes one observation for each trace and signal in it, and takes them through the window
    /// stage.
    fn observe(
        &mut self,
        spans: &Spans,
        norms: &Norms,
        window_ns: u64,
    ) -> Result<Vec<SignalWindow>>;
}

/// Spans of one class have one limit on their time.
fn class([service, operation, callee]: [u16; 3]) -> u64 {
    u64::from(service) << 32 | u64::from(operation) << 16 | u64::from(callee)
}

/// Service, operation and callee.
fn class_parts(class: u64) -> [u16; 3] {
    [(class >> 32) as u16, (class >> 16) as u16, class as u16]
}

impl Span {
    /// A signal is a service's own work, or the network between it and one callee.
    pub(crate) fn signal(&self) -> u32 {
        u32::from(self.service) << 16 | u32::from(self.callee)
    }

    pub(crate) fn class(&self) -> u64 {
        class([self.service, self.operation, self.callee])
    }

    pub(crate) fn latency_key(&self, period: usize) -> u64 {
        (self.class() << PERIOD_BITS | period as u64) << BIN_BITS | bin(self.charged_us)
    }

    pub(crate) fn shape_key(&self) -> u64 {
        self.class() >> 16 << SHAPE_BITS | u64::from(self.shape)
    }
}

/// One numbering of the input's and the baseline's services: the input's, then the others.
struct Services {
    names: Vec<String>,
    /// The number of each of the baseline's services.
    of_baseline: Vec<u16>,
}

impl Services {
    fn new(input: &Spans, baseline: Option<&Spans>) -> Self {
        let mut names = input.services().to_vec();
        let mut number = |name: &String| {
            input.services().binary_search(name).unwrap_or_else(|_| {
                names.push(name.clone());
                names.len() - 1
            }) as u16
        };
        let of_baseline =
            baseline.iter().flat_map(|spans| spans.services()).map(&mut number).collect();
        Self { names, of_baseline }
    }

    /// Renumbers a service of the baseline. `NO_CALLEE` and the like stay as they are.
    fn renumber(&self, service: u16) -> u16 {
        self.of_baseline.get(usize::from(service)).copied().unwrap_or(service)
    }

    fn name(&self, service: u16) -> Option<String> {
        self.names.get(usize::from(service)).filter(|_| service != NO_CALLEE).cloned()
    }
}

/// Loads the spans, and takes the calmest of their stretches as normal. The norms are whole only
/// where a baseline has not `covered` the class.
fn learn(
    counter: &mut dyn Counter,
    spans: &Spans,
    stretches: &Stretches,
    covered: &HashSet<u64>,
    settings: &Settings,
) -> Result<Norms> {
    let mut profile = Profile::default();
    if !spans.is_empty() {
        counter.load(spans)?;
        profile = counter.profile(spans, stretches.periods, covered)?;
    }
    // The ends hold few of the spans, so the host counts them.
    let ends = count(&spans.parts(), |part, keys| {
        for trace in part.traces() {
            if let Some(end) = stretches.end_of(trace.start_ns) {
                let spans = trace.spans.iter().filter(|span| !covered.contains(&span.class()));
                keys.extend(spans.map(|span| span.latency_key(end)));
            }
        }
    });
    Ok(Norms::learn(&profile, &ends, settings))
}

pub(crate) fn diagnose(
    backend: &Backend,
    counter: &mut dyn Counter,
    input: &Spans,
    baseline: Option<&Spans>,
    settings: &Settings,
) -> Result<Diagnosis> {
    if settings.window_ms == 0 {
        return Err(Error::ZeroWindow);
    }
    if baseline.is_some_and(Spans::is_empty) {
        return Err(Error::EmptyBaseline);
    }
    let services = Services::new(input, baseline);

    let stage = backend.stage("learn");
    let mut taught = None;
    if let Some(baseline) = baseline {
        let norms = learn(counter, baseline, &Stretches::WHOLE, &HashSet::default(), settings)?;
        let timeline = Timeline::new(baseline, settings);
        let habits =
            alarms::habits(&Windows::observe(counter, baseline, &norms, timeline)?, &services);
        let norms = norms.renumbered(&services, baseline.operations(), input.operations());
        taught = Some((norms, habits));
    }
    let (taught, habits) = taught.unzip();
    let timeline = Timeline::new(input, settings);
    let stretches = Stretches::new(&timeline);
    let covered = taught.as_ref().map(Norms::covered).unwrap_or_default();
    let mut norms = learn(counter, input, &stretches, &covered, settings)?;
    let untaught = taught.map(|taught| norms.prefer(taught)).unwrap_or_default();
    drop(stage);

    let stage = backend.stage("windows");
    let windows = Windows::observe(counter, input, &norms, timeline)?;
    drop(stage);

    let stage = backend.stage("incidents");
    let calls = incidents::service_graph(input, baseline, &services);
    let alarms = alarms::raise(&windows, habits.as_ref(), &stretches, settings);
    let clusters = incidents::cluster(&alarms, &windows, &calls, &untaught);
    let context =
        explain::Context { input, norms: &norms, services: &services, calls: &calls, settings };
    let incidents = context.explain(&clusters, &windows);
    drop(stage);

    let _stage = backend.stage("case file");
    Ok(Diagnosis::new(&context, baseline, windows, &alarms, incidents, &untaught))
}
