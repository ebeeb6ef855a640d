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
    /// An exit lies outside the plan.
    #[error("exit `{0}` does not overlap the walkable area")]
    ExitOutside(String),
    /// A counting line has no length, or lies outside the plan.
    #[error("line `{0}` does not run through the walkable area")]
    LineOutside(String),
    /// One group could not be placed. `number` counts from 1.
    #[error("group {number}")]
    Group { number: usize, source: Box<Error> },
    /// One person is invalid. `index` counts from 0.
    #[error("the person at index {index}")]
    Person { index: usize, source: Box<Error> },
    /// A group's area is too small.
    #[error("{count} people do not fit at random into its {area:.1} m² of walkable area")]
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
    /// People would have to walk round a corner to see an exit.
    #[error("people walk only to an exit in sight, and there is none for {0}")]
    NoExitInSight(Places),
    /// People have stopped getting closer to their exits.
    #[error(
        "stalled at {time:.0} s: {} left, but {idle:.0} s brought no progress for {stuck}", outcome.exited()
    )]
    Stalled { time: f64, idle: f64, stuck: Places, outcome: Box<Outcome> },
    /// The GPU failed, or has too little memory.
    #[error(transparent)]
    Device(#[from] gpu_core::Error),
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
    Structure(&'static str),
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
#[derive(Debug, Clone, PartialEq)]
pub struct Places(pub Vec<Point>);

impl fmt::Display for Places {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 5;
        let count = self.0.len();
        write!(f, "{count} {} at", if count == 1 { "person" } else { "people" })?;
        for (index, [x, y]) in self.0.iter().take(SHOWN).enumerate() {
            write!(f, "{} ({x:.2}, {y:.2})", if index == 0 { "" } else { "," })?;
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
