//! One routing field, by the fast marching method.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use geo::{Coord, Line};
use rstar::RTree;

use super::terrain::{OUTSIDE, TIGHT, Terrain};
use super::tiles::SQUARE;
use crate::Point;
use crate::error::{Error, Result};
use crate::gpu::params::{GUIDE_UNIT, Guide, MARK_LANDING, MARK_NOOK};
use crate::plan::{Target, grown, length};

/// The cost factor of the exits that a route must not end in.
const DETOUR: f32 = 20.0;
/// A cut-off place of at most this many squares, a square metre, is a nook and not a room.
const NOOK: usize = 64;
/// Added to the distance of those who wait for a door, so that any open way is shorter.
const BEHIND_A_DOOR: f32 = 10_000.0;
/// The cost of changing floors, in metres. It tells the two directions of a landing apart.
const CHANGE_OF_FLOOR: f32 = 0.01;
/// The directions of `Tiles::neighbours`.
const WAYS: [[f32; 2]; 4] = [[-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0]];
const NO_WAY: Guide = Guide { distance: f32::INFINITY, x: 0, y: 0, pace: 0, mark: 0 };

/// Where a field leads.
pub(crate) struct Destination<'a> {
    pub(crate) targets: &'a [Target],
    pub(crate) avoid: Vec<&'a Target>,
}

/// Fills in the guide of each square. Where shut doors cut a place off, people follow `hope`, the
/// field and terrain with those doors open, as far as the door.
pub(crate) fn field(
    terrain: &Terrain,
    destination: &Destination,
    hope: Option<(&[Guide], &Terrain)>,
    guides: &mut [Guide],
) -> Result<()> {
    guides.fill(NO_WAY);
    let mut march = March {
        terrain,
        cost: terrain.cost.clone(),
        done: vec![false; guides.len()],
        front: BinaryHeap::new(),
        guides,
    };
    for exit in &destination.avoid {
        let squares = terrain.tiles.squares_in(exit.region.area.bounds);
        let inside = |&square: &usize| exit.region.contains(terrain.tiles.centre(square).into());
        squares.filter(inside).for_each(|square| march.cost[square] *= DETOUR);
    }
    destination.targets.iter().try_for_each(|target| march.seed(target))?;
    march.run();
    march.mark_nooks();
    march.extend();
    for (square, guide) in guides.iter_mut().enumerate() {
        guide.pace = terrain.pace[square];
        if let Some((hopes, open)) = hope.filter(|_| guide.distance.is_infinite()) {
            *guide = Guide { distance: hopes[square].distance + BEHIND_A_DOOR, ..hopes[square] };
            if terrain.cost[square] == TIGHT && open.cost[square] > TIGHT {
                guide.pace = 0;
            }
        }
    }
    // No one direction suits both sides of a door. Walking along it, people are pushed clear of it
    // on their own side.
    for (&square, &Coord { x, y }) in &terrain.astride {
        let Guide { x, y, .. } = towards([x as f32, y as f32], 0.0);
        guides[square] = Guide { x, y, pace: terrain.pace[square], ..guides[square] };
    }
    Ok(())
}

fn towards([x, y]: [f32; 2], distance: f32) -> Guide {
    let scale = GUIDE_UNIT / (x * x + y * y).sqrt().max(f32::MIN_POSITIVE.sqrt());
    let whole = |part: f32| (part * scale + 0.5_f32.copysign(part)) as i8;
    Guide { distance, x: whole(x), y: whole(y), ..NO_WAY }
}

struct March<'a> {
    terrain: &'a Terrain<'a>,
    cost: Vec<f32>,
    guides: &'a mut [Guide],
    /// Whose guide is final.
    done: Vec<bool>,
    /// A distance's bits, then its square.
    front: BinaryHeap<Reverse<u64>>,
}

