//! The floor plan: where people can walk, where they leave, and where they are counted.

mod features;
mod floors;

pub use features::Door;
pub(crate) use features::{DoorLine, Stair, Target, Zone};
pub use floors::Floor;
use geo::indexed::IntervalTreeMultiPolygon;
use geo::{
    BooleanOps, Contains, Coord, Intersects, Line, LineString, LinesIter, MultiLineString, Rect,
};
use rstar::{AABB, RTree, SelectionFunction};

use crate::area::MAX_COORDINATE;
use crate::error::{Error, Result, check_range, check_size};
use crate::gpu::params::LOG_LINES;
use crate::lattice::Lattice;
use crate::{Area, Point};

/// In metres. Positions keep a resolution of 8 µm up to this width.
const MAX_EXTENT: f64 = 16_000.0;
/// In square metres.
const MIN_SIZE: f64 = 0.1;
/// Of all walls, exit outlines and lines together, in metres.
const MAX_LENGTH: usize = 2_000_000;
const MAX_EXITS: usize = 1_000;
const MAX_LINES: usize = 1_000;
/// Closer than this, in metres, a point is on an edge. It exceeds the lattice's rounding.
pub(crate) const TOUCH: f64 = 5e-5;
/// How far a door that shuts must be from an exit, in metres.
pub(crate) const EXIT_GAP: f64 = 0.02;

/// A walkable area, with exits and counting lines. Its boundary is the walls.
pub struct Plan {
    pub(crate) floor: Region,
    /// Empty for a plan of one unnamed floor.
    floors: Vec<Floor>,
    pub(crate) exits: Vec<Target>,
    pub(crate) waypoints: Vec<Target>,
    pub(crate) doors: Vec<DoorLine>,
    pub(crate) zones: Vec<Zone>,
    pub(crate) stairs: Vec<Stair>,
    pub(crate) lines: Vec<CountingLine>,
    length: f64,
}

pub(crate) struct CountingLine {
    pub(crate) name: String,
    pub(crate) line: Line,
}

impl Plan {
    /// A plan without exits or lines. It may be 16 km across, in any metric coordinates.
    pub fn new(walkable: Area) -> Result<Self> {
        let extent = walkable.bounds.width().max(walkable.bounds.height());
        if extent > MAX_EXTENT {
            return Err(Error::TooWide { extent, limit: MAX_EXTENT });
        }
        if walkable.size() < MIN_SIZE {
            return Err(Error::TooSmall { size: walkable.size() });
        }
        let length = add_length(0.0, walkable.polygons.lines_iter())?;
        Ok(Self {
            floor: Region::new(walkable),
            floors: Vec::new(),
            exits: Vec::new(),
            waypoints: Vec::new(),
            doors: Vec::new(),
            zones: Vec::new(),
            stairs: Vec::new(),
            lines: Vec::new(),
            length,
        })
    }

    /// Adds an exit. People have left once their centre enters it.
    pub fn add_exit(&mut self, name: &str, area: &Area) -> Result<()> {
        check_size("the number of exits", self.exits.len() + 1, MAX_EXITS)?;
        if self.exit_names().any(|taken| taken == name) {
            return Err(Error::DuplicateName(name.to_owned()));
        }
        let exit = Target::new(self, "exit", name, area)?;
        self.length = add_length(self.length, exit.region.area.polygons.lines_iter())?;
        self.exits.push(exit);
        Ok(())
    }

    /// Adds a line that counts each person once, when they first cross it in either direction.
    pub fn add_line(&mut self, name: &str, from: Point, to: Point) -> Result<()> {
        check_size("the number of lines", self.lines.len() + 1, MAX_LINES)?;
        if self.lines.iter().any(|line| line.name == name) {
            return Err(Error::DuplicateName(name.to_owned()));
        }
        let line = self.segment("line", name, from, to)?;
        self.lines.push(CountingLine { name: name.to_owned(), line });
        Ok(())
    }

    fn segment(&mut self, what: &'static str, name: &str, from: Point, to: Point) -> Result<Line> {
        for value in [from, to].into_iter().flatten() {
            check_range("a line's coordinate", value, [-MAX_COORDINATE, MAX_COORDINATE])?;
        }
        let line = clip(Line::new(from, to), self.walkable().bounds)
            .filter(|line| line.start != line.end && line.intersects(&self.walkable().polygons))
            .ok_or_else(|| Error::OffPlan { what, name: name.to_owned() })?;
        self.length = add_length(self.length, [line])?;
        Ok(line)
    }

    /// The walkable part of `area`.
    fn part(&self, what: &'static str, name: &str, area: &Area) -> Result<Region> {
        Area::new(&area.polygons.intersection(&self.walkable().polygons))
            .filter(|inside| inside.size() > 1e-3)
            .map(Region::new)
            .ok_or_else(|| Error::OffPlan { what, name: name.to_owned() })
    }

    pub(crate) fn lattice(&self) -> Lattice {
        Lattice::around(self.walkable().bounds)
    }

    pub(crate) fn log_columns(&self) -> usize {
        LOG_LINES as usize + self.lines.len()
    }

    /// The outlines of the exits, in the order they were added.
    pub fn exit_areas(&self) -> impl Iterator<Item = &Area> {
        self.exits.iter().map(|exit| &exit.region.area)
    }

