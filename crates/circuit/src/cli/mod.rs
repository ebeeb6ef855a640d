//! The subcommands.

pub(crate) mod example;
mod input;
pub(crate) mod wmc;
