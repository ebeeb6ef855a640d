//! Published benchmark problems, on generated meshes.

use std::f64::consts::PI;

use fvm::{
    Backend, Block, Condition, Mesh, Operator, Plan, Scheme, Shape, Stepping, Tolerance, Transport,
    conservative_flux,
};

use crate::support::assert_close;

fn grid(shape: Shape, divisions: &[usize], place: fn([f64; 3]) -> [f64; 3]) -> Mesh {
    let mut block = Block::new(shape, divisions).unwrap();
    block.points.iter_mut().for_each(|point| *point = place(*point));
    block.mesh().unwrap()
}

fn start(backend: &Backend, mesh: &Mesh, diffusivity: f64) -> (Plan<f64>, Transport) {
    let plan = Plan::new(backend, mesh).unwrap();
    let mut transport = Transport::new(&plan, Scheme::default(), Tolerance::default()).unwrap();
    transport.operator().set_diffusivity(0, diffusivity).unwrap();
    (plan, transport)
}

fn read(transport: &mut Transport, mesh: &Mesh, points: &[[f64; 2]]) -> Vec<f64> {
    let probes: Vec<_> = points.iter().map(|&[x, y]| mesh.probe([x, y, 0.0]).unwrap()).collect();
    transport.snapshot(mesh, &probes).unwrap().probes
}

gpu_core::backend_tests! {
    fn nafems_t4_on_large_meshes(backend) {
        for shape in [Shape::Quadrilateral, Shape::Triangle] {
            let mesh = grid(shape, &[96, 160], |[x, y, z]| [0.6 * x, y, z]);
            let (_, mut plate) = start(backend, &mesh, 52.0);
            let operator = plate.operator();
            operator.set_boundary(&mesh, 0, "ymin", Condition::Value(100.0)).unwrap();
            operator.set_boundary(&mesh, 0, "xmin", Condition::Flux(0.0)).unwrap();
            operator.set_default_boundary(0, Condition::Transfer { coefficient: 750.0, ambient: 0.0 }).unwrap();
            plate.solve_steady(&mesh, |_| ()).unwrap();
            assert_close(&read(&mut plate, &mesh, &[[0.6, 0.2]]), &[18.253_76], 3e-4, shape);
        }
    }

    fn nafems_t3_in_a_large_number_of_steps(backend) {
        let mesh = grid(Shape::Line, &[200], |[x, y, z]| [0.1 * x, y, z]);
        let (_, mut bar) = start(backend, &mesh, 35.0);
        bar.set_capacity(7200.0 * 440.5).unwrap();
        bar.operator().set_default_boundary(0, Condition::Value(0.0)).unwrap();
        let heat = |operator: &mut Operator<f64>, t: f64| {
            let end = Condition::Value(100.0 * (PI * t / 40.0).sin());
            operator.set_boundary(&mesh, 0, "xmax", end)
        };
        for _ in 0..320 {
            bar.step(&mesh, Stepping::Bdf2, 0.1, heat).unwrap();
        }
        assert_close(&read(&mut bar, &mesh, &[[0.08, 0.0]]), &[36.603_12], 3e-4, "T3");
    }

    fn smith_hutton_on_a_large_mesh(backend) {
        let mesh = grid(Shape::Quadrilateral, &[160, 80], |[x, y, z]| [2.0 * x - 1.0, y, z]);
        let (plan, mut bend) = start(backend, &mesh, 0.01);
        let mass = mesh.mass_flux(|[x, y, _]| [2.0 * y * (1.0 - x * x), -2.0 * x * (1.0 - y * y), 0.0]);
        bend.operator().set_mass_flux(&mesh, &conservative_flux(&plan, &mesh, &mass).unwrap()).unwrap();
        bend.operator().set_default_boundary(0, Condition::Value(1.0 - 10.0_f64.tanh())).unwrap();
        let bottom = mesh.patch("ymin").unwrap().iter().map(|&face| {
            let x = mesh.face_centres()[face as usize][0];
            (face as usize, Condition::InletOutlet(1.0 + (10.0 * (2.0 * x + 1.0)).tanh()))
        });
        bend.operator().override_boundary(&mesh, 0, bottom).unwrap();
        bend.solve_steady(&mesh, |_| ()).unwrap();
        let outlet = read(&mut bend, &mesh, &[[0.3, 0.0], [0.5, 0.0], [0.7, 0.0]]);
        assert_close(&outlet, &[1.627, 0.869, 0.209], 2e-3, "outlet");
    }
}
