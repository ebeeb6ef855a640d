//! The parameters of the social force model.

use super::{Kind, RADIUS_RANGE, SPEED_RANGE};
use crate::error::{Result, check_range};
use crate::gpu::params::{Inertia, Law, Repulsion};

/// The most of the sliding that one contact's friction removes in a step.
const MAX_FRICTION: f64 = 0.25;

/// The social force model of Helbing, Farkas and Vicsek (2000).
///
/// The force on a person is `m (v0 e - v) / τ + Σ A exp((l - d) / B) n`. The sum runs over the
/// people and walls within `8 B + 1` metres; `d` is the distance, `l` the sum of the radii, and `n`
/// points away. Acceleration and speed are capped, and the new velocity moves the person.
/// Bodies that overlap by `g` add a push `k g n`, and a friction `κ g Δv` against their sliding.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Deserialize), serde(default, deny_unknown_fields))]
pub struct SocialForce {
    /// In seconds, from 0.001 to 0.05. Default 0.01.
    #[cfg_attr(feature = "cli", serde(skip))]
    pub time_step: f64,
    /// `m`, in kg. Default 80.
    pub mass: f64,
    /// `τ`, in seconds. Default 0.5.
    pub relaxation_time: f64,
    /// `A` between people, in newtons. Default 2000.
    pub strength: f64,
    /// `B` between people, in metres. Default 0.08.
    pub range: f64,
    /// `A` for walls. Default 2000.
    pub wall_strength: f64,
    /// `B` for walls. Default 0.08.
    pub wall_range: f64,
    /// In m/s². Default 20.
    pub max_acceleration: f64,
    /// In m/s. Default 2.5.
    pub max_speed: f64,
    /// `k`, in kg/s². Default 0; the published value is 1.2e5.
    pub contact: f64,
    /// `κ`, in kg/(m s). Default 0; the published value is 2.4e5.
    pub friction: f64,
}

impl Default for SocialForce {
    fn default() -> Self {
        Self {
            time_step: 0.01,
            mass: 80.0,
            relaxation_time: 0.5,
            strength: 2000.0,
            range: 0.08,
            wall_strength: 2000.0,
            wall_range: 0.08,
            max_acceleration: 20.0,
            max_speed: 2.5,
            contact: 0.0,
            friction: 0.0,
        }
    }
}

impl SocialForce {
    pub(super) fn check(&self) -> Result<()> {
        [
            ("contact", self.contact, [0.0, 1e6]),
            ("friction", self.friction, [0.0, 1e6]),
            ("mass", self.mass, [10.0, 500.0]),
            ("relaxation_time", self.relaxation_time, [0.05, 10.0]),
            ("strength", self.strength, [0.0, 1e5]),
            ("range", self.range, [0.04, 0.5]),
            ("wall_strength", self.wall_strength, [0.0, 1e5]),
            ("wall_range", self.wall_range, [0.04, 0.5]),
            ("max_acceleration", self.max_acceleration, [1.0, 1000.0]),
            ("max_speed", self.max_speed, [0.1, SPEED_RANGE[1]]),
        ]
        .into_iter()
        .try_for_each(|(name, value, range)| check_range(name, value, range))
    }

    pub(super) fn law(&self, scale: f64, common: Law) -> (Kind, Law) {
        let repulsion = |strength: f64, range: f64| {
            Repulsion::new(strength / self.mass, range, 8.0 * range + 2.0 * RADIUS_RANGE[1], scale)
        };
        let law = Law {
            people: repulsion(self.strength, self.range),
            walls: repulsion(self.wall_strength, self.wall_range),
            inertia: Inertia {
                relaxation_rate: self.relaxation_time.recip() as f32,
                max_acceleration: self.max_acceleration as f32,
                stiffness: (self.contact / (self.mass * scale)) as f32,
                friction: (self.friction / (self.mass * scale)) as f32,
                max_friction: (MAX_FRICTION / self.time_step) as f32,
            },
            max_speed: self.max_speed as f32,
            ..common
        };
        (if self.contact + self.friction > 0.0 { Kind::Contact } else { Kind::SocialForce }, law)
    }
}
