//! People, and the laws that move them.

mod collision_free;
mod social_force;

pub use collision_free::CollisionFreeSpeed;
pub use social_force::SocialForce;

use crate::Point;
use crate::area::MAX_COORDINATE;
use crate::error::{Result, check_range};
use crate::gpu::params::{Law, Repulsion};
use bytemuck::Zeroable;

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

    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        let max_speed = (model.max_speed() as f32).into();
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

/// The law of motion.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Model {
    /// The default, which is calibrated against experiments.
    CollisionFreeSpeed(CollisionFreeSpeed),
    /// People with inertia, who push each other.
    SocialForce(SocialForce),
}

impl Default for Model {
    fn default() -> Self {
        Self::CollisionFreeSpeed(CollisionFreeSpeed::default())
    }
}

impl From<CollisionFreeSpeed> for Model {
    fn from(model: CollisionFreeSpeed) -> Self {
        Self::CollisionFreeSpeed(model)
    }
}

impl From<SocialForce> for Model {
    fn from(model: SocialForce) -> Self {
        Self::SocialForce(model)
    }
}

/// Which inner loop runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    CollisionFree,
    SocialForce,
    /// Social force with contact or friction.
    Contact,
}

/// What nobody in a simulation exceeds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extremes {
    pub(crate) desired_speed: f64,
    pub(crate) radius: f64,
}

impl Model {
    /// In seconds.
    pub fn time_step(&self) -> f64 {
        match self {
            Self::CollisionFreeSpeed(model) => model.time_step,
            Self::SocialForce(model) => model.time_step,
        }
    }

    /// The highest desired speed that is accepted.
    pub(crate) fn max_speed(&self) -> f64 {
        match self {
            Self::CollisionFreeSpeed(_) => collision_free::MAX_SPEED,
            Self::SocialForce(model) => model.max_speed,
        }
    }

    /// Within the accepted ranges no repulsion overflows, and no step outruns the wall lists.
    pub(crate) fn check(&self) -> Result<()> {
        check_range("time_step", self.time_step(), [0.001, 0.05])?;
        match self {
            Self::CollisionFreeSpeed(model) => model.check(),
            Self::SocialForce(model) => model.check(),
        }
    }

    /// The law on a lattice of `scale` units per metre.
    pub(crate) fn law(&self, scale: f64, extremes: Extremes) -> (Kind, Law) {
        let common = Law {
            time_step: self.time_step() as f32,
            travel: (self.time_step() * scale) as f32,
            metre: scale as f32,
            arrival: (ARRIVAL * scale) as f32,
            wall_margin: (WALL_MARGIN * scale) as f32,
            ..Law::zeroed()
        };
        match self {
            Self::CollisionFreeSpeed(model) => model.law(scale, extremes, common),
            Self::SocialForce(model) => model.law(scale, common),
        }
    }
}

impl Repulsion {
    /// `range` and `cutoff` are in metres.
    fn new(strength: f64, range: f64, cutoff: f64, scale: f64) -> Self {
        Self {
            strength: strength as f32,
            decay: (std::f64::consts::LOG2_E / (range * scale)) as f32,
            cutoff_squared: (cutoff * scale).powi(2) as f32,
        }
    }
}
