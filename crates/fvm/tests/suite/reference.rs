//! The discretisation written plainly, face by face, in the mesh's own order. It shares only the
//! mesh's geometry with the library. Meshes of lower dimension must lie along the first axes.

use fvm::{Condition, Convection, Correction, Gradient, Limiter, Mesh, Scheme, Tvd};

pub(crate) type V = [f64; 3];

pub(crate) fn dot(a: V, b: V) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `a + s b`.
pub(crate) fn plus(a: V, s: f64, b: V) -> V {
    [0, 1, 2].map(|i| a[i] + s * b[i])
}

/// Gauss-Jordan elimination of the leading `n` equations.
fn solve(mut m: [V; 3], mut right: V, n: usize) -> V {
    for i in 0..n {
        for j in (0..n).filter(|&j| j != i) {
            let factor = m[j][i] / m[i][i];
            m[j] = plus(m[j], -factor, m[i]);
            right[j] -= factor * right[i];
        }
    }
    [0, 1, 2].map(|i| if i < n { right[i] / m[i][i] } else { 0.0 })
}

/// One component's problem. Vectors are by cell or by face; `conditions` by boundary face.
#[derive(Clone)]
pub(crate) struct Problem {
    pub mass: Vec<f64>,
    pub diffusivity: Vec<f64>,
    pub source: Vec<f64>,
    pub face_source: Vec<f64>,
    pub conditions: Vec<Condition>,
}

struct Face {
    p: usize,
    n: Option<usize>,
    s: V,
    d: V,
    /// From the owner's centroid to the face's.
    r: V,
    w: f64,
    mass: f64,
    /// On the boundary, `φ_b = fixed + free (φ_P + g·tangent)`.
    fixed: f64,
    free: f64,
    tangent: V,
}

fn face(mesh: &Mesh, problem: &Problem, f: usize) -> Face {
    let (p, n) = (mesh.owners()[f] as usize, mesh.neighbours().get(f).map(|&n| n as usize));
    let (s, centres) = (mesh.area_vectors()[f], mesh.cell_centres());
    let r = plus(mesh.face_centres()[f], -1.0, centres[p]);
    let d = n.map_or(r, |n| plus(centres[n], -1.0, centres[p]));
    let (mut mass, k) = (problem.mass[f], problem.diffusivity[p]);
    let condition = f.checked_sub(mesh.internal_faces()).map(|b| problem.conditions[b]);
    let (alpha, beta, gamma) = match condition {
        Some(Condition::Value(value)) => (1.0, 0.0, value),
        Some(Condition::InletOutlet(value)) if mass < 0.0 => (1.0, 0.0, value),
        Some(Condition::Gradient(slope)) => (0.0, 1.0, slope),
        Some(Condition::Flux(flux)) => (0.0, k, -flux),
        Some(Condition::Transfer { coefficient: h, ambient }) => (h, k, h * ambient),
        Some(Condition::Robin { alpha, beta, gamma }) => (alpha, beta, gamma),
        Some(Condition::Symmetry | Condition::Empty) => {
            mass = 0.0;
            (0.0, 1.0, 0.0)
        }
        Some(Condition::InletOutlet(_)) | None => (0.0, 1.0, 0.0),
    };
    let delta = dot(s, d) / dot(s, s).sqrt();
    let (fixed, free) = (gamma * delta / (alpha * delta + beta), beta / (alpha * delta + beta));
    let tangent = plus(d, -dot(s, d) / dot(s, s), s);
    Face { p, n, s, d, r, w: 1.0 - dot(s, r) / dot(s, d), mass, fixed, free, tangent }
}

fn faces(mesh: &Mesh, problem: &Problem) -> Vec<Face> {
    (0..mesh.faces()).map(|f| face(mesh, problem, f)).collect()
}

pub(crate) fn gradients(mesh: &Mesh, problem: &Problem, method: Gradient, phi: &[f64]) -> Vec<V> {
    let mut systems = vec![([[0.0; 3]; 3], [0.0; 3]); mesh.cells()];
    let mut add = |cell: usize, left: V, row: V, value: f64| {
        let (m, right) = &mut systems[cell];
        (0..3).for_each(|i| m[i] = plus(m[i], left[i], row));
        *right = plus(*right, value, left);
    };
    for Face { p, n, s, d, w, fixed, free, tangent, .. } in faces(mesh, problem) {
        let weighted = |d: V| d.map(|x| x / dot(d, d));
        match (method, n) {
            (Gradient::LeastSquares, Some(n)) => {
                // The flux is continuous, so the normal slope is inversely as the diffusivity.
                let (k, w) = (&problem.diffusivity, w.clamp(0.0, 1.0));
                for (cell, other, share) in [(p, n, w), (n, p, 1.0 - w)] {
                    let (near, far) = if k[p] == k[n] { (1.0, 1.0) } else { (k[cell], k[other]) };
                    let stretch = (near - far) * share * dot(s, d) / dot(s, s);
                    let row = plus(d.map(|x| far * x), stretch, s);
                    add(cell, weighted(row), row, far * (phi[n] - phi[p]));
                }
            }
            // `g·d = φ_b − φ_P`, with the part of `φ_b` that depends on `g` moved to the left.
            (Gradient::LeastSquares, None) => {
                let row = plus(d, -free, tangent);
                add(p, weighted(row), row, fixed + free * phi[p] - phi[p]);
            }
            (Gradient::GreenGauss, Some(n)) => {
                let value = w * phi[p] + (1.0 - w) * phi[n];
                add(p, s, [0.0; 3], value);
                add(n, s, [0.0; 3], -value);
            }
            (Gradient::GreenGauss, None) => {
                add(p, s, tangent.map(|t| -free * t), fixed + free * phi[p])
            }
        }
    }
    let solved = systems.into_iter().zip(mesh.volumes()).map(|((mut m, right), volume)| {
        if method == Gradient::GreenGauss {
            (0..3).for_each(|i| m[i][i] += volume);
        }
        solve(m, right, mesh.dimension())
    });
    solved.collect()
}

