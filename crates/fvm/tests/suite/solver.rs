//! Matrices, multigrid and Krylov methods.

use std::assert_matches;

use fvm::{
    Backend, Block, Condition, Convection, Correction, Error, Krylov, Matrix, Method, Multigrid,
    Scheme, Shape, Tolerance,
};

use crate::reference::Problem;
use crate::support::{SHAPES, assert_close, evaluate, operator, random, rng, skewed};

/// Solves `matrix x = matrix exact`, and returns `x` and the iterations.
fn recover(backend: &Backend, matrix: &Matrix, method: Method, exact: &[f64]) -> (Vec<f64>, usize) {
    let vector = || backend.zeros("test", exact.len()).unwrap();
    let (mut b, mut x) = (vector(), vector());
    matrix.multiply(&backend.array_from("test", exact).unwrap(), &mut b).unwrap();
    let mut multigrid = Multigrid::new(matrix).unwrap();
    let mut krylov = Krylov::new(backend, method, exact.len()).unwrap();
    let solved = krylov.solve(&mut &*matrix, &mut multigrid, &b, &mut x, Tolerance::default());
    (x.to_vec().unwrap(), solved.unwrap().iterations())
}

fn poisson(backend: &Backend, shape: Shape, divisions: &[usize]) -> Matrix {
    let mesh = Block::new(shape, divisions).unwrap().mesh().unwrap();
    let (_, mut operator) = operator::<f64>(backend, &mesh, Scheme::default());
    operator.set_diffusivity(0, 1.0).unwrap();
    operator.set_default_boundary(0, Condition::Value(0.0)).unwrap();
    operator.matrix(&mesh, 0).unwrap()
}

gpu_core::backend_tests! {
    fn the_matrix_and_the_linear_part_are_differences_of_residuals(backend) {
        let two_point = Scheme { convection: Convection::Upwind, correction: Correction::Off, ..Scheme::default() };
        let second_order = Scheme { convection: Convection::LinearUpwind(None), ..Scheme::default() };
        for (shape, seed) in SHAPES.into_iter().zip(0..) {
            let rng = &mut rng(seed);
            let mesh = skewed(shape, 400, rng);
            let mut problem = Problem::random(&mesh, rng);
            // The matrix takes the flux to be conservative, so it must pass through every wall.
            problem.mass = mesh.mass_flux(|_| [0.3, -0.2, 0.1]);
            for condition in &mut problem.conditions {
                if matches!(condition, Condition::Symmetry | Condition::Empty) {
                    *condition = Condition::Gradient(0.0);
                }
            }
            let (phi, zero) = (random(rng, mesh.cells(), -1.0, 1.0), vec![0.0; mesh.cells()]);
            for scheme in [two_point, second_order] {
                let (plan, mut operator) = operator::<f64>(backend, &mesh, scheme);
                problem.apply(&mesh, &mut operator, 0);
                let [at_phi, at_zero] = [&phi, &zero].map(|at| evaluate(&plan, &mut operator, &mesh, at));
                let expected: Vec<f64> = at_phi.iter().zip(at_zero).map(|(a, b)| a - b).collect();
                let (step, mut change) = (plan.field(1, &phi).unwrap(), plan.zeros(1).unwrap());
                operator.linear_part(&mesh, step.array(), change.array_mut()).unwrap();
                assert_close(&change.to_vec().unwrap(), &expected, 1e-12, shape);
                if scheme == two_point && shape != Shape::Line {
                    // Outflow through a wall of fixed value would make a row's sum negative.
                    let mut still = problem.clone();
                    still.conditions.iter_mut().for_each(|c| *c = Condition::InletOutlet(0.0));
                    (still.source, still.face_source) = (zero.clone(), vec![0.0; mesh.faces()]);
                    still.apply(&mesh, &mut operator, 0);
                    let matrix = operator.matrix(&mesh, 0).unwrap();
                    matrix.multiply(step.array(), change.array_mut()).unwrap();
                    let expected = evaluate(&plan, &mut operator, &mesh, &phi);
                    assert_close(&change.to_vec().unwrap(), &expected, 1e-12, shape);
                }
            }
        }
    }

    fn a_matrix_of_the_callers_own_is_solved(backend) {
        // A chain with drift, and some rows that stand alone.
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..300_u32 {
            let chain = [(row.wrapping_sub(1), -1.5), (row, 2.6), (row + 1, -1.0)];
            for (column, value) in chain.into_iter().filter(|e| e.0 == row || e.0.max(row) < 280) {
                columns.push(column);
                values.push(value);
            }
            starts.push(columns.len() as u32);
        }
        let matrix = Matrix::new(backend, &starts, &columns, &values).unwrap();
        assert!(!matrix.is_symmetric());
        let (ones, mut sums) = (backend.array_from("x", &[1.0; 300]).unwrap(), backend.zeros("y", 300).unwrap());
        matrix.multiply(&ones, &mut sums).unwrap();
        let sums = sums.to_vec().unwrap();
        assert_close(&[sums[0], sums[100], sums[279], sums[299]], &[1.6, 0.1, 1.1, 2.6], 1e-15, "sums");
        let exact = random(&mut rng(1), 300, -1.0, 1.0);
        assert_close(&recover(backend, &matrix, Method::BiCgStab, &exact).0, &exact, 1e-8, "chain");

        let empty = Matrix::new(backend, &[0], &[], &[]).unwrap();
        assert_eq!(recover(backend, &empty, Method::ConjugateGradient, &[]), (Vec::new(), 0));
        let foreign = Multigrid::new(&matrix).unwrap().refresh(&empty);
        assert_matches!(foreign, Err(Error::ForeignMatrix));
        assert!(Matrix::new(backend, &[0, 1], &[1], &[1.0]).is_err());
    }

    fn both_backends_build_the_same_levels_and_repeat_their_bits(backend) {
        let matrices = [backend, &Backend::cpu()].map(|on| poisson(on, Shape::Tetrahedron, &[6; 3]));
        let levels = matrices.each_ref().map(|matrix| Multigrid::new(matrix).unwrap().level_rows());
        assert!(levels[0] == levels[1] && levels[0].len() == 3, "{levels:?}");
        let exact = random(&mut rng(2), matrices[0].rows(), -1.0, 1.0);
        let [first, again] = [(); 2].map(|()| recover(backend, &matrices[0], Method::ConjugateGradient, &exact));
        assert_close(&first.0, &exact, 1e-8, "Poisson");
        assert_eq!(first, again);
    }

    fn iterations_hardly_grow_on_large_meshes(backend) {
        for (shape, sizes) in [(Shape::Hexahedron, [[12; 3], [40; 3]]), (Shape::Tetrahedron, [[7; 3], [22; 3]])] {
            let [few, many] = sizes.map(|divisions| {
                let matrix = poisson(backend, shape, &divisions);
                recover(backend, &matrix, Method::ConjugateGradient, &vec![1.0; matrix.rows()]).1
            });
            assert!(many <= few + 6 && many < 30, "{shape:?}: {few}, then {many}");
        }
    }
}
