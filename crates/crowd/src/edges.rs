//! Walls, exit outlines and counting lines on the lattice, listed by the cells they can act on.

use geo::line_intersection::{LineIntersection, line_intersection};
use geo::{BoundingRect, Buffer, Coord, Intersects, Line, LineString, LinesIter, MultiPolygon};
use rayon::prelude::*;

use crate::gpu::params::{
    CellMap, EDGE_EXIT, EDGE_LINE, EDGE_OPEN, EDGE_SILL, EDGE_WALL, Edge, Spot,
};
use crate::lattice::{Lattice, side};
use crate::plan::{TOUCH, length};
use crate::{Area, Plan};

/// A wall this close to an exit, in metres, is part of it.
const DOOR_DEPTH: f64 = 0.01;
/// A shorter piece, in metres, is a wall that merely touches the exit.
const MIN_DOOR_WIDTH: f64 = 0.05;

/// In lattice units: enough to give a direction, and under a millimetre.
const JAMB_DEPTH: f32 = 100.0;

/// For each square metre, the edges within reach of it.
#[derive(Clone)]
pub(crate) struct EdgeIndex {
    pub(crate) edges: Vec<Edge>,
    pub(crate) map: CellMap,
    /// Cell `c` has the edges `lists[starts[c]..starts[c + 1]]`.
    pub(crate) starts: Vec<u32>,
    pub(crate) lists: Vec<u32>,
}

impl EdgeIndex {
    /// `reach` is in metres. The table may take about `spare_cells` more cells than it needs.
    pub(crate) fn new(plan: &Plan, lattice: &Lattice, reach: f64, spare_cells: usize) -> Self {
        let edges = edges_of(plan, lattice);
        let scale = lattice.scale();
        let covers: Vec<_> =
            edges.par_iter().map(|edge| cover([edge.a, edge.b], scale, reach)).collect();
        let entries: usize = covers.iter().map(Vec::len).sum();
        let (map, cells) = lattice.cells([0, 0], 4 * entries + spare_cells);

        let mut pairs = Vec::with_capacity(entries);
        for (index, cover) in covers.into_iter().enumerate() {
            pairs.extend(cover.into_iter().map(|spot| (map.cell(spot) as u32, index as u32)));
        }
        pairs.par_sort_unstable();
        pairs.dedup();
        let mut starts = vec![0; cells + 1];
        pairs.iter().for_each(|&(cell, _)| starts[cell as usize + 1] += 1);
        (0..cells).for_each(|cell| starts[cell + 1] += starts[cell]);
        Self { edges, map, starts, lists: pairs.into_iter().map(|(_, index)| index).collect() }
    }

    /// A copy of an index whose doors are all open, in which those marked are shut.
    pub(crate) fn with_doors(&self, shut: &[bool]) -> Self {
        let mut index = self.clone();
        for edge in &mut index.edges {
            if edge.kind == EDGE_OPEN && shut[edge.owner as usize] {
                edge.kind = EDGE_WALL;
            }
        }
        index
    }

    /// The edges that can act on somebody at `at`.
    #[inline(always)]
    pub(crate) fn near(&self, at: Spot) -> impl Iterator<Item = &Edge> {
        let cell = self.map.cell(at);
        let list = &self.lists[self.starts[cell] as usize..self.starts[cell + 1] as usize];
        list.iter().map(|&index| &self.edges[index as usize])
    }
}

/// A spot in each square metre that comes within `reach` of a segment along both axes.
pub(crate) fn cover([a, b]: [Spot; 2], scale: f64, reach: f64) -> Vec<Spot> {
    let metres = |spot: Spot| Coord { x: f64::from(spot.x), y: f64::from(spot.y) } / scale;
    let (a, b) = (metres(a), metres(b));
    let span = |u: f64, v: f64| (u.min(v) - reach) as i32..=(u.max(v) + reach) as i32;
    let mut spots = Vec::new();
    for row in span(a.y, b.y) {
        let x_at = |y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
        let (low, high) = (f64::from(row) - reach, f64::from(row + 1) + reach);
        let columns = if a.y == b.y { span(a.x, b.x) } else { span(x_at(low), x_at(high)) };
        spots
            .extend(columns.map(|column| Spot { x: column * scale as i32, y: row * scale as i32 }));
    }
    spots
}