fn limits(faces: &[Face], limiter: Limiter, phi: &[f64], g: &[V]) -> Vec<f64> {
    let mut sides = Vec::new();
    for f in faces {
        sides.push((f.p, f.n.map_or(f.fixed + f.free * phi[f.p], |n| phi[n]), f.r));
        sides.push(f.n.map_or((f.p, phi[f.p], f.tangent), |n| (n, phi[f.p], plus(f.r, -1.0, f.d))));
    }
    let (mut low, mut high, mut limits) = (phi.to_vec(), phi.to_vec(), vec![1.0f64; phi.len()]);
    for &(cell, beyond, _) in &sides {
        (low[cell], high[cell]) = (low[cell].min(beyond), high[cell].max(beyond));
    }
    for (cell, _, r) in sides {
        let change = dot(g[cell], r);
        let room = if change > 0.0 { high[cell] } else { low[cell] } - phi[cell];
        let limit = match limiter {
            _ if change == 0.0 => 1.0,
            Limiter::BarthJespersen => room / change,
            Limiter::Venkatakrishnan { smoothing } => {
                let base = room * room + smoothing * smoothing;
                (base + 2.0 * change * room) / (base + 2.0 * change * change + change * room)
            }
        };
        limits[cell] = limits[cell].min(limit);
    }
    limits
}

fn psi(tvd: Tvd, r: f64) -> f64 {
    match tvd {
        Tvd::Minmod => r.clamp(0.0, 1.0),
        Tvd::VanLeer => (r + r.abs()) / (1.0 + r.abs()),
        Tvd::Superbee => (2.0 * r).min(1.0).max(r.min(2.0)).max(0.0),
    }
}

pub(crate) fn residual(mesh: &Mesh, problem: &Problem, scheme: Scheme, phi: &[f64]) -> Vec<f64> {
    let (faces, g) = (faces(mesh, problem), gradients(mesh, problem, scheme.gradient, phi));
    let limits = match scheme.convection {
        Convection::LinearUpwind(Some(limiter)) => limits(&faces, limiter, phi, &g),
        _ => vec![1.0; phi.len()],
    };
    let on = f64::from(scheme.correction == Correction::Full);
    let k = &problem.diffusivity;
    let mut sums: Vec<f64> =
        problem.source.iter().zip(mesh.volumes()).map(|(s, v)| -s * v).collect();
    for (face, extra) in faces.iter().zip(&problem.face_source) {
        let &Face { p, n, s, d, r, w, mass, fixed, free, tangent } = face;
        let a = dot(s, s) / dot(s, d);
        let Some(n) = n else {
            let wall = |limit: f64| fixed + free * (phi[p] + on * limit * dot(g[p], tangent));
            let diffusion = -k[p] * (a * (wall(1.0) - phi[p]) + on * dot(plus(s, -a, d), g[p]));
            let share = if scheme.convection == Convection::Upwind { 0.0 } else { limits[p] };
            sums[p] += mass * wall(share) + diffusion + extra;
            continue;
        };
        let (up, down, sense) = if mass >= 0.0 { (p, n, 1.0) } else { (n, p, -1.0) };
        let linear = w * phi[p] + (1.0 - w) * phi[n];
        let carried = match scheme.convection {
            Convection::Upwind => phi[up],
            Convection::Linear => linear,
            Convection::Blend { linear: share, clamped } => {
                let blend = (1.0 - share) * phi[up] + share * linear;
                if clamped { blend.clamp(phi[p].min(phi[n]), phi[p].max(phi[n])) } else { blend }
            }
            Convection::LinearUpwind(_) => {
                phi[up] + limits[up] * dot(g[up], if up == p { r } else { plus(r, -1.0, d) })
            }
            Convection::Tvd(_) if phi[p] == phi[n] => phi[up],
            Convection::Tvd(tvd) => {
                let ratio = 2.0 * sense * dot(g[up], d) / (phi[down] - phi[up]) - 1.0;
                phi[up] + psi(tvd, ratio) * (linear - phi[up])
            }
        };
        let between = w.clamp(0.0, 1.0);
        let gamma = 1.0 / ((1.0 - between) / k[p] + between / k[n]);
        let g_face = plus(g[p].map(|x| w * x), 1.0 - w, g[n]);
        let diffusion = -gamma * (a * (phi[n] - phi[p]) + on * dot(plus(s, -a, d), g_face));
        sums[p] += mass * carried + diffusion + extra;
        sums[n] -= mass * carried + diffusion + extra;
    }
    sums
}
