//! The schedule for large circuits: slots in device memory, and a recorded launch for each wide
//! level or run of narrow ones.

use gpu_core::{Binder, Buffer, Graph, Grid, Image, Kernel, Result, Stream};

use super::params::{
    BLOCK, EdgeParams, LevelParams, StoreView, WALK_BLOCK, WIDE_BLOCK, WalkParams,
};
use super::{Batch, Tape, thread_rows};
use crate::{Plan, Real};

static IMAGE: Image = gpu_core::image!("levels");

/// A step's kernels, as `[precision][whether a thread has several rows]`.
type Kernels<P> = [[Kernel<P>; 2]; 2];

macro_rules! kernels {
    ($name:literal) => {
        [kernels!($name, "_f32"), kernels!($name, "_f64")]
    };
    ($name:literal, $precision:literal) => {
        [
            Kernel::new(&IMAGE, concat!($name, $precision, "_single")),
            Kernel::new(&IMAGE, concat!($name, $precision)),
        ]
    };
}

static ENTER: Kernels<EdgeParams> = kernels!("circuit_enter");
static FORWARD: Kernels<LevelParams> = kernels!("circuit_forward");
static BACKWARD: Kernels<LevelParams> = kernels!("circuit_backward");
static WALK: Kernels<WalkParams> = kernels!("circuit_walk");
static LEAVE: Kernels<EdgeParams> = kernels!("circuit_leave");

/// The most threads that share one item of a launch, as a power of two: a warp.
const LANE_BITS: u32 = 5;
/// Fewer share a variable, because the caller's arrays run along variables and not along rows.
const EDGE_LANE_BITS: u32 = 3;
/// The threads of a level from which it is wide.
const WIDE_THREADS: usize = 1 << 20;
/// A walk spreads its rows over about this many blocks before it widens them.
const WALK_BLOCKS: usize = 64;
/// The most operations in a level that is walked. Beyond it, a launch of its own is faster.
const NARROW_LEVEL: u32 = 256;

#[derive(Debug)]
pub(super) struct Levels<T> {
    store: Store<T>,
    graph: Graph,
}

#[derive(Debug)]
struct Store<T> {
    reals: Buffer<T>,
    exponents: Buffer<i32>,
    /// Threads' worth of rows.
    groups: usize,
    thread_rows: usize,
}

impl<T: Real> Levels<T> {
    /// `rows` is a multiple of its `thread_rows`, and the most that a batch may have.
    pub(super) fn new(stream: &Stream, plan: &Plan, tape: &Tape, rows: usize) -> Result<Self> {
        // SAFETY: the tape reads a slot only after writing it.
        let (reals, exponents) = unsafe {
            let reals = stream.uninit("circuit values", plan.slots * rows)?;
            (reals, stream.uninit("circuit values", plan.wide_slots * rows)?)
        };
        let thread_rows = thread_rows::<T>(rows);
        let mut store = Store { reals, exponents, groups: rows / thread_rows, thread_rows };
        let is_narrow = |level: usize| plan.starts[level + 1] - plan.starts[level] <= NARROW_LEVEL;
        let graph = stream.record(|stream| {
            let mut level = 0;
            while level < plan.levels() {
                let narrow = (level..plan.levels()).take_while(|&level| is_narrow(level)).count();
                match narrow {
                    0 | 1 => store.run_level(stream, plan, tape, level)?,
                    _ => store.walk(stream, tape, level, level + narrow)?,
                }
                level += narrow.max(1);
            }
            Ok(())
        })?;
        Ok(Self { store, graph })
    }

    pub(super) fn run(&mut self, stream: &Stream, tape: &Tape, mut batch: Batch<T>) -> Result<()> {
        let variables = tape.leaves.len();
        let results = tape.totals.len() + tape.outlets.len();
        self.store.run_edge(stream, &ENTER, variables + 1, tape, &mut batch)?;
        stream.replay(&self.graph)?;
        self.store.run_edge(stream, &LEAVE, results, tape, &mut batch)
    }
}

impl<T: Real> Store<T> {
    fn kernel<'k, P>(&self, kernels: &'k Kernels<P>) -> &'k Kernel<P> {
        &kernels[T::INDEX][usize::from(self.thread_rows > 1)]
    }

    fn bind(&mut self, binder: &mut Binder) -> StoreView {
        StoreView {
            reals: binder.write(&mut self.reals).cast(),
            exponents: binder.write(&mut self.exponents),
            groups: self.groups as u32,
        }
    }

    /// A thread for each item and group of rows, and the `lane_bits` that go with it.
    fn grid(&self, items: usize, block: u32, most_lane_bits: u32) -> (Grid, u32) {
        let lane_bits = self.groups.next_power_of_two().ilog2().min(most_lane_bits);
        (
            Grid::covering(items << lane_bits, block).rows(self.groups.div_ceil(1 << lane_bits)),
            lane_bits,
        )
    }

    fn run_edge(
        &mut self,
        stream: &Stream,
        kernels: &Kernels<EdgeParams>,
        items: usize,
        tape: &Tape,
        batch: &mut Batch<T>,
    ) -> Result<()> {
        let (grid, lane_bits) = self.grid(items, BLOCK, EDGE_LANE_BITS);
        // SAFETY: the store holds the plan's slots, and threads check their item and rows.
        unsafe {
            stream.launch(self.kernel(kernels), grid, |b| EdgeParams {
                tape: tape.bind(b),
                batch: batch.bind(b),
                store: self.bind(b),
                lane_bits,
            })
        }
    }

    fn run_level(&mut self, stream: &Stream, plan: &Plan, tape: &Tape, level: usize) -> Result<()> {
        let ops = tape.ops.slice(plan.starts[level] as usize..plan.starts[level + 1] as usize)?;
        let kernels = if level < plan.forward_levels { &FORWARD } else { &BACKWARD };
        let block = if ops.len() * self.groups >= WIDE_THREADS { WIDE_BLOCK } else { BLOCK };
        let (grid, lane_bits) = self.grid(ops.len(), block, LANE_BITS);
        // SAFETY: the store holds the plan's slots, and threads check their operation and rows.
        unsafe {
            stream.launch(self.kernel(kernels), grid.overlapping(), |b| LevelParams {
                ops: b.read(ops),
                store: self.bind(b),
                count: ops.len() as u32,
                lane_bits,
                reversed: level as u32 % 2,
                query: tape.query,
            })
        }
    }

    fn walk(&mut self, stream: &Stream, tape: &Tape, first: usize, last: usize) -> Result<()> {
        let lane_bits =
            self.groups.div_ceil(WALK_BLOCKS).next_power_of_two().ilog2().min(LANE_BITS);
        let grid = Grid::blocks(1, WALK_BLOCK).rows(self.groups.div_ceil(1 << lane_bits));
        // SAFETY: as for one level; the levels exist, and each block has rows of its own.
        unsafe {
            stream.launch(self.kernel(&WALK), grid.overlapping(), |b| WalkParams {
                tape: tape.bind(b),
                store: self.bind(b),
                first: first as u32,
                last: last as u32,
                lane_bits,
            })
        }
    }
}
