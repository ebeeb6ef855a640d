//! Cell gradients and their limiters. `gradient.cu` explains the ghost points.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{
    Lanes, TILES_PER_TASK, Tiles, boundary_step, gather, halves, host, in_run, narrow, shares,
    span, splat,
};
use crate::gpu::params::{
    BoundaryFace, FACE_QUANTITIES, LIMITER_BARTH_JESPERSEN, SINGULAR_EPSILONS, Symmetric, Tile,
};
use crate::operator::{Pass, Workspace};
use crate::plan::Uploader;
use crate::vector::{Ring, Vector};
use crate::{Gradient, Real, Result};

#[derive(Clone, Copy)]
struct Sample<R> {
    centre: Vector,
    value: R,
}

/// Cramer's rule: the solution times the determinant, the determinant, and the cube of the trace.
#[inline(always)]
fn cramer<T: Ring>([x, y, z]: [Vector<T>; 3], Vector(right): Vector<T>) -> (Vector<T>, T, T) {
    let (yz, trace) = (y.cross(z), x.0[0] + y.0[1] + z.0[2]);
    (
        yz * right[0] + z.cross(x) * right[1] + x.cross(y) * right[2],
        x.dot(yz),
        trace * trace * trace,
    )
}

/// A determinant counts as zero below this times the cube of the trace.
#[inline(always)]
fn singular<R: Real>() -> R {
    R::EPSILON * R::from_f64(f64::from(SINGULAR_EPSILONS) / 27.0)
}

#[inline(always)]
fn larger<R: Real>(a: R, b: R) -> R {
    if a > b { a } else { b }
}

enum Face<'a> {
    Internal { face: usize, enters: bool },
    Boundary(&'a BoundaryFace),
}

struct Stencils<'a, R> {
    pass: &'a Pass<'a, R>,
    mesh: &'a Tiles<'a, R>,
    tile: &'a Tile,
    samples: &'a [Sample<R>],
    /// Those of the cells and the halo; empty if they are all the same.
    diffusivities: &'a [R],
}

