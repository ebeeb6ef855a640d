//! Floors, which lie side by side in a plan's coordinates.

use geo::{BooleanOps, MultiPolygon, Translate};

use super::Plan;
use crate::error::{AreaError, Error, Places, Result, check_range};
use crate::{Area, Point};

/// Between floors, in metres. Nobody is felt this far away.
const GAP: f64 = 12.0;

/// One floor of a plan. It converts its own coordinates to the plan's, which all else takes.
#[derive(Debug, Clone)]
pub struct Floor {
    name: String,
    walkable: Area,
    /// Along x, in whole metres.
    pub(super) shift: f64,
}

impl Floor {
    /// The floor's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where people can walk, in the floor's own coordinates.
    pub fn walkable(&self) -> &Area {
        &self.walkable
    }

    /// A point of this floor, in the plan's coordinates. Fails if it would fall on another floor.
    pub fn point(&self, [x, y]: Point) -> Result<Point> {
        let [[west, _], [east, _]] = self.walkable.corners();
        check_range("x on this floor", x, [west - GAP / 2.0, east + GAP / 2.0])?;
        Ok([x + self.shift, y])
    }

    /// The corners of the box around the floor, in the plan's coordinates.
    pub fn corners(&self) -> [Point; 2] {
        self.walkable.corners().map(|[x, y]| [x + self.shift, y])
    }

    /// An area of this floor in the plan's coordinates, cut so that it reaches no other floor.
    pub fn area(&self, area: &Area) -> Area {
        let own = area.polygons.intersection(&super::grown(self.walkable.bounds, 1.0).to_polygon());
        let polygons = own.translate(self.shift, 0.0);
        Area::new(&polygons).unwrap_or(Area { polygons, bounds: area.bounds })
    }
}

impl Plan {
    /// A plan of several floors that share one system of coordinates. Stairs join them.
    pub fn with_floors(floors: Vec<(String, Area)>) -> Result<Self> {
        let (mut placed, mut parts) = (Vec::<Floor>::new(), Vec::new());
        for (name, walkable) in floors {
            if placed.iter().any(|floor| floor.name == name) {
                return Err(Error::DuplicateName(name));
            }
            let shift = placed.last().map_or(0.0, |last| {
                (last.shift + last.walkable.bounds.max().x + GAP - walkable.bounds.min().x).ceil()
            });
            parts.extend(walkable.polygons.translate(shift, 0.0));
            placed.push(Floor { name, walkable, shift });
        }
        let all = Area::new(&MultiPolygon(parts)).ok_or(AreaError::Empty)?;
        Ok(Self { floors: placed, ..Self::new(all)? })
    }

    /// The floors given to [`Plan::with_floors`].
    pub fn floors(&self) -> &[Floor] {
        &self.floors
    }

    /// The floor with this name.
    pub fn floor(&self, name: &str) -> Result<&Floor> {
        let found = self.floors.iter().find(|floor| floor.name == name);
        found.ok_or_else(|| Error::Unknown { what: "floor", name: name.to_owned() })
    }

    /// The index of the floor that a point of the plan is on, and its coordinates there.
    pub fn locate(&self, [x, y]: Point) -> (usize, Point) {
        let reaches = |floor: &Floor| x >= floor.shift + floor.walkable.bounds.min().x - GAP / 2.0;
        let index = self.floors.partition_point(reaches).saturating_sub(1);
        (index, [x - self.floors.get(index).map_or(0.0, |floor| floor.shift), y])
    }

    pub(crate) fn places(&self, points: Vec<Point>) -> Places {
        let (floors, points): (Vec<_>, _) = points.into_iter().map(|at| self.locate(at)).unzip();
        let name = |index: usize| Some(self.floors.get(index)?.name.clone());
        Places { points, floors: floors.into_iter().filter_map(name).collect() }
    }
}
