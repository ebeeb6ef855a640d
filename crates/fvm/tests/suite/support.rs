//! Meshes, random problems and comparisons.

use fvm::{
    Backend, Block, Condition, Convection, Elements, Limiter, Mesh, Operator, Plan, Real, Scheme,
    Shape, Tvd,
};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::reference::Problem;

pub(crate) const SHAPES: [Shape; 7] = [
    Shape::Line,
    Shape::Triangle,
    Shape::Quadrilateral,
    Shape::Tetrahedron,
    Shape::Pyramid,
    Shape::Prism,
    Shape::Hexahedron,
];

pub(crate) const CONVECTIONS: [Convection; 10] = [
    Convection::Upwind,
    Convection::Linear,
    Convection::Blend { linear: 0.7, clamped: false },
    Convection::Blend { linear: 0.9, clamped: true },
    Convection::LinearUpwind(None),
    Convection::LinearUpwind(Some(Limiter::BarthJespersen)),
    Convection::LinearUpwind(Some(Limiter::Venkatakrishnan { smoothing: 0.05 })),
    Convection::Tvd(Tvd::Minmod),
    Convection::Tvd(Tvd::VanLeer),
    Convection::Tvd(Tvd::Superbee),
];

pub(crate) fn rng(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

pub(crate) fn random(rng: &mut SmallRng, len: usize, low: f64, high: f64) -> Vec<f64> {
    (0..len).map(|_| rng.random_range(low..high)).collect()
}

pub(crate) fn with(convection: Convection) -> Scheme {
    Scheme { convection, ..Scheme::default() }
}

/// A block of about `cells` cells, with every node moved at random and the cells shuffled.
pub(crate) fn skewed(shape: Shape, cells: usize, rng: &mut SmallRng) -> Mesh {
    let dimension = shape.dimension();
    let per_box = Block::new(shape, &vec![1; dimension]).unwrap().elements.shapes().len();
    let n = ((cells / per_box) as f64).powf(1.0 / dimension as f64).ceil();
    let mut block = Block::new(shape, &vec![n as usize; dimension]).unwrap();
    for coordinate in block.points.iter_mut().flat_map(|point| &mut point[..dimension]) {
        *coordinate += rng.random_range(-0.15..0.15) / n;
    }
    let mut order: Vec<usize> = (0..block.elements.shapes().len()).collect();
    order.shuffle(rng);
    block.elements = select(&block.elements, order);
    block.mesh().unwrap()
}

pub(crate) fn select(elements: &Elements, cells: impl IntoIterator<Item = usize>) -> Elements {
    let mut chosen = Elements::default();
    for cell in cells {
        chosen.push(elements.shapes()[cell], elements.corners(cell)).unwrap();
    }
    chosen
}

/// The mesh with the cells of each label merged into one polyhedron.
pub(crate) fn merged(mesh: &Mesh, label: impl Fn(usize) -> u32) -> Mesh {
    let label = |&cell: &u32| label(cell as usize);
    let (owner, neighbour) =
        (|f| label(&mesh.owners()[f]), |f| mesh.neighbours().get(f).map(label));
    let kept: Vec<usize> = (0..mesh.faces()).filter(|&f| neighbour(f) != Some(owner(f))).collect();
    Mesh::from_faces(
        mesh.dimension(),
        mesh.points().to_vec(),
        kept.iter().map(|&f| mesh.face_nodes(f)),
        kept.iter().map(|&f| owner(f)).collect(),
        kept.iter().filter_map(|&f| neighbour(f)).collect(),
    )
    .unwrap()
}

impl Problem {
    /// Diffusion alone, between walls of one kind.
    pub(crate) fn conduction(mesh: &Mesh, diffusivity: f64, walls: Condition) -> Self {
        Self {
            mass: vec![0.0; mesh.faces()],
            diffusivity: vec![diffusivity; mesh.cells()],
            source: vec![0.0; mesh.cells()],
            face_source: vec![0.0; mesh.faces()],
            conditions: vec![walls; mesh.boundary_faces()],
        }
    }

    /// Random coefficients and sources, and every kind of condition.
    pub(crate) fn random(mesh: &Mesh, rng: &mut SmallRng) -> Self {
        let area = mesh.area_vectors()[0].into_iter().fold(0.0, f64::hypot);
        let condition = |_| {
            let (x, positive) = (rng.random_range(-1.0..1.0), rng.random_range(0.1..2.0));
            [
                Condition::Value(x),
                Condition::Gradient(x),
                Condition::Flux(0.1 * x),
                Condition::Transfer { coefficient: positive, ambient: x },
                Condition::Robin { alpha: positive, beta: 0.2, gamma: x },
                Condition::Robin { alpha: 0.0, beta: positive, gamma: x },
                Condition::InletOutlet(x),
                Condition::Symmetry,
                Condition::Empty,
            ][rng.random_range(0..9)]
        };
        Self {
            conditions: (0..mesh.boundary_faces()).map(condition).collect(),
            mass: random(rng, mesh.faces(), -area, area),
            diffusivity: random(rng, mesh.cells(), 0.01, 0.2),
            source: random(rng, mesh.cells(), -1.0, 1.0),
            face_source: random(rng, mesh.faces(), -area, area),
        }
    }

    pub(crate) fn apply<R: Real>(&self, mesh: &Mesh, operator: &mut Operator<R>, component: usize) {
        operator.set_mass_flux(mesh, &self.mass).unwrap();
        match self.diffusivity.iter().all(|&gamma| gamma == self.diffusivity[0]) {
            true => operator.set_diffusivity(component, self.diffusivity[0]).unwrap(),
            false => operator.set_diffusivity(component, self.diffusivity.clone()).unwrap(),
        }
        operator.set_source(component, self.source.clone()).unwrap();
        operator.set_face_source(mesh, component, &self.face_source).unwrap();
        let free = |face: &(usize, _)| !mesh.periodic().as_flattened().contains(&(face.0 as u32));
        let conditions = (mesh.internal_faces()..).zip(self.conditions.iter().copied());
        operator.override_boundary(mesh, component, conditions.filter(free)).unwrap();
    }

    /// The library's residual of `phi`.
    pub(crate) fn residual<R: Real>(
        &self,
        backend: &Backend,
        mesh: &Mesh,
        scheme: Scheme,
        phi: &[f64],
    ) -> Vec<f64> {
        let (plan, mut operator) = operator::<R>(backend, mesh, scheme);
        self.apply(mesh, &mut operator, 0);
        evaluate(&plan, &mut operator, mesh, phi)
    }
}

/// A plan, and an operator of one component on it.
pub(crate) fn operator<R: Real>(
    backend: &Backend,
    mesh: &Mesh,
    scheme: Scheme,
) -> (Plan<R>, Operator<R>) {
    let plan = Plan::new(backend, mesh).unwrap();
    let operator = Operator::new(&plan, scheme, 1).unwrap();
    (plan, operator)
}

pub(crate) fn evaluate<R: Real>(
    plan: &Plan<R>,
    operator: &mut Operator<R>,
    mesh: &Mesh,
    phi: &[f64],
) -> Vec<f64> {
    let components = phi.len() / mesh.cells();
    let values: Vec<R> = phi.iter().map(|&value| R::from_f64(value)).collect();
    let field = plan.field(components, &values).unwrap();
    let mut residual = plan.zeros(components).unwrap();
    residual.fill(R::from_f64(f64::NAN)).unwrap();
    operator.residual(mesh, &field, &mut residual).unwrap();
    residual.to_vec().unwrap().into_iter().map(Into::into).collect()
}

pub(crate) fn sample(mesh: &Mesh, field: impl Fn([f64; 3]) -> f64) -> Vec<f64> {
    mesh.cell_centres().iter().map(|&centre| field(centre)).collect()
}

pub(crate) fn largest(values: &[f64]) -> f64 {
    assert!(values.iter().all(|value| value.is_finite()), "a value is not finite");
    values.iter().fold(0.0, |most, value| most.max(value.abs()))
}

/// Asserts agreement to `tolerance` times the largest expected value.
#[track_caller]
pub(crate) fn assert_close(
    found: &[f64],
    expected: &[f64],
    tolerance: f64,
    what: impl std::fmt::Debug,
) {
    assert_eq!(found.len(), expected.len());
    let errors: Vec<f64> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
    let (error, scale) = (largest(&errors), largest(expected));
    assert!(error <= tolerance * scale, "{what:?}: off by {error:e} in {scale:e}");
}
