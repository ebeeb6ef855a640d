//! The crate's tests. Those in `backend_tests!` run on both backends.

mod benchmarks;
mod boundaries;
#[cfg(feature = "cli")]
mod cli;
mod exactness;
mod foam;
mod gmsh;
mod mesh;
mod parity;
mod reference;
mod resources;
#[cfg(feature = "cli")]
mod solve;
mod solver;
mod support;
mod transport;
mod vectors;
