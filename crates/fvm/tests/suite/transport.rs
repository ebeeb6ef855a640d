//! Steady and transient solutions against exact ones.

use std::assert_matches;
use std::f64::consts::PI;

use fvm::{
    Backend, Block, Condition, Convection, Error, Mesh, Operator, Plan, Scheme, Shape, Stepping,
    Tolerance, Transport, conservative_flux,
};

use crate::reference::dot;
use crate::support::{CONVECTIONS, SHAPES, assert_close, largest, rng, sample, skewed, with};

fn transport(backend: &Backend, mesh: &Mesh, scheme: Scheme, gamma: f64) -> (Plan<f64>, Transport) {
    let plan = Plan::new(backend, mesh).unwrap();
    let mut transport = Transport::new(&plan, scheme, Tolerance::default()).unwrap();
    transport.operator().set_diffusivity(0, gamma).unwrap();
    transport.operator().set_default_boundary(0, Condition::Flux(0.0)).unwrap();
    (plan, transport)
}

fn conduction(backend: &Backend, mesh: &Mesh, gamma: f64) -> Transport {
    transport(backend, mesh, Scheme::default(), gamma).1
}

fn hold(transport: &mut Transport, mesh: &Mesh, condition: impl Fn([f64; 3]) -> Condition) {
    let faces =
        (mesh.internal_faces()..mesh.faces()).map(|f| (f, condition(mesh.face_centres()[f])));
    transport.operator().override_boundary(mesh, 0, faces).unwrap();
}

fn steady(transport: &mut Transport, mesh: &Mesh) -> Vec<f64> {
    transport.solve_steady(mesh, |_| ()).unwrap();
    let snapshot = transport.snapshot(mesh, &[]).unwrap();
    let passing = snapshot.boundary_flux.iter().map(|flux| flux.abs()).sum::<f64>();
    assert!(snapshot.balance.imbalance().abs() <= 1e-7 * passing, "{:?}", snapshot.balance);
    snapshot.values
}

fn outflow(transport: &mut Transport, mesh: &Mesh, patch: &str) -> f64 {
    let fluxes = transport.snapshot(mesh, &[]).unwrap().boundary_flux;
    mesh.patch(patch)
        .unwrap()
        .iter()
        .map(|&face| fluxes[face as usize - mesh.internal_faces()])
        .sum()
}

fn constant(_: &mut Operator<f64>, _: f64) -> Result<(), Error> {
    Ok(())
}

fn block(shape: Shape, divisions: &[usize]) -> Mesh {
    Block::new(shape, divisions).unwrap().mesh().unwrap()
}

/// The unit box with its inner nodes moved smoothly, so that its walls and the plane x = ½ stay flat.
fn warped(shape: Shape, n: usize) -> Mesh {
    let mut block = Block::new(shape, &vec![n; shape.dimension()]).unwrap();
    for point in &mut block.points {
        let shift =
            0.06 * point[..shape.dimension()].iter().map(|x| (2.0 * PI * x).sin()).product::<f64>();
        point[..shape.dimension()].iter_mut().for_each(|x| *x += shift);
    }
    block.mesh().unwrap()
}

