//! Gmsh files. A mesh that is read must give a plan or an error.
#![no_main]

use fvm::{Backend, Plan, gmsh};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mesh) = gmsh::read(bytes) {
        _ = Plan::<f64>::new(&Backend::cpu(), &mesh);
    }
});
