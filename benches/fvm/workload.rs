//! The distorted unit cubes, and the equation on them.

use std::f64::consts::TAU;

use fvm::{Backend, Block, Condition, Elements, Field, Mesh, Operator, Plan, Real, Scheme, Shape};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// A cube of `n³` boxes whose nodes are moved along (1, 1, 1).
pub(crate) fn cube(shape: Shape, n: usize, shuffled: bool) -> Mesh {
    let mut block = Block::new(shape, &[n; 3]).unwrap();
    block.points.par_iter_mut().for_each(|point| {
        let shift = 0.05 * point.iter().map(|x| (TAU * x).sin()).product::<f64>();
        *point = point.map(|x| x + shift);
    });
    if shuffled {
        let mut order: Vec<usize> = (0..block.elements.shapes().len()).collect();
        order.shuffle(&mut SmallRng::seed_from_u64(1));
        let mut elements = Elements::default();
        order.iter().for_each(|&cell| elements.push(shape, block.elements.corners(cell)).unwrap());
        block.elements = elements;
    }
    block.mesh().unwrap()
}

/// Swirling transport between Dirichlet walls, ready to evaluate.
pub(crate) struct Transport<R: Real> {
    pub plan: Plan<R>,
    pub operator: Operator<R>,
}

impl<R: Real> Transport<R> {
    pub(crate) fn new(backend: &Backend, mesh: &Mesh, scheme: Scheme) -> Self {
        let plan = Plan::new(backend, mesh).unwrap();
        let mut operator = Operator::new(&plan, scheme, 1).unwrap();
        operator.set_mass_flux(mesh, &mesh.mass_flux(|[x, y, _]| [0.5 - y, x - 0.5, 0.3])).unwrap();
        operator.set_diffusivity(0, 0.01).unwrap();
        operator.set_default_boundary(0, Condition::Value(0.0)).unwrap();
        operator.refresh(mesh).unwrap();
        Self { plan, operator }
    }

    /// A field with many extrema, and its residual.
    pub(crate) fn evaluate(&mut self, mesh: &Mesh) -> (Field<R>, Field<R>) {
        let wave =
            |&[x, y, z]: &[f64; 3]| R::from_f64((23.0 * x + y).sin() * (17.0 * y - 29.0 * z).cos());
        let values: Vec<R> = mesh.cell_centres().par_iter().map(wave).collect();
        let (field, mut residual) =
            (self.plan.field(1, &values).unwrap(), self.plan.zeros(1).unwrap());
        self.operator.residual(mesh, &field, &mut residual).unwrap();
        (field, residual)
    }
}
