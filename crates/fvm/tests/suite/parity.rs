//! Every scheme against the reference, on random problems.

use fvm::{
    Backend, Block, Condition, Convection, Correction, Gradient, Mesh, Operator, Plan, Scheme,
    Shape,
};

use crate::reference::{self, Problem};
use crate::support::*;

fn check(backend: &Backend, mesh: &Mesh, problem: &Problem, scheme: Scheme, phi: &[f64]) {
    let expected = reference::residual(mesh, problem, scheme, phi);
    assert_close(&problem.residual::<f64>(backend, mesh, scheme, phi), &expected, 1e-12, scheme);
    assert_close(&problem.residual::<f32>(backend, mesh, scheme, phi), &expected, 2e-5, scheme);
}

fn check_random(backend: &Backend, mesh: &Mesh, schemes: impl IntoIterator<Item = Scheme>) {
    let mut rng = rng(mesh.faces() as u64);
    for (index, scheme) in schemes.into_iter().enumerate() {
        let mut problem = Problem::random(mesh, &mut rng);
        if index % 3 == 2 {
            problem.diffusivity.fill(0.07);
        }
        check(backend, mesh, &problem, scheme, &random(&mut rng, mesh.cells(), -1.0, 1.0));
    }
}

gpu_core::backend_tests! {
    fn every_scheme_matches_the_reference(backend) {
        let mesh = skewed(Shape::Tetrahedron, 300, &mut rng(1));
        for gradient in [Gradient::LeastSquares, Gradient::GreenGauss] {
            for correction in [Correction::Off, Correction::Full] {
                let schemes =
                    CONVECTIONS.map(|convection| Scheme { gradient, convection, correction });
                check_random(backend, &mesh, schemes);
            }
        }
    }

    fn every_shape_matches_the_reference(backend) {
        let compact = Scheme { correction: Correction::Off, ..with(Convection::Upwind) };
        let gauss = Scheme { gradient: Gradient::GreenGauss, ..with(CONVECTIONS[8]) };
        for shape in SHAPES {
            check_random(
                backend,
                &skewed(shape, 600, &mut rng(2)),
                [Scheme::default(), compact, gauss],
            );
        }
    }

    // Each polyhedron has 54 faces, so tiles must be split to fit in shared memory.
    fn large_polyhedra_match_the_reference(backend) {
        let fine = Block::new(Shape::Hexahedron, &[21; 3]).unwrap().mesh().unwrap();
        let label = |cell: usize| {
            let [x, y, z] = fine.cell_centres()[cell].map(|x| (7.0 * x) as u32);
            x + 7 * y + 49 * z
        };
        check_random(backend, &merged(&fine, label), [Scheme::default(), with(CONVECTIONS[9])]);
    }

    // The first cell is a C whose centroid lies beyond the face that it shares with the second.
    fn clamping_matters_beside_a_concave_cell(backend) {
        let points =
            [[0., 0.], [4., 0.], [4., 1.], [1., 1.5], [1., 2.5], [4., 3.], [4., 4.], [0., 4.]];
        let points = points.map(|[x, y]| [x, y, 0.0]).to_vec();
        let faces = [[3, 4], [2, 3], [4, 5], [0, 1], [1, 2], [5, 6], [6, 7], [7, 0], [2, 5]];
        let mesh = Mesh::from_faces(2, points, faces, vec![0, 0, 0, 0, 0, 0, 0, 0, 1], vec![1; 3])
            .unwrap();
        let mut problem = Problem::conduction(&mesh, 0.0, Condition::Value(0.0));
        problem.mass[0] = 1.0;
        let carried = |clamped| {
            let scheme = with(Convection::Blend { linear: 1.0, clamped });
            problem.residual::<f64>(backend, &mesh, scheme, &[0.0, 1.0])[0]
        };
        assert!(carried(false) < -0.1);
        assert_eq!(carried(true), 0.0);
    }

    fn components_share_the_mass_flux_and_nothing_else(backend) {
        let mut rng = rng(3);
        let mesh = skewed(Shape::Prism, 400, &mut rng);
        let plan = Plan::<f64>::new(backend, &mesh).unwrap();
        let mut operator = Operator::new(&plan, Scheme::default(), 3).unwrap();
        let mass = Problem::random(&mesh, &mut rng).mass;
        let phi = random(&mut rng, 3 * mesh.cells(), -1.0, 1.0);
        for uniform in [false, true, false] {
            let mut expected = Vec::new();
            for (component, phi) in phi.chunks(mesh.cells()).enumerate() {
                let mut problem =
                    Problem { mass: mass.clone(), ..Problem::random(&mesh, &mut rng) };
                if uniform || component == 1 {
                    problem.diffusivity.fill(0.1 + component as f64);
                }
                problem.apply(&mesh, &mut operator, component);
                expected.extend(reference::residual(&mesh, &problem, Scheme::default(), phi));
            }
            assert_close(&evaluate(&plan, &mut operator, &mesh, &phi), &expected, 1e-12, uniform);
        }
    }

    fn gradients_match_the_reference(backend) {
        let mut rng = rng(4);
        let mesh = skewed(Shape::Pyramid, 300, &mut rng);
        let (problem, phi) =
            (Problem::random(&mesh, &mut rng), random(&mut rng, mesh.cells(), 0.0, 1.0));
        for gradient in [Gradient::LeastSquares, Gradient::GreenGauss] {
            let (plan, mut operator) =
                operator(backend, &mesh, Scheme { gradient, ..Scheme::default() });
            problem.apply(&mesh, &mut operator, 0);
            let found = operator.gradients(&mesh, &plan.field(1, &phi).unwrap()).unwrap();
            let expected = reference::gradients(&mesh, &problem, gradient, &phi);
            assert_close(found.as_flattened(), expected.as_flattened(), 1e-12, gradient);
        }
    }

    // Shear makes the directions to all neighbours parallel.
    fn a_singular_stencil_falls_back_on_green_gauss(backend) {
        let mut block = Block::new(Shape::Quadrilateral, &[4, 4]).unwrap();
        block.points.iter_mut().for_each(|p| *p = [p[0] + p[1], 1e-9 * p[1], 0.0]);
        let mesh = block.mesh().unwrap();
        let problem = Problem::conduction(&mesh, 1.0, Condition::Value(0.5));
        let phi = random(&mut rng(5), mesh.cells(), 0.0, 1.0);
        let (plan, mut operator) = operator(backend, &mesh, Scheme::default());
        problem.apply(&mesh, &mut operator, 0);
        let found = operator.gradients(&mesh, &plan.field(1, &phi).unwrap()).unwrap();
        let expected = reference::gradients(&mesh, &problem, Gradient::GreenGauss, &phi);
        assert_close(found.as_flattened(), expected.as_flattened(), 1e-12, "gradients");
    }

    fn deferred_correction_is_that_of_the_frozen_field(backend) {
        let mut rng = rng(6);
        let mesh = skewed(Shape::Tetrahedron, 300, &mut rng);
        let problem = Problem::random(&mesh, &mut rng);
        let [old, new] = [0, 1].map(|_| random(&mut rng, mesh.cells(), -1.0, 1.0));
        for convection in [Convection::Upwind, Convection::default()] {
            let scheme = |correction| Scheme { correction, ..with(convection) };
            let expected =
                |correction, phi| reference::residual(&mesh, &problem, scheme(correction), phi);
            let (plan, mut operator) = operator(backend, &mesh, scheme(Correction::Deferred));
            problem.apply(&mesh, &mut operator, 0);
            let plain = expected(Correction::Off, &new);
            assert_close(&evaluate(&plan, &mut operator, &mesh, &new), &plain, 1e-12, "unfrozen");

            let field = plan.field(1, &old).unwrap();
            operator.freeze_correction(&mesh, &field, &mut plan.zeros(1).unwrap()).unwrap();
            let (full, off) = (expected(Correction::Full, &old), expected(Correction::Off, &old));
            assert_close(&evaluate(&plan, &mut operator, &mesh, &old), &full, 1e-12, "converged");
            let lagged: Vec<f64> = (0..mesh.cells()).map(|i| plain[i] + full[i] - off[i]).collect();
            assert_close(&evaluate(&plan, &mut operator, &mesh, &new), &lagged, 1e-12, "lagging");
        }
    }

    fn large_runs_repeat_bit_for_bit_and_match_the_cpu(backend) {
        let mut rng = rng(7);
        let mesh = skewed(Shape::Hexahedron, 200_000, &mut rng);
        let (problem, phi) =
            (Problem::random(&mesh, &mut rng), random(&mut rng, mesh.cells(), 0.0, 1.0));
        for scheme in [Scheme::default(), with(CONVECTIONS[8])] {
            let run = |backend| problem.residual::<f64>(backend, &mesh, scheme, &phi);
            let first = run(backend);
            assert!(first == run(backend));
            assert_close(
                &first,
                &reference::residual(&mesh, &problem, scheme, &phi),
                1e-12,
                scheme,
            );
            assert_close(&first, &run(&Backend::cpu()), 1e-13, scheme);
        }
    }
}
