//! The crate's tests. Each body that takes a backend runs on the CPU and, on request, on a GPU.

mod case_file;
#[cfg(feature = "cli")]
mod cli;
mod device;
mod formats;
mod incidents;
mod inputs;
mod learned_case;
mod pipeline;
mod reference;
mod shop;
mod spans;
