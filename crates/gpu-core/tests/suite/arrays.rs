use std::assert_matches;

use gpu_core::{Backend, Error, Reducer, backend_tests};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

const LENGTHS: [usize; 7] = [0, 1, 255, 256, 2049, 5000, 70_001];

fn random(len: usize, seed: u64) -> Vec<f64> {
    let mut rng = SmallRng::seed_from_u64(seed);
    (0..len).map(|_| rng.random_range(-1.0..1.0)).collect()
}

fn reductions(backend: &Backend, x: &[f64], y: &[f64]) -> [f64; 4] {
    let (x, y) = (backend.array_from("x", x).unwrap(), backend.array_from("y", y).unwrap());
    let mut reducer = Reducer::new(backend).unwrap();
    [reducer.sum(&x), reducer.dot(&x, &y), reducer.norm(&x), reducer.max_abs(&x)]
        .map(Result::unwrap)
}

backend_tests! {
    fn reductions_of_integers_are_exact(backend) {
        for len in LENGTHS {
            let x: Vec<i64> = (0..len as i64).map(|i| i * 7919 % 201 - 150).collect();
            let real: Vec<f64> = x.iter().map(|&x| x as f64).collect();
            let squares = x.iter().map(|x| x * x).sum::<i64>() as f64;
            let (sum, largest) = (x.iter().sum::<i64>(), x.iter().map(|x| x.abs()).max().unwrap_or(0));
            assert_eq!(reductions(backend, &real, &real), [sum as f64, squares, squares.sqrt(), largest as f64]);
            let single: Vec<f32> = x.iter().map(|&x| x as f32).collect();
            let single = backend.array_from("x", &single).unwrap();
            assert_eq!(Reducer::new(backend).unwrap().dot(&single, &single).unwrap(), squares);
        }
    }

    fn large_reductions_have_the_bits_of_one_cpu_thread(backend) {
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        for len in [70_001, 2_500_003] {
            let (x, y) = (random(len, 1), random(len, 2));
            let expected = one_thread.install(|| reductions(&Backend::cpu(), &x, &y));
            assert_eq!(reductions(backend, &x, &y), expected);
        }
    }

    fn nan_propagates_from_any_position(backend) {
        for position in [0, 255, 256, 2048, 4999] {
            let mut x = random(5000, 3);
            x[position] = f64::NAN;
            assert!(reductions(backend, &x, &x).iter().all(|value| value.is_nan()));
        }
    }

    fn norms_survive_extreme_magnitudes(backend) {
        for scale in [1e-300, 1e-170, 1e170, 1e300] {
            let x = [3.0 * scale, -4.0 * scale];
            assert!((reductions(backend, &x, &x)[2] / scale - 5.0).abs() < 1e-14);
        }
    }

    fn axpy_is_not_fused(backend) {
        for len in LENGTHS {
            let [x, y] = [4, 5].map(|seed| random(len, seed).iter().map(|&v| v as f32).collect::<Vec<_>>());
            let mut array = backend.array_from("y", &y).unwrap();
            array.axpy(0.3, &backend.array_from("x", &x).unwrap()).unwrap();
            let expected: Vec<f32> = x.iter().zip(&y).map(|(x, y)| y + 0.3 * x).collect();
            assert_eq!(array.to_vec().unwrap(), expected);
        }
    }

    fn fill_copy_and_mask(backend) {
        let mut a = backend.zeros::<f64>("a", 3).unwrap();
        a.fill(f64::NAN).unwrap();
        a.mask(&backend.array_from("keep", &[0, 7, 0]).unwrap()).unwrap();
        let mut b = backend.array_from("b", &[1.0; 3]).unwrap();
        b.copy_from(&a).unwrap();
        let b = b.to_vec().unwrap();
        assert!(b[0] == 0.0 && b[1].is_nan() && b[2] == 0.0);
    }

    fn unequal_lengths_and_impossible_sizes_are_errors(backend) {
        let (mut a, b) = (backend.zeros::<f64>("a", 3).unwrap(), backend.zeros("b", 4).unwrap());
        let keep = backend.zeros("keep", 2).unwrap();
        let dot = Reducer::new(backend).unwrap().dot(&a, &b).map(drop);
        for result in [a.axpy(1.0, &b), a.copy_from(&b), a.write(&[0.0]), a.mask(&keep), dot] {
            assert_matches!(result, Err(Error::LengthMismatch { .. }));
        }
        assert_matches!(backend.zeros::<u64>("wraps", (1 << 61) + 1), Err(Error::SizeOverflow { .. }));
        assert_matches!(backend.zeros::<u8>("huge", 1 << 60), Err(Error::OutOfMemory(_)));
        let limited = backend.clone().with_memory_limit(Some(100));
        assert_matches!(limited.zeros::<u8>("over", 101), Err(Error::OutOfMemory(_)));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_and_cpu_arrays_do_not_mix() {
    let mut device = gpu_core::testing::cuda().zeros::<f32>("device", 1).unwrap();
    let mut host = Backend::cpu().zeros("host", 1).unwrap();
    assert_matches!(device.axpy(1.0, &host), Err(Error::WrongBackend { .. }));
    assert_matches!(host.copy_from(&device), Err(Error::WrongBackend { .. }));
}
