//! Pairs of boundary faces that are one face of a periodic domain.

use super::{Mesh, new_epoch};
use crate::error::check_length;
use crate::vector::Vector;
use crate::{Error, Result};

/// How far partners may differ, as a share of their size.
const TOLERANCE: f64 = 1e-3;
/// And as a share of the shift between them: OpenFOAM saves six digits by default.
const ROUNDING: f64 = 1e-5;
/// Faces are searched along this direction, on which the points of a regular grid do not coincide.
const SWEEP: Vector = Vector([0.412_454_033_6, std::f64::consts::EULER_GAMMA, 0.693_147_5]);

impl Mesh {
    /// The periodic pairs of boundary faces.
    pub fn periodic(&self) -> &[[u32; 2]] {
        &self.periodic
    }

    /// Replaces the periodic pairs, which makes plans stale. Each pair then acts as one internal
    /// face for every component, and takes its mass flux and face source from its first member.
    pub fn set_periodic(&mut self, pairs: Vec<[u32; 2]>) -> Result<()> {
        let mut free = vec![true; self.boundary_faces()];
        for &face in pairs.as_flattened() {
            let face = face as usize;
            match face.checked_sub(self.internal_faces()).and_then(|place| free.get_mut(place)) {
                Some(free) if *free => *free = false,
                _ => return Err(Error::NotBoundary { face }),
            }
        }
        self.periodic = pairs;
        self.epochs.topology = new_epoch();
        Ok(())
    }

    /// Makes two patches periodic. One must be a translated copy of the other, face for face.
    pub fn join_periodic(&mut self, first: &str, second: &str) -> Result<()> {
        let (first, second) = (self.patch(first)?, self.patch(second)?);
        check_length("faces of the second periodic patch", first.len(), second.len())?;
        let centre = |face: u32| Vector(self.face_centres()[face as usize]);
        let shifts = first.iter().zip(second).map(|(&a, &b)| centre(b) - centre(a));
        let shift = shifts.sum::<Vector>() * (first.len() as f64).recip();
        let mut sorted: Vec<_> = second.iter().map(|&b| (centre(b).dot(SWEEP), b)).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut pairs = self.periodic.clone();
        for &face in first {
            let target = centre(face) + shift;
            let reach = self.reach(face, shift);
            let start = sorted.partition_point(|b| b.0 < target.dot(SWEEP) - reach);
            let near = sorted[start..].iter().take_while(|b| b.0 <= target.dot(SWEEP) + reach);
            let miss = |&b: &u32| (centre(b) - target).norm();
            let partner = near.map(|b| b.1).min_by(|a, b| miss(a).total_cmp(&miss(b)));
            let pair = [face, partner.ok_or_else(|| self.unpaired(face))?];
            self.check_translated(pair)?;
            pairs.push(pair);
        }
        self.set_periodic(pairs)
    }

    /// How far a point may lie from where `shift` puts it. Rounding in a file grows with the shift.
    fn reach(&self, face: u32, shift: Vector) -> f64 {
        (TOLERANCE * self.offset(2 * face).norm()).max(ROUNDING * shift.norm())
    }

    /// Fails unless the faces have the same corners but for one shift, and face opposite ways.
    pub(crate) fn check_translated(&self, [a, b]: [u32; 2]) -> Result<()> {
        let corners = |face: u32| {
            self.face_nodes(face as usize).iter().map(|&node| Vector(self.points()[node as usize]))
        };
        let centre = |face: u32| Vector(self.face_centres()[face as usize]);
        let (shift, area) = (centre(b) - centre(a), self.outward(2 * a));
        let reach = self.reach(a, shift);
        let copied =
            corners(a).all(|from| corners(b).any(|to| (from + shift - to).norm() <= reach));
        let opposite = (area + self.outward(2 * b)).norm() <= TOLERANCE * area.norm();
        if copied && opposite { Ok(()) } else { Err(self.unpaired(a)) }
    }

    fn unpaired(&self, face: u32) -> Error {
        Error::Periodic { face: face as usize, position: self.face_centres()[face as usize] }
    }
}
