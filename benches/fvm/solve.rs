//! The linear solver on its own, and a whole run of the binary.

use benches::Case;
use fvm::{
    Array, Condition, Krylov, Matrix, Mesh, Method, Multigrid, Operator, Plan, Reducer, Scheme,
    Tolerance,
};

const TOLERANCE: Tolerance = Tolerance { relative: 1e-8, max_iterations: 200 };
/// The peak of the solution of `−∇²φ = 1` in the unit cube with walls at zero, from its series.
const PEAK: f64 = 0.056_213;

/// Two-point Poisson with a unit source and walls at zero. `total` includes the solver's set-up:
/// the matrix, the multigrid and the vectors.
pub(crate) fn poisson(case: &mut Case, mesh: &Mesh, total: bool) {
    let backend = case.backend();
    let plan = Plan::new(&backend, mesh).unwrap();
    let mut operator = Operator::new(&plan, Scheme::default(), 1).unwrap();
    operator.set_diffusivity(0, 1.0).unwrap();
    operator.set_default_boundary(0, Condition::Value(0.0)).unwrap();
    let (b, mut x) = (plan.field(1, mesh.volumes()).unwrap(), plan.zeros(1).unwrap());
    let mut set_up = || {
        let matrix = operator.matrix(mesh, 0).unwrap();
        let krylov = Krylov::new(&backend, Method::ConjugateGradient, mesh.cells()).unwrap();
        (Multigrid::new(&matrix).unwrap(), krylov, matrix)
    };
    let solve = |(multigrid, krylov, matrix): &mut (Multigrid, Krylov, Matrix),
                 x: &mut Array<f64>| {
        x.fill(0.0).unwrap();
        krylov.solve(&mut &*matrix, multigrid, b.array(), x, TOLERANCE).unwrap()
    };

    let (mut solver, x) = (set_up(), x.array_mut());
    let iterations = solve(&mut solver, x).iterations();
    let (mut residual, mut reducer) = (plan.zeros(1).unwrap(), Reducer::new(&backend).unwrap());
    solver.2.multiply(x, residual.array_mut()).unwrap();
    residual.axpy(-1.0, &b).unwrap();
    let left = reducer.norm(residual.array()).unwrap() / reducer.norm(b.array()).unwrap();
    assert!(left <= 1.01 * TOLERANCE.relative, "{left:e} of the residual is left");
    // Two-point fluxes are only roughly right on the distorted cube.
    assert!((reducer.max_abs(x).unwrap() / PEAK - 1.0).abs() < 0.1);
    println!("| {iterations} iterations on levels {:?}", solver.0.level_rows());
    if total {
        drop(solver);
        case.time(|| solve(&mut set_up(), x));
    } else {
        case.time(|| solve(&mut solver, x));
    }
}

/// The whole process, from reading a polyMesh to the report.
pub(crate) fn conduction(case: &mut Case) {
    let folder = tempfile::tempdir().unwrap();
    crate::cube::write(folder.path()).unwrap();
    let mut command = benches::binary("fvm");
    command.current_dir(&folder).args(["solve", "case.toml", "--json", "--backend"]);
    command.arg(case.backend().to_string());
    let report: serde_json::Value =
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    // Six such problems add up to a cube that is hot throughout.
    assert!((6.0 * report["probes"]["middle"].as_f64().unwrap() - 1.0).abs() < 1e-6, "{report}");
    case.time(|| assert!(command.output().unwrap().status.success()));
}