    /// The ends of each counting line.
    pub fn line_ends(&self) -> impl Iterator<Item = [Point; 2]> {
        self.lines.iter().map(|counting| [counting.line.start.into(), counting.line.end.into()])
    }

    /// Where people can walk.
    pub fn walkable(&self) -> &Area {
        &self.floor.area
    }

    /// The exits' names, in the order they were added.
    pub fn exit_names(&self) -> impl Iterator<Item = &str> {
        self.exits.iter().map(|exit| exit.name.as_str())
    }

    /// The index of the first exit that `point` lies in or on.
    pub(crate) fn exit_at(&self, point: Point) -> Option<usize> {
        self.exits.iter().position(|exit| exit.region.touches(point))
    }
}

fn add_length(length: f64, lines: impl IntoIterator<Item = Line>) -> Result<f64> {
    let length = lines.into_iter().fold(length, |sum, line| sum + line.dx().hypot(line.dy()));
    check_size("the length of walls, exits and lines in metres", length as usize, MAX_LENGTH)?;
    Ok(length)
}

/// The part of `line` within a metre of `bounds`.
fn clip(line: Line, bounds: Rect) -> Option<Line> {
    let bounds = grown(bounds, 1.0);
    if bounds.intersects(&line.start) && bounds.intersects(&line.end) {
        return Some(line);
    }
    let inside = bounds.to_polygon().clip(&MultiLineString(vec![LineString::from(line)]), false);
    inside.lines_iter().next()
}

/// The point of `line` that is nearest to `point`.
pub(crate) fn foot(line: Line, point: Coord) -> Coord {
    let (along, from) = (line.delta(), point - line.start);
    let share = (along.x * from.x + along.y * from.y)
        / (along.x * along.x + along.y * along.y).max(f64::MIN_POSITIVE);
    line.start + along * share.clamp(0.0, 1.0)
}

pub(crate) fn length(offset: Coord) -> f64 {
    (offset.x * offset.x + offset.y * offset.y).sqrt()
}

pub(crate) fn grown(bounds: Rect, margin: f64) -> Rect {
    let margin = Coord { x: margin, y: margin };
    Rect::new(bounds.min() - margin, bounds.max() + margin)
}

/// An area, indexed for questions about points and lines.
pub(crate) struct Region {
    pub(crate) area: Area,
    interior: IntervalTreeMultiPolygon<f64>,
    outline: RTree<Line>,
}

impl Region {
    pub(crate) fn new(area: Area) -> Self {
        let outline = RTree::bulk_load(area.polygons.lines_iter().collect());
        Self { interior: IntervalTreeMultiPolygon::new(&area.polygons), outline, area }
    }

    /// Whether `point` is inside, and further than `clearance` from the outline.
    pub(crate) fn holds(&self, point: Point, clearance: f64) -> bool {
        self.is_around(point) && self.contains(point) && !self.is_near_outline(point, clearance)
    }

    /// Whether `point` is inside or on the outline.
    pub(crate) fn touches(&self, point: Point) -> bool {
        self.is_around(point) && (self.contains(point) || self.is_near_outline(point, TOUCH))
    }

    /// The edges of the outline that come within about `margin` of `line`.
    pub(crate) fn outline_along(&self, line: Line, margin: f64) -> impl Iterator<Item = &Line> {
        self.outline.locate_with_selection_function(Along { line, margin })
    }

    /// The edges of the outline whose boxes meet `bounds`.
    pub(crate) fn outline_in(&self, bounds: Rect) -> impl Iterator<Item = &Line> {
        self.outline.locate_in_envelope_intersecting(AABB::from_corners(
            bounds.min().into(),
            bounds.max().into(),
        ))
    }

    /// The point of the area that is nearest to `point`.
    pub(crate) fn nearest_point(&self, point: Coord) -> Coord {
        if self.contains(point.into()) {
            return point;
        }
        self.nearest_edge(point.into()).map_or(point, |edge| foot(edge, point))
    }

    /// The edge of the outline that is nearest to `point`.
    pub(crate) fn nearest_edge(&self, point: Point) -> Option<Line> {
        self.outline.nearest_neighbor(point.into()).copied()
    }

    /// False for coordinates that are not finite.
    fn is_around(&self, point: Point) -> bool {
        grown(self.area.bounds, TOUCH).intersects(&Coord::from(point))
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        self.interior.contains(&Coord::from(point))
    }

    fn is_near_outline(&self, point: Point, distance: f64) -> bool {
        self.outline.locate_within_distance(point.into(), distance * distance).next().is_some()
    }
}

/// Descends only into boxes that a line passes.
struct Along {
    line: Line,
    margin: f64,
}

impl SelectionFunction<Line> for Along {
    fn should_unpack_parent(&self, envelope: &AABB<geo::Point>) -> bool {
        let bounds = grown(Rect::new(envelope.lower(), envelope.upper()), self.margin);
        let half = (bounds.max() - bounds.min()) / 2.0;
        let along = self.line.delta() / 2.0;
        let offset = self.line.start + along - bounds.center();
        // No axis separates them: neither x, nor y, nor the line's normal.
        offset.x.abs() <= half.x + along.x.abs()
            && offset.y.abs() <= half.y + along.y.abs()
            && (offset.x * along.y - offset.y * along.x).abs()
                <= half.x * along.y.abs() + half.y * along.x.abs()
    }
}
