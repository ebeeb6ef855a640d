//! The residual on four million cells, the time to prepare it, the solver, and whole jobs.

mod cube;
mod formats;
mod jobs;
mod solve;
mod workload;

use std::cell::LazyCell;

use benches::{Case, Suite};
use fvm::{
    Backend, Block, Condition, Convection, Correction, Elements, Field, Gradient, Mesh, Operator,
    Plan, Real, Scheme, Shape, Tvd,
};
use rayon::prelude::*;
use workload::{DIFFUSIVITY, HEX_BOXES, TET_BOXES, distort, shuffle, velocity, wave};

const VAN_LEER: Scheme = Scheme {
    gradient: Gradient::LeastSquares,
    convection: Convection::Tvd(Tvd::VanLeer),
    correction: Correction::Full,
};
const UPWIND: Scheme =
    Scheme { convection: Convection::Upwind, correction: Correction::Off, ..VAN_LEER };

fn distorted(shape: Shape, boxes: usize, shuffled: bool) -> Mesh {
    let mut block = Block::new(shape, &[boxes; 3]).unwrap();
    block.points.par_iter_mut().for_each(|point| *point = distort(*point));
    if shuffled {
        let mut order: Vec<usize> = (0..block.elements.shapes().len()).collect();
        shuffle(&mut order);
        let mut elements = Elements::default();
        order.iter().for_each(|&cell| elements.push(shape, block.elements.corners(cell)).unwrap());
        block.elements = elements;
    }
    block.mesh().unwrap()
}

/// Swirling transport between Dirichlet walls, ready to evaluate.
struct Transport<R: Real> {
    plan: Plan<R>,
    operator: Operator<R>,
}

impl<R: Real> Transport<R> {
    fn new(backend: &Backend, mesh: &Mesh, scheme: Scheme) -> Self {
        let plan = Plan::new(backend, mesh).unwrap();
        let mut operator = Operator::new(&plan, scheme, 1).unwrap();
        operator.set_mass_flux(mesh, &mesh.mass_flux(velocity)).unwrap();
        operator.set_diffusivity(0, DIFFUSIVITY).unwrap();
        operator.set_default_boundary(0, Condition::Value(0.0)).unwrap();
        operator.refresh(mesh).unwrap();
        Self { plan, operator }
    }

    /// The field and its residual.
    fn evaluate(&mut self, mesh: &Mesh) -> (Field<R>, Field<R>) {
        let values: Vec<R> = mesh.cell_centres().par_iter().map(wave).map(R::from_f64).collect();
        let (field, mut residual) =
            (self.plan.field(1, &values).unwrap(), self.plan.zeros(1).unwrap());
        self.operator.residual(mesh, &field, &mut residual).unwrap();
        (field, residual)
    }
}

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

/// Whether the filter has one of these words. Cases without a target run only on request.
fn named(words: &[&str]) -> bool {
    std::env::args().skip(1).any(|filter| words.iter().any(|word| filter.contains(word)))
}

fn main() {
    let mut suite = Suite::from_args();
    let hex = LazyCell::new(|| distorted(Shape::Hexahedron, HEX_BOXES, false));
    suite.case("fvm/gpu/residual-hex", |case| residual::<f64>(case, &hex, VAN_LEER));
    suite.case("fvm/gpu/residual-upwind", |case| residual::<f64>(case, &hex, UPWIND));
    if named(&["bounded", "f32", "cpu/residual"]) {
        suite.case("fvm/gpu/residual-bounded", |case| {
            residual::<f64>(case, &hex, Scheme::default())
        });
        suite.case("fvm/gpu/residual-f32", |case| residual::<f32>(case, &hex, VAN_LEER));
        suite.case("fvm/cpu/residual-hex", |case| residual::<f64>(case, &hex, VAN_LEER));
    }
    suite.case("fvm/gpu/plan", |case| {
        let backend = case.backend();
        let prepare = || Transport::<f64>::new(&backend, &hex, VAN_LEER);
        drop(prepare());
        // This is the whole process, mesh included, so it means most when the case runs alone.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        status
            .lines()
            .filter(|line| line.starts_with("VmHWM"))
            .for_each(|peak| println!("| {peak}"));
        check(&backend, &hex, VAN_LEER, &prepare().evaluate(&hex).1);
        case.time(prepare);
    });
    suite.case("fvm/gpu/poisson-solve", |case| solve::poisson(case, &hex, false));
    suite.case("fvm/gpu/poisson-total", |case| solve::poisson(case, &hex, true));
    drop(hex);
    suite.case("fvm/cpu/conduction", solve::conduction);
    // The largest needs tens of gigabytes of host memory.
    let sizes = [("100k", 47, "scaling"), ("1m", 100, "scaling"), ("30m", 311, "30m")];
    for (size, boxes, _) in sizes.into_iter().filter(|size| named(&[size.2])) {
        suite.case(&format!("fvm/gpu/scaling-{size}"), |case| {
            solve::poisson(case, &distorted(Shape::Hexahedron, boxes, false), false);
        });
    }
    suite.case("fvm/gpu/residual-tet", |case| {
        residual::<f64>(case, &distorted(Shape::Tetrahedron, TET_BOXES, false), VAN_LEER);
    });
    suite.case("fvm/gpu/residual-shuffled", |case| {
        residual::<f64>(case, &distorted(Shape::Hexahedron, HEX_BOXES, true), VAN_LEER);
    });
    jobs::run(&mut suite);
}
