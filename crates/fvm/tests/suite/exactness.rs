//! Answers that calculus gives, with no reference code involved.

use fvm::{Block, Condition, Convection, Mesh, Real, Scheme, Shape, Tvd};

use crate::reference::{Problem, V, dot, plus};
use crate::support::*;

const SLOPE: V = [1.0, 2.0, 3.0];

/// Conditions of every kind that `SLOPE·x` satisfies.
fn linear_problem(mesh: &Mesh, gamma: f64) -> Problem {
    let condition = |face: usize| {
        let (area, value) = (mesh.area_vectors()[face], dot(SLOPE, mesh.face_centres()[face]));
        let slope = dot(SLOPE, area) / dot(area, area).sqrt();
        [
            Condition::Value(value),
            Condition::Gradient(slope),
            Condition::Flux(-gamma * slope),
            Condition::Transfer { coefficient: 3.0, ambient: value + gamma * slope / 3.0 },
            Condition::Robin { alpha: 2.0, beta: 0.5, gamma: 2.0 * value + 0.5 * slope },
        ][face % 5]
    };
    let conditions = (mesh.internal_faces()..mesh.faces()).map(condition).collect();
    Problem { conditions, ..Problem::conduction(mesh, gamma, Condition::Empty) }
}

fn moved(mut mesh: Mesh, map: impl Fn(V) -> V) -> Mesh {
    mesh.move_points(mesh.points().iter().map(|&point| map(point)).collect()).unwrap();
    mesh
}

fn check_units<R: Real>(backend: &fvm::Backend, tolerance: f64) {
    let mut rng = rng(2);
    let mesh = skewed(Shape::Tetrahedron, 160, &mut rng);
    let phi = random(&mut rng, mesh.cells(), 0.0, 1.0);
    let gamma = random(&mut rng, mesh.cells(), 0.1, 1.0);
    let run = |length: f64, strength: f64, shift: f64| -> Vec<f64> {
        let mesh = moved(mesh.clone(), |point| point.map(|x| (x + shift) * length));
        let walls = Condition::Transfer { coefficient: strength / length, ambient: 2.0 };
        let mut problem = Problem::conduction(&mesh, 0.0, walls);
        problem.diffusivity = gamma.iter().map(|gamma| gamma * strength).collect();
        problem.mass = mesh.mass_flux(|_| SLOPE.map(|u| u * strength / length));
        let residual = problem.residual::<R>(backend, &mesh, Scheme::default(), &phi);
        residual.iter().map(|r| r / (length * strength)).collect()
    };
    for (length, strength, shift) in [(1e-6, 1.0, 0.0), (1.0, 1e-20, 0.0), (1e5, 1e9, 1e3)] {
        assert_close(&run(length, strength, shift), &run(1.0, 1.0, 0.0), tolerance, length);
    }
}

