//! What shapes routes: waypoints, doors, speed zones and stairs.

use geo::{BooleanOps, Buffer, Distance, Euclidean, Intersects, Line, LinesIter, MultiLineString};

use super::{EXIT_GAP, Floor, Plan, Region, TOUCH, grown};
use crate::error::{Error, Result, check_range, check_size};
use crate::{Area, Point};

/// Of waypoints, doors, zones or stairs.
const MAX_FEATURES: usize = 1_000;
/// Walking towards a point this deep in a target, from anywhere in a routing square, enters it.
const CORE_DEPTH: f64 = 0.09;

/// An exit or a waypoint.
pub(crate) struct Target {
    pub(crate) name: String,
    /// The walkable part.
    pub(crate) region: Region,
    /// What people aim at; `None` if the area is too thin to have a core.
    pub(crate) core: Option<Region>,
}

impl Target {
    pub(crate) fn new(plan: &Plan, what: &'static str, name: &str, area: &Area) -> Result<Self> {
        let region = plan.part(what, name, area)?;
        let core = Area::new(&area.polygons.buffer(-CORE_DEPTH)).map(Region::new);
        Ok(Self { name: name.to_owned(), region, core })
    }
}

/// When a door lets people through. A shut door is a wall.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Door {
    /// Whether it is shut at the start.
    pub shut: bool,
    /// The times at which it changes from open to shut or back, in seconds.
    pub changes: Vec<f64>,
}

pub(crate) struct DoorLine {
    name: String,
    pub(crate) line: Line,
    pub(crate) schedule: Door,
}

pub(crate) struct Zone {
    pub(crate) region: Region,
    pub(crate) speed_factor: f64,
}

/// One direction of a stair.
pub(crate) struct Stair {
    pub(crate) landing: Region,
    /// From the landing to the same place on the next floor, along x, in whole metres.
    pub(crate) shift: f64,
}

impl Plan {
    /// The latest time of anything scheduled, in seconds: a day.
    pub const MAX_TIME: f64 = 86_400.0;

    /// Adds an area that groups can be sent through.
    pub fn add_waypoint(&mut self, name: &str, area: &Area) -> Result<()> {
        check_size("the number of waypoints", self.waypoints.len() + 1, MAX_FEATURES)?;
        if self.waypoints.iter().any(|waypoint| waypoint.name == name) {
            return Err(Error::DuplicateName(name.to_owned()));
        }
        self.waypoints.push(Target::new(self, "waypoint", name, area)?);
        Ok(())
    }

    /// Adds a door, which should reach from wall to wall.
    pub fn add_door(&mut self, name: &str, from: Point, to: Point, schedule: Door) -> Result<()> {
        check_size("the number of doors", self.doors.len() + 1, MAX_FEATURES)?;
        check_size("the number of a door's changes", schedule.changes.len(), MAX_FEATURES)?;
        if self.doors.iter().any(|door| door.name == name) {
            return Err(Error::DuplicateName(name.to_owned()));
        }
        for &time in &schedule.changes {
            check_range("a door's time", time, [0.0, Self::MAX_TIME])?;
        }
        let line = self.segment("door", name, from, to)?;
        self.doors.push(DoorLine { name: name.to_owned(), line, schedule });
        Ok(())
    }

    /// Slows people to `speed_factor` times their desired speed. Of overlapping zones the slowest counts.
    pub fn add_zone(&mut self, name: &str, area: &Area, speed_factor: f64) -> Result<()> {
        check_size("the number of zones", self.zones.len() + 1, MAX_FEATURES)?;
        check_range("speed_factor", speed_factor, [0.05, 1.0])?;
        self.zones.push(Zone { region: self.part("zone", name, area)?, speed_factor });
        Ok(())
    }

    /// Joins two floors: people on either go on at the same place on the other, when it is free.
    ///
    /// `landing` is the end of the stair, in the floors' own coordinates, and is walkable on both.
    /// The flight itself is part of floor `from`; slow people on it with [`Plan::add_zone`].
    pub fn add_stair(&mut self, name: &str, from: &str, to: &str, landing: &Area) -> Result<()> {
        check_size("the number of stairs", self.stairs.len() / 2 + 1, MAX_FEATURES)?;
        let (from, to) = (self.floor(from)?, self.floor(to)?);
        if from.name() == to.name() {
            return Err(Error::DuplicateName(to.name().to_owned()));
        }
        let way = |from: &Floor, to: &Floor| -> Result<Stair> {
            let landing = self.part("the landing of stair", name, &from.area(landing))?;
            Ok(Stair { landing, shift: to.shift - from.shift })
        };
        let ways = [way(from, to)?, way(to, from)?];
        self.stairs.extend(ways);
        Ok(())
    }

    /// The ends of each door.
    pub fn door_ends(&self) -> impl Iterator<Item = [Point; 2]> {
        self.doors.iter().map(|door| [door.line.start.into(), door.line.end.into()])
    }

    /// The landings of the stairs, on both floors of each.
    pub fn landings(&self) -> impl Iterator<Item = &Area> {
        self.stairs.iter().map(|stair| &stair.landing.area)
    }

    /// Fails for a door that shuts and touches an exit, and for a line that lies within one.
    pub(crate) fn check_before_exits(&self) -> Result<()> {
        for exit in &self.exits {
            let (area, region) = (&exit.region.area, &exit.region);
            let refuse = |what, name: &String| {
                Err(Error::InExit { what, name: name.clone(), exit: exit.name.clone() })
            };
            let is_near = |line: &Line| grown(area.bounds, EXIT_GAP).intersects(line);
            for DoorLine { name, line, schedule } in
                self.doors.iter().filter(|door| is_near(&door.line))
            {
                let shuts = schedule.shut || !schedule.changes.is_empty();
                if shuts && Euclidean.distance(line, &area.polygons) < EXIT_GAP - TOUCH {
                    return refuse("door", name);
                }
            }
            for counting in self.lines.iter().filter(|counting| is_near(&counting.line)) {
                let whole = MultiLineString(vec![counting.line.into()]);
                let walkable = self.walkable().polygons.clip(&whole, false);
                let is_within = |part: Line| {
                    region.holds(((part.start + part.end) / 2.0).into(), TOUCH)
                        && [part.start, part.end].iter().all(|&end| region.touches(end.into()))
                };
                if !walkable.0.is_empty() && walkable.lines_iter().all(is_within) {
                    return refuse("line", &counting.name);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn needs_routes(&self) -> bool {
        self.waypoints.len() + self.doors.len() + self.zones.len() + self.stairs.len() > 0
    }
}