gpu_core::backend_tests! {
    fn linear_fields_are_exact_in_any_units_on_large_and_small_scales(backend) {
        for (shape, seed) in SHAPES.into_iter().zip(0..) {
            for (gamma, length) in [(1.0, 1.0), (1e-20, 1e-6), (1e20, 1e6)] {
                let mut mesh = skewed(shape, 300, &mut rng(seed));
                mesh.move_points(mesh.points().iter().map(|p| p.map(|x| x * length)).collect()).unwrap();
                let exact = |point| dot([1.0, 2.0, 3.0], point) / length;
                let mut transport = conduction(backend, &mesh, gamma);
                hold(&mut transport, &mesh, |point| Condition::Value(exact(point)));
                assert_close(&steady(&mut transport, &mesh), &sample(&mesh, exact), 1e-8, (shape, gamma));
                let points = [mesh.face_centres()[0], mesh.points()[0]];
                let found = transport.snapshot(&mesh, &points.map(|p| mesh.probe(p).unwrap())).unwrap();
                assert_close(&found.probes, &points.map(exact), 1e-6, (shape, gamma));
            }
        }
    }

    fn two_materials_of_large_contrast_are_exact_on_skewed_cells(backend) {
        for shape in [Shape::Triangle, Shape::Tetrahedron, Shape::Hexahedron] {
            let mesh = warped(shape, 6);
            let k = |x: f64| if x < 0.5 { 400.0 } else { 0.04 };
            let exact = |[x, y, _]: [f64; 3]| 0.04 * (x - 0.5) / k(x) + 0.3 * y;
            let mut transport = conduction(backend, &mesh, 0.0);
            transport.operator().set_diffusivity(0, sample(&mesh, |p| k(p[0]))).unwrap();
            hold(&mut transport, &mesh, |point| Condition::Value(exact(point)));
            assert_close(&steady(&mut transport, &mesh), &sample(&mesh, exact), 1e-8, shape);
        }
    }

    fn fluxes_balance_through_layers_of_very_large_contrast(backend) {
        for shape in [Shape::Quadrilateral, Shape::Tetrahedron] {
            let mesh = block(shape, &[12, 3, 3][..shape.dimension()]);
            for layers in [[1e12, 1.0, 1.0, 1.0], [1.0, 1e12, 1.0, 1.0], [1.0, 1e-12, 1.0, 1.0], [1e30, 1.0, 1e30, 1.0], [1e30, 1.0, 1.0, 1.0]] {
                let mut wall = conduction(backend, &mesh, 0.0);
                wall.operator().set_diffusivity(0, sample(&mesh, |[x, ..]| layers[(4.0 * x) as usize])).unwrap();
                wall.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(400.0)).unwrap();
                wall.operator().set_boundary(&mesh, 0, "xmax", Condition::Value(300.0)).unwrap();
                if let Err(error) = wall.solve_steady(&mesh, |_| ()) {
                    let failed = matches!(error, Error::Contrast(_)) || error.convergence().is_some();
                    assert!(layers[0] == 1e30 && failed, "{layers:?}: {error}");
                    continue;
                }
                // Resistances in series.
                let heat = 100.0 / layers.iter().map(|k| 0.25 / k).sum::<f64>();
                let found = ["xmin", "xmax"].map(|name| outflow(&mut wall, &mesh, name));
                assert_close(&found, &[-heat, heat], 1e-5, (shape, layers));
            }
        }
    }

    fn a_floating_conductor_of_large_contrast_converges_whatever_its_last_digits(backend) {
        let mesh = block(Shape::Tetrahedron, &[12, 3, 3]);
        for good in (0..6).map(|step| 1e12 * (1.0 + 0.013 * f64::from(step))) {
            let mut wall = conduction(backend, &mesh, 0.0);
            wall.operator().set_diffusivity(0, sample(&mesh, |[x, ..]| if (0.25..0.5).contains(&x) { good } else { 1.0 })).unwrap();
            wall.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(400.0)).unwrap();
            wall.operator().set_boundary(&mesh, 0, "xmax", Condition::Value(300.0)).unwrap();
            wall.solve_steady(&mesh, |_| ()).unwrap();
            assert_close(&[outflow(&mut wall, &mesh, "xmax")], &[100.0 / 0.75], 1e-5, good);
        }
    }

    fn a_large_flux_elsewhere_does_not_hide_the_level_of_a_good_conductor(backend) {
        // A bar joins the walls. By symmetry, the island beside it is at their mean.
        let mesh = block(Shape::Quadrilateral, &[16, 16]);
        let good = |[x, y, _]: [f64; 3]| y < 0.25 || (y > 0.5 && (x - 0.5).abs() < 0.25);
        let mut plate = conduction(backend, &mesh, 0.0);
        plate.operator().set_diffusivity(0, sample(&mesh, |p| if good(p) { 1e12 } else { 1.0 })).unwrap();
        plate.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(400.0)).unwrap();
        plate.operator().set_boundary(&mesh, 0, "xmax", Condition::Value(300.0)).unwrap();
        plate.set_field(&[0.0; 256]).unwrap();
        assert_close(&steady(&mut plate, &mesh)[248..249], &[350.0], 1e-5, "the island");
        plate.operator().set_diffusivity(0, sample(&mesh, |p| if good(p) { 1e20 } else { 1.0 })).unwrap();
        assert_matches!(plate.solve_steady(&mesh, |_| ()), Err(Error::Contrast(1e20)));
    }

    fn a_step_balances_what_a_very_good_conductor_stores(backend) {
        // It takes the wall's value at once, so the wall gives it 100 in 0.1.
        let mesh = block(Shape::Quadrilateral, &[12, 3]);
        let mut body = conduction(backend, &mesh, 1e12);
        body.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(400.0)).unwrap();
        body.set_field(&[300.0; 36]).unwrap();
        body.step(&mesh, Stepping::Euler, 0.1, constant).unwrap();
        assert_close(&[outflow(&mut body, &mesh, "xmin")], &[-1000.0], 1e-5, "the wall");
    }

    fn an_inflow_without_a_value_needs_diffusion_to_reach_it(backend) {
        // With φ'(0) = 0 and φ(1) = 0, φ' − Γ φ'' = 1 has φ(0) = Γ (exp(1/Γ) − 1) − 1.
        let mesh = block(Shape::Line, &[100]);
        let solve = |gamma: f64| {
            let mut pipe = conduction(backend, &mesh, gamma);
            pipe.operator().set_mass_flux(&mesh, &mesh.mass_flux(|_| [1.0, 0.0, 0.0])).unwrap();
            pipe.operator().set_source(0, 1.0).unwrap();
            pipe.operator().set_boundary(&mesh, 0, "xmax", Condition::Value(0.0)).unwrap();
            pipe.solve_steady(&mesh, |_| ()).map(|_| pipe.field().to_vec().unwrap()[0])
        };
        assert_close(&[solve(0.5).unwrap()], &[0.5 * 2.0_f64.exp_m1() - 1.0], 1e-2, "the inlet");
        for gamma in [0.01, 1e-3, 0.0] {
            assert_matches!(solve(gamma), Err(Error::Undetermined(inflow)) if inflow.groups == ["xmin"]);
        }
    }

    fn the_error_is_of_second_order_on_large_meshes_of_tetrahedra(backend) {
        let bump = |point: [f64; 3]| point.iter().map(|x| (PI * x).sin()).product::<f64>();
        let [coarse, fine] = [16, 32].map(|n| {
            let mesh = block(Shape::Tetrahedron, &[n; 3]);
            let mut body = conduction(backend, &mesh, 1.0);
            body.operator().set_source(0, sample(&mesh, |p| 3.0 * PI * PI * bump(p))).unwrap();
            hold(&mut body, &mesh, |_| Condition::Value(0.0));
            let errors = steady(&mut body, &mesh).into_iter().zip(sample(&mesh, bump));
            errors.zip(mesh.volumes()).map(|((a, b), v)| v * (a - b).powi(2)).sum::<f64>().sqrt()
        });
        assert!((coarse / fine).log2() > 1.9, "{coarse:e}, then {fine:e}");
    }

    fn a_convective_wall_is_at_thirteen_sixths(backend) {
        for cells in [1, 2, 7, 300] {
            let mesh = block(Shape::Line, &[cells]);
            let mut slab = conduction(backend, &mesh, 2.0);
            let wall = Condition::Transfer { coefficient: 10.0, ambient: 2.0 };
            hold(&mut slab, &mesh, |[x, ..]| if x < 0.5 { wall } else { Condition::Value(3.0) });
            steady(&mut slab, &mesh);
            let snapshot = slab.snapshot(&mesh, &[mesh.probe([0.0; 3]).unwrap()]).unwrap();
            assert_close(&snapshot.probes, &[13.0 / 6.0], 1e-10, cells);
        }
    }

    fn a_body_at_its_ambient_stays_there(backend) {
        for shape in SHAPES {
            let mesh = skewed(shape, 150, &mut rng(3));
            let mut body = conduction(backend, &mesh, 15.0);
            hold(&mut body, &mesh, |_| Condition::Transfer { coefficient: 8.0, ambient: 298.0 });
            assert_eq!(steady(&mut body, &mesh), vec![298.0; mesh.cells()]);
            body.step(&mesh, Stepping::Bdf2, 1.0, constant).unwrap();
            assert_eq!(body.field().to_vec().unwrap(), vec![298.0; mesh.cells()]);
        }
    }

    fn a_large_channel_takes_its_inlet_value_whatever_the_velocity(backend) {
        for shape in [Shape::Triangle, Shape::Tetrahedron, Shape::Hexahedron] {
            let mesh = warped(shape, if shape == Shape::Triangle { 14 } else { 6 });
            let (plan, mut channel) = transport(backend, &mesh, Scheme::default(), 1e-3);
            // This velocity is far from conservative.
            let mass = mesh.mass_flux(|[x, y, _]| [(1.0 + x) * y * (1.0 - y), 0.0, 0.0]);
            let mass = conservative_flux(&plan, &mesh, &mass).unwrap();
            channel.operator().set_mass_flux(&mesh, &mass).unwrap();
            assert_matches!(channel.solve_steady(&mesh, |_| ()), Err(Error::Undetermined(_)));
            channel.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(1.0)).unwrap();
            channel.set_field(&vec![0.0; mesh.cells()]).unwrap();
            assert_close(&steady(&mut channel, &mesh), &vec![1.0; mesh.cells()], 1e-7, shape);
            let blocked = mesh.mass_flux(|[x, ..]| [1.0 - x, 0.0, 0.0]);
            assert_matches!(conservative_flux(&plan, &mesh, &blocked), Err(Error::NoOutlet { .. }));
        }
    }

    fn a_large_step_stays_in_bounds(backend) {
        for (shape, n) in [(Shape::Quadrilateral, 24), (Shape::Triangle, 16), (Shape::Tetrahedron, 6)] {
            let mesh = warped(shape, n);
            for stepping in [None, Some(Stepping::Euler), Some(Stepping::SspRk2), Some(Stepping::SspRk3)] {
                let (_, mut front) = transport(backend, &mesh, Scheme::default(), 0.0);
                front.operator().set_mass_flux(&mesh, &mesh.mass_flux(|_| [1.0, 0.6, 0.0])).unwrap();
                hold(&mut front, &mesh, |[_, y, _]| Condition::InletOutlet(f64::from(y > 0.25)));
                match stepping {
                    None => drop(steady(&mut front, &mesh)),
                    Some(stepping) => (0..3).for_each(|_| drop(front.step(&mesh, stepping, 0.1, constant).unwrap())),
                }
                let off: Vec<f64> = front.field().to_vec().unwrap().iter().map(|v| v - 0.5).collect();
                assert!(largest(&off) < 0.5 + 1e-7, "{shape:?} {stepping:?}: {}", largest(&off));
                assert!(off.iter().any(|&v| v > 0.4) && off.iter().any(|&v| v < -0.4));
            }
        }
    }

    fn a_large_flow_leaves_through_a_boundary_that_is_held_at_another_value(backend) {
        // The exact field is 1, but for a layer of thickness Γ that no centroid lies in.
        let mesh = block(Shape::Quadrilateral, &[12, 3]);
        let transfer = Condition::Transfer { coefficient: 5.0, ambient: 0.0 };
        for (gamma, outlet) in [(1e-3, Condition::Value(0.0)), (0.0, Condition::Value(0.0)), (1e-3, transfer)] {
            for scheme in [Scheme::default(), with(Convection::Upwind)] {
                let (_, mut channel) = transport(backend, &mesh, scheme, gamma);
                channel.operator().set_mass_flux(&mesh, &mesh.mass_flux(|_| [1.0, 0.0, 0.0])).unwrap();
                channel.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(1.0)).unwrap();
                channel.operator().set_boundary(&mesh, 0, "xmax", outlet).unwrap();
                assert_close(&steady(&mut channel, &mesh), &vec![1.0; mesh.cells()], 1e-6, gamma);
            }
        }
    }

    fn every_scheme_converges_on_a_large_boundary_layer(backend) {
        let mesh = warped(Shape::Quadrilateral, 20);
        let exact = |[x, ..]: [f64; 3]| (5.0 * x).exp_m1() / 5.0_f64.exp_m1();
        for convection in CONVECTIONS {
            let (_, mut layer) = transport(backend, &mesh, with(convection), 0.2);
            layer.operator().set_mass_flux(&mesh, &mesh.mass_flux(|_| [1.0, 0.0, 0.0])).unwrap();
            hold(&mut layer, &mesh, |point| Condition::Value(exact(point)));
            let error = if convection == Convection::Upwind { 0.06 } else { 0.025 };
            assert_close(&steady(&mut layer, &mesh), &sample(&mesh, exact), error, convection);
        }
    }

    fn time_schemes_have_their_orders_over_a_large_number_of_steps(backend) {
        // One cell between walls at `cos t`: φ' = 4 Γ (cos t − φ), with 4 Γ = 1.
        let mesh = block(Shape::Line, &[1]);
        let exact = 0.5 * (1.0_f64.cos() + 1.0_f64.sin() - (-1.0_f64).exp());
        for (stepping, order) in [(Stepping::Euler, 1.0), (Stepping::Bdf2, 2.0), (Stepping::SspRk2, 2.0), (Stepping::SspRk3, 3.0)] {
            let [coarse, fine] = [8, 16].map(|pairs| {
                let mut cell = conduction(backend, &mesh, 0.25);
                for share in [0.4, 0.6].repeat(pairs) {
                    let walls = |operator: &mut Operator<f64>, t: f64| operator.set_default_boundary(0, Condition::Value(t.cos()));
                    cell.step(&mesh, stepping, share / pairs as f64, walls).unwrap();
                }
                let snapshot = cell.snapshot(&mesh, &[]).unwrap();
                assert!(snapshot.balance.imbalance().abs() < 1e-9 && snapshot.balance.storage != 0.0);
                snapshot.values[0] - exact
            });
            let observed = (coarse / fine).log2();
            assert!((observed - order).abs() < 0.15, "{stepping:?}: {observed}");
        }
    }

    fn a_large_stirred_tank_takes_its_mean(backend) {
        let mesh = warped(Shape::Triangle, 24);
        let (plan, mut tank) = transport(backend, &mesh, Scheme::default(), 1e-2);
        let mut mass = mesh.mass_flux(|[x, y, _]| [0.5 - y, x - 0.5, 0.0]);
        mass[mesh.internal_faces()..].fill(0.0);
        tank.operator().set_mass_flux(&mesh, &conservative_flux(&plan, &mesh, &mass).unwrap()).unwrap();
        tank.set_field(&sample(&mesh, |[x, ..]| 300.0 + x)).unwrap();
        assert_close(&steady(&mut tank, &mesh), &vec![300.5; mesh.cells()], 1e-9, "the mean");
    }

    fn an_insulated_body_needs_balanced_sources_and_keeps_its_mean(backend) {
        let mut mesh = block(Shape::Quadrilateral, &[40, 3]);
        mesh.join_periodic("xmin", "xmax").unwrap();
        let (mut body, wave) = (conduction(backend, &mesh, 1.0), |[x, ..]: [f64; 3]| (2.0 * PI * x).sin());
        body.operator().set_source(0, 1.0).unwrap();
        assert_matches!(body.solve_steady(&mesh, |_| ()), Err(Error::Unbalanced { .. }));
        body.operator().set_source(0, sample(&mesh, |p| 4.0 * PI * PI * wave(p))).unwrap();
        body.set_field(&[7.0; 120]).unwrap();
        body.solve_steady(&mesh, |_| ()).unwrap();
        assert_close(&body.field().to_vec().unwrap(), &sample(&mesh, |p| 7.0 + wave(p)), 3e-4, "wave");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_steps_of_a_large_solve_allocate_nothing_and_match_the_cpu() {
    let (gpu, mesh) = (gpu_core::testing::cuda(), warped(Shape::Tetrahedron, 4));
    let counters = || gpu.stream().unwrap().device().counters();
    let [found, expected] = [&gpu, &Backend::cpu()].map(|backend| {
        let mut body = conduction(backend, &mesh, 1.0);
        body.operator().set_mass_flux(&mesh, &mesh.mass_flux(|_| [1.0, 0.0, 0.0])).unwrap();
        body.operator().set_boundary(&mesh, 0, "xmin", Condition::Value(1.0)).unwrap();
        (0..2).for_each(|_| drop(body.step(&mesh, Stepping::Bdf2, 0.01, constant).unwrap()));
        let before = counters();
        body.step(&mesh, Stepping::Bdf2, 0.01, constant).unwrap();
        let between = counters();
        assert_eq!(between.uploads, before.uploads);
        assert_eq!(
            between.downloaded_bytes - before.downloaded_bytes,
            8 * (between.downloads - before.downloads)
        );
        // Another step length refreshes the multigrid.
        body.step(&mesh, Stepping::Bdf2, 0.02, constant).unwrap();
        assert_eq!(counters().allocations, before.allocations);
        body.field().to_vec().unwrap()
    });
    assert_close(&found, &expected, 1e-5, "steps");
}
