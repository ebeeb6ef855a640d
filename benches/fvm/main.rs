//! The residual on four million cells, and the time to prepare it.

mod workload;

use std::cell::LazyCell;

use benches::{Case, Suite};
use fvm::{Backend, Convection, Correction, Field, Gradient, Mesh, Real, Scheme, Shape, Tvd};
use workload::{Transport, cube};

const VAN_LEER: Scheme = Scheme {
    gradient: Gradient::LeastSquares,
    convection: Convection::Tvd(Tvd::VanLeer),
    correction: Correction::Full,
};
const UPWIND: Scheme =
    Scheme { convection: Convection::Upwind, correction: Correction::Off, ..VAN_LEER };

/// Compares with the CPU's residual in `f64`, or, if it is that one, with its residual in `f32`.
fn check<R: Real>(backend: &Backend, mesh: &Mesh, scheme: Scheme, residual: &Field<R>) {
    fn widen<R: Real>(field: &Field<R>) -> Vec<f64> {
        field.to_vec().unwrap().into_iter().map(Into::into).collect()
    }
    let (cpu, double) = (Backend::cpu(), size_of::<R>() == size_of::<f64>());
    let (expected, tolerance) = if double && backend.stream().is_none() {
        (widen(&Transport::<f32>::new(&cpu, mesh, scheme).evaluate(mesh).1), 1e-5)
    } else {
        let expected = widen(&Transport::<f64>::new(&cpu, mesh, scheme).evaluate(mesh).1);
        (expected, if double { 1e-12 } else { 1e-5 })
    };
    let scale = expected.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    let agree = |(found, expected): (f64, f64)| (found - expected).abs() < tolerance * scale;
    assert!(widen(residual).into_iter().zip(expected).all(agree), "the residuals differ");
}

fn residual<R: Real>(case: &mut Case, mesh: &Mesh, scheme: Scheme) {
    let mut transport = Transport::<R>::new(&case.backend(), mesh, scheme);
    let (field, mut residual) = transport.evaluate(mesh);
    check(&case.backend(), mesh, scheme, &residual);
    case.time(|| transport.operator.residual(mesh, &field, &mut residual).unwrap());
}

fn main() {
    let mut suite = Suite::from_args();
    let hex = LazyCell::new(|| cube(Shape::Hexahedron, 160, false));
    suite.case("fvm/gpu/residual-hex", |case| residual::<f64>(case, &hex, VAN_LEER));
    suite.case("fvm/gpu/residual-upwind", |case| residual::<f64>(case, &hex, UPWIND));
    suite.case("fvm/gpu/residual-bounded", |case| residual::<f64>(case, &hex, Scheme::default()));
    suite.case("fvm/gpu/residual-f32", |case| residual::<f32>(case, &hex, VAN_LEER));
    suite.case("fvm/cpu/residual-hex", |case| residual::<f64>(case, &hex, VAN_LEER));
    suite.case("fvm/gpu/plan", |case| {
        let backend = case.backend();
        let prepare = || Transport::<f64>::new(&backend, &hex, VAN_LEER);
        check(&backend, &hex, VAN_LEER, &prepare().evaluate(&hex).1);
        case.time(prepare);
    });
    drop(hex);
    suite.case("fvm/gpu/residual-tet", |case| {
        residual::<f64>(case, &cube(Shape::Tetrahedron, 88, false), VAN_LEER);
    });
    suite.case("fvm/gpu/residual-shuffled", |case| {
        residual::<f64>(case, &cube(Shape::Hexahedron, 160, true), VAN_LEER);
    });
}
