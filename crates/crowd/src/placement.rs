//! Finds room for people.

use std::collections::HashMap;

use geo::{Area as _, LinesIter, MultiPolygon, Triangle, TriangulateEarcut};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::Point;
use crate::model::RADIUS_RANGE;

/// Random placement jams when bodies cover 55% of an area, and is slow above this.
const MAX_COVER: f64 = 0.52;

/// The bodies in each square metre: centre, radius, and what else is known of each.
pub(crate) struct Occupancy<T = ()>(HashMap<[i32; 2], Vec<(Point, f64, T)>>);

impl<T> Occupancy<T> {
    pub(crate) fn new() -> Self {
        Self(HashMap::new())
    }

    pub(crate) fn add(&mut self, centre: Point, radius: f64, tag: T) {
        self.0.entry(square(centre)).or_default().push((centre, radius, tag));
    }

    /// The tags of those whom a body would touch.
    pub(crate) fn touched(&self, [x, y]: Point, radius: f64) -> impl Iterator<Item = &T> {
        let reach = radius + RADIUS_RANGE[1];
        let (low, high) = (square([x - reach, y - reach]), square([x + reach, y + reach]));
        let squares = (low[0]..=high[0]).flat_map(move |i| (low[1]..=high[1]).map(move |j| [i, j]));
        (squares.filter_map(|key| self.0.get(&key)).flatten()).filter_map(
            move |(at, other, tag)| {
                ((at[0] - x).powi(2) + (at[1] - y).powi(2) < (radius + other).powi(2))
                    .then_some(tag)
            },
        )
    }

    pub(crate) fn is_free(&self, centre: Point, radius: f64) -> bool {
        self.touched(centre, radius).next().is_none()
    }
}

fn square(point: Point) -> [i32; 2] {
    point.map(|value| value.floor() as i32)
}

/// An area cut into triangles, to draw uniform points from.
pub(crate) struct Ground {
    /// Each triangle, with the size of all up to and including it.
    triangles: Vec<(Triangle, f64)>,
    pub(crate) size: f64,
    /// The area beyond its outline that bodies can cover while their centres are inside.
    rim: f64,
}

impl Ground {
    pub(crate) fn new(polygons: &MultiPolygon) -> Self {
        let mut size = 0.0;
        let triangles = polygons.iter().flat_map(|part| part.earcut_triangles()).map(|triangle| {
            size += triangle.unsigned_area();
            (triangle, size)
        });
        let outline: f64 = polygons.lines_iter().map(|line| line.dx().hypot(line.dy())).sum();
        Self { triangles: triangles.collect(), size, rim: outline * RADIUS_RANGE[1] + 1.0 }
    }

    /// Whether bodies that cover this many square metres could be placed at random.
    pub(crate) fn may_hold(&self, cover: f64) -> bool {
        self.size > 0.0 && cover <= MAX_COVER * (self.size + self.rim)
    }

    pub(crate) fn sample(&self, random: &mut Xoshiro256PlusPlus) -> Point {
        let [share, u, v]: [f64; 3] = random.random();
        let index = self.triangles.partition_point(|&(_, sum)| sum < share * self.size);
        let [a, b, c] = self.triangles[index].0.to_array();
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        (a + (b - a) * u + (c - a) * v).into()
    }
}
