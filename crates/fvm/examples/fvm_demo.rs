//! Carries a Gaussian blob of dye through a cube of tetrahedra, with the field resident on the backend.

use fvm::{Backend, Block, Condition, Operator, Plan, Reducer, Scheme, Shape};

const DIVISIONS: usize = 16;
const STEPS: usize = 200;
const TIME_STEP: f64 = 0.001;
const DIFFUSIVITY: f64 = 0.01;
const RADIUS: f64 = 0.2;

fn transport(backend: &Backend) -> Result<String, Box<dyn std::error::Error>> {
    let mesh = Block::new(Shape::Tetrahedron, &[DIVISIONS; 3])?.mesh()?;
    let plan = Plan::<f64>::new(backend, &mesh)?;
    let mut operator = Operator::new(&plan, Scheme::default(), 1)?;
    operator.set_mass_flux(&mesh, &mesh.mass_flux(|[x, y, _]| [0.5 - y, x - 0.5, 0.3]))?;
    operator.set_diffusivity(0, DIFFUSIVITY)?;
    operator.set_default_boundary(0, Condition::InletOutlet(0.0))?;

    let distance = |&[x, y, z]: &[f64; 3]| (x - 0.55).hypot(y - 0.5).hypot(z - 0.45);
    let blob =
        mesh.cell_centres().iter().map(|centre| (-(distance(centre) / RADIUS).powi(2)).exp());
    let mut dye = plan.field(1, &blob.collect::<Vec<_>>())?;
    let (mut residual, mut reducer) = (plan.zeros(1)?, Reducer::new(backend)?);
    for _ in 0..STEPS {
        operator.residual(&mesh, &dye, &mut residual)?;
        // All cells have the same volume.
        dye.axpy(-TIME_STEP / mesh.volumes()[0], &residual)?;
    }
    let (cells, peak) = (mesh.cells(), reducer.max_abs(dye.array())?);
    let exact = (1.0 + 4.0 * DIFFUSIVITY * STEPS as f64 * TIME_STEP / RADIUS.powi(2)).powf(-1.5);
    Ok(format!("{cells} tetrahedra, {STEPS} steps: the dye peaks at {peak:.3} (exact: {exact:.3})"))
}

fn main() -> std::process::ExitCode {
    gpu_core::testing::demo(transport)
}
