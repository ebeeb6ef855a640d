use std::assert_matches;

use gpu_core::{Error, Scan, Sort, Stream};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::stream;

fn check_scan_and_sort(stream: &Stream, len: usize) {
    let mut rng = SmallRng::seed_from_u64(len as u64);
    let values: Vec<u32> = (0..len).map(|_| rng.random()).collect();
    let sums: Vec<u32> = values
        .iter()
        .scan(0u32, |sum, &x| Some(std::mem::replace(sum, sum.wrapping_add(x))))
        .collect();
    let (mut input, mut output) =
        (stream.buffer_from("input", &values).unwrap(), stream.zeros("output", len).unwrap());
    let mut scan = Scan::new(stream).unwrap();
    scan.exclusive(stream, &input, &mut output).unwrap();
    scan.exclusive_in_place(stream, &mut input).unwrap();
    assert!(stream.to_vec(&output).unwrap() == sums && stream.to_vec(&input).unwrap() == sums);

    let mut sort = Sort::new(stream, len + 3).unwrap();
    for bits in [0..64, 5..24, 62..64, 9..9] {
        let keys: Vec<u64> = (0..len).map(|_| rng.random()).collect();
        let mut expected: Vec<(u64, u32)> = keys.iter().copied().zip(0..).collect();
        expected.sort_by_key(|pair| u128::from(pair.0 >> bits.start) % (1 << bits.len()));
        let mut keys = stream.buffer_from("keys", &keys).unwrap();
        let mut order = stream.buffer_from("order", &(0..len as u32).collect::<Vec<_>>()).unwrap();
        let graph = stream.record(|s| sort.pairs(s, &mut keys, &mut order, bits)).unwrap();
        stream.replay(&graph).unwrap();
        assert!(
            stream
                .to_vec(&keys)
                .unwrap()
                .into_iter()
                .zip(stream.to_vec(&order).unwrap())
                .eq(expected)
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_scan_and_stable_sort_match_the_standard_library() {
    for len in [0, 1, 33, 2048, 2049, 7001] {
        check_scan_and_sort(&stream(), len);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_large_scan_and_sort_span_several_tiles_per_block() {
    check_scan_and_sort(&stream(), 2_300_017);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_sort_refuses_more_than_its_capacity() {
    let stream = stream();
    let (mut keys, mut values) =
        (stream.zeros("keys", 3).unwrap(), stream.zeros("values", 3).unwrap());
    let sorted = Sort::new(&stream, 2).unwrap().pairs(&stream, &mut keys, &mut values, 0..8);
    assert_matches!(sorted, Err(Error::TooLong { len: 3, limit: 2, .. }));
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_fill_and_copy_touch_exactly_their_range() {
    fn check<T: bytemuck::Pod + PartialEq>(stream: &Stream, value: T) {
        for (start, len) in [(0, 1024), (1, 1), (3, 1500), (4, 2000)] {
            let [mut filled, mut copied] =
                ["filled", "copied"].map(|label| stream.zeros(label, 2010).unwrap());
            let range = start..start + len;
            stream.fill(filled.slice_mut(range.clone()).unwrap(), value).unwrap();
            stream
                .copy(
                    filled.slice(range.clone()).unwrap(),
                    copied.slice_mut(range.clone()).unwrap(),
                )
                .unwrap();
            let mut expected = vec![T::zeroed(); 2010];
            expected[range].fill(value);
            assert!(
                stream.to_vec(&filled).unwrap() == expected
                    && stream.to_vec(&copied).unwrap() == expected
            );
        }
    }
    let stream = stream();
    check(&stream, 7u8);
    check(&stream, [1u8, 2, 3]);
    check(&stream, -1.5f64);
    check(&stream, [1u32, 2, 3, 4, 5]);
}
