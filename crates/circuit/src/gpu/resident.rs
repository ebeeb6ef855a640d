//! The schedule for circuits whose slots fit in shared memory: one launch, with a block per row.

use gpu_core::{Device, Grid, Image, Kernel, Result, Stream};

use super::params::{ResidentParams, WALK_BLOCK};
use super::{Batch, Tape};
use crate::{Plan, Real};

static IMAGE: Image = gpu_core::image!("resident");
static RESIDENT: [Kernel<ResidentParams>; 2] =
    [Kernel::new(&IMAGE, "circuit_resident_f32"), Kernel::new(&IMAGE, "circuit_resident_f64")];

/// Threads for each operation of an average level. Levels vary, but idle threads slow the barrier.
const THREADS_PER_OP: usize = 2;
const MIN_THREADS: usize = 64;

#[derive(Debug)]
pub(super) struct Resident {
    threads: u32,
    shared_bytes: usize,
    slots: u32,
}

impl Resident {
    /// `None` if a row does not fit.
    pub(super) fn fit<T: Real>(device: &Device, plan: &Plan) -> Option<Self> {
        let shared_bytes = plan.row_bytes::<T>() as usize;
        let width = (plan.ops.len() + plan.leaves.len()) / plan.levels().max(1);
        let threads = (THREADS_PER_OP * width).next_power_of_two();
        (shared_bytes <= device.info().max_shared_bytes).then_some(Self {
            threads: threads.clamp(MIN_THREADS, WALK_BLOCK as usize) as u32,
            shared_bytes,
            slots: plan.slots as u32,
        })
    }

    /// `T` is the type that it was fitted for.
    pub(super) fn run<T: Real>(
        &self,
        stream: &Stream,
        tape: &Tape,
        mut batch: Batch<T>,
    ) -> Result<()> {
        let grid = Grid::blocks(batch.rows, self.threads).shared_bytes(self.shared_bytes);
        // SAFETY: shared memory holds the plan's slots, and each block has a row of the batch.
        unsafe {
            stream.launch(&RESIDENT[T::INDEX], grid, |b| ResidentParams {
                tape: tape.bind(b),
                batch: batch.bind(b),
                slots: self.slots,
            })
        }
    }
}
