//! Times mesh-sieve's residual, or its plan, on the meshes of the `fvm` benchmarks. It needs NVRTC.
//! The conduction case times OpenFOAM instead, and the Poisson cases go to `poisson.py`, which needs
//! `requirements.txt` installed for `python3`.

#[path = "../../../fvm/cube.rs"]
mod cube;
mod mesh;
mod no_hdf5;
mod openfoam;
#[path = "../../../fvm/workload.rs"]
mod workload;

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::process::Command;
use std::time::Instant;

use mesh::{HEXAHEDRON, Mesh, TETRAHEDRA, dot};
use mesh_sieve::accelerator::cuda::{CudaBackend, CudaOptions};
use mesh_sieve::accelerator::{AcceleratorBackend, DeviceFvmOperator, DeviceFvmState, PlanEpochs};
use mesh_sieve::discretization::runtime::{
    CellGeometry, FaceGeometry, FiniteVolumeMetadata, FluxStencil,
};
use mesh_sieve::physics::fvm::{
    BoundaryCondition, ConvectiveScheme, DiffusionSettings, FvBoundaryBranch, FvBoundaryPolicy,
    FvmInputs, FvmSchemeSettings, LimiterOption, NonOrthogonalCorrectionMode, ReconstructionMode,
    ReconstructionSettings, SlopeLimiterFamily, UnsupportedBoundaryBehavior,
};
use mesh_sieve::topology::point::PointId;
use workload::{DIFFUSIVITY, HEX_BOXES, TET_BOXES, velocity, wave};

const SAMPLES: usize = 51;

/// Cells are numbered first, then faces.
fn id(index: usize) -> PointId {
    PointId::new(index as u64 + 1).expect("it is not zero")
}

fn inputs(mesh: &Mesh) -> FvmInputs {
    let cells = (mesh.cells.iter().enumerate()).map(|(index, cell)| {
        (id(index), CellGeometry { centroid: cell.centre.to_vec(), volume: cell.volume })
    });
    let (mut stencils, mut faces) = (Vec::new(), Vec::new());
    for (index, given) in mesh.faces.iter().enumerate() {
        let (face, left, right) =
            (id(mesh.cells.len() + index), id(given.owner), given.neighbour.map(id));
        stencils.push(FluxStencil { face, left, right });
        let geometry = FaceGeometry {
            face,
            centroid: given.centre.to_vec(),
            normal: given.area.to_vec(),
            area: dot(given.area, given.area).sqrt(),
            neighbors: [left].into_iter().chain(right).collect(),
        };
        faces.push((face, geometry));
    }
    FvmInputs::new(stencils, cells.collect(), faces)
}

fn walls(mesh: &Mesh) -> FvBoundaryPolicy {
    let branch = FvBoundaryBranch::Inflow;
    let hooks = || HashMap::from([(branch, BoundaryCondition::Dirichlet { value: 0.0 })]);
    let faces = mesh.internal..mesh.faces.len();
    FvBoundaryPolicy {
        boundary_face_branches: faces.map(|face| (id(mesh.cells.len() + face), branch)).collect(),
        allowed_branches: HashSet::from([branch]),
        convective_branch_hooks: hooks(),
        diffusive_branch_hooks: hooks(),
        unsupported_behavior: UnsupportedBoundaryBehavior::Error,
    }
}

fn schemes(upwind: bool) -> FvmSchemeSettings {
    let (convective, non_orthogonal_mode) = if upwind {
        (ConvectiveScheme::Upwind, NonOrthogonalCorrectionMode::OrthogonalOnly)
    } else {
        let limiter = SlopeLimiterFamily::VanLeer;
        let van_leer = ConvectiveScheme::HighResolution { blend: 1.0, limiter };
        (van_leer, NonOrthogonalCorrectionMode::FullyCorrected)
    };
    let mode = ReconstructionMode::LeastSquaresWithGreenGaussFallback;
    FvmSchemeSettings {
        convective,
        reconstruction: ReconstructionSettings { mode, limiter: LimiterOption::None },
        diffusion: DiffusionSettings { diffusivity: DIFFUSIVITY, non_orthogonal_mode },
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let case = std::env::args().nth(1).unwrap_or_default();
    if case == "fvm/cpu/conduction" {
        return openfoam::time();
    }
    let case = case.strip_prefix("fvm/gpu/").unwrap_or_default();
    let mesh = match case {
        "residual-hex" | "residual-upwind" | "plan" => Mesh::cube(&HEXAHEDRON, HEX_BOXES, false),
        "residual-shuffled" => Mesh::cube(&HEXAHEDRON, HEX_BOXES, true),
        "residual-tet" => Mesh::cube(&TETRAHEDRA, TET_BOXES, false),
        "poisson-solve" | "poisson-total" => {
            let script = include_str!("poisson.py");
            let status = Command::new("python3").args(["-c", script, case]).status()?;
            return if status.success() { Ok(()) } else { Err("CuPy failed".into()) };
        }
        _ => return Ok(()),
    };
    let backend = CudaBackend::new(CudaOptions::default())?;
    let (inputs, walls) = (inputs(&mesh), walls(&mesh));
    let metadata = FiniteVolumeMetadata::new(1).with_reconstruction_order(2);
    let epochs = PlanEpochs { topology: 0, atlas: 0, geometry: 0 };
    let schemes = schemes(case == "residual-upwind");

    let start = Instant::now();
    let operator =
        DeviceFvmOperator::compile(&backend, &inputs, metadata, None, &walls, schemes, epochs)?;
    backend.synchronize()?;
    let mut time = start.elapsed();
    if case != "plan" {
        let values: Vec<f64> = mesh.cells.iter().map(|cell| wave(&cell.centre)).collect();
        let mass: Vec<f64> = mesh.faces.iter().map(|f| dot(velocity(f.centre), f.area)).collect();
        let outside = vec![0.0; mesh.faces.len() - mesh.internal];
        let mut state =
            DeviceFvmState::upload(&backend, operator.plan(), &values, &mass, &outside)?;
        let mut times = Vec::new();
        for _ in 0..SAMPLES {
            let start = Instant::now();
            backend.evaluate_residual(&operator, &mut state, epochs)?;
            backend.synchronize()?;
            times.push(start.elapsed());
        }
        times.sort();
        time = times[SAMPLES / 2];
    }
    println!(r#"{{"peer": "mesh-sieve 4.0.2", "ms": {}}}"#, time.as_secs_f64() * 1e3);
    Ok(())
}
