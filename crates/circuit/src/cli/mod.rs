//! The subcommands.

pub(crate) mod batch;
pub(crate) mod compile;
pub(crate) mod count;
pub(crate) mod example;
pub(crate) mod input;
pub(crate) mod models;
mod results;
mod table;
pub(crate) mod wmc;
