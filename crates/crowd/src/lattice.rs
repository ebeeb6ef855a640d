//! Fixed-point positions and the cells that index them.
//!
//! Integers give the same resolution everywhere in a plan, exact differences between neighbours,
//! and an exact answer to which side of a wall somebody is on.

use std::ops::{Add, Mul, Sub};

use geo::Rect;

use crate::Point;
use crate::gpu::params::{CellMap, GONE, Spot, Vector};

/// Room around the plan, in metres, so that no search leaves the lattice.
const MARGIN: f64 = 16.0;
/// Units per metre are at most two to this power.
const MAX_BITS: u32 = 20;
/// With fewer cells, two rows of one search could share cells.
const MIN_CELLS: usize = 4096;

/// The conversion between a plan's coordinates and the lattice.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lattice {
    origin: Point,
    bits: u32,
    /// The far corner.
    limit: Spot,
}

impl Lattice {
    /// The finest lattice whose coordinates fit an `i32`.
    pub(crate) fn around(bounds: Rect) -> Self {
        let origin = [bounds.min().x.floor() - MARGIN, bounds.min().y.floor() - MARGIN];
        let far = [bounds.max().x + MARGIN, bounds.max().y + MARGIN];
        let extent = (far[0] - origin[0]).max(far[1] - origin[1]);
        let bits = (30 - (extent as u32 + 1).ilog2()).min(MAX_BITS);
        let lattice = Self { origin, bits, limit: Spot { x: 0, y: 0 } };
        Self { limit: lattice.spot(far), ..lattice }
    }

    /// Units per metre.
    pub(crate) fn scale(&self) -> f64 {
        f64::from(1 << self.bits)
    }

    /// Lattice coordinates before rounding, for points that may be far outside.
    pub(crate) fn units(&self, point: Point) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.origin[axis]) * self.scale())
    }

    pub(crate) fn spot(&self, point: impl Into<Point>) -> Spot {
        let [x, y] = self.units(point.into()).map(|value| (value + 0.5) as i32);
        Spot { x, y }
    }

    pub(crate) fn point(&self, spot: Spot) -> Point {
        let metres = |units: i32| f64::from(units) / self.scale();
        [self.origin[0] + metres(spot.x), self.origin[1] + metres(spot.y)]
    }

    /// Cells of `2^width` by `2^height` metres, and how many there are.
    ///
    /// If the plan needs more than about `budget`, its rows overlap in the table, so that memory
    /// follows the contents and not the bounding box. Distant places then share a cell, and are
    /// told apart by their distance.
    pub(crate) fn cells(&self, [width, height]: [i32; 2], budget: usize) -> (CellMap, usize) {
        let column_shift = self.bits.saturating_add_signed(width);
        let row_shift = self.bits.saturating_add_signed(height);
        let columns = (self.limit.x >> column_shift) as usize + 1;
        let rows = (self.limit.y >> row_shift) as usize + 1;
        let size = budget.max(MIN_CELLS).next_power_of_two();
        if rows * columns <= size + columns {
            let map = CellMap { row_shift, column_shift, stride: columns as u32, mask: u32::MAX };
            return (map, rows * columns);
        }
        // The golden ratio keeps neighbouring rows furthest apart.
        let stride = (size as f64 * 0.618_033_988_75) as u32 | 1;
        (CellMap { row_shift, column_shift, stride, mask: size as u32 - 1 }, size + columns)
    }
}

impl CellMap {
    #[inline(always)]
    pub(crate) fn row_start(&self, row: i32) -> usize {
        ((row as u32).wrapping_mul(self.stride) & self.mask) as usize
    }

    #[inline(always)]
    pub(crate) fn cell(&self, at: Spot) -> usize {
        self.row_start(at.y >> self.row_shift) + (at.x >> self.column_shift) as usize
    }
}

/// Positive when `p` is to the left of the line from `a` to `b`.
#[inline(always)]
pub(crate) fn side(a: Spot, b: Spot, p: Spot) -> i64 {
    i64::from(b.x - a.x) * i64::from(p.y - a.y) - i64::from(b.y - a.y) * i64::from(p.x - a.x)
}

impl Spot {
    pub(crate) const GONE: Self = Self { x: GONE, y: GONE };

    #[inline(always)]
    pub(crate) fn is_gone(self) -> bool {
        self.x == GONE
    }
}

impl Vector {
    /// About the angle in quarter turns, from 0 to 4. Opposite vectors differ by exactly 2.
    #[inline(always)]
    pub(crate) fn quarter_turns(self) -> f32 {
        let rise = self.y / (self.x.abs() + self.y.abs());
        if self.x < 0.0 { 3.0 - rise } else { 1.0 + rise }
    }

    pub(crate) const ZERO: Self = Self { x: 0.0, y: 0.0 };

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub(crate) fn capped(self, limit: f32) -> Self {
        let squared = self.dot(self);
        if squared > limit * limit { self * (limit / squared.sqrt()) } else { self }
    }
}

impl Sub for Spot {
    type Output = Vector;

    #[inline(always)]
    fn sub(self, from: Self) -> Vector {
        Vector { x: (self.x - from.x) as f32, y: (self.y - from.y) as f32 }
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
