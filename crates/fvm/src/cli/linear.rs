//! The patch test: a linear field has no residual, on any mesh.

use fvm::{Backend, Condition, Convection, Mesh, Operator, Plan, Reducer, Result, Scheme};

const SLOPE: [f64; 3] = [1.0, 2.0, 3.0];
const VELOCITY: [f64; 3] = [0.6, -0.7, 0.4];

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The largest residual of a linear field under convection and diffusion, over the largest flux.
pub(super) fn relative_residual(backend: &Backend, mut mesh: Mesh) -> Result<f64> {
    // A linear field is not periodic.
    mesh.set_periodic(Vec::new())?;
    let plan = Plan::<f64>::new(backend, &mesh)?;
    let origin = mesh.cell_centres()[0];
    let exact = |&point: &[f64; 3]| dot(SLOPE, [0, 1, 2].map(|i| point[i] - origin[i]));
    let on_faces: Vec<f64> = mesh.face_centres().iter().map(exact).collect();
    // With the field's range as diffusivity, both terms matter whatever the unit of length.
    let range = on_faces.iter().fold(0.0, |most: f64, value| most.max(value.abs()));

    let scheme = Scheme { convection: Convection::LinearUpwind(None), ..Scheme::default() };
    let mut operator = Operator::new(&plan, scheme, 1)?;
    let mass = mesh.mass_flux(|_| VELOCITY);
    operator.set_mass_flux(&mesh, &mass)?;
    operator.set_diffusivity(0, range)?;
    let walls = (mesh.internal_faces()..mesh.faces()).map(|f| (f, Condition::Value(on_faces[f])));
    operator.override_boundary(&mesh, 0, walls)?;
    // Taking the exact convective flux off each face leaves only the scheme's error.
    let removed: Vec<f64> = mass.iter().zip(&on_faces).map(|(mass, value)| -mass * value).collect();
    operator.set_face_source(&mesh, 0, &removed)?;

    let field = plan.field(1, &mesh.cell_centres().iter().map(exact).collect::<Vec<_>>())?;
    let mut residual = plan.zeros(1)?;
    operator.residual(&mesh, &field, &mut residual)?;
    let area = mesh.area_vectors().iter().map(|&area| dot(area, area).sqrt()).fold(0.0, f64::max);
    let flux = (range * area * dot(SLOPE, SLOPE).sqrt()).max(f64::MIN_POSITIVE);
    Ok(Reducer::new(backend)?.max_abs(residual.array())? / flux)
}
