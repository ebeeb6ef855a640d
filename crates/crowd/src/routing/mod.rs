//! Routing fields: for each target and each square of the floor, which way to walk.

mod field;
mod path;
mod terrain;
mod tiles;

use std::sync::Arc;

pub(crate) use field::{Destination, field};
pub use path::{Route, route};
pub(crate) use terrain::Terrain;
pub(crate) use tiles::Tiles;

use crate::gpu::params::{Guide, Intent, LEAVER, Spot, Vector};

/// One field after another, for one state of the doors.
pub(crate) struct Routes {
    pub(crate) tiles: Arc<Tiles>,
    pub(crate) guides: Vec<Guide>,
}

impl Routes {
    #[inline(always)]
    pub(crate) fn guide(&self, field: usize, at: Spot) -> Guide {
        self.guides_at(at)(field)
    }

    /// The guide of any field at one place.
    #[inline(always)]
    pub(crate) fn guides_at(&self, at: Spot) -> impl Fn(usize) -> Guide {
        let square = self.tiles.square_at(at).unwrap_or(0);
        move |field| self.guides[field * self.tiles.squares() + square]
    }
}

impl Intent {
    /// Somebody who follows `field` from step `first_step` on.
    pub(crate) fn routed(id: usize, desired_speed: f32, field: usize, first_step: u32) -> Self {
        let goal = Vector { x: field as f32, y: first_step as f32 };
        Self { goal, desired_speed, id: id as u32 }
    }

    #[inline(always)]
    pub(crate) fn field(&self) -> usize {
        self.goal.x as u32 as usize
    }

    pub(crate) fn follow(&mut self, field: usize) {
        self.goal.x = field as f32;
    }

    /// See [`LEAVER`].
    #[inline(always)]
    pub(crate) fn is_leaver(&self) -> bool {
        self.desired_speed == LEAVER
    }

    #[inline(always)]
    pub(crate) fn has_set_off(&self, step: u32) -> bool {
        step as f32 >= self.goal.y
    }
}
