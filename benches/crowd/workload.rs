//! People on a jittered lattice in a square room, each with a random goal.

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// Steps before the timed ones.
pub(crate) const WARM_UP: u32 = 20;
/// Timed steps.
pub(crate) const STEPS: u32 = 99;
/// The width of a pillar, in metres.
pub(crate) const PILLAR: f64 = 0.2;

/// Name, people, people per square metre, and pillars.
pub(crate) const CASES: [(&str, usize, f64, usize); 6] = [
    ("crowd/gpu/step-10k-d3", 10_000, 3.0, 0),
    ("crowd/gpu/step-1m-d1", 1_000_000, 1.0, 0),
    ("crowd/gpu/step-1m-d3", 1_000_000, 3.0, 0),
    ("crowd/gpu/step-10m-d3", 10_000_000, 3.0, 0),
    ("crowd/gpu/step-1m-walls", 1_000_000, 3.0, 499),
    ("crowd/cpu/step-100k-d3", 100_000, 3.0, 0),
];

/// One case's input.
pub(crate) struct Workload {
    /// The room's width and height.
    pub(crate) side: f64,
    /// Each pillar's lower left corner.
    pub(crate) pillars: Vec<[f64; 2]>,
    /// Positions and goals, in shuffled order.
    pub(crate) people: Vec<[[f64; 2]; 2]>,
}

impl Workload {
    /// The same arguments give the same input.
    pub(crate) fn new(count: usize, density: f64, pillars: usize) -> Self {
        let mut random = SmallRng::seed_from_u64(1);
        let (columns, spacing) = ((count as f64).sqrt().ceil() as usize, density.sqrt().recip());
        let (side, jitter) = (columns as f64 * spacing, (spacing - 0.45) / 2.0);
        let mut person = |index: usize| {
            let site = [index % columns, index / columns].map(|k| (k as f64 + 0.5) * spacing);
            let position = site.map(|centre| centre + random.random_range(-jitter..jitter));
            [position, [(); 2].map(|()| random.random_range(0.0..side))]
        };
        let mut people: Vec<_> = (0..count).map(&mut person).collect();
        people.shuffle(&mut random);
        // Pillars stand between four lattice sites, so that nobody starts inside one.
        let gaps = rand::seq::index::sample(&mut random, (columns - 1).pow(2), pillars);
        let corner = |gap: usize| {
            [gap % (columns - 1), gap / (columns - 1)]
                .map(|k| (k + 1) as f64 * spacing - PILLAR / 2.0)
        };
        Self { side, pillars: gaps.into_iter().map(corner).collect(), people }
    }
}
