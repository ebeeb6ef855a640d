//! Which exit a person can see, and which point of it to walk towards.

use geo::{
    Closest, ClosestPoint, Coord, Distance, Euclidean, InteriorPoint, Intersects, Line, LinesIter,
};

use crate::plan::{Region, TOUCH};
use crate::{Plan, Point};

/// How far inside an exit people aim, in metres. They slow down only closer than this to a goal.
const DEPTH: f64 = 0.35;
/// The depth of the points for those who see only the rim of an exit.
const RIM_DEPTH: f64 = 0.04;
/// A point on the rim must be this much nearer, in metres, to win over a deep one of its exit.
const RIM_HANDICAP: f64 = 1.0;
/// The distance between aiming points along an exit's outline, in metres.
const SPACING: f64 = 0.25;
/// Larger exits spread about this many aiming points over their outline.
const MAX_AIMS: f64 = 400.0;
/// How far along their line of sight somebody who was pushed off it looks for it, in metres.
const REJOIN_RANGE: f64 = 10.0;

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

struct Aim {
    point: Point,
    handicap: f64,
}

/// The points of a plan's exits that people can aim for.
pub(crate) struct Sight<'a> {
    floor: &'a Region,
    exits: Vec<(&'a Region, Vec<Aim>)>,
}

impl<'a> Sight<'a> {
    pub(crate) fn new(plan: &'a Plan) -> Self {
        let exits = plan.exits.iter().map(|exit| (&exit.region, aims(&exit.region)));
        Self { floor: &plan.floor, exits: exits.collect() }
    }

    /// The nearest aiming point in sight. Those that a body can walk straight to come first, so
    /// that an exit seen through a slit does not win over one behind a door.
    pub(crate) fn aim(&self, from: Point, radius: f64) -> Option<Point> {
        let mut exits: Vec<_> = (self.exits.iter())
            .map(|(exit, aims)| {
                let (low, high) = (exit.area.bounds.min(), exit.area.bounds.max());
                (distance(from, [from[0].clamp(low.x, high.x), from[1].clamp(low.y, high.y)]), aims)
            })
            .collect();
        exits.sort_by(|a, b| a.0.total_cmp(&b.0));
        [radius, 0.0].into_iter().find_map(|clearance| {
            let mut best: Option<(f64, Point)> = None;
            let mut screen = None;
            for &(least, aims) in &exits {
                let limit = best.map_or(f64::INFINITY, |(length, _)| length);
                if least >= limit {
                    break;
                }
                let ranked = |aim: &Aim| (distance(from, aim.point) + aim.handicap, aim.point);
                let mut aims: Vec<_> = aims.iter().map(ranked).collect();
                aims.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
                let seen =
                    aims.iter().find(|&&(_, to)| self.is_clear(from, to, clearance, &mut screen));
                best = (seen.map(|&(_, to)| (distance(from, to), to)))
                    .filter(|&(length, _)| length < limit)
                    .or(best);
            }
            Some(best?.1)
        })
    }

    /// The furthest point of an earlier line of sight that can be seen from `from`.
    pub(crate) fn rejoin(&self, from: Point, [start, end]: [Point; 2]) -> Option<Point> {
        let (line, length) = (Line::new(start, end), distance(start, end));
        let abreast = match line.closest_point(&from.into()) {
            Closest::Intersection(point) | Closest::SinglePoint(point) => point.into(),
            Closest::Indeterminate => return None,
        };
        let furthest = (distance(start, abreast) + REJOIN_RANGE).min(length);
        let mut screen = None;
        (0..=(2.0 * REJOIN_RANGE / SPACING) as u32)
            .map(|back| (furthest - f64::from(back) * SPACING).max(0.0))
            .map(|along| (line.start + line.delta() * (along / length)).into())
            .find(|&to| self.is_clear(from, to, 0.0, &mut screen))
    }

    /// Whether the straight way meets no wall and passes every corner at `clearance`.
    ///
    /// `screen` remembers the wall that was last in the way, which usually is again.
    pub(crate) fn is_clear(
        &self,
        from: Point,
        to: Point,
        clearance: f64,
        screen: &mut Option<Line>,
    ) -> bool {
        let way = Line::new(from, to);
        let blocks = |wall: &Line| {
            let gap = |point: Coord| distance(point.into(), from).min(distance(point.into(), to));
            let grazed = |corner: Coord| {
                Euclidean.distance(corner, &way) < clearance && gap(corner) > clearance
            };
            wall.intersects(&way) || grazed(wall.start)
        };
        if screen.as_ref().is_some_and(blocks) {
            return false;
        }
        *screen = self.floor.outline_along(way, clearance + TOUCH).copied().find(blocks);
        screen.is_none()
    }
}

/// Points at two depths inside the exit's outline, and one in the middle of each of its parts.
fn aims(exit: &Region) -> Vec<Aim> {
    let outline = || exit.area.polygons.lines_iter();
    let length = |edge: &Line| edge.dx().hypot(edge.dy());
    let spacing = SPACING.max(outline().map(|edge| length(&edge)).sum::<f64>() / MAX_AIMS);
    let middles = exit.area.polygons.iter().filter_map(|part| part.interior_point());
    let mut aims: Vec<_> =
        middles.map(|point| Aim { point: point.into(), handicap: 0.0 }).collect();
    // The distance along the current edge at which the next point is due.
    let mut due = spacing / 2.0;
    for edge in outline() {
        let along = edge.delta() / length(&edge);
        while due < length(&edge) {
            let inward = Coord { x: -along.y, y: along.x };
            for (depth, handicap) in [(DEPTH, 0.0), (RIM_DEPTH, RIM_HANDICAP)] {
                let point = (edge.start + along * due + inward * depth).into();
                aims.extend(exit.holds(point, 0.9 * depth).then_some(Aim { point, handicap }));
            }
            due += spacing;
        }
        due -= length(&edge);
    }
    aims
}
