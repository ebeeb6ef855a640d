//! The learned pipeline: from spans to incidents, the same for both backends.
//!
//! A backend does the work that is done for each span. What is left is a few counts for each
//! operation and window, and is done here.

mod alarms;
mod cusum;
mod diagnosis;
mod explain;
mod incidents;
mod norms;
mod traffic;
mod windows;

pub use alarms::Symptom;
pub use diagnosis::{Alarm, Diagnosis, Incident, Operation, Settings, Suspect};
use gpu_core::Backend;
pub use norms::Percentiles;
pub(crate) use norms::{Judge, Norms, bin};
pub use windows::SignalWindow;
use windows::{Timeline, Windows};

use crate::error::{Error, Result};
use crate::gpu::params::{Layout, NO_CALLEE, PERIODS, Periods, SHAPE_BITS, Span};
use crate::spans::Spans;

/// Distinct keys in order, each with the number of times that it occurred.
pub(crate) type Counted = Vec<(u64, u32)>;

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
    fn profile(&mut self, spans: &Spans, periods: Periods) -> Result<Profile>;
    /// Counts one observation for each trace and signal in it, by signal, window and marks.
    fn observe(
        &mut self,
        spans: &Spans,
        norms: &Norms,
        signals: &[u32],
        layout: Layout,
    ) -> Result<Counted>;
}

/// A signal is a service's own work, or the network between it and one callee.
fn signal(service: u16, callee: u16) -> u32 {
    u32::from(service) << 16 | u32::from(callee)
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
    pub(crate) fn signal(&self) -> u32 {
        signal(self.service, self.callee)
    }

    pub(crate) fn class(&self) -> u64 {
        class([self.service, self.operation, self.callee])
    }

    pub(crate) fn shape_key(&self) -> u64 {
        self.class() >> 16 << SHAPE_BITS | u64::from(self.shape)
    }
}

impl Periods {
    /// Everything in the first period.
    const ONE: Self = Self { starts_ns: [u64::MAX; PERIODS as usize - 1] };

    pub(crate) fn of(&self, time_ns: u64) -> usize {
        self.starts_ns.iter().filter(|&&start_ns| time_ns >= start_ns).count()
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
    if baseline.is_some_and(|spans| spans.stats().records == 0) {
        return Err(Error::EmptyBaseline);
    }
    let services = Services::new(input, baseline);
    let reference = baseline.unwrap_or(input);

    let stage = backend.stage("learn");
    let timeline = Timeline::new(reference, settings);
    let periods = if baseline.is_some() { Periods::ONE } else { timeline.periods() };
    let mut profile = Profile::default();
    if reference.stats().records > 0 {
        counter.load(reference)?;
        profile = counter.profile(reference, periods)?;
    }
    let mut norms = Norms::learn(&profile, settings);
    drop((profile, stage));

    let stage = backend.stage("windows");
    let mut windows = Windows::observe(counter, reference, &norms, timeline)?;
    let mut habits = None;
    if let Some(baseline) = baseline {
        habits = Some(alarms::habits(&windows, &services));
        norms = norms.renumbered(&services, baseline.operations(), input.operations());
        if input.stats().records > 0 {
            counter.load(input)?;
        }
        windows = Windows::observe(counter, input, &norms, Timeline::new(input, settings))?;
    }
    drop(stage);

    let stage = backend.stage("incidents");
    let calls = incidents::service_graph(input, baseline, &services);
    let alarms = alarms::raise(&windows, habits.as_ref(), periods, settings);
    let clusters = incidents::cluster(&alarms, &windows, &calls);
    let context =
        explain::Context { input, norms: &norms, services: &services, calls: &calls, settings };
    let incidents = context.explain(&clusters);
    drop(stage);

    let _stage = backend.stage("case file");
    Ok(Diagnosis::new(&context, baseline, windows, &alarms, incidents))
}
