#![doc = include_str!("../README.md")]

mod air;
mod commit;
mod composition;
mod config;
mod cpu;
mod engine;
mod error;
mod field;
mod fri;
mod gpu;
mod layout;
mod lookups;
mod matrix;
mod merkle;
mod proof;
mod prover;
mod quotient;
mod twiddles;
mod verifier;
pub mod workloads;

pub use air::Component;
pub use commit::{Column, Tree};
pub use config::{Config, Lifting};
pub use error::{Error, Rejection, Result};
pub use gpu_core::{self, Backend};
pub use layout::Layout;
pub use lookups::Lookups;
pub use proof::{MAX_PROOF_BYTES, Proof, decode_proof, encode_proof};
pub use prover::Prover;
pub use stwo::core::channel::Blake2sChannel;
pub use stwo::core::fields::m31::M31;
pub use stwo::core::fields::qm31::QM31;
pub use twiddles::storage_row;
pub use verifier::Verifier;
pub use {stwo, stwo_constraint_framework};
