//! Where a body of one size fits, and how unwelcome each place is.

use std::collections::HashMap;

use geo::{BoundingRect, Coord, Intersects, Line, Rect};
use rayon::prelude::*;

use super::tiles::{SIDE, SQUARE, TILE, Tiles};
use crate::Plan;
use crate::gpu::params::FULL_PACE;
use crate::plan::{foot, grown, length};

/// Smaller bodies are routed as this wide, so that no wall passes between two squares that fit.
const MIN_RADIUS: f64 = 0.17;
/// Routes prefer this much room between a body and a wall, in metres.
const COMFORT: f64 = 0.3;
/// With this much, in metres, a body is not caught on a door's frame.
const SPARE: f64 = 0.12;
/// The extra cost of a metre walked in touch with a wall.
const DISCOMFORT: f64 = 0.3;
/// A gap may be narrower than a body by twice this, in metres.
const TOLERANCE: f64 = 0.01;
/// From a square's centre to its corner, in metres.
const HALF_DIAGONAL: f64 = SQUARE * std::f64::consts::FRAC_1_SQRT_2;

/// The `cost` of a square on the floor that is too close to a wall for a body.
pub(super) const TIGHT: f32 = 0.0;
/// The `cost` of a square whose centre is off the floor.
pub(super) const OUTSIDE: f32 = -1.0;

pub(crate) struct Terrain<'a> {
    pub(super) plan: &'a Plan,
    pub(super) tiles: &'a Tiles,
    pub(super) radius: f64,
    shut_doors: Vec<Line>,
    /// Of a metre in each square: one or more where a body fits.
    pub(super) cost: Vec<f32>,
    pub(super) pace: Vec<u8>,
    /// For a square of a landing, the same place on the floors that it joins.
    pub(super) landings: HashMap<usize, Vec<usize>>,
    /// The squares that a shut door cuts, each with the way along the door to its middle.
    pub(super) astride: HashMap<usize, Coord>,
}

impl<'a> Terrain<'a> {
    /// `shut` has an entry for each door.
    pub(crate) fn new(plan: &'a Plan, tiles: &'a Tiles, radius: f64, shut: &[bool]) -> Self {
        let shut_doors = plan.doors.iter().zip(shut).filter(|door| *door.1).map(|door| door.0.line);
        let mut terrain = Self {
            plan,
            tiles,
            radius: radius.max(MIN_RADIUS),
            shut_doors: shut_doors.collect(),
            cost: Vec::new(),
            pace: vec![FULL_PACE as u8; tiles.squares()],
            landings: HashMap::new(),
            astride: HashMap::new(),
        };
        let mut cost = vec![OUTSIDE; tiles.squares()];
        cost.par_chunks_mut(TILE).enumerate().for_each(|(tile, cost)| terrain.survey(tile, cost));
        for zone in &plan.zones {
            let pace = (zone.speed_factor * f64::from(FULL_PACE)).round() as u8;
            for square in tiles.squares_in(zone.region.area.bounds) {
                if zone.region.contains(tiles.centre(square).into()) {
                    terrain.pace[square] = terrain.pace[square].min(pace);
                }
            }
        }
        for stair in &plan.stairs {
            for square in tiles.squares_in(stair.landing.area.bounds) {
                let centre = tiles.centre(square);
                if cost[square] > TIGHT
                    && stair.landing.contains(centre.into())
                    && let Some(next) = tiles.square_of(centre + Coord { x: stair.shift, y: 0.0 })
                {
                    terrain.landings.entry(next).or_default().push(square);
                }
            }
        }
        for &door in &terrain.shut_doors {
            for square in tiles.squares_in(door.bounding_rect()) {
                let (centre, along) = (tiles.centre(square), door.delta());
                if grown(Rect::new(centre, centre), SQUARE / 2.0).intersects(&door) {
                    let is_early = length(centre - door.start) < length(centre - door.end);
                    terrain.astride.insert(square, if is_early { along } else { -along });
                }
            }
        }
        Self { cost, ..terrain }
    }

    fn survey(&self, tile: usize, costs: &mut [f32]) {
        let sight = self.radius + COMFORT;
        let bounds = grown(self.tiles.bounds(tile), sight);
        let doors = self.shut_doors.iter().filter(|door| door.bounding_rect().intersects(&bounds));
        let walls: Vec<Line> = self.plan.floor.outline_in(bounds).chain(doors).copied().collect();
        let nearest = |point: Coord| {
            let offsets = walls.iter().map(|&wall| point - foot(wall, point));
            let far = (sight * sight, Coord::zero());
            let (squared, away) = offsets.fold(far, |best, away| {
                let squared = away.x * away.x + away.y * away.y;
                if squared < best.0 { (squared, away) } else { best }
            });
            (squared.sqrt(), away)
        };
        // No wall passes between two squares if one of them is further than that from all walls.
        let mut known = [None; TILE];
        for (index, cost) in costs.iter_mut().enumerate() {
            let centre = self.tiles.centre(tile * TILE + index);
            let (clearance, away) = nearest(centre);
            let before = [(index % SIDE > 0).then(|| index - 1), index.checked_sub(SIDE)];
            let alike = before.into_iter().flatten().find_map(|other| {
                known[other].filter(|&(_, room): &(bool, f64)| room + clearance > SQUARE * 1.01)
            });
            let inside =
                alike.map_or_else(|| self.plan.floor.contains(centre.into()), |known| known.0);
            known[index] = Some((inside, clearance));
            // A body fits in a square if it does so a little further from the nearest wall.
            let fits = clearance >= self.radius
                || clearance >= self.radius - HALF_DIAGONAL
                    && nearest(centre + away * (self.radius / clearance - 1.0)).0
                        >= self.radius - TOLERANCE;
            *cost = match (inside, fits) {
                (false, _) => OUTSIDE,
                (true, false) => TIGHT,
                (true, true) => cost_with_room(clearance - self.radius),
            };
        }
    }

    /// Whether the straight way keeps `room` metres from every wall and shut door, and crosses none.
    pub(super) fn is_clear(&self, way: Line, room: f64) -> bool {
        let mut walls = self.plan.floor.outline_along(way, room).chain(&self.shut_doors);
        walls.all(|&wall| passes(way, wall, room))
    }

    /// Whether a body at the square's centre has some room to spare.
    pub(super) fn is_roomy(&self, square: usize) -> bool {
        (1.0..=cost_with_room(SPARE)).contains(&self.cost[square])
    }

    /// Whether `way` meets no wall, and leaves a body room beside each shut door.
    pub(super) fn is_in_sight(&self, way: Line) -> bool {
        self.is_clear(way, 0.0)
            && self.shut_doors.iter().all(|&door| passes(way, door, self.radius))
    }
}

/// Of a metre walked with `room` between body and wall, up to `COMFORT`.
fn cost_with_room(room: f64) -> f32 {
    (1.0 + DISCOMFORT * (1.0 - room / COMFORT).powi(2)) as f32
}

fn passes(way: Line, wall: Line, room: f64) -> bool {
    let ends = [(wall, way.start), (wall, way.end), (way, wall.start), (way, wall.end)];
    ends.iter().all(|&(line, end)| length(end - foot(line, end)) >= room) && !wall.intersects(&way)
}
