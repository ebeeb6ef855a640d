//! Launches `step.cu`.

use gpu_core::{Grid, Image, Kernel, Result, Stream};

use super::Memory;
use super::params::{RoutesView, STEP_BLOCK, StepParams};
use crate::model::Kind;

static IMAGE: Image = gpu_core::image!("step");
static EQUAL: Kernel<StepParams> = Kernel::new(&IMAGE, "crowd_step_equal");
static MIXED: Kernel<StepParams> = Kernel::new(&IMAGE, "crowd_step_mixed");
static SOCIAL_FORCE: Kernel<StepParams> = Kernel::new(&IMAGE, "crowd_step_social_force");
static COLLISION_FREE: Kernel<StepParams> = Kernel::new(&IMAGE, "crowd_step_collision_free");
static RANK: Kernel<StepParams> = Kernel::new(&IMAGE, "crowd_rank");

impl Memory {
    pub(super) fn step(&mut self, stream: &Stream, age: u32) -> Result<()> {
        if self.rules.kind == Kind::CollisionFree && age == 0 {
            self.launch(stream, &RANK, age)?;
        }
        let kernel = match self.rules.kind {
            Kind::CollisionFree => &COLLISION_FREE,
            Kind::SocialForce if self.squares == 0 && self.mixed_radii => &MIXED,
            Kind::SocialForce if self.squares == 0 => &EQUAL,
            Kind::SocialForce | Kind::Contact => &SOCIAL_FORCE,
        };
        self.launch(stream, kernel, age)?;
        self.spots.swap(0, 1);
        self.swap_velocities();
        Ok(())
    }

    /// With contact, a step writes its velocities to the spare copy.
    pub(super) fn swap_velocities(&mut self) {
        let [current, spare] = &mut self.details;
        if self.rules.kind == Kind::Contact {
            std::mem::swap(&mut current.velocities, &mut spare.velocities);
        }
    }

    fn launch(&mut self, stream: &Stream, kernel: &Kernel<StepParams>, age: u32) -> Result<()> {
        let ([spots, next_spots], [details, spare]) = (&mut self.spots, &mut self.details);
        // SAFETY: slots are below the count that the sort left in `starts`, and the arrays' padding
        // covers the last batch of a row. Only leavers go outside the plan, by one reach, and they
        // search for nobody. The lattice's margin exceeds any reach, so cells are within both tables.
        // The log has a column for every line. Each intent names one of the fields, and an empty
        // entry of the tile table leads to square zero.
        unsafe {
            stream.launch(kernel, Grid::covering(self.bound, STEP_BLOCK), |b| StepParams {
                spots: b.read(&*spots),
                radii: b.read(&details.radii),
                intents: b.write(&mut details.intents),
                starts: b.read(&self.starts),
                edges: b.read(&self.edges),
                edge_starts: b.read(&self.edge_starts),
                edge_lists: b.read(&self.edge_lists),
                sorts: b.read(&self.sorts),
                next_spots: b.write(next_spots),
                velocities: b.read(&details.velocities),
                next_velocities: b.write(match self.rules.kind {
                    Kind::Contact => &mut spare.velocities,
                    _ => &mut details.velocities,
                }),
                ranks: b.write(&mut self.ranks),
                routes: RoutesView {
                    guides: b.read(&self.guides),
                    tiles: b.read(&self.tiles),
                    squares: self.squares,
                    square_shift: self.square_shift,
                    hash_shift: self.hash_shift,
                },
                members: self.rules.members,
                log: b.write(&mut self.log),
                law: self.rules.law,
                map: self.rules.map,
                edge_map: self.edge_map,
                cells: self.rules.cells() as u32,
                capacity: self.capacity as u32,
                reach: self.rules.reach(age),
                period: self.rules.period,
                age,
            })?;
        }
        Ok(())
    }
}
