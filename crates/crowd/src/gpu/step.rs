//! Launches `step.cu`.

use gpu_core::{Grid, Image, Kernel, Result, Stream};

use super::Memory;
use super::params::{STEP_BLOCK, StepParams};

static IMAGE: Image = gpu_core::image!("step");
static EQUAL: Kernel<StepParams> = Kernel::new(&IMAGE, "crowd_step_equal");
static MIXED: Kernel<StepParams> = Kernel::new(&IMAGE, "crowd_step_mixed");

impl Memory {
    pub(super) fn step(&mut self, stream: &Stream, age: u32) -> Result<()> {
        let ([spots, next_spots], [details, _]) = (&mut self.spots, &mut self.details);
        let kernel = if self.mixed_radii { &MIXED } else { &EQUAL };
        // SAFETY: slots are below the count that the sort left in `starts`, and the arrays' padding
        // covers the last batch of a row. Nobody leaves the plan, and the lattice's margin exceeds
        // any reach, so cells are within both tables. The log has a column for every line.
        unsafe {
            stream.launch(kernel, Grid::covering(self.capacity, STEP_BLOCK), |b| StepParams {
                spots: b.read(&*spots),
                radii: b.read(&details.radii),
                intents: b.read(&details.intents),
                starts: b.read(&self.starts),
                edges: b.read(&self.edges),
                edge_starts: b.read(&self.edge_starts),
                edge_lists: b.read(&self.edge_lists),
                sorts: b.read(&self.sorts),
                next_spots: b.write(next_spots),
                velocities: b.write(&mut details.velocities),
                log: b.write(&mut self.log),
                law: self.rules.law,
                map: self.rules.map,
                edge_map: self.edge_map,
                cells: self.rules.cells as u32,
                capacity: self.capacity as u32,
                reach: self.rules.reach(age),
                period: self.rules.period,
                age,
            })?;
        }
        self.spots.swap(0, 1);
        Ok(())
    }
}
