//! How walls, exits and counting lines act on one person.

use crate::edges::EdgeIndex;
use crate::gpu::params::{EDGE_SILL, EDGE_WALL, Edge, Law, Spot, Vector};
use crate::lattice::side;

/// A wall that faces a person, with its ends relative to them.
pub(super) struct Screen {
    pub(super) a: Vector,
    pub(super) b: Vector,
}

impl Edge {
    #[inline(always)]
    fn is_solid(&self) -> bool {
        self.kind <= EDGE_SILL
    }

    /// The vector from the nearest point to `at`, and whether that point repels: the face of a
    /// wall does, and a jutting corner does once.
    #[inline(always)]
    pub(super) fn bearing(&self, at: Spot) -> (Vector, bool) {
        let (along, from_a, from_b) = (self.b - self.a, at - self.a, at - self.b);
        if from_a.dot(along) < 0.0 {
            return (from_a, from_a.dot(self.before) >= 0.0);
        }
        if from_b.dot(along) >= 0.0 {
            return (from_b, false);
        }
        let height = side(self.a, self.b, at) as f32 / along.dot(along);
        (Vector { x: -along.y, y: along.x } * height, height > 0.0 && self.kind == EDGE_WALL)
    }

    /// Whether the move passes from the left of the edge onto or over it, or the other way.
    pub(super) fn is_crossed(&self, from: Spot, to: Spot) -> bool {
        (side(self.a, self.b, from) > 0) != (side(self.a, self.b, to) > 0)
            && side(from, to, self.a).signum() * side(from, to, self.b).signum() <= 0
    }

    /// Whether this is a wall that the move would cross, or close in on when within `margin`.
    pub(super) fn blocks(&self, from: Spot, to: Spot, margin: f32) -> bool {
        let (before, after) = (self.bearing(from).0, self.bearing(to).0);
        let too_close = after.dot(after) < before.dot(before).min(margin * margin);
        self.kind == EDGE_WALL && (too_close || self.is_crossed(from, to))
    }
}

/// The walls' repulsion, and the squared distance to the nearest edge of any kind.
/// Fills `screens` with the walls that could hide a neighbour.
#[inline(always)]
pub(super) fn survey(
    edges: &EdgeIndex,
    law: &Law,
    at: Spot,
    radius: f32,
    screens: &mut Vec<Screen>,
) -> (Vector, f32) {
    let (mut push, mut clearance_squared) = (Vector::ZERO, f32::MAX);
    screens.clear();
    for edge in edges.near(at) {
        let (away, repels) = edge.bearing(at);
        let squared = away.dot(away);
        clearance_squared = clearance_squared.min(squared);
        if repels && squared < law.walls.cutoff_squared {
            let distance = squared.sqrt();
            let size = ((radius - distance) * law.walls.decay).exp2();
            push = push + away * (law.walls.strength * size / distance);
        }
        if edge.is_solid() && squared < law.people.cutoff_squared && side(edge.a, edge.b, at) > 0 {
            screens.push(Screen { a: edge.a - at, b: edge.b - at });
        }
    }
    (push, clearance_squared)
}
