#![doc = include_str!("../README.md")]

mod area;
mod cpu;
mod edges;
mod error;
mod evacuation;
mod gpu;
mod lattice;
mod model;
mod outcome;
mod placement;
mod plan;
mod population;
mod routing;
mod setup;
mod simulation;

pub use area::Area;
pub use error::{AreaError, Error, Places, Result};
pub use evacuation::{Evacuation, RunSummary, Statistics};
pub use gpu_core::{self, Backend};
pub use model::{CollisionFreeSpeed, Model, Person, SocialForce};
pub use outcome::{Departure, LineCount, Outcome, Participant, flow};
pub use plan::{Door, Floor, Plan};
pub use population::{Distribution, ExitChoice, Group, Placement, Preset};
pub use routing::{Route, route};
pub use simulation::{Simulation, State, step};

/// A position in the plan's own coordinates, in metres.
pub type Point = [f64; 2];
