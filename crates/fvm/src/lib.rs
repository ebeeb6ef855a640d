#![doc = include_str!("../README.md")]

mod cpu;
mod csr;
mod error;
mod field;
pub mod foam;
pub mod gmsh;
mod gpu;
mod linear;
mod lists;
mod mesh;
mod operator;
mod plan;
mod real;
mod scheme;
mod syntax;
mod transport;
mod vector;
pub mod vtk;

pub use csr::Csr;
pub use error::{Change, Defect, Error, Inflow, Result};
pub use field::{Field, MAX_COMPONENTS, Mask};
pub use gpu_core::{self, Array, Backend, Reducer};
pub use linear::{Convergence, Krylov, LinearOperator, Matrix, Method, Multigrid, Tolerance};
pub use mesh::{Block, Elements, Group, MAX_CELL_FACES, MAX_ENTRIES, Mesh, Probe, Shape};
pub use operator::{Balance, CellValues, Condition, Operator, Snapshot};
pub use plan::Plan;
pub use real::Real;
pub use scheme::{Convection, Correction, Gradient, Limiter, Scheme, Tvd};
pub use syntax::{Place, Problem};
pub use transport::{State, Stepping, Transport, conservative_flux};
