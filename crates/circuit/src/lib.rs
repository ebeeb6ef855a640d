#![doc = include_str!("../README.md")]

mod builder;
mod cpu;
mod error;
mod evaluator;
mod gpu;
mod model;
mod pairs;
mod plan;
mod read;
mod scope;

pub use builder::Builder;
pub use error::{Error, Result};
pub use evaluator::{Evaluation, Evaluator};
pub use model::{Circuit, MAX_NODES, MAX_VARIABLES, Node};
pub use plan::{Plan, Query};
pub use read::{Format, Weights, vtree_variables};
