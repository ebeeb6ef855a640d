//! People, and the law that moves them.

use crate::Point;
use crate::area::MAX_COORDINATE;
use crate::error::{Result, check_range};
use crate::gpu::params::{Law, Repulsion};

pub(crate) const RADIUS_RANGE: [f64; 2] = [0.05, 0.5];
const SPEED_RANGE: [f64; 2] = [0.0, 10.0];
/// The distance from their goal within which people slow down, in metres.
const ARRIVAL: f64 = 0.3;
/// How close a person's centre may come to a wall, in metres.
const WALL_MARGIN: f64 = 1e-3;

/// One person, in SI units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Person {
    /// The centre of the body.
    pub position: Point,
    /// The current velocity.
    pub velocity: [f32; 2],
    /// The point that the person walks straight towards. It may lie outside the plan.
    pub goal: Point,
    /// The radius of the body, from 0.05 to 0.5 m.
    pub radius: f32,
    /// The speed when nothing is in the way, up to the model's `max_speed`.
    pub desired_speed: f32,
}

impl Person {
    /// The default radius, in metres.
    pub const RADIUS: f32 = 0.2;
    /// The default desired speed, in m/s: Weidmann's mean free speed.
    pub const DESIRED_SPEED: f32 = 1.34;

    /// A person at rest, with the default radius and desired speed.
    pub fn new(position: Point, goal: Point) -> Self {
        let (radius, desired_speed) = (Self::RADIUS, Self::DESIRED_SPEED);
        Self { position, velocity: [0.0; 2], goal, radius, desired_speed }
    }

    pub(crate) fn check(&self, model: &SocialForce) -> Result<()> {
        let max_speed = (model.max_speed as f32).into();
        check_range("radius", self.radius.into(), RADIUS_RANGE)?;
        check_range("desired_speed", self.desired_speed.into(), [0.0, max_speed])?;
        let valid = [-2.0 * SPEED_RANGE[1], 2.0 * SPEED_RANGE[1]];
        self.velocity.iter().try_for_each(|&speed| check_range("velocity", speed.into(), valid))?;
        check_goal(self.goal)
    }
}

pub(crate) fn check_goal(goal: Point) -> Result<()> {
    goal.iter().try_for_each(|&value| check_range("goal", value, [-MAX_COORDINATE, MAX_COORDINATE]))
}

/// The social force model of Helbing, Farkas and Vicsek (2000), without contact terms.
///
/// The force on a person is `m (v0 e - v) / τ + Σ A exp((l - d) / B) n`. The sum runs over the
/// people and walls within `8 B + 1` metres; `d` is the distance, `l` the sum of the radii, and `n`
/// points away. Acceleration and speed are capped, and the new velocity moves the person.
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
        }
    }
}

impl SocialForce {
    /// Within these ranges no force overflows an `f32`, and no step outruns the wall lists.
    pub(crate) fn check(&self) -> Result<()> {
        [
            ("time_step", self.time_step, [0.001, 0.05]),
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

    /// How far a wall can matter, by repelling or by hiding a neighbour, in metres.
    pub(crate) fn wall_reach(&self) -> f64 {
        cutoff(self.range.max(self.wall_range))
    }

    /// The law on a lattice of `scale` units per metre.
    pub(crate) fn law(&self, scale: f64) -> Law {
        let repulsion = |strength: f64, range: f64| Repulsion {
            strength: (strength / self.mass) as f32,
            decay: (std::f64::consts::LOG2_E / (range * scale)) as f32,
            cutoff_squared: (cutoff(range) * scale).powi(2) as f32,
        };
        Law {
            people: repulsion(self.strength, self.range),
            walls: repulsion(self.wall_strength, self.wall_range),
            relaxation_rate: self.relaxation_time.recip() as f32,
            max_acceleration: self.max_acceleration as f32,
            max_speed: self.max_speed as f32,
            time_step: self.time_step as f32,
            travel: (self.time_step * scale) as f32,
            arrival: (ARRIVAL * scale) as f32,
            wall_margin: (WALL_MARGIN * scale) as f32,
        }
    }
}

fn cutoff(range: f64) -> f64 {
    8.0 * range + 2.0 * RADIUS_RANGE[1]
}
