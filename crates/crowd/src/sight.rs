//! Which exit a person can see, and which point of it to walk towards.

use std::f64::consts::TAU;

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
/// How much further, in metres, people walk into an exit to keep clear of corners on the way.
const WIDE_BONUS: f64 = 2.0;
/// The distance between aiming points along an exit's outline, in metres.
const SPACING: f64 = 0.25;
/// Larger exits spread about this many aiming points over their outline.
const MAX_AIMS: f64 = 400.0;
/// How far away, in metres, somebody who has lost sight of their exit looks for a view of it.
const SEARCH_DISTANCES: [f64; 10] = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0];
const SEARCH_DIRECTIONS: u32 = 32;

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// How good a straight way is for a body of some radius.
#[derive(Clone, Copy)]
pub(crate) enum Way {
    /// The body touches no corner.
    Wide(f64),
    /// The body may have to step round corners, but fits through every gap.
    Passable(f64),
    /// No wall crosses it.
    Visible,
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

    /// The point to head for in the nearest exit in sight. An exit that is seen only through a gap
    /// narrower than the body is the last resort.
    pub(crate) fn aim(&self, from: Point, radius: f64) -> Option<Point> {
        let mut exits: Vec<_> = (self.exits.iter())
            .map(|(exit, aims)| {
                let (low, high) = (exit.area.bounds.min(), exit.area.bounds.max());
                let nearest = [from[0].clamp(low.x, high.x), from[1].clamp(low.y, high.y)];
                (distance(from, nearest), exit, aims)
            })
            .collect();
        exits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        [Way::Passable(radius), Way::Visible].into_iter().find_map(|way| {
            let (mut best, mut limit) = (None, f64::INFINITY);
            for &(least, exit, aims) in &exits {
                if least >= limit {
                    break;
                }
                let aim = self.best_of(aims.iter().chain(&head_on(exit, from)), from, way, radius);
                if let Some(to) = aim.filter(|&to| distance(from, to) < limit) {
                    (best, limit) = (Some(to), distance(from, to));
                }
            }
            best
        })
    }

    /// The nearest of `aims` with such a way to it, or one a little further with a wide way.
    fn best_of<'b>(
        &self,
        aims: impl Iterator<Item = &'b Aim>,
        from: Point,
        way: Way,
        radius: f64,
    ) -> Option<Point> {
        let mut ranked: Vec<_> =
            aims.map(|aim| (distance(from, aim.point) + aim.handicap, aim.point)).collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut screen = None;
        let first = ranked.iter().position(|&(_, to)| self.is(way, from, to, &mut screen))?;
        let mut close =
            ranked[first..].iter().take_while(|aim| aim.0 <= ranked[first].0 + WIDE_BONUS);
        let wide = close.find(|&&(_, to)| self.is(Way::Wide(radius), from, to, &mut screen));
        Some(wide.unwrap_or(&ranked[first]).1)
    }

    /// A point near `from` and in sight of it, from which `aim` is in sight.
    pub(crate) fn round_corner(&self, from: Point, aim: Point, radius: f64) -> Option<Point> {
        let around = (0..SEARCH_DIRECTIONS).flat_map(|turn| {
            let (y, x) = (TAU * f64::from(turn) / f64::from(SEARCH_DIRECTIONS)).sin_cos();
            SEARCH_DISTANCES.map(|far| Coord::from(from) + Coord { x, y } * far)
        });
        let mut options: Vec<_> = (around.map(Point::from))
            .map(|via| (distance(from, via) + distance(via, aim), via))
            .collect();
        options.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut near_screen, mut far_screen) = (None, None);
        [Way::Wide(radius), Way::Passable(radius)].into_iter().find_map(|onward| {
            options.iter().map(|option| option.1).find(|&via| {
                self.is(onward, via, aim, &mut far_screen)
                    && self.is(Way::Passable(radius), from, via, &mut near_screen)
                    && self.floor.holds(via, radius)
            })
        })
    }

    /// Whether the straight way from `from` to `to` is of this kind.
    ///
    /// `screen` remembers the wall that was last in the way, which usually is again.
    pub(crate) fn is(&self, kind: Way, from: Point, to: Point, screen: &mut Option<Line>) -> bool {
        let way = Line::new(from, to);
        let radius = match kind {
            Way::Wide(radius) | Way::Passable(radius) => radius,
            Way::Visible => 0.0,
        };
        let is_grazed = |corner: Coord| {
            let from_ends = distance(corner.into(), from).min(distance(corner.into(), to));
            Euclidean.distance(corner, &way) < radius && from_ends > radius
        };
        let pinches = |corner: Coord| {
            let walls = self.floor.outline_along(Line::new(corner, corner), 2.0 * radius);
            walls.filter_map(|&wall| nearest_point(wall, corner.into())).any(|opposite| {
                distance(corner.into(), opposite) < 2.0 * radius
                    && Line::new(corner, opposite.into()).intersects(&way)
            })
        };
        let blocks = |wall: &Line| {
            wall.intersects(&way)
                || is_grazed(wall.start) && (matches!(kind, Way::Wide(_)) || pinches(wall.start))
        };
        if screen.as_ref().is_some_and(blocks) {
            return false;
        }
        *screen = self.floor.outline_along(way, radius + TOUCH).copied().find(blocks);
        screen.is_none()
    }
}

/// The point straight beyond the nearest one of the exit, if the exit is deep enough there.
fn head_on(exit: &Region, from: Point) -> Option<Aim> {
    let nearest = nearest_point(exit.nearest_edge(from)?, from)?;
    let stretch = 1.0 + DEPTH / distance(from, nearest);
    let point = [0, 1].map(|axis| from[axis] + (nearest[axis] - from[axis]) * stretch);
    exit.holds(point, 0.9 * DEPTH).then_some(Aim { point, handicap: 0.0 })
}

fn nearest_point(line: Line, from: Point) -> Option<Point> {
    match line.closest_point(&from.into()) {
        Closest::Intersection(point) | Closest::SinglePoint(point) => Some(point.into()),
        Closest::Indeterminate => None,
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
