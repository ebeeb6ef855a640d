#![doc = include_str!("../README.md")]

mod area;
mod course;
mod cpu;
mod edges;
mod error;
mod evacuation;
mod gpu;
mod lattice;
mod model;
mod outcome;
mod plan;
mod population;
mod setup;
mod sight;
mod simulation;

pub use area::Area;
pub use error::{AreaError, Error, Places, Result};
pub use evacuation::Evacuation;
pub use gpu_core::{self, Backend};
pub use model::{Person, SocialForce};
pub use outcome::{Departure, LineCount, Outcome};
pub use plan::Plan;
pub use population::{Distribution, Group, Placement, populate};
pub use simulation::{Simulation, State, step};

/// A position in the plan's own coordinates, in metres.
pub type Point = [f64; 2];
