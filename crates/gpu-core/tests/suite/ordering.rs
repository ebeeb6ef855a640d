use std::sync::atomic::{AtomicBool, Ordering};

use gpu_core::{Error, Stream};

use crate::stream;

/// Records a graph that adds one to each element, replays it, and checks the sums.
fn count_by_graph(stream: &Stream) {
    let ones = stream.buffer_from("ones", &[1.0f32; 300]).unwrap();
    let mut sums = stream.zeros("sums", 300).unwrap();
    let graph = stream
        .record(|s| (0..5).try_for_each(|_| s.axpy(1.0, ones.view(), sums.view_mut())))
        .unwrap();
    let before = stream.device().counters();
    (0..4).for_each(|_| stream.replay(&graph).unwrap());
    assert_eq!(stream.device().counters(), before);
    assert_eq!(stream.to_vec(&sums).unwrap(), [20.0; 300]);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_graphs_work_on_a_callers_stream_and_the_default_one() {
    let theirs = stream();
    for raw in [theirs.as_raw(), std::ptr::null_mut()] {
        // SAFETY: `theirs` outlives the borrowed stream and its buffers.
        count_by_graph(&unsafe { Stream::from_raw(stream().device(), raw) });
    }
    count_by_graph(&theirs);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_recording_is_undisturbed_by_other_threads() {
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let device = stream().device().clone();
            // Freeing pinned memory synchronises the whole context.
            while !done.load(Ordering::Relaxed) {
                drop(gpu_core::Pinned::<u8>::zeros(&device, 1).unwrap());
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        });
        let recorder = scope.spawn(|| (0..10).for_each(|_| count_by_graph(&stream()))).join();
        done.store(true, Ordering::Relaxed);
        recorder.unwrap();
    });
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_recording_refuses_what_a_graph_cannot_hold() {
    let stream = stream();
    let mut buffer = stream.zeros::<u32>("buffer", 1).unwrap();
    let refused = [
        stream.record(|s| s.zeros::<u8>("inside", 1).map(drop)),
        stream.record(|s| s.upload(&[1], &mut buffer)),
        stream.record(|s| s.to_vec(&buffer).map(drop)),
        stream.record(Stream::synchronize),
    ];
    assert!(refused.iter().all(|result| matches!(result, Err(Error::Recording { .. }))));
    assert_eq!(stream.to_vec(&buffer).unwrap(), [0]);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_large_buffers_order_their_use_across_streams() {
    let writer = stream();
    let reader = writer.device().stream().unwrap();
    let len = 1 << 22;
    let mut copy = reader.zeros::<u32>("copy", len).unwrap();
    let start = writer.event().unwrap();
    for round in 1..4 {
        let mut buffer = writer.zeros("buffer", len).unwrap();
        (0..20).for_each(|value| writer.fill(&mut buffer, round * value).unwrap());
        reader.copy(&buffer, &mut copy).unwrap();
        // Neither overwriting nor freeing the buffer may overtake the other stream's read.
        writer.fill(&mut buffer, 0).unwrap();
        drop(buffer);
        assert!(writer.to_vec(&copy).unwrap().iter().all(|&value| value == round * 19));
    }
    assert!(!writer.event().unwrap().since(&start).unwrap().is_zero());
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_large_staged_uploads_are_awaited_by_other_streams() {
    let stream = stream();
    let other = stream.device().stream().unwrap();
    let len = 6 << 20;
    let (mut target, mut copy) =
        (stream.zeros("target", len).unwrap(), other.zeros("copy", len).unwrap());
    let mut staging = gpu_core::Staging::new(&stream).unwrap();
    let uploaded = staging.produce(
        &mut target,
        |_, piece| piece.fill(7u32),
        |prefix, range| other.copy(prefix.view().slice(range.clone())?, copy.slice_mut(range)?),
    );
    uploaded.unwrap();
    assert!(other.to_vec(&copy).unwrap().iter().all(|&value| value == 7));
}