impl March<'_> {
    /// Points the squares in and around a target at it.
    ///
    /// The shortest way may graze a door's frame, where people would be turned back for ever. So
    /// squares aim at the nearest *gate* that they see: a square of the target with room for a body.
    fn seed(&mut self, target: &Target) -> Result<()> {
        let (terrain, tiles) = (self.terrain, self.terrain.tiles);
        let core = target.core.as_ref().ok_or_else(|| Error::TooThin(target.name.clone()))?;
        let reach = terrain.radius + SQUARE;
        let (mut seeds, mut gates) = (Vec::new(), Vec::new());
        for square in tiles.squares_in(grown(target.region.area.bounds, reach)) {
            let (centre, cost) = (tiles.centre(square), self.cost[square]);
            let offset = target.region.nearest_point(centre) - centre;
            let distance = length(offset);
            if distance > reach || distance as f32 >= self.guides[square].distance {
                continue;
            }
            // Stopping short of the target lets it lie against a wall.
            let way = Line::new(centre, centre + offset * 0.99);
            let on_the_edge = cost <= OUTSIDE && distance < SQUARE;
            if distance == 0.0 || on_the_edge || cost >= TIGHT && terrain.is_in_sight(way) {
                seeds.push((square, offset));
            }
            if distance == 0.0 && terrain.is_roomy(square) {
                gates.push(Point::from(centre));
            }
        }
        let gates = RTree::bulk_load(gates);
        for (square, offset) in seeds {
            let (centre, distance) = (tiles.centre(square), length(offset));
            let gate = || {
                let near = gates.nearest_neighbor_iter(centre.into()).map(|&gate| gate.into());
                near.take_while(|&gate| length(gate - centre) <= 2.0 * reach)
                    .find(|&gate| terrain.is_clear(Line::new(centre, gate), 0.0))
            };
            let Coord { x, y } = match (!terrain.is_roomy(square)).then(gate).flatten() {
                Some(gate) => gate - centre,
                None if distance < SQUARE => core.nearest_point(centre) - centre,
                None => offset,
            };
            self.guides[square] = towards([x as f32, y as f32], distance as f32);
            self.done[square] = true;
            if self.cost[square] > TIGHT {
                self.push(square);
            }
        }
        Ok(())
    }

    fn push(&mut self, square: usize) {
        let bits = self.guides[square].distance.to_bits();
        self.front.push(Reverse(u64::from(bits) << 32 | square as u64));
    }

    fn run(&mut self) {
        let terrain = self.terrain;
        while let Some(Reverse(key)) = self.front.pop() {
            let (square, distance) = (key as u32 as usize, f32::from_bits((key >> 32) as u32));
            if distance > self.guides[square].distance {
                continue;
            }
            self.done[square] = true;
            for next in terrain.tiles.neighbours(square).into_iter().flatten() {
                if !self.done[next] && self.cost[next] > TIGHT {
                    self.offer(next, self.solve(next));
                }
            }
            for &beyond in terrain.landings.get(&square).into_iter().flatten() {
                if !self.done[beyond] {
                    let distance = distance + CHANGE_OF_FLOOR;
                    self.offer(beyond, Guide { distance, mark: MARK_LANDING, ..NO_WAY });
                }
            }
        }
    }

    fn offer(&mut self, square: usize, guide: Guide) {
        if guide.distance < self.guides[square].distance {
            self.guides[square] = guide;
            self.push(square);
        }
    }

    /// Solves `|∇distance| = cost` from the neighbours that are done.
    fn solve(&self, square: usize) -> Guide {
        let neighbours = self.terrain.tiles.neighbours(square);
        let known = |way: usize| {
            let known =
                neighbours[way].filter(|&other| self.done[other] && self.cost[other] > TIGHT);
            known.map_or(f32::INFINITY, |other| self.guides[other].distance)
        };
        // An array's `map` is not inlined here.
        let (west, east, south, north) = (known(0), known(1), known(2), known(3));
        let (along_x, along_y) = (west.min(east), south.min(north));
        let (step, gap) = (self.cost[square] * SQUARE as f32, (along_x - along_y).abs());
        let rise =
            if gap >= step { step } else { (gap + (2.0 * step * step - gap * gap).sqrt()) / 2.0 };
        let lowest = along_x.min(along_y);
        let slope = |lower: f32, back: bool| {
            (rise - (lower - lowest)).max(0.0) * if back { -1.0 } else { 1.0 }
        };
        towards([slope(along_x, west < east), slope(along_y, south < north)], lowest + rise)
    }

    fn mark_nooks(&mut self) {
        let mut place = Vec::new();
        for first in 0..self.guides.len() {
            if self.done[first] || self.cost[first] <= TIGHT {
                continue;
            }
            self.done[first] = true;
            place.clear();
            place.push(first);
            let mut visited = 0;
            while let Some(&square) = place.get(visited) {
                for next in self.terrain.tiles.neighbours(square).into_iter().flatten() {
                    if self.cost[next] > TIGHT && !std::mem::replace(&mut self.done[next], true) {
                        place.push(next);
                    }
                }
                visited += 1;
            }
            if place.len() <= NOOK {
                place.iter().for_each(|&square| self.guides[square].mark = MARK_NOOK);
            }
        }
    }

    /// Leads from where no body fits to the nearest square where one does.
    fn extend(&mut self) {
        let tiles = self.terrain.tiles;
        let mut queue: VecDeque<usize> =
            (0..self.guides.len()).filter(|&square| self.cost[square] > TIGHT).collect();
        while let Some(square) = queue.pop_front() {
            let from = self.guides[square];
            for (next, [x, y]) in tiles.neighbours(square).into_iter().zip(WAYS) {
                let Some(next) = next.filter(|&next| !self.done[next]) else { continue };
                self.done[next] = true;
                // Going on as well as back keeps somebody who is pressed to a wall moving.
                let onwards = [from.x, from.y].map(|part| f32::from(part) / GUIDE_UNIT * 0.7);
                let guide =
                    towards([onwards[0] - x, onwards[1] - y], from.distance + SQUARE as f32);
                self.guides[next] = Guide { mark: from.mark & MARK_NOOK, ..guide };
                if self.cost[next] == TIGHT && !self.terrain.astride.contains_key(&next) {
                    queue.push_back(next);
                }
            }
        }
    }
}
