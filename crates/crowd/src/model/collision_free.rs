//! The parameters of the collision-free speed model.

use super::{Extremes, Kind};
use crate::error::{Result, check_range};
use crate::gpu::params::{Headway, Law, Repulsion};

/// The highest desired speed, in m/s.
pub(super) const MAX_SPEED: f64 = 4.0;
/// A repulsion is cut off this many ranges from touching.
const RANGES: f64 = 5.0;
/// See [`Headway`].
const RETREAT: f32 = 0.5;
const SQUEEZE: f32 = 0.7;
const SIDESTEP: f32 = 0.1;
/// In metres.
const CREEP: f64 = 0.04;

/// The collision-free speed model of Tordeux, Chraibi and Seyfried (2016), with a right of way.
///
/// A person walks along `e = unit(e0 + Σ A exp((l - d) / D) n)`, summed over people and walls, at the
/// speed `s / T`, up to their desired speed; `s` is the free distance to the nearest person ahead.
/// Whoever is closer to their destination has the right of way: the other may turn them aside but
/// not back, and they may squeeze past. This ends the deadlocks of the published model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CollisionFreeSpeed {
    /// In seconds, from 0.001 to 0.05. Default 0.01.
    pub time_step: f64,
    /// `T`, in seconds. Default 0.66.
    pub time_gap: f64,
    /// Somebody ahead is in the way if their sideways offset is under this share of `l`. Default 0.62.
    pub lane: f64,
    /// `A` between people. Default 2.5.
    pub strength: f64,
    /// `D` between people, in metres. Default 0.2.
    pub range: f64,
    /// `A` for walls. Default 5.
    pub wall_strength: f64,
    /// `D` for walls. Default 0.02.
    pub wall_range: f64,
}

impl Default for CollisionFreeSpeed {
    /// Fitted to laboratory flows and speeds.
    fn default() -> Self {
        Self {
            time_step: 0.01,
            time_gap: 0.66,
            lane: 0.62,
            strength: 2.5,
            range: 0.2,
            wall_strength: 5.0,
            wall_range: 0.02,
        }
    }
}

impl CollisionFreeSpeed {
    /// A longer time gap and full lanes, which keep doors under the IMO guideline's 1.33 people per metre and second.
    pub fn imo() -> Self {
        Self { time_gap: 1.35, lane: 1.0, ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<()> {
        [
            ("time_gap", self.time_gap, [0.2, 2.0]),
            ("lane", self.lane, [0.5, 1.0]),
            ("strength", self.strength, [0.0, 100.0]),
            ("range", self.range, [0.04, 0.5]),
            ("wall_strength", self.wall_strength, [0.0, 100.0]),
            ("wall_range", self.wall_range, [0.015, 0.5]),
        ]
        .into_iter()
        .try_for_each(|(name, value, range)| check_range(name, value, range))
    }

    pub(super) fn law(&self, scale: f64, most: Extremes, common: Law) -> (Kind, Law) {
        let sight =
            2.0 * most.radius + (most.desired_speed * self.time_gap).max(RANGES * self.range);
        let wall_sight = most.radius + RANGES * self.wall_range;
        let law = Law {
            people: Repulsion::new(self.strength, self.range, sight, scale),
            walls: Repulsion::new(self.wall_strength, self.wall_range, wall_sight, scale),
            headway: Headway {
                rate: (self.time_gap * scale).recip() as f32,
                lane: self.lane as f32,
                retreat: RETREAT,
                squeeze: SQUEEZE,
                creep: (CREEP * scale) as f32,
                sidestep: SIDESTEP,
            },
            // The direction of a route is rounded, and so may be a little longer than one.
            max_speed: (most.desired_speed * 1.01) as f32,
            ..common
        };
        (Kind::CollisionFree, law)
    }
}
