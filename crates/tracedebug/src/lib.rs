#![doc = include_str!("../README.md")]

mod analyzer;
mod bank;
mod case;
mod cpu;
mod digest;
mod error;
mod gpu;
mod parameters;
mod sample;
mod spans;
mod stages;

pub use analyzer::{Analyzer, Input};
pub use bank::{Episode, EpisodeKind};
pub use case::{CaseFile, Counts, Link};
pub use digest::Digest;
pub use error::{CsvError, CsvFault, Error, Mismatch, Result};
pub use gpu::params::{Candidate, Consensus, Event, Residual, Sign, Window};
pub use gpu_core::Backend;
pub use parameters::{MOTIF_NAMES, Parameters, Profile};
pub use sample::sample_events;
pub use spans::{Records, Spans, Stats};
pub use stages::Tables;
