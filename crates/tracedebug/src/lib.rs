#![doc = include_str!("../README.md")]

mod analyzer;
mod bank;
mod case;
mod chain;
mod cpu;
mod digest;
mod error;
mod gpu;
mod input;
mod learned;
mod lines;
mod pages;
mod parameters;
mod read;
mod sample;
mod spans;
mod stages;
mod windows;

pub use analyzer::Analyzer;
pub use bank::{Episode, EpisodeKind};
pub use case::{CaseFile, Counts};
pub use chain::{Claim, Link};
pub use digest::Digest;
pub use error::{Error, Fault, Mismatch, Place, Result};
pub use gpu::params::{Candidate, Consensus, Event, Residual, Sign, SignalWindow, Window};
pub use gpu_core::{self, Backend};
pub use input::Input;
pub use learned::{Alarm, Diagnosis, Incident, Operation, Percentiles, Settings, Suspect, Symptom};
pub use parameters::{MOTIF_NAMES, Parameters, Profile};
pub use read::{Columns, ColumnsError, Notes, Reader};
pub use sample::sample_events;
pub use spans::{Call, Spans, Stats};
pub use stages::Tables;
