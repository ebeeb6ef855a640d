//! Groups of people, and how they vary.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::error::{Result, check_range};
use crate::{Area, Person, Point};

/// Normal deviates are cut off at this many standard deviations.
const CUT: f64 = 3.0;
/// The passengers of IMO MSC.1/Circ.1533, women then men: the share in percent, and the mean speed.
const IMO_PASSENGERS: [(u32, f64); 10] = [
    (7, 1.24),
    (7, 0.95),
    (16, 0.75),
    (10, 0.57),
    (10, 0.49),
    (7, 1.48),
    (7, 1.30),
    (16, 1.12),
    (10, 0.85),
    (10, 0.73),
];
/// Their speeds are uniform within this share of the mean.
const IMO_SPREAD: f64 = 0.25;

/// A published population.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Preset {
    /// The walking speeds of the passengers of IMO MSC.1/Circ.1533.
    Imo,
}

/// How a quantity varies from person to person.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "cli",
    derive(serde::Deserialize),
    serde(untagged, deny_unknown_fields),
    serde(
        expecting = "expected a number, { min = .., max = .. }, { mean = .., sd = .. }, { median = .., sigma = .. } or \"imo\""
    )
)]
pub enum Distribution {
    /// The same for everybody.
    Constant(f64),
    /// Uniform between two bounds.
    Uniform {
        /// The lower bound.
        min: f64,
        /// The upper bound.
        max: f64,
    },
    /// Normal, cut off at three standard deviations and at the quantity's own limits.
    Normal {
        /// The mean before cutting.
        mean: f64,
        /// The standard deviation before cutting.
        sd: f64,
    },
    /// Log-normal, cut off like `Normal`.
    LogNormal {
        /// The median before cutting.
        median: f64,
        /// The standard deviation of the logarithm.
        sigma: f64,
    },
    /// A published population.
    Preset(Preset),
}

impl Distribution {
    pub(crate) fn check(self, name: &'static str, range: [f64; 2]) -> Result<()> {
        match self {
            Self::Constant(value) => check_range(name, value, range),
            Self::Uniform { min, max } => {
                check_range(name, min, range)?;
                check_range(name, max, [min, range[1]])
            }
            Self::Normal { mean, sd } => {
                check_range(name, mean, range)?;
                check_range("sd", sd, [0.0, range[1] - range[0]])
            }
            Self::LogNormal { median, sigma } => {
                check_range(name, median, range)?;
                check_range("sigma", sigma, [0.0, 3.0])
            }
            Self::Preset(_) => check_range(name, self.highest(f64::MAX), range),
        }
    }

    /// No sample exceeds this, when the quantity's own limit is `limit`.
    pub(crate) fn highest(self, limit: f64) -> f64 {
        limit.min(match self {
            Self::Constant(max) | Self::Uniform { max, .. } => max,
            Self::Normal { mean, sd } => mean + CUT * sd,
            Self::LogNormal { median, sigma } => median * (CUT * sigma).exp(),
            Self::Preset(Preset::Imo) => {
                IMO_PASSENGERS.iter().map(|kind| kind.1).fold(0.0, f64::max) * (1.0 + IMO_SPREAD)
            }
        })
    }

    pub(crate) fn sample(self, random: &mut Xoshiro256PlusPlus, [low, high]: [f64; 2]) -> f64 {
        let mut cut_normal = |shape: &dyn Fn(f64) -> f64| loop {
            let [u, v]: [f64; 2] = random.random();
            let deviation = (-2.0 * (1.0 - u).ln()).sqrt() * (TAU * v).cos();
            if deviation.abs() <= CUT && (low..=high).contains(&shape(deviation)) {
                break shape(deviation);
            }
        };
        match self {
            Self::Constant(value) => value,
            Self::Normal { mean, sd } => cut_normal(&|deviation| mean + sd * deviation),
            Self::LogNormal { median, sigma } => {
                cut_normal(&|deviation| median * (sigma * deviation).exp())
            }
            Self::Uniform { min, max } => min + (max - min) * random.random::<f64>(),
            Self::Preset(Preset::Imo) => {
                let means =
                    IMO_PASSENGERS.iter().flat_map(|&(share, mean)| (0..share).map(move |_| mean));
                let mean = means
                    .clone()
                    .nth(random.random_range(0..100))
                    .expect("the shares add up to 100");
                mean * (1.0 + random.random_range(-IMO_SPREAD..IMO_SPREAD))
            }
        }
    }
}

/// Where a group starts.
#[derive(Debug, Clone)]
pub enum Placement {
    /// At random, clear of walls, exits and other people.
    Random {
        /// How many people.
        count: usize,
        /// Where; `None` is anywhere in the plan.
        area: Option<Area>,
    },
    /// One person at each position.
    At(Vec<Point>),
    /// One after another, at random in an area. Whoever finds no room waits outside the plan.
    Source {
        /// How many people.
        count: usize,
        /// Where.
        area: Area,
        /// When the first is due, in seconds.
        start: f64,
        /// People per second.
        rate: f64,
    },
}

/// Which exit people head for.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum ExitChoice {
    /// The one with the shortest way.
    #[default]
    Nearest,
    /// The one that promises the earliest departure, given the queues. It is reconsidered on the way.
    Quickest,
    /// The one with this name.
    Named(String),
}

/// People who are alike.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Group {
    /// Where they start.
    pub placement: Placement,
    /// In m/s, from 0.1 to 4, or to the social force model's `max_speed`.
    pub desired_speed: Distribution,
    /// In metres.
    pub radius: Distribution,
    /// How long they stand before setting off, in seconds.
    pub pre_movement: Distribution,
    /// Where they leave.
    pub exit: ExitChoice,
    /// The names of the waypoints that they visit first, in order.
    pub via: Vec<String>,
}

impl Group {
    /// A group with the default radius and desired speed, who set off at once for the nearest exit.
    pub fn new(placement: Placement) -> Self {
        Self {
            placement,
            desired_speed: Distribution::Constant(Person::DESIRED_SPEED.into()),
            radius: Distribution::Constant(Person::RADIUS.into()),
            pre_movement: Distribution::Constant(0.0),
            exit: ExitChoice::Nearest,
            via: Vec::new(),
        }
    }

    /// How many people it has.
    pub fn count(&self) -> usize {
        match &self.placement {
            Placement::Random { count, .. } | Placement::Source { count, .. } => *count,
            Placement::At(positions) => positions.len(),
        }
    }
}
