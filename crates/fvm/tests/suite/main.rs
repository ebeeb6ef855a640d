//! The crate's tests. Those in `backend_tests!` run on both backends.

mod boundaries;
#[cfg(feature = "cli")]
mod cli;
mod exactness;
mod gmsh;
mod mesh;
mod parity;
mod reference;
mod resources;
mod support;
mod vectors;
