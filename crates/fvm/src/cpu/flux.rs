//! Face fluxes, and their sum over each cell.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use gpu_core::Array;
use rayon::prelude::*;

use super::{
    Lanes, TILES_PER_TASK, Tiles, boundary_step, gather, halves, host, in_run, load, narrow,
    shares, span, splat,
};
use crate::gpu::params::{BoundaryFace, BoundaryLaw, FACE_QUANTITIES, Tile};
use crate::operator::{Pass, Workspace};
use crate::plan::Uploader;
use crate::vector::Vector;
use crate::{Convection, Real, Result, Tvd};

/// A tile's staged points and its fluxes. Lists that the scheme does not use stay empty.
#[derive(Default)]
struct Scratch<R> {
    values: Vec<R>,
    slopes: Vec<(Vector, [R; 4])>,
    limits: Vec<R>,
    diffusivities: Vec<R>,
    fluxes: Vec<R>,
}

/// The difference `jump` across a face, cut down by the difference `upstream` of it: `ψ(r) jump`.
#[inline(always)]
fn limited<R: Real, S: Simd>(
    simd: S,
    tvd: Tvd,
    upstream: Lanes<R, S>,
    jump: Lanes<R, S>,
) -> Lanes<R, S> {
    let zero = splat::<R, S>(simd, 0.0);
    let (a, b) = (jump.simd_lt(zero).select(-upstream, upstream), jump.abs());
    let size = match tvd {
        Tvd::Minmod => a.min(b),
        Tvd::VanLeer => (b + b) * (a / (a + b)),
        Tvd::Superbee => (a + a).min(b).max(a.min(b + b)),
    };
    a.simd_ge(R::MIN_POSITIVE).select(size.copysign(jump), zero)
}

/// Whether a pass reads the faces' records, which hold their weights.
#[inline(always)]
fn is_weighted<R: Real>(pass: &Pass<R>) -> bool {
    pass.sloped() || pass.convection != Convection::Upwind || pass.inputs.cell_diffusivity.is_some()
}

struct Faces<'a, R> {
    pass: &'a Pass<'a, R>,
    mesh: Tiles<'a, R>,
    values: &'a [R],
    slopes: &'a [[R; 4]],
    limits: Option<&'a [R]>,
    mass: Option<&'a [R]>,
    diffusivity: &'a [R],
    cell_diffusivity: Option<&'a [R]>,
    sources: Option<&'a [R]>,
}