impl<R: Real> Stencils<'_, R> {
    /// The vector and the change in value from `cell` to `point`.
    #[inline(always)]
    fn towards(&self, cell: usize, point: usize) -> (Vector<R>, R) {
        let (own, other) = (&self.samples[cell], &self.samples[point]);
        (narrow(other.centre - own.centre), other.value - own.value)
    }

    /// A face's `q` and `w`. The odd cell that falls back on Green-Gauss is not worth their table.
    #[inline(always)]
    fn record(&self, face: usize) -> (Vector<R>, R) {
        let (Pass { plan, mesh, .. }, table) = (self.pass, self.mesh.faces);
        let [x, y, z, w] = match table.is_empty() {
            true => plan.spans.record(mesh, plan.face_sides[face]).map(R::from_f64),
            false => [0, 1, 2, 3].map(|i| table[in_run(FACE_QUANTITIES, face, i)]),
        };
        (Vector([x, y, z]), w)
    }

    /// Like [`Self::towards`], with the part of the way that lies in another material stretched.
    fn refracted(&self, cell: usize, point: usize, slot: usize) -> (Vector<R>, R) {
        let (d, jump) = self.towards(cell, point);
        let (own, one) = (self.diffusivities[cell], R::from_f64(1.0));
        let Some(&other) = self.diffusivities.get(point).filter(|&&other| other != own) else {
            return (d, jump);
        };
        let (q, w) = self.record(self.tile.first_face as usize + slot / 2);
        let w = R::from_f64(Into::<f64>::into(w).clamp(0.0, 1.0));
        let share = other / (other + own);
        let depth = if slot % 2 == 1 { one - w } else { w } * q.dot(d) / q.dot(q);
        (d * share + q * ((one - share - share) * depth), jump * share)
    }

    /// The gradients of the cells from `first` on, and for each a number that is positive if its
    /// matrix is regular.
    #[inline(always)]
    fn least_squares<S: Simd>(
        &self,
        simd: S,
        unspanned: &Symmetric<R>,
        first: usize,
    ) -> (Vector<Lanes<R, S>>, Lanes<R, S>) {
        let (zero, one) = (splat::<R, S>(simd, 0.0), splat::<R, S>(simd, 1.0));
        let Symmetric { xx, xy, xz, yy, yz, zz } = *unspanned;
        let [mut xx, mut xy, mut xz, mut yy, mut yz, mut zz] =
            gather(simd, |_| [xx, xy, xz, yy, yz, zz]);
        let mut right = Vector([zero; 3]);
        let last = self.tile.cells as usize - 1;
        let rows = span(self.tile.first_row, self.tile.rows);
        for (row, slots) in self.mesh.neighbours[rows.clone()].iter().zip(&self.mesh.slots[rows]) {
            for half in 0..2 {
                let [x, y, z, jump] = gather(
                    simd,
                    #[inline(always)]
                    |lane| {
                        let cell = last.min(first + lane);
                        let point = halves(row[cell])[half];
                        let (Vector([x, y, z]), jump) = match self.diffusivities.is_empty() {
                            true => self.towards(cell, point),
                            false => self.refracted(cell, point, halves(slots[cell])[half]),
                        };
                        [x, y, z, jump]
                    },
                );
                let d = Vector([x, y, z]);
                // Padding points at the cell itself.
                let scaled = d * d.dot(d).simd_gt(zero).select(one / d.dot(d), zero);
                let Vector([sx, sy, sz]) = scaled;
                (xx, xy, xz) = (xx + sx * x, xy + sx * y, xz + sx * z);
                (yy, yz, zz) = (yy + sy * y, yz + sy * z, zz + sz * z);
                right = right + scaled * jump;
            }
        }
        let rows = [Vector([xx, xy, xz]), Vector([xy, yy, yz]), Vector([xz, yz, zz])];
        let (scaled, determinant, cube) = cramer(rows, right);
        (scaled * (one / determinant), determinant - cube * singular::<R>())
    }

    /// Calls `visit` with the point beyond each face of `cell`.
    #[inline(always)]
    fn for_each_face(&self, cell: usize, mut visit: impl FnMut(usize, Face)) {
        let Self { mesh, tile, .. } = self;
        for row in span(tile.first_row, tile.rows) {
            let points = halves(mesh.neighbours[row][cell]);
            for (point, slot) in points.into_iter().zip(halves(mesh.slots[row][cell])) {
                if slot / 2 < tile.faces as usize {
                    let face = tile.first_face as usize + slot / 2;
                    visit(point, Face::Internal { face, enters: slot % 2 == 1 });
                } else if point != cell {
                    let index = tile.first_boundary as usize + slot / 2 - tile.faces as usize;
                    visit(point, Face::Boundary(&mesh.boundary[index]));
                }
            }
        }
    }

    fn green_gauss(&self, cell: usize) -> Vector<R> {
        let (zero, one) = (R::default(), R::from_f64(1.0));
        let per_volume = one / self.mesh.volumes[self.tile.first_cell as usize + cell];
        let mut rows = [[one, zero, zero], [zero, one, zero], [zero, zero, one]].map(Vector);
        let mut right = Vector([zero; 3]);
        self.for_each_face(cell, |point, face| {
            let (d, jump) = self.towards(cell, point);
            match face {
                Face::Internal { face, enters } => {
                    let (q, w) = self.record(face);
                    let share = if enters { w } else { one - w };
                    right = right + q * (q.dot(d) * per_volume) * (share * jump);
                }
                Face::Boundary(face) => {
                    let area = narrow(Vector(face.area)) * per_volume;
                    let rest = narrow(Vector(face.offset)) - d;
                    rows = [0, 1, 2].map(|i| rows[i] - rest * area.0[i]);
                    right = right + area * jump;
                }
            }
        });
        let (scaled, determinant, cube) = cramer(rows, right);
        let regular = determinant > singular::<R>() * larger(cube, -cube);
        if regular { scaled * (one / determinant) } else { right }
    }

    #[inline(always)]
    fn limit(&self, cell: usize, gradient: Vector<R>, (limiter, smoothing): (u32, f64)) -> R {
        let [mut above, mut below, mut rise, mut fall] = [R::default(); 4];
        self.for_each_face(
            cell,
            #[inline(always)]
            |point, face| {
                let (d, jump) = self.towards(cell, point);
                let change = match face {
                    Face::Internal { face, enters } => {
                        let entry = |i| self.mesh.offsets[in_run(3, face, i)];
                        let offset = Vector([entry(0), entry(1), entry(2)]);
                        gradient.dot(offset + d * R::from(enters))
                    }
                    Face::Boundary(face) => {
                        let along = gradient.dot(narrow(Vector(face.tangent)));
                        (rise, fall) = (larger(along, rise), larger(-along, fall));
                        gradient.dot(narrow(Vector(face.offset)))
                    }
                };
                (above, below) = (larger(jump, above), larger(-jump, below));
                (rise, fall) = (larger(change, rise), larger(-change, fall));
            },
        );
        // The share of a reconstructed change to keep, given the room to the neighbours' extreme.
        let allowed = |room: R, change: R| {
            let (room, change): (f64, f64) = (room.into(), change.into());
            if room >= 2.0 * change {
                1.0
            } else if limiter == LIMITER_BARTH_JESPERSEN {
                room / change
            } else {
                let [a, b, e] = [room, change, smoothing].map(|x| x / change.max(smoothing));
                (a * a + e * e + 2.0 * a * b) / (a * a + e * e + a * b + 2.0 * b * b)
            }
        };
        R::from_f64(allowed(above, rise).min(allowed(below, fall)).min(1.0))
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, slopes: &mut [[R; 4]], limits: &mut [R]) {
        let (scheme, lanes) = (self.pass.inputs.scheme, Lanes::<R, S>::LEN);
        for (first, slopes) in (0..).step_by(lanes).zip(slopes.chunks_mut(lanes)) {
            let fitted = match scheme.gradient {
                Gradient::LeastSquares => {
                    Some(self.least_squares(simd, &self.pass.plan.unspanned, first))
                }
                Gradient::GreenGauss => None,
            };
            for (lane, slope) in slopes.iter_mut().enumerate() {
                let Vector([x, y, z]) = match &fitted {
                    Some((Vector([x, y, z]), regular)) if regular[lane] > R::default() => {
                        Vector([x[lane], y[lane], z[lane]])
                    }
                    _ => self.green_gauss(first + lane),
                };
                *slope = [x, y, z, self.samples[first + lane].value];
            }
        }
        for (cell, (limit, &[x, y, z, _])) in limits.iter_mut().zip(&*slopes).enumerate() {
            *limit = self.limit(cell, Vector([x, y, z]), scheme.convection.limiter());
        }
    }
}

