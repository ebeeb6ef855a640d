//! The entry to both pipelines, and the driver of the classic one.

use std::borrow::Cow;

use gpu_core::{Backend, Job};

use crate::case::{CaseFile, Counts, Evidence};
use crate::chain::Claim;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::gpu::params::{Event, MAX_LATENCY_NS, Tally};
use crate::learned::{self, Counter, Diagnosis, Settings};
use crate::parameters::Parameters;
use crate::spans::Spans;
use crate::stages::{Stages, Tables};
use crate::{cpu, gpu};

/// The most events in one analysis, so that every index fits 32 bits with room to spare.
pub(crate) const MAX_EVENTS: usize = 1 << 31;
/// The limit on [`Tally::coarse_latency`], below which no sum of microseconds overflows.
const MAX_COARSE_LATENCY: u64 = 1 << 41;

/// What is analysed: bare events, or spans with their names.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// Events in any order.
    Events(&'a [Event]),
    /// Spans. Services are the entities, and self time is the latency.
    Spans(&'a Spans),
}

impl<'a, T: AsRef<[Event]> + ?Sized> From<&'a T> for Input<'a> {
    fn from(events: &'a T) -> Self {
        Self::Events(events.as_ref())
    }
}

impl<'a> From<&'a Spans> for Input<'a> {
    fn from(spans: &'a Spans) -> Self {
        Self::Spans(spans)
    }
}

impl<'a> Input<'a> {
    fn events(self) -> Cow<'a, [Event]> {
        match self {
            Self::Events(events) => events.into(),
            Self::Spans(spans) => spans.events().into(),
        }
    }

    pub(crate) fn entity_names(self) -> &'a [String] {
        match self {
            Self::Events(_) => &[],
            Self::Spans(spans) => spans.services(),
        }
    }

    /// The digest of everything in the input, given that of its events.
    pub(crate) fn digest(self, events: Digest) -> Digest {
        match self {
            Self::Events(_) => Digest::of(&[b"events", &events.0]),
            Self::Spans(spans) => Digest::of(&[b"spans", &events.0, &spans.digest().0]),
        }
    }
}

/// Runs analyses on one backend.
///
/// It keeps its working memory, so an input no larger than an earlier one allocates no tables.
pub struct Analyzer {
    backend: Backend,
    stages: Box<dyn Stages>,
    /// Made when it is first needed.
    counter: Option<Box<dyn Counter>>,
}

impl Analyzer {
    /// An analyzer with no tables yet.
    pub fn new(backend: &Backend) -> Result<Self> {
        let stages: Box<dyn Stages> = match backend.stream() {
            Some(stream) => Box::new(gpu::Workspace::new(stream)?),
            None => Box::new(cpu::Workspace::new(backend)),
        };
        Ok(Self { backend: backend.clone(), stages, counter: None })
    }

    /// What a GPU would take over from [`diagnose`](Self::diagnose), given the spans of input and
    /// baseline together. Reading and linking are the CPU's on either backend, and do not count.
    pub fn diagnosis_job(spans: usize) -> Job {
        /// One core's time for a span, less what the host spends on feeding a GPU.
        const CPU_SECONDS_PER_SPAN: f64 = 40e-9;
        Job {
            device_bytes: gpu::FIXED_BYTES + spans as u64 * gpu::learned::BYTES_PER_SPAN,
            cpu_seconds: spans as f64 * CPU_SECONDS_PER_SPAN / rayon::current_num_threads() as f64,
        }
    }

    /// Finds incidents and their likely causes with the learned detectors.
    ///
    /// What is normal is learned from `baseline`, or without one from the calmest parts of the
    /// input. The result depends on neither the backend nor the thread count.
    pub fn diagnose(
        &mut self,
        spans: &Spans,
        baseline: Option<&Spans>,
        settings: &Settings,
    ) -> Result<Diagnosis> {
        let counter = match (&mut self.counter, self.backend.stream()) {
            (Some(counter), _) => counter,
            (none, Some(stream)) => none.insert(Box::new(gpu::learned::Workspace::new(stream)?)),
            (none, None) => {
                none.insert(Box::new(cpu::learned::Workspace { backend: self.backend.clone() }))
            }
        };
        learned::diagnose(&self.backend, counter.as_mut(), spans, baseline, settings)
    }

