//! Field arithmetic, reductions and the sparse product.

use std::assert_matches;

use fvm::{Backend, Csr, Error, Plan, Real, Reducer, Shape};
use rand::RngExt;

use crate::support::*;

fn check_product<R: Real>(backend: &Backend, longest: usize, tolerance: f64) {
    let (rows, width, mut rng) = (301, 170, rng(longest as u64));
    let x = random(&mut rng, width, -1.0, 1.0);
    let (mut starts, mut columns, mut values, mut expected) = (vec![0], vec![], vec![], vec![]);
    for _ in 0..rows {
        let mut sum = 0.0;
        for _ in 0..rng.random_range(0..=longest) {
            let (column, value) = (rng.random_range(0..width), rng.random_range(-1.0..1.0));
            sum += value * x[column];
            columns.push(column as u32);
            values.push(R::from_f64(value));
        }
        starts.push(columns.len() as u32);
        expected.push(sum);
    }
    let mut matrix =
        Csr::new(backend, width, &starts, &columns, &vec![R::default(); values.len()]).unwrap();
    matrix.set_values(&values).unwrap();
    let x = backend.array_from("x", &x.into_iter().map(R::from_f64).collect::<Vec<_>>()).unwrap();
    let [first, second] = [0, 1].map(|_| -> Vec<f64> {
        let mut y = backend.array_from("y", &vec![R::from_f64(f64::NAN); rows]).unwrap();
        matrix.multiply(&x, &mut y).unwrap();
        y.to_vec().unwrap().into_iter().map(Into::into).collect()
    });
    assert_close(&first, &expected, tolerance, longest);
    assert_eq!(first, second);
}

gpu_core::backend_tests! {
    fn fields_fill_copy_add_mask_and_reduce(backend) {
        let mesh = skewed(Shape::Triangle, 400, &mut rng(1));
        let (plan, cells) = (Plan::<f64>::new(backend, &mesh).unwrap(), mesh.cells());
        let x: Vec<f64> = (0..2 * cells).map(|i| i as f64).collect();
        let keep: Vec<bool> = (0..cells).map(|cell| cell % 3 > 0).collect();
        let (given, mut y, mut z) =
            (plan.field(2, &x).unwrap(), plan.zeros(2).unwrap(), plan.zeros(2).unwrap());
        y.fill(5.0).unwrap();
        y.axpy(-2.0, &given).unwrap();
        y.mask(&plan.mask(2, &keep).unwrap()).unwrap();
        z.copy_from(&y).unwrap();
        let expected: Vec<f64> =
            (0..2 * cells).map(|i| if keep[i % cells] { 5.0 - 2.0 * x[i] } else { 0.0 }).collect();
        assert_eq!(z.to_vec().unwrap(), expected);

        let dot = |a: &[f64]| a.iter().zip(&expected).map(|(a, b)| a * b).sum::<f64>();
        let mut reducer = Reducer::new(backend).unwrap();
        assert_eq!(reducer.sum(z.array()).unwrap(), expected.iter().sum::<f64>());
        assert_eq!(reducer.dot(z.array(), given.array()).unwrap(), dot(&x));
        assert_eq!(reducer.norm(z.array()).unwrap(), dot(&expected).sqrt());
        assert_eq!(reducer.max_abs(z.array()).unwrap(), largest(&expected));
        z.write(&[vec![f64::NAN], x[1..].to_vec()].concat()).unwrap();
        assert!(reducer.max_abs(z.array()).unwrap().is_nan());
    }

    fn sparse_products_match_plain_sums(backend) {
        for longest in [0, 3, 15, 60, 250] {
            check_product::<f64>(backend, longest, 1e-14);
            check_product::<f32>(backend, longest, 1e-5);
        }
    }

    fn malformed_matrices_are_refused(backend) {
        let new =
            |starts: &[u32], columns: &[u32]| Csr::new(backend, 2, starts, columns, &[1.0, 2.0]);
        assert_matches!(new(&[], &[0, 1]), Err(Error::RowStart { row: 0 }));
        assert_matches!(new(&[0, 3, 2], &[0, 1]), Err(Error::RowStart { row: 2 }));
        assert_matches!(new(&[0, 3], &[0, 1]), Err(Error::Length { .. }));
        assert_matches!(new(&[0, 2], &[0, 2]), Err(Error::Index { index: 2, .. }));
        let (x, mut y) = (backend.zeros("x", 1).unwrap(), backend.zeros("y", 1).unwrap());
        assert_matches!(
            new(&[0, 2], &[0, 1]).unwrap().multiply(&x, &mut y),
            Err(Error::Length { .. })
        );
    }
}
