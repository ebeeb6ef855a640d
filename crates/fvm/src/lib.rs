#![doc = include_str!("../README.md")]

mod cpu;
mod csr;
mod error;
mod field;
pub mod gmsh;
mod gpu;
mod lists;
mod mesh;
mod operator;
mod plan;
mod real;
mod scheme;
mod vector;

pub use csr::Csr;
pub use error::{Change, Defect, Error, Result};
pub use field::{Field, MAX_COMPONENTS, Mask};
pub use gpu_core::{Array, Backend, Reducer};
pub use mesh::{Block, Elements, Group, MAX_CELL_FACES, MAX_ENTRIES, Mesh, Shape};
pub use operator::{CellValues, Condition, Operator};
pub use plan::Plan;
pub use real::Real;
pub use scheme::{Convection, Correction, Gradient, Limiter, Scheme, Tvd};