fn edges_of(plan: &Plan, lattice: &Lattice) -> Vec<Edge> {
    let exits = plan.exits.iter().map(|exit| &exit.region.area);
    let doorways: Vec<Doorway> = (exits.clone().enumerate())
        .filter_map(|(owner, exit)| {
            Some(Doorway { owner, exit, area: Area::new(&exit.polygons.buffer(DOOR_DEPTH))? })
        })
        .collect();
    let mut edges = Vec::new();
    for ring in rings(&plan.walkable().polygons) {
        let mut walls: Vec<Edge> = (ring.lines())
            .flat_map(|wall| split_at_doors(wall, &doorways))
            .filter_map(|(piece, exit)| {
                edge(lattice, piece, exit.map_or(EDGE_WALL, |_| EDGE_SILL), exit.unwrap_or(0))
            })
            .collect();
        for index in 0..walls.len() {
            let previous = walls[(index + walls.len() - 1) % walls.len()];
            let wall = &mut walls[index];
            if side(previous.a, wall.a, wall.b) < 0 {
                wall.before = previous.b - previous.a;
            }
            if previous.kind != wall.kind {
                edges.push(jamb(previous, *wall));
            }
        }
        edges.append(&mut walls);
    }
    for (owner, exit) in exits.enumerate() {
        let outline = exit.polygons.lines_iter().map(|line| Line::new(line.end, line.start));
        edges.extend(outline.filter_map(|line| edge(lattice, line, EDGE_EXIT, owner)));
    }
    for (owner, counting) in plan.lines.iter().enumerate() {
        edges.extend(edge(lattice, counting.line, EDGE_LINE, owner));
    }
    for (owner, door) in plan.doors.iter().enumerate() {
        let faces = [door.line, Line::new(door.line.end, door.line.start)];
        edges.extend(faces.into_iter().filter_map(|face| edge(lattice, face, EDGE_OPEN, owner)));
    }
    edges
}

/// A post where a wall and a sill meet. It repels those before the sill as a door's frame would, so
/// that an exit drawn flat on a wall is no wider than a door. Its face is hidden in the wall.
fn jamb(first: Edge, second: Edge) -> Edge {
    let (at, is_start) = (second.a, second.kind == EDGE_SILL);
    let sill = if is_start { second } else { first };
    let along = sill.b - sill.a;
    let depth = along * (JAMB_DEPTH / along.dot(along).sqrt());
    let b = Spot { x: at.x + depth.y as i32, y: at.y - depth.x as i32 };
    Edge {
        a: at,
        b,
        before: if is_start { along } else { along * -1.0 },
        kind: EDGE_WALL,
        owner: 0,
    }
}

fn rings(polygons: &MultiPolygon) -> impl Iterator<Item = &LineString> {
    polygons.iter().flat_map(|part| std::iter::once(part.exterior()).chain(part.interiors()))
}

/// `None` if the line has no length on the lattice.
fn edge(lattice: &Lattice, line: Line, kind: u32, owner: usize) -> Option<Edge> {
    let (a, b) = (lattice.spot(line.start), lattice.spot(line.end));
    let along = b - a;
    let edge = Edge { a, b, before: along, kind, owner: owner as u32 };
    (along.dot(along) > 0.0).then_some(edge)
}

/// An exit, and the area within `DOOR_DEPTH` of it.
struct Doorway<'a> {
    owner: usize,
    exit: &'a Area,
    area: Area,
}

impl Doorway<'_> {
    /// Whether the middle of `wall` faces the exit. The far side of a slit does not.
    fn has_sill(&self, wall: Line) -> bool {
        let (middle, along) = ((wall.start + wall.end) / 2.0, wall.delta());
        let inwards = Coord { x: -along.y, y: along.x } / length(along);
        let probe = Line::new(middle + inwards * TOUCH, middle + inwards * 2.0 * DOOR_DEPTH);
        self.area.polygons.intersects(&middle) && self.exit.polygons.intersects(&probe)
    }
}

/// Cuts a wall into pieces, and gives the exit of each that lies in a doorway.
fn split_at_doors(wall: Line, doorways: &[Doorway]) -> Vec<(Line, Option<usize>)> {
    let bounds = wall.bounding_rect();
    let near = || doorways.iter().filter(|doorway| doorway.area.bounds.intersects(&bounds));
    let mut cuts = vec![wall.start, wall.end];
    for outline in near().flat_map(|doorway| doorway.area.polygons.lines_iter()) {
        if let Some(LineIntersection::SinglePoint { intersection, .. }) =
            line_intersection(wall, outline)
        {
            cuts.push(intersection);
        }
    }
    let distance = |&point: &Coord| length(point - wall.start);
    cuts.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let piece = |ends: &[Coord]| {
        let piece = Line::new(ends[0], ends[1]);
        let wide = cuts.len() == 2 || distance(&ends[1]) - distance(&ends[0]) > MIN_DOOR_WIDTH;
        let doorway = near().find(|doorway| wide && doorway.has_sill(piece));
        (piece, doorway.map(|doorway| doorway.owner))
    };
    cuts.windows(2).map(piece).collect()
}
