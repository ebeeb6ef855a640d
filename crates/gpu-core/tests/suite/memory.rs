use std::assert_matches;

use gpu_core::{Error, Pinned, Staging, View, ViewMut};

use crate::stream;

#[test]
#[ignore = "needs a GPU"]
fn cuda_allocations_are_tracked_against_the_budget() {
    let stream = stream();
    let device = stream.device();
    device.set_budget(Some(1000));
    let first = stream.zeros::<u32>("first", 200).unwrap();
    let Err(Error::OutOfMemory(error)) = stream.zeros::<u8>("second", 201) else { panic!() };
    assert_eq!((error.label, error.requested, error.budget), ("second", 201, Some(1000)));
    assert_eq!(error.held, [("first", 800)]);
    assert_eq!(device.available().unwrap(), 200);
    drop(first);
    let _second = stream.zeros::<u8>("second", 201).unwrap();
    assert_eq!((device.memory().live, device.memory().peak), (201, 800));
    device.reset_peak();
    assert_eq!((device.memory().peak, device.held()), (201, vec![("second", 201)]));
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_recovers_from_a_large_refused_allocation() {
    let stream = stream();
    let everything = stream.device().info().total_memory as usize;
    let Err(Error::OutOfMemory(error)) = stream.zeros::<u8>("all", everything) else { panic!() };
    assert_eq!((error.budget, stream.device().reserved().unwrap()), (None, 0));
    assert_eq!(stream.to_vec(&stream.zeros::<u8>("little", 1).unwrap()).unwrap(), [0]);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_pool_keeps_freed_memory_until_trimmed() {
    let stream = stream();
    drop(stream.zeros::<u8>("passing", 64 << 20).unwrap());
    stream.synchronize().unwrap();
    assert_eq!(stream.device().memory().live, 0);
    assert!(stream.device().reserved().unwrap() >= 64 << 20);
    stream.device().trim().unwrap();
    assert_eq!(stream.device().reserved().unwrap(), 0);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_large_numbers_of_devices_may_close_with_work_queued() {
    let cycle = |index: usize| {
        let stream = stream();
        assert_eq!(stream.device().reserved().unwrap(), 0, "a closed device left memory behind");
        let mut values = stream.zeros::<u64>("values", 1 + index * 7919 % 100_000).unwrap();
        stream.fill(&mut values, 1).unwrap();
    };
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| (0..200).for_each(cycle));
        }
    });
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_empty_inputs_work_and_move_nothing() {
    let stream = stream();
    let before = stream.device().counters();
    let mut empty = stream.buffer_from::<u32>("empty", &[]).unwrap();
    let mut pinned = Pinned::<u32>::zeros(stream.device(), 0).unwrap();
    let mut staging = Staging::new(&stream).unwrap();
    staging.upload(&pinned, &mut empty).unwrap();
    staging.download(&empty, &mut pinned).unwrap();
    stream.fill(&mut empty, 1).unwrap();
    stream.replay(&stream.record(|s| s.fill(&mut empty, 1)).unwrap()).unwrap();
    assert!(stream.to_vec(&empty).unwrap().is_empty());
    assert_eq!(stream.device().counters(), before);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_transfers_check_lengths_and_are_counted() {
    let stream = stream();
    let mut buffer = stream.buffer_from("buffer", &[1u32, 2, 3]).unwrap();
    for len in [2, 4] {
        assert_matches!(
            stream.download(&buffer, &mut vec![0; len]),
            Err(Error::LengthMismatch { .. })
        );
        assert_matches!(
            stream.upload(&vec![0; len], &mut buffer),
            Err(Error::LengthMismatch { .. })
        );
    }
    assert_matches!(buffer.slice(2..4), Err(Error::OutOfRange { .. }));
    assert_matches!(buffer.slice(..=usize::MAX), Err(Error::OutOfRange { .. }));
    assert_matches!(crate::stream().to_vec(&buffer), Err(Error::WrongDevice { .. }));
    assert_matches!(
        Pinned::<u64>::zeros(stream.device(), (1 << 61) + 1),
        Err(Error::SizeOverflow { .. })
    );
    assert_eq!(stream.to_vec(buffer.slice(1..).unwrap()).unwrap(), [2, 3]);
    let counters = stream.device().counters();
    assert_eq!(
        (counters.allocations, counters.uploaded_bytes, counters.downloaded_bytes),
        (1, 12, 8)
    );
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_borrows_another_owners_memory() {
    let (theirs, ours) = (stream(), stream());
    let mut tensor = theirs.zeros::<u32>("tensor", 4).unwrap();
    theirs.synchronize().unwrap();
    let pointer = tensor.view_mut().as_raw();
    // SAFETY: `tensor` outlives the synchronisation below, and the bad pointers are refused.
    unsafe {
        ours.fill(ViewMut::from_raw(ours.device(), pointer.add(1), 2).unwrap(), 9).unwrap();
        for bad in [[0u32; 2].as_ptr(), pointer.byte_add(1), std::ptr::null()] {
            assert_matches!(View::from_raw(ours.device(), bad, 2), Err(Error::BadPointer { .. }));
        }
    }
    ours.synchronize().unwrap();
    assert_eq!(theirs.to_vec(&tensor).unwrap(), [0, 9, 9, 0]);
    assert_eq!(ours.device().memory().peak, 0);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_staging_joins_sources_of_any_length() {
    let stream = stream();
    let values: Vec<u32> = (0..70_000).collect();
    let sources =
        [&values[..0], &values[..5], &values[5..5], &values[5..40_000], &values[40_000..]];
    let mut joined = stream.zeros("joined", values.len()).unwrap();
    Staging::new(&stream).unwrap().upload_all(&sources, &mut joined, |_, _| Ok(())).unwrap();
    assert!(stream.to_vec(&joined).unwrap() == values);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_large_staged_transfers_round_trip_and_reuse_their_ring() {
    let stream = stream();
    let values: Vec<[u32; 3]> = (0..3_000_001).map(|i| [i, !i, i ^ 0x5555]).collect();
    let mut staging = Staging::new(&stream).unwrap();
    let [mut first, mut second] =
        ["first", "second"].map(|label| stream.zeros(label, values.len()).unwrap());
    staging.upload(&values, &mut first).unwrap();
    let allocations = stream.device().counters().allocations;
    staging
        .produce(
            &mut first,
            |start, piece| {
                piece
                    .iter_mut()
                    .zip(&values[start..])
                    .for_each(|(to, from)| *to = from.map(|word| !word))
            },
            |prefix, range| {
                stream.copy(prefix.view().slice(range.clone())?, second.slice_mut(range)?)
            },
        )
        .unwrap();
    let mut back = vec![[0; 3]; values.len()];
    staging.download(&second, &mut back).unwrap();
    assert!(back.iter().zip(&values).all(|(back, value)| *back == value.map(|word| !word)));
    assert_eq!(stream.device().counters().allocations, allocations);

    // Pinned memory is copied asynchronously, yet may be overwritten as soon as the call returns.
    let mut pinned = Pinned::zeros(stream.device(), values.len()).unwrap();
    pinned.copy_from_slice(&values);
    staging.upload(&pinned, &mut first).unwrap();
    pinned.iter_mut().rev().for_each(|value| *value = [0; 3]);
    staging.download(&first, &mut pinned).unwrap();
    assert!(*pinned == values);
    drop((pinned, staging));
    assert_eq!(stream.device().memory().pinned, 0);
}