pub(crate) fn run<R: Real>(pass: &Pass<R>, work: &mut Workspace<R>, limited: bool) -> Result<()> {
    let by_cell = host(pass.inputs.cell_diffusivity.as_ref())?;
    let upload = &mut Uploader::new(&pass.plan.backend);
    if by_cell.is_some() || pass.inputs.scheme.gradient == Gradient::GreenGauss {
        pass.plan.need_faces(pass.mesh, upload)?;
    }
    if limited && work.limits.is_some() {
        pass.plan.need_offsets(pass.mesh, upload)?;
    }
    let (mesh, values) = (Tiles::new(pass.plan, pass.laws.host()?)?, pass.values.host()?);
    let slopes = work.slopes.host_mut()?.as_chunks_mut().0;
    let limits =
        work.limits.as_mut().filter(|_| limited).map(|limits| limits.host_mut()).transpose()?;
    let limits = shares(pass.plan, pass.inputs.components, limits.unwrap_or_default());
    let tasks: Vec<_> = shares(pass.plan, pass.inputs.components, slopes).zip(limits).collect();

    let level = Level::new();
    tasks.into_par_iter().with_min_len(TILES_PER_TASK).for_each_init(
        <(Vec<Sample<R>>, Vec<R>)>::default,
        |(samples, diffusivities), ((tile, component, slopes), (_, _, limits))| {
            diffusivities.clear();
            if let Some(by_cell) = by_cell {
                diffusivities.extend(mesh.points(tile, component).map(|(_, cell)| by_cell[cell]));
            }
            if diffusivities.iter().all(|&other| other == diffusivities[0]) {
                diffusivities.clear();
            }
            samples.clear();
            samples.extend(mesh.points(tile, component).map(|(point, cell)| Sample {
                centre: Vector(mesh.centres[point]),
                value: values[cell],
            }));
            for (face, law) in mesh.boundary(tile, component) {
                let Sample { centre, value } = samples[face.cell as usize];
                let reach = Vector(face.offset) - Vector(face.tangent) * (1.0 - law.pull);
                let value = value + boundary_step(law, value);
                samples.push(Sample { centre: centre + reach, value });
            }
            let stencils = Stencils { pass, mesh: &mesh, tile, samples, diffusivities };
            dispatch!(level, simd => stencils.fill(simd, slopes, limits));
        },
    );
    Ok(())
}
