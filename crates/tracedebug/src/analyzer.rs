//! The entry to both pipelines, and the driver of the classic one.

use std::borrow::Cow;

use gpu_core::{Backend, Job};

use crate::case::{CaseFile, Counts, Evidence};
use crate::chain::Claim;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::gpu::params::{Event, MAX_LATENCY_NS, Tally, Window};
use crate::input::Input;
use crate::learned::{self, Diagnosis, Settings};
use crate::parameters::Parameters;
use crate::spans::Spans;
use crate::stages::{Keep, Stages, Tables};
use crate::{cpu, gpu};

/// The most events in one analysis, so that every index fits 32 bits with room to spare.
pub(crate) const MAX_EVENTS: usize = 1 << 31;
/// The limit on [`Tally::coarse_latency`], below which no sum of microseconds overflows.
const MAX_COARSE_LATENCY: u64 = 1 << 41;

/// Runs analyses on one backend.
///
/// It keeps its working memory, so an input no larger than an earlier one allocates no tables;
/// unless it is given [`Spans`] by value, which it takes as a wish to save memory.
pub struct Analyzer {
    backend: Backend,
    stages: Box<dyn Stages>,
}

impl Analyzer {
    /// An analyzer with no tables yet.
    pub fn new(backend: &Backend) -> Result<Self> {
        let stages: Box<dyn Stages> = match backend.stream() {
            Some(stream) => Box::new(gpu::Workspace::new(stream)?),
            None => Box::new(cpu::Workspace::new(backend)),
        };
        Ok(Self { backend: backend.clone(), stages })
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
        learned::diagnose(&self.backend, self.stages.as_mut(), spans, baseline, settings)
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
        self.stages.keep(if input.is_owned() { Keep::Nothing } else { Keep::All });
        self.case_file(input, parameters)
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
        self.case_with(input.into(), parameters, Keep::All, |stages| stages.take_tables())
    }

    /// Like [`audit`](Self::audit) for the windows alone, in no more memory than
    /// [`analyze`](Self::analyze) takes.
    pub fn analyze_with_windows<'a>(
        &mut self,
        input: impl Into<Input<'a>>,
        parameters: &Parameters,
    ) -> Result<(CaseFile, Vec<Window>)> {
        self.case_with(input.into(), parameters, Keep::Windows, |stages| stages.take_windows())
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
        let input = input.into();
        match (claim.is_learned(), input.spans(), baseline) {
            (true, Some(spans), _) => {
                let case = self.diagnose(spans, baseline, &claim.parameters()?)?;
                claim.check(&case, case.chain())
            }
            (true, None, _) => Err(Error::WrongInput("spans, and not bare events")),
            (false, _, Some(_)) => {
                Err(Error::WrongInput("no baseline, since its profile is classic"))
            }
            (false, _, None) => {
                let case = self.analyze(input, &claim.parameters()?)?;
                claim.check(&case, case.chain())
            }
        }
    }

    fn case_with<T: Default>(
        &mut self,
        input: Input,
        parameters: &Parameters,
        keep: Keep,
        take: fn(&mut dyn Stages) -> Result<T>,
    ) -> Result<(CaseFile, T)> {
        self.stages.keep(keep);
        let case = self.case_file(input, parameters)?;
        let kept =
            if case.counts().events == 0 { T::default() } else { take(self.stages.as_mut())? };
        Ok((case, kept))
    }

    fn case_file(&mut self, input: Input, parameters: &Parameters) -> Result<CaseFile> {
        let origin = input.origin();
        let evidence = self.evidence(input.into_events(), parameters)?;
        let _stage = self.backend.stage("case file");
        Ok(CaseFile::new(origin, parameters, evidence))
    }

    fn evidence(&mut self, events: Cow<[Event]>, parameters: &Parameters) -> Result<Evidence> {
        if parameters.window_ms == 0 {
            return Err(Error::ZeroWindow);
        }
        if events.len() > MAX_EVENTS {
            return Err(Error::TooManyEvents { count: events.len(), limit: MAX_EVENTS });
        }
        if events.is_empty() {
            let digests = [Digest::of_table::<u8>(&[]); _];
            return Ok(Evidence { counts: Counts::default(), digests, candidates: Vec::new() });
        }
        let tally = self.stage("order", |stages| stages.order(&events, parameters.window_ns()))?;
        let given = events.len() as u32;
        drop(events);
        check_latencies(&tally)?;
        let rows = self.stage("windows", |stages| stages.sum_windows(parameters))?;
        self.stage("series", |stages| stages.series(parameters))?;
        self.stage("motifs", |stages| stages.motifs(&parameters.profile.variants()))?;
        self.stage("runs", |stages| stages.runs())?;
        let (digests, candidates) = self.stage("hash", |stages| stages.finish())?;
        let counts = Counts {
            events: given - tally.duplicates,
            entities: tally.entities,
            windows: rows as u32,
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
