//! Carries a blob of dye through a cube of tetrahedra, with the field resident on the backend.

use fvm::{Backend, Block, Condition, Operator, Plan, Reducer, Scheme, Shape};

const DIVISIONS: usize = 16;
const STEPS: usize = 200;
const TIME_STEP: f64 = 0.001;

fn transport(backend: &Backend) -> Result<String, Box<dyn std::error::Error>> {
    let mesh = Block::new(Shape::Tetrahedron, &[DIVISIONS; 3])?.mesh()?;
    let plan = Plan::<f64>::new(backend, &mesh)?;
    let mut operator = Operator::new(&plan, Scheme::default(), 1)?;
    operator.set_mass_flux(&mesh, &mesh.mass_flux(|[x, y, _]| [0.5 - y, x - 0.5, 0.3]))?;
    operator.set_diffusivity(0, 1e-4)?;
    operator.set_default_boundary(0, Condition::InletOutlet(0.0))?;

    let inside = |&[x, y, z]: &[f64; 3]| f64::from((x - 0.6).hypot(y - 0.5).hypot(z - 0.4) < 0.2);
    let mut dye = plan.field(1, &mesh.cell_centres().iter().map(inside).collect::<Vec<_>>())?;
    let (mut residual, mut reducer) = (plan.zeros(1)?, Reducer::new(backend)?);
    let before = reducer.sum(dye.array())?;
    for _ in 0..STEPS {
        operator.residual(&mesh, &dye, &mut residual)?;
        // All cells have the same volume.
        dye.axpy(-TIME_STEP / mesh.volumes()[0], &residual)?;
    }
    let (kept, peak) = (reducer.sum(dye.array())? / before, reducer.max_abs(dye.array())?);
    let cells = mesh.cells();
    Ok(format!(
        "{cells} tetrahedra, {STEPS} steps: {:.3}% of the dye kept, peak {peak:.4}",
        100.0 * kept
    ))
}

fn main() -> std::process::ExitCode {
    gpu_core::testing::demo(transport)
}
