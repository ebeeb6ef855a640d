#![doc = include_str!("../README.md")]

mod builder;
mod compile;
mod count;
mod cpu;
mod error;
mod evaluator;
mod gpu;
mod model;
mod pairs;
mod plan;
mod read;
mod real;
mod sample;
mod scope;
mod write;

pub use builder::Builder;
pub use compile::{Limits, Progress};
pub use count::{CountOptions, Counts};
pub use error::{Error, Result};
pub use evaluator::{Evaluation, Evaluator};
pub use gpu_core::{self, Backend};
pub use model::{Circuit, MAX_NODES, MAX_VARIABLES, Node};
pub use num_bigint::BigUint;
pub use plan::{Plan, Query};
pub use read::{
    Cnf, Format, Weights, agree_on_variables, apply_evidence, parse_weight, vtree_variables,
};
pub use real::Real;
pub use sample::Sampler;
