//! Launches `sort.cu`.

use gpu_core::{Buffer, Grid, Image, Kernel, Result, Scan, Stream};

use super::Memory;
use super::params::{CountParams, ReorderParams, ScatterParams, Ticket};

const BLOCK: u32 = 256;

static IMAGE: Image = gpu_core::image!("sort");
static COUNT: Kernel<CountParams> = Kernel::new(&IMAGE, "crowd_count");
static SCATTER: Kernel<ScatterParams> = Kernel::new(&IMAGE, "crowd_scatter");
static REORDER: Kernel<ReorderParams> = Kernel::new(&IMAGE, "crowd_reorder");

/// The sort's scratch space.
pub(super) struct Sorter {
    /// One per cell and one more; all zero between sorts.
    counts: Buffer<u32>,
    tickets: Buffer<Ticket>,
    members: Buffer<u32>,
    scan: Scan,
}

impl Sorter {
    pub(super) fn new(stream: &Stream, capacity: usize, cells: usize) -> Result<Self> {
        Ok(Self {
            counts: stream.zeros("cell counts", cells + 1)?,
            tickets: stream.zeros("sort tickets", capacity)?,
            members: stream.zeros("cell members", capacity)?,
            scan: Scan::new(stream)?,
        })
    }
}

impl Memory {
    pub(super) fn sort(&mut self, stream: &Stream) -> Result<()> {
        let Sorter { counts, tickets, members, scan } = &mut self.sorter;
        let ([spots, spare_spots], [current, spare]) = (&mut self.spots, &mut self.details);
        let (grid, capacity) = (Grid::covering(self.bound, BLOCK), self.bound as u32);
        // SAFETY: the per-person buffers hold `bound` entries or more, and slots come from a scan of at
        // most that many people. Everybody is inside the plan, so their cell is below `cells_each`.
        unsafe {
            stream.launch(&COUNT, grid, |b| CountParams {
                spots: b.read(&*spots),
                intents: b.read(&current.intents),
                members: self.rules.members,
                starts: b.read(&self.starts),
                counts: b.write(&mut *counts),
                tickets: b.write(&mut *tickets),
                map: self.rules.map,
                cells: self.rules.cells() as u32,
                capacity,
            })?;
            scan.exclusive(stream, &*counts, &mut self.starts)?;
            stream.launch(&SCATTER, grid, |b| ScatterParams {
                tickets: b.read(&*tickets),
                starts: b.read(&self.starts),
                counts: b.write(counts),
                members: b.write(&mut *members),
                capacity,
            })?;
            stream.launch(&REORDER, grid, |b| ReorderParams {
                tickets: b.read(&*tickets),
                starts: b.read(&self.starts),
                members: b.read(&*members),
                spots: b.read(&*spots),
                velocities: b.read(&current.velocities),
                radii: b.read(&current.radii),
                intents: b.read(&current.intents),
                sorted_spots: b.write(spare_spots),
                sorted_velocities: b.write(&mut spare.velocities),
                sorted_radii: b.write(&mut spare.radii),
                sorted_intents: b.write(&mut spare.intents),
                sorts: b.write(&mut self.sorts),
                capacity,
            })?;
        }
        self.spots.swap(0, 1);
        self.details.swap(0, 1);
        Ok(())
    }
}
