//! The distorted unit cubes, and the equation on them. The peer uses this file too.

use std::f64::consts::TAU;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

/// Boxes along each edge, for about 4.1 million cells.
pub(crate) const HEX_BOXES: usize = 160;
pub(crate) const TET_BOXES: usize = 88;
pub(crate) const DIFFUSIVITY: f64 = 0.01;

pub(crate) fn velocity([x, y, _]: [f64; 3]) -> [f64; 3] {
    [0.5 - y, x - 0.5, 0.3]
}

/// A field with many extrema.
pub(crate) fn wave(&[x, y, z]: &[f64; 3]) -> f64 {
    (23.0 * x + y).sin() * (17.0 * y - 29.0 * z).cos()
}

/// Moves a node of the unit cube along (1, 1, 1).
pub(crate) fn distort(point: [f64; 3]) -> [f64; 3] {
    let shift = 0.05 * point.iter().map(|x| (TAU * x).sin()).product::<f64>();
    point.map(|x| x + shift)
}

pub(crate) fn shuffle<T>(cells: &mut [T]) {
    cells.shuffle(&mut SmallRng::seed_from_u64(1));
}
