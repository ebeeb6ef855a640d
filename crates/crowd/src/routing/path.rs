//! The way between two points.

use bytemuck::Zeroable;
use geo::{Coord, Line};

use super::tiles::SQUARE;
use super::{Destination, Terrain, Tiles, field};
use crate::error::{Error, Result, check_range};
use crate::gpu::params::{GUIDE_UNIT, Guide};
use crate::model::RADIUS_RANGE;
use crate::plan::{TOUCH, Target, length};
use crate::{Area, Plan, Point};

/// Half the width of the target around the end, in metres.
const END: f64 = 0.1;
/// The field is followed until it is this close to the end, in metres.
const ARRIVED: f32 = SQUARE as f32;
/// Of pulling taut, from either end in turn. It is even, so the route ends up the right way round.
const PASSES: usize = 4;

/// A way through a plan.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The start, each turn, and the end.
    pub points: Vec<Point>,
    /// In metres.
    pub length: f64,
}

/// The way that a body of `radius` takes on one floor, with all doors open, pulled taut round corners.
pub fn route(plan: &Plan, from: Point, to: Point, radius: f64) -> Result<Route> {
    check_range("radius", radius, RADIUS_RANGE)?;
    let outside: Vec<_> =
        [from, to].into_iter().filter(|&end| !plan.floor.holds(end, TOUCH)).collect();
    if !outside.is_empty() {
        return Err(Error::Outside(plan.places(outside)));
    }
    let tiles = Tiles::new(plan)?;
    let mut terrain = Terrain::new(plan, &tiles, radius, &[]);
    terrain.landings.clear();
    let end = Area::rectangle(to.map(|part| part - END), to.map(|part| part + END))?;
    let targets = &[Target::new(plan, "the end", "", &end)?];
    let mut guides = vec![Guide::zeroed(); tiles.squares()];
    field(&terrain, &Destination { targets, avoid: Vec::new() }, None, &mut guides)?;

    let guide = |at: Coord| {
        tiles.square_of(at).map(|square| guides[square]).filter(|guide| guide.distance.is_finite())
    };
    let unreachable = || Error::Unreachable {
        target: format!("({}, {})", to[0], to[1]),
        from: plan.places(vec![from]),
    };
    let (mut at, stride) = (Coord::from(from), SQUARE / 2.0);
    let most =
        (f64::from(guide(at).ok_or_else(unreachable)?.distance) * 4.0 / stride) as usize + 64;
    let mut points = vec![at];
    while let Guide { distance: ARRIVED.., x, y, .. } =
        guide(at).filter(|_| points.len() < most).ok_or_else(unreachable)?
    {
        at = at + Coord { x: f64::from(x), y: f64::from(y) } * (stride / f64::from(GUIDE_UNIT));
        points.push(at);
    }
    points.push(to.into());
    for _ in 0..PASSES {
        points = pull_taut(&terrain, &subdivide(&points), radius);
        points.reverse();
    }
    let length = points.windows(2).map(|pair| length(pair[1] - pair[0])).sum();
    Ok(Route { points: points.into_iter().map(Into::into).collect(), length })
}

fn subdivide(points: &[Coord]) -> Vec<Coord> {
    let pieces = points.windows(2).flat_map(|pair| {
        let count = (length(pair[1] - pair[0]) / SQUARE) as u32 + 1;
        (0..count).map(move |k| pair[0] + (pair[1] - pair[0]) * (f64::from(k) / f64::from(count)))
    });
    pieces.chain(points.last().copied()).collect()
}

/// Drops each point that can be passed by in a straight line.
fn pull_taut(terrain: &Terrain, points: &[Coord], radius: f64) -> Vec<Coord> {
    let mut kept = vec![points[0]];
    for pair in points.windows(2).skip(1) {
        if !terrain.is_clear(Line::new(kept[kept.len() - 1], pair[1]), radius) {
            kept.push(pair[0]);
        }
    }
    kept.extend(points.last());
    kept
}