gpu_core::backend_tests! {
    fn linear_fields_have_no_diffusion_residual(backend) {
        for shape in SHAPES {
            // Lines and surfaces are turned out of the axes' planes.
            let turn = |[x, y, z]: V| {
                [0.6 * x - 0.8 * z, 0.64 * x + 0.6 * y + 0.48 * z, 0.48 * x - 0.8 * y + 0.36 * z]
            };
            let mesh = moved(skewed(shape, 300, &mut rng(1)), turn);
            let phi = sample(&mesh, |centre| dot(SLOPE, centre));
            let residual =
                linear_problem(&mesh, 0.7).residual::<f64>(backend, &mesh, Scheme::default(), &phi);
            assert!(largest(&residual) < 2e-12, "{shape:?}: {:e}", largest(&residual));
        }
    }

    fn linear_upwind_convects_linear_fields_exactly(backend) {
        let (mesh, velocity) = (skewed(Shape::Tetrahedron, 300, &mut rng(3)), [0.3, -1.0, 0.2]);
        let problem = Problem { mass: mesh.mass_flux(|_| velocity), ..linear_problem(&mesh, 0.1) };
        let phi = sample(&mesh, |centre| dot(SLOPE, centre));
        let found =
            problem.residual::<f64>(backend, &mesh, with(Convection::LinearUpwind(None)), &phi);
        let expected: Vec<f64> = mesh.volumes().iter().map(|v| v * dot(velocity, SLOPE)).collect();
        assert_close(&found, &expected, 1e-11, "u·∇φ V");
    }

    fn tvd_does_not_clip_linear_fields(backend) {
        let mesh = skewed(Shape::Tetrahedron, 160, &mut rng(4));
        let problem =
            Problem { mass: mesh.mass_flux(|_| [0.3, -1.0, 0.2]), ..linear_problem(&mesh, 0.1) };
        let phi = sample(&mesh, |centre| dot(SLOPE, centre));
        let run = |convection| problem.residual::<f64>(backend, &mesh, with(convection), &phi);
        for tvd in [Tvd::Minmod, Tvd::VanLeer, Tvd::Superbee] {
            assert_close(&run(Convection::Tvd(tvd)), &run(Convection::Linear), 1e-11, tvd);
        }
    }

    fn units_and_position_do_not_matter(backend) {
        check_units::<f64>(backend, 1e-10);
        check_units::<f32>(backend, 1e-5);
    }

    fn vanishing_differences_stay_finite(backend) {
        let mesh = skewed(Shape::Quadrilateral, 50, &mut rng(5));
        let problem = Problem {
            mass: mesh.mass_flux(|_| SLOPE),
            ..Problem::conduction(&mesh, 0.0, Condition::Value(0.0))
        };
        let tail = |scale: f64| sample(&mesh, |[x, ..]| scale * (0.6 - x).max(0.0));
        for convection in CONVECTIONS {
            assert!(
                largest(&problem.residual::<f64>(backend, &mesh, with(convection), &tail(1e-308)))
                    < 1e-307
            );
            assert!(
                largest(&problem.residual::<f32>(backend, &mesh, with(convection), &tail(1e-38)))
                    < 1e-37
            );
        }
    }

    // Conductivities 1 and 10 in series carry one flux, on cells of unequal length.
    fn the_harmonic_mean_is_exact_for_layers(backend) {
        let line = Block::new(Shape::Line, &[8]).unwrap().mesh().unwrap();
        let mesh = moved(line, |[x, ..]| [x * x, 0.0, 0.0]);
        let mut problem = Problem::conduction(&mesh, 0.0, Condition::Value(0.0));
        problem.diffusivity = sample(&mesh, |[x, ..]| if x < 0.25 { 1.0 } else { 10.0 });
        problem.conditions[1] = Condition::Value(0.325);
        let phi = sample(&mesh, |[x, ..]| x.min(0.25) + (x - 0.25).max(0.0) / 10.0);
        assert!(largest(&problem.residual::<f64>(backend, &mesh, Scheme::default(), &phi)) < 1e-13);
    }

    fn large_steps_stay_in_bounds_under_the_default_scheme(backend) {
        let mesh = skewed(Shape::Tetrahedron, 700, &mut rng(6));
        let (plan, mut operator) = operator::<f64>(backend, &mesh, Scheme::default());
        operator.set_mass_flux(&mesh, &mesh.mass_flux(|_| [1.0, 0.3, 0.2])).unwrap();
        operator.set_default_boundary(0, Condition::InletOutlet(1.0)).unwrap();
        let mut phi = sample(&mesh, |[x, ..]| f64::from(x < 0.3));
        for _ in 0..60 {
            let residual = evaluate(&plan, &mut operator, &mesh, &phi);
            phi =
                (0..phi.len()).map(|i| phi[i] - 0.004 * residual[i] / mesh.volumes()[i]).collect();
            assert!(phi.iter().all(|value| (-1e-12..=1.0 + 1e-12).contains(value)));
        }
        let behind =
            |&(cell, _): &(usize, &f64)| (0.35..0.45).contains(&mesh.cell_centres()[cell][0]);
        assert!(phi.iter().enumerate().filter(behind).all(|(_, &value)| value > 0.4));
    }

    fn internal_fluxes_cancel(backend) {
        let mut rng = rng(7);
        let mesh = skewed(Shape::Hexahedron, 700, &mut rng);
        let mut problem = Problem::conduction(&mesh, 0.3, Condition::Symmetry);
        problem.mass = mesh.mass_flux(|point| plus(SLOPE, -4.0, point));
        let phi = random(&mut rng, mesh.cells(), 0.0, 1.0);
        let residual = problem.residual::<f64>(backend, &mesh, Scheme::default(), &phi);
        assert!(residual.iter().sum::<f64>().abs() < 1e-13 * largest(&residual));
    }
}
