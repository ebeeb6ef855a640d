use std::assert_matches;

use gpu_core::{Buffer, Device, Error, Grid, Kernel, Stream};

use crate::{isolated, stream};

const STORE: &str = include_str!("store.ptx");
const ONE: Grid = Grid::blocks(1, 1);

#[derive(Clone, Copy)]
#[repr(C)]
struct StoreParams {
    out: *mut u64,
    value: u64,
}

fn kernel<P>(device: &Device) -> Kernel<P> {
    // SAFETY: the code comes straight from the compiler.
    unsafe { Kernel::from_code(device, &device.compile(STORE).unwrap(), "store") }.unwrap()
}

fn store(stream: &Stream, grid: Grid, out: &mut Buffer<u64>, value: u64) -> gpu_core::Result<()> {
    let kernel = kernel(stream.device());
    // SAFETY: the kernel writes one element, and no test passes an empty buffer.
    unsafe { stream.launch(&kernel, grid, |b| StoreParams { out: b.write(out), value }) }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_launches_are_checked() {
    let stream = stream();
    let mut out = stream.zeros("out", 1).unwrap();
    store(&stream, Grid::covering(0, 256), &mut out, 1).unwrap();
    assert_eq!(stream.to_vec(&out).unwrap(), [0]);
    for grid in [Grid::blocks((1 << 32) + 1, 1), ONE.rows(65_536)] {
        assert_matches!(store(&stream, grid, &mut out, 1), Err(Error::GridTooLarge { .. }));
    }
    assert_matches!(store(&stream, ONE.shared_bytes(1 << 30), &mut out, 1), Err(Error::Driver(_)));
    let foreign = store(&crate::stream(), ONE, &mut out, 1);
    assert_matches!(foreign, Err(Error::WrongDevice { label: "out" }));

    let mistyped = kernel::<u64>(stream.device());
    // SAFETY: the launch is refused.
    let refused = unsafe { stream.launch(&mistyped, ONE, |_| 0) };
    assert_matches!(refused, Err(Error::WrongParams { expected: 16, given: 8, .. }));

    let bad = stream.device().compile(&STORE.replace("ret;", "oops;"));
    assert_matches!(bad, Err(Error::BadPtx { log, .. }) if log.contains("oops"));

    store(&stream, ONE.shared_bytes(stream.device().info().max_shared_bytes), &mut out, 42)
        .unwrap();
    assert_eq!(stream.to_vec(&out).unwrap(), [42]);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_occupancy_bounds_a_resident_grid() {
    let device = stream().device().clone();
    let kernel = kernel::<StoreParams>(&device);
    let resident = kernel.resident_blocks(&device, 32, device.info().max_shared_bytes).unwrap();
    assert_eq!(resident, device.info().sm_count);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_graph_outlives_its_kernel_and_buffers() {
    let stream = stream();
    let (mut scratch, mut out) =
        (stream.zeros("scratch", 1).unwrap(), stream.zeros("out", 1).unwrap());
    let graph = stream
        .record(|s| store(s, ONE, &mut scratch, 7).and_then(|()| s.copy(&scratch, &mut out)))
        .unwrap();
    drop(scratch);
    assert_eq!(stream.to_vec(&out).unwrap(), [0], "recording runs nothing");
    assert_eq!(stream.device().memory().live, 16);
    stream.replay(&graph).unwrap();
    drop(graph);
    assert_eq!(stream.to_vec(&out).unwrap(), [7]);
    assert_eq!(stream.device().memory().live, 8);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_overlapping_launches_keep_their_order_whether_or_not_their_code_can_wait() {
    let (stream, waits) = (stream(), include_str!("increment.ptx"));
    let older = waits.replace("sm_90", "sm_80").replace("griddepcontrol", "// ");
    let can_wait = stream.device().info().compute_capability >= (9, 0);
    for ptx in can_wait.then_some(waits).into_iter().chain([&*older]) {
        let code = stream.device().compile(ptx).unwrap();
        // SAFETY: the code was just compiled.
        let kernel = unsafe { Kernel::from_code(stream.device(), &code, "increment") }.unwrap();
        let mut count = stream.zeros::<u64>("count", 1).unwrap();
        // SAFETY: the kernel takes a pointer to one element.
        let mut step =
            |s: &Stream| unsafe { s.launch(&kernel, ONE.overlapping(), |b| b.write(&mut count)) };
        let graph = stream.record(|s| (0..20).try_for_each(|_| step(s))).unwrap();
        (0..2).for_each(|_| stream.replay(&graph).unwrap());
        assert_eq!(stream.to_vec(&count).unwrap(), [40]);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_fault_loses_the_device_and_gives_no_result() {
    if !isolated(|command| command) {
        return;
    }
    let stream = stream();
    let out = stream.zeros::<u64>("out", 1).unwrap();
    let kernel = kernel(stream.device());
    // SAFETY: not safe for the device, on purpose; this process exists to see it fault.
    unsafe { stream.launch(&kernel, ONE, |_| StoreParams { out: std::ptr::null_mut(), value: 1 }) }
        .unwrap();
    assert_matches!(stream.to_vec(&out), Err(Error::DeviceLost { ordinal: 0, .. }));
    assert_matches!(stream.zeros::<u8>("later", 1), Err(Error::DeviceLost { .. }));
    let device = stream.device().clone();
    drop((out, kernel, stream));
    assert_eq!(device.memory().live, 0);
    assert_matches!(Device::open(0), Err(Error::DeviceLost { .. }));
}
