//! Stale plans, foreign fields, limits, streams and traffic.

use std::assert_matches;

use fvm::{
    Backend, Block, Change, Condition, Convection, Correction, Elements, Error, Mesh, Operator,
    Plan, Scheme, Shape,
};

use crate::reference::{self, Problem};
use crate::support::*;

fn square() -> Mesh {
    Block::new(Shape::Quadrilateral, &[3, 3]).unwrap().mesh().unwrap()
}

gpu_core::backend_tests! {
    fn stale_plans_are_refused(backend) {
        type Edit = fn(&mut Mesh) -> fvm::Result<()>;
        let changes: [(Edit, Change); 5] = [
            (|mesh| mesh.join_periodic("xmin", "xmax"), Change::Topology),
            (
                |mesh| {
                    *mesh = square();
                    Ok(())
                },
                Change::Topology,
            ),
            (|mesh| mesh.set_active(vec![true; 9]), Change::Layout),
            (|mesh| mesh.group_faces("xmin", &[20]), Change::Layout),
            (|mesh| mesh.move_points(mesh.points().to_vec()), Change::Geometry),
        ];
        for (change, expected) in changes {
            let mut mesh = square();
            let (plan, mut operator) = operator::<f32>(backend, &mesh, Scheme::default());
            operator.set_default_boundary(0, Condition::Symmetry).unwrap();
            let (field, mut residual) = (plan.zeros(1).unwrap(), plan.zeros(1).unwrap());
            operator.residual(&mesh.clone(), &field, &mut residual).unwrap();
            change(&mut mesh).unwrap();
            let outcome = operator.residual(&mesh, &field, &mut residual);
            assert_matches!(outcome, Err(Error::StalePlan(found)) if found == expected);
        }
    }

    fn fields_are_tied_to_their_plan(backend) {
        let mesh = square();
        let (plan, mut operator) = operator::<f64>(backend, &mesh, Scheme::default());
        operator.set_default_boundary(0, Condition::Symmetry).unwrap();
        let mut own = plan.zeros(1).unwrap();
        for other in [backend, &Backend::cpu()] {
            let mut foreign = Plan::new(other, &mesh).unwrap().zeros(1).unwrap();
            assert_matches!(
                operator.residual(&mesh, &foreign, &mut own),
                Err(Error::ForeignField)
            );
            assert_matches!(
                operator.residual(&mesh, &own, &mut foreign),
                Err(Error::ForeignField)
            );
            assert_matches!(own.axpy(1.0, &foreign), Err(Error::ForeignField));
        }
        let mut wrong = plan.zeros(2).unwrap();
        assert_matches!(operator.residual(&mesh, &own, &mut wrong), Err(Error::Length { .. }));
        wrong = plan.zeros(1).unwrap();
        assert_matches!(
            operator.freeze_correction(&mesh, &own, &mut wrong),
            Err(Error::NotDeferred)
        );
        *wrong.array_mut() = backend.zeros("short", 3).unwrap();
        assert_matches!(operator.residual(&mesh, &own, &mut wrong), Err(Error::Length { .. }));
    }

    fn empty_input_works(backend) {
        let empty = Mesh::from_elements(Vec::new(), Elements::default()).unwrap();
        for (mesh, components) in [(empty, 2), (square(), 0)] {
            let plan = Plan::<f64>::new(backend, &mesh).unwrap();
            let mut operator = Operator::new(&plan, Scheme::default(), components).unwrap();
            let mut residual = plan.zeros(components).unwrap();
            operator.residual(&mesh, &plan.field(components, &[]).unwrap(), &mut residual).unwrap();
            assert!(residual.to_vec().unwrap().is_empty());
        }
    }

    fn a_small_budget_is_a_typed_error(backend) {
        let mesh = skewed(Shape::Hexahedron, 500, &mut rng(1));
        let outcome = Plan::<f64>::new(&backend.clone().with_memory_limit(Some(50_000)), &mesh);
        assert_matches!(outcome, Err(Error::Backend(gpu_core::Error::OutOfMemory(_))));
    }
}

#[test]
fn bad_coefficients_are_refused() {
    let mesh = square();
    let (plan, mut operator) = operator::<f64>(&Backend::cpu(), &mesh, Scheme::default());
    assert_matches!(operator.set_diffusivity(0, -1.0), Err(Error::Value { value: -1.0, .. }));
    assert_matches!(operator.set_diffusivity(1, 1.0), Err(Error::Index { index: 1, .. }));
    assert_matches!(operator.set_source(0, vec![1.0]), Err(Error::Length { expected: 9, .. }));
    assert_matches!(operator.set_mass_flux(&mesh, &[f64::NAN; 24]), Err(Error::Value { .. }));
    let blend = with(Convection::Blend { linear: 1.5, clamped: false });
    assert_matches!(Operator::new(&plan, blend, 1), Err(Error::Value { value: 1.5, .. }));
    assert_matches!(plan.zeros(usize::MAX), Err(Error::TooLarge { .. }));
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_hot_loop_moves_and_allocates_nothing() {
    let backend = gpu_core::testing::cuda();
    let mesh = skewed(Shape::Tetrahedron, 300, &mut rng(2));
    let scheme = Scheme { correction: Correction::Deferred, ..Scheme::default() };
    let (plan, mut operator) = operator::<f64>(&backend, &mesh, scheme);
    Problem::random(&mesh, &mut rng(3)).apply(&mesh, &mut operator, 0);
    let (mut field, mut residual) = (plan.zeros(1).unwrap(), plan.zeros(1).unwrap());
    operator.residual(&mesh, &field, &mut residual).unwrap();
    let device = backend.stream().unwrap().device();
    let before = device.counters();
    for _ in 0..3 {
        operator.freeze_correction(&mesh, &field, &mut residual).unwrap();
        operator.residual(&mesh, &field, &mut residual).unwrap();
        field.axpy(-0.1, &residual).unwrap();
    }
    assert_eq!(device.counters(), before);

    // A new boundary value costs one upload, of the boundary alone.
    operator.set_default_boundary(0, Condition::Value(1.0)).unwrap();
    operator.refresh(&mesh).unwrap();
    let after = device.counters();
    assert_eq!((after.allocations, after.uploads), (before.allocations, before.uploads + 1));
    assert!(after.uploaded_bytes - before.uploaded_bytes <= 64 * mesh.boundary_faces() as u64);
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_work_runs_on_the_callers_stream_between_its_events() {
    let device = gpu_core::Device::open(0).unwrap();
    let (producer, consumer) = (device.stream().unwrap(), device.stream().unwrap());
    let mut rng = rng(4);
    let mesh = skewed(Shape::Hexahedron, 300, &mut rng);
    let (problem, phi) =
        (Problem::random(&mesh, &mut rng), random(&mut rng, mesh.cells(), 0.0, 1.0));
    let (plan, mut operator) = operator(&Backend::on(producer.clone()), &mesh, Scheme::default());
    problem.apply(&mesh, &mut operator, 0);
    let mut residual = plan.zeros(1).unwrap();
    operator.residual(&mesh, &plan.field(1, &phi).unwrap(), &mut residual).unwrap();
    consumer.wait(&producer.event().unwrap()).unwrap();
    let found = consumer.to_vec(residual.array().device().unwrap()).unwrap();
    let expected = reference::residual(&mesh, &problem, Scheme::default(), &phi);
    let expected: Vec<f64> =
        plan.cell_order().iter().map(|&cell| expected[cell as usize]).collect();
    assert_close(&found, &expected, 1e-12, "on the second stream");
}
