//! What can go wrong.

use std::fmt;

use crate::{Outcome, Point};

/// The result of this crate's operations.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a simulation could not be set up or finished.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The geometry is not a valid area.
    #[error(transparent)]
    Area(#[from] AreaError),
    /// A parameter is out of range, or not a number.
    #[error("{name} is {value}, but must be between {min} and {max}")]
    OutOfRange { name: &'static str, value: f64, min: f64, max: f64 },
    /// An input is larger than is supported.
    #[error("{what} is {size}, over the limit of {limit}")]
    TooLarge { what: &'static str, size: u64, limit: u64 },
    /// The plan is too wide to be in metres.
    #[error("the plan is {extent:.0} across, over the limit of {limit} m; is it in metres?")]
    TooWide { extent: f64, limit: f64 },
    /// The plan is too small to be in metres.
    #[error("the plan covers only {size:.1e} m²; is it in metres, and not in degrees?")]
    TooSmall { size: f64 },
    /// Two exits, or two lines, share a name.
    #[error("the name `{0}` is used twice")]
    DuplicateName(String),
    /// An exit, a line or the like lies outside the plan.
    #[error("{what} `{name}` does not overlap the walkable area")]
    OffPlan { what: &'static str, name: String },
    /// A name refers to nothing.
    #[error("there is no {what} named `{name}`")]
    Unknown { what: &'static str, name: String },
    /// An exit or a waypoint is too thin to aim at.
    #[error(
        "`{0}` is too thin to aim at; make it 0.2 m or more each way, into the wall if need be"
    )]
    TooThin(String),
    /// People would have left before a door could stop them, or a line count them.
    #[error("{what} `{name}` is in exit `{exit}`, where people have already left; put it {} cm or more before the exit", crate::plan::EXIT_GAP * 100.0)]
    InExit { what: &'static str, name: String, exit: String },
    /// The exits are far larger than any real one.
    #[error("the smallest exit covers {size:.0} m²; is the plan in metres?")]
    HugeExits { size: f64 },
    /// Doors, zones, stairs and waypoints act through routes.
    #[error("a plan with doors, zones, stairs or waypoints needs an `Evacuation`")]
    NeedsEvacuation,
    /// One group could not be placed. `number` counts from 1.
    #[error("group {number}")]
    Group { number: usize, source: Box<Error> },
    /// The people of one seed could not be placed.
    #[error("with seed {seed}")]
    Seed { seed: u64, source: Box<Error> },
    /// One person is invalid. `index` counts from 0.
    #[error("the person at index {index}")]
    Person { index: usize, source: Box<Error> },
    /// A group's area is too small.
    #[error(
        "{count} people do not fit at random into its {area:.1} m² of walkable area outside exits"
    )]
    NoRoom { count: usize, area: f64 },
    /// People start outside the plan or on a wall.
    #[error("outside the walkable area or on a wall: {0}")]
    Outside(Places),
    /// People start on top of each other.
    #[error("starting on top of somebody else: {0}")]
    Stacked(Places),
    /// An evacuation needs somewhere to go.
    #[error("the plan has no exit")]
    NoExits,
    /// Walls, shut doors or gaps narrower than a body are in the way.
    #[error("no open way wide enough for a body leads to {target} for {from}")]
    Unreachable { target: String, from: Places },
    /// People have stopped getting closer to their exits.
    #[error("stalled at {:.0} s: {} left, but a minute brought no progress for {}", .0.end_time, .0.exited(), .0.stuck)]
    Stalled(Box<Outcome>),
    /// The observer ended the run. The outcome holds what had happened by then.
    #[error("interrupted at {:.1} s, when {} had left", .0.end_time, .0.exited())]
    Interrupted(Box<Outcome>),
    /// The GPU failed, or has too little memory.
    #[error(transparent)]
    Backend(#[from] gpu_core::Error),
}

/// Why WKT text is not a valid area.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum AreaError {
    /// A fault at a known place in the text.
    #[error("WKT line {line}, column {column}: {cause}")]
    Syntax { line: usize, column: usize, cause: &'static str },
    /// A fault in the structure of the text.
    #[error("not a WKT POLYGON, MULTIPOLYGON or GEOMETRYCOLLECTION: {0}")]
    Structure(String),
    /// Points and lines enclose nothing.
    #[error("the geometry holds points or lines; draw a wall as a hole in a polygon")]
    NotPolygon,
    /// There is no polygon.
    #[error("the geometry is empty")]
    Empty,
    /// A polygon is not valid.
    #[error("invalid polygon at ({}, {}): {cause}", at[0], at[1])]
    Invalid { at: Point, cause: &'static str },
}

/// Where the people stand that an error is about. Its text names the first few.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Places {
    /// In the coordinates of each one's floor.
    pub points: Vec<Point>,
    /// The floor of each; empty if the plan has only one.
    pub floors: Vec<String>,
}

impl fmt::Display for Places {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 5;
        let count = self.points.len();
        write!(f, "{count} {} at", if count == 1 { "person" } else { "people" })?;
        for (index, [x, y]) in self.points.iter().take(SHOWN).enumerate() {
            write!(f, "{} ({x:.2}, {y:.2})", if index == 0 { "" } else { "," })?;
            if let Some(floor) = self.floors.get(index) {
                write!(f, " on `{floor}`")?;
            }
        }
        if count > SHOWN {
            write!(f, " and {} more", count - SHOWN)?;
        }
        Ok(())
    }
}

pub(crate) fn check_range(name: &'static str, value: f64, [min, max]: [f64; 2]) -> Result<()> {
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(Error::OutOfRange { name, value, min, max })
    }
}

pub(crate) fn check_size(what: &'static str, size: usize, limit: usize) -> Result<()> {
    if size <= limit {
        Ok(())
    } else {
        Err(Error::TooLarge { what, size: size as u64, limit: limit as u64 })
    }
}