    /// What a classic analysis of this many events costs at most, for choosing a backend.
    pub fn job(events: usize, parameters: &Parameters) -> Job {
        /// One core's time for an event, in any order.
        const CPU_SECONDS_PER_EVENT: f64 = 120e-9;
        Job {
            device_bytes: gpu::bytes_needed(events, parameters.profile),
            cpu_seconds: events as f64 * CPU_SECONDS_PER_EVENT
                / rayon::current_num_threads() as f64,
        }
    }

    /// Takes the input from windows to episodes with a classic profile.
    ///
    /// The result depends on neither the backend, the thread count nor the order of the events.
    pub fn analyze<'a>(
        &mut self,
        input: impl Into<Input<'a>>,
        parameters: &Parameters,
    ) -> Result<CaseFile> {
        let input = input.into();
        let evidence = self.evidence(&input.events(), parameters)?;
        let _stage = self.backend.stage("case file");
        Ok(CaseFile::new(input, parameters, evidence))
    }

    /// Analyses independent inputs one after another, in the same working memory.
    pub fn analyze_batch<'a>(
        &mut self,
        inputs: impl IntoIterator<Item: Into<Input<'a>>>,
        parameters: &Parameters,
    ) -> Result<Vec<CaseFile>> {
        inputs.into_iter().map(|input| self.analyze(input, parameters)).collect()
    }

    /// Like [`analyze`](Self::analyze), and also returns the tables that the case file covers.
    pub fn audit<'a>(
        &mut self,
        input: impl Into<Input<'a>>,
        parameters: &Parameters,
    ) -> Result<(CaseFile, Tables)> {
        let case = self.analyze(input, parameters)?;
        let tables =
            if case.counts().events == 0 { Tables::default() } else { self.stages.tables()? };
        Ok((case, tables))
    }

    /// Recomputes a case file from its input, with the parameters that it records, and gives its
    /// digest.
    ///
    /// Any difference but JSON layout is [`Error::Rejected`].
    pub fn verify<'a>(
        &mut self,
        claim: &Claim,
        input: impl Into<Input<'a>>,
        baseline: Option<&Spans>,
    ) -> Result<Digest> {
        match (claim.is_learned(), input.into(), baseline) {
            (true, Input::Spans(spans), _) => {
                let case = self.diagnose(spans, baseline, &claim.parameters()?)?;
                claim.check(&case, case.chain())
            }
            (true, Input::Events(_), _) => Err(Error::WrongInput("spans, and not bare events")),
            (false, _, Some(_)) => {
                Err(Error::WrongInput("no baseline, since its profile is classic"))
            }
            (false, input, None) => {
                let case = self.analyze(input, &claim.parameters()?)?;
                claim.check(&case, case.chain())
            }
        }
    }

    fn evidence(&mut self, events: &[Event], parameters: &Parameters) -> Result<Evidence> {
        if parameters.window_ms == 0 {
            return Err(Error::ZeroWindow);
        }
        if events.len() > MAX_EVENTS {
            return Err(Error::TooManyEvents { count: events.len(), limit: MAX_EVENTS });
        }
        if events.is_empty() {
            let digests = Tables::default().digests();
            return Ok(Evidence { counts: Counts::default(), digests, candidates: Vec::new() });
        }
        let tally = self.stage("order", |stages| stages.order(events, parameters.window_ns()))?;
        check_latencies(&tally)?;
        self.stage("series", |stages| stages.series(parameters))?;
        self.stage("motifs", |stages| stages.motifs(&parameters.profile.variants()))?;
        self.stage("runs", |stages| stages.runs())?;
        let (digests, candidates) = self.stage("hash", |stages| stages.finish())?;
        let counts = Counts {
            events: events.len() as u32 - tally.duplicates,
            entities: tally.entities,
            windows: tally.rows,
            candidates: candidates.len() as u32,
        };
        Ok(Evidence { counts, digests, candidates })
    }

    fn stage<T>(&mut self, name: &'static str, run: impl FnOnce(&mut dyn Stages) -> T) -> T {
        let _stage = self.backend.stage(name);
        run(self.stages.as_mut())
    }
}

fn check_latencies(tally: &Tally) -> Result<()> {
    if tally.longest_ns > MAX_LATENCY_NS {
        Err(Error::LatencyTooLong { latency_ns: tally.longest_ns })
    } else if tally.coarse_latency > MAX_COARSE_LATENCY {
        Err(Error::TotalLatencyTooLong)
    } else {
        Ok(())
    }
}