impl<R: Real> Faces<'_, R> {
    fn stage(&self, tile: &Tile, component: usize, scratch: &mut Scratch<R>) {
        let points = || self.mesh.points(tile, component);
        let copy = |list: &mut Vec<R>, source: Option<&[R]>| {
            list.clear();
            source.into_iter().for_each(|source| list.extend(points().map(|p| source[p.1])));
        };
        copy(&mut scratch.values, (!self.pass.sloped()).then_some(self.values));
        copy(&mut scratch.limits, self.limits);
        copy(&mut scratch.diffusivities, self.cell_diffusivity);
        scratch.slopes.clear();
        if self.pass.sloped() {
            let slope = |(point, cell): (usize, usize)| {
                (Vector(self.mesh.centres[point]), self.slopes[cell])
            };
            scratch.slopes.extend(points().map(slope));
        }
    }

    /// The fluxes through the faces from `face` on, one to a lane.
    #[inline(always)]
    fn internal<S: Simd>(
        &self,
        simd: S,
        staged: &Scratch<R>,
        component: usize,
        face: usize,
    ) -> Lanes<R, S> {
        let (zero, one) = (splat::<R, S>(simd, 0.0), splat::<R, S>(simd, 1.0));
        let ends = &self.mesh.ends[face..face + Lanes::<R, S>::LEN];
        let at_ends = |list: &[R], lane: usize| {
            let [from, to] = halves(ends[lane]);
            [list[from], list[to]]
        };
        let convection = self.pass.convection;
        let mass = if let Some(mass) = self.mass { load(simd, mass, face) } else { zero };
        let weighted = is_weighted(self.pass);
        let record = in_run(FACE_QUANTITIES, face, 0);
        let w = if weighted { load(simd, self.mesh.faces, record + 3 * super::RUN) } else { zero };
        let forward = mass.simd_ge(zero);
        let share = forward.select(one - w, w);
        let mut blend = share * R::from_f64(convection.code().1);
        if let Convection::Blend { clamped: true, .. } = convection {
            blend = blend.max(zero).min(one);
        }
        let blend = forward.select(blend, -blend);

        // The value that the mass flux carries, and `S·∇φ`.
        let (carried, normal) = if self.pass.sloped() {
            let [dx, dy, dz, ax, ay, az, first, bx, by, bz, second] = gather(
                simd,
                #[inline(always)]
                |lane| {
                    let [from, to] = halves(ends[lane]);
                    let ((start, a), (end, b)) = (&staged.slopes[from], &staged.slopes[to]);
                    let Vector([x, y, z]) = narrow(*end - *start);
                    [x, y, z, a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]]
                },
            );
            let (d, a, b) = (Vector([dx, dy, dz]), Vector([ax, ay, az]), Vector([bx, by, bz]));
            let (jump, along_first, along_second) = (second - first, a.dot(d), b.dot(d));
            // With `q = S / sqrt(S·d)`, the conductance is `q·q` and `S` is `(q·d) q`.
            let q = load_vector(simd, self.mesh.faces, record);
            let mut normal = q.dot(q) * jump;
            if self.pass.corrected {
                let along = w * along_first + (one - w) * along_second;
                let across = w * q.dot(a) + (one - w) * q.dot(b);
                normal = q.dot(q) * (jump - along) + q.dot(d) * across;
            }
            let excess = match convection {
                Convection::LinearUpwind(limiter) => {
                    let r = load_vector(simd, self.mesh.offsets, in_run(3, face, 0));
                    let [from, to] = match limiter {
                        Some(_) => gather(simd, |lane| at_ends(&staged.limits, lane)),
                        None => [one; 2],
                    };
                    forward.select(a.dot(r) * from, (b.dot(r) - along_second) * to)
                }
                Convection::Tvd(tvd) => {
                    let along = forward.select(along_first, along_second);
                    let cut = limited::<R, S>(simd, tvd, along + along - jump, jump);
                    forward.select(share, -share) * cut
                }
                _ => blend * jump,
            };
            (forward.select(first, second) + excess, normal)
        } else {
            let [first, second] = gather(simd, |lane| at_ends(&staged.values, lane));
            let (jump, conductance) = (second - first, load(simd, self.mesh.conductances, face));
            (forward.select(first, second) + blend * jump, conductance * jump)
        };

        if self.cell_diffusivity.is_none() {
            return mass * carried - normal * self.diffusivity[component];
        }
        let [first, second] = gather(simd, |lane| at_ends(&staged.diffusivities, lane));
        let w = w.max(zero).min(one);
        let mixed = w * first + (one - w) * second;
        mass * carried - normal * mixed.simd_gt(zero).select(first * (second / mixed), zero)
    }

    fn boundary(&self, staged: &Scratch<R>, face: &BoundaryFace, law: &BoundaryLaw) -> R {
        let cell = face.cell as usize;
        let value = staged.slopes.get(cell).map_or_else(|| staged.values[cell], |slope| slope.1[3]);
        let (mut inner, mut carried) = (value, value);
        if self.pass.corrected {
            let [x, y, z, _] = staged.slopes[cell].1;
            let shift = Vector([x, y, z]).dot(narrow(Vector(face.tangent)));
            inner += shift;
            if !self.pass.convection.is_upwind() {
                carried += staged.limits.get(cell).map_or(shift, |&limit| limit * shift);
            }
        }
        let [mass, conductance, target, flux] =
            [law.mass, law.conductance, law.target, law.flux].map(R::from_f64);
        mass * (carried + boundary_step(law, carried)) + conductance * (inner - target) + flux
    }

    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        simd: S,
        (tile, component, residual): (&Tile, usize, &mut [R]),
        scratch: &mut Scratch<R>,
    ) {
        let mut fluxes = std::mem::take(&mut scratch.fluxes);
        fluxes.resize(tile.faces as usize, R::default());
        let faces = (tile.first_face as usize..).step_by(Lanes::<R, S>::LEN);
        for (face, fluxes) in faces.zip(fluxes.chunks_exact_mut(Lanes::<R, S>::LEN)) {
            self.internal(simd, scratch, component, face).store_slice(fluxes);
        }
        let boundary = self.mesh.boundary(tile, component);
        fluxes.extend(boundary.map(|(face, law)| self.boundary(scratch, face, law)));
        fluxes.push(R::default());

        let first = component * self.mesh.cells + tile.first_cell as usize;
        match self.sources {
            Some(sources) => residual.iter_mut().zip(&sources[first..]).for_each(|(r, &s)| *r = -s),
            None => residual.fill(R::default()),
        }
        let signs = [1.0, -1.0].map(R::from_f64);
        for row in &self.mesh.slots[span(tile.first_row, tile.rows)] {
            for (sum, &word) in residual.iter_mut().zip(row) {
                let [a, b] = halves(word);
                *sum = *sum + fluxes[a / 2] * signs[a % 2] + fluxes[b / 2] * signs[b % 2];
            }
        }
        scratch.fluxes = fluxes;
    }
}

/// Three successive quantities of a table of runs.
#[inline(always)]
fn load_vector<R: Real, S: Simd>(simd: S, table: &[R], at: usize) -> Vector<Lanes<R, S>> {
    let run = super::RUN;
    Vector([load(simd, table, at), load(simd, table, at + run), load(simd, table, at + 2 * run)])
}

pub(crate) fn run<R: Real>(
    pass: &Pass<R>,
    work: &Workspace<R>,
    residual: &mut Array<R>,
) -> Result<()> {
    let (inputs, upload) = (pass.inputs, &mut Uploader::new(&pass.plan.backend));
    if is_weighted(pass) {
        pass.plan.need_faces(pass.mesh, upload)?;
    }
    if let Convection::LinearUpwind(_) = pass.convection {
        pass.plan.need_offsets(pass.mesh, upload)?;
    }
    let faces = Faces {
        pass,
        mesh: Tiles::new(pass.plan, pass.laws.host()?)?,
        values: pass.values.host()?,
        slopes: work.slopes.host()?.as_chunks().0,
        limits: host(work.limits.as_ref())?,
        mass: host(inputs.mass.as_ref())?,
        diffusivity: inputs.diffusivity.host()?,
        cell_diffusivity: host(inputs.cell_diffusivity.as_ref())?,
        sources: host(pass.sources)?,
    };
    let tasks: Vec<_> = shares(pass.plan, inputs.components, residual.host_mut()?).collect();
    let level = Level::new();
    let tasks = tasks.into_par_iter().with_min_len(TILES_PER_TASK);
    tasks.for_each_init(Scratch::default, |scratch, task| {
        faces.stage(task.0, task.1, scratch);
        dispatch!(level, simd => faces.fill(simd, task, scratch));
    });
    Ok(())
}
