//! Conditions by patch, overrides, periodic pairs and inactive cells.

use std::assert_matches;
use std::f64::consts::TAU;

use fvm::{Block, Condition, Error, Mesh, Plan, Scheme, Shape};
use rand::RngExt;

use crate::reference::{self, Problem, V};
use crate::support::*;

/// `periods` copies, along x, of a distorted block that is `n` boxes long.
fn repeated(shape: Shape, n: usize, periods: usize) -> Mesh {
    let mut block = Block::new(shape, &[n * periods, 4, 3][..shape.dimension()]).unwrap();
    for point in &mut block.points {
        let [x, y, z] = [point[0] * periods as f64, point[1], point[2]];
        *point = [x + 0.05 * (TAU * x).sin() + 0.1 * y * y, y * (1.0 + 0.05 * (TAU * x).cos()), z];
    }
    block.mesh().unwrap()
}

fn periodic_problem(mesh: &Mesh) -> (Problem, Vec<f64>) {
    let wave = |[x, y, z]: V| (TAU * x + y).sin() + z;
    let mut problem = Problem::conduction(mesh, 0.0, Condition::Gradient(0.3));
    problem.mass = mesh.mass_flux(|point| [wave(point), 0.4, -0.2]);
    problem.face_source = mesh.mass_flux(|point| [0.3, wave(point), 0.1]);
    problem.diffusivity = sample(mesh, |point| 0.3 + 0.1 * wave(point));
    (problem, sample(mesh, |point| wave(point).powi(3)))
}

gpu_core::backend_tests! {
    // With k = 2, T(1) = 3, and h = 10 to ambient 2 at x = 0, the wall is at 13/6.
    fn a_convective_wall_is_exact_on_any_cell_count(backend) {
        for cells in [1, 2, 7] {
            let mesh = Block::new(Shape::Line, &[cells]).unwrap().mesh().unwrap();
            let (plan, mut operator) = operator::<f64>(backend, &mesh, Scheme::default());
            let wall = Condition::Transfer { coefficient: 10.0, ambient: 2.0 };
            operator.set_boundary(&mesh, 0, "xmin", wall).unwrap();
            operator.set_boundary(&mesh, 0, "xmax", Condition::Value(3.0)).unwrap();
            operator.set_diffusivity(0, 2.0).unwrap();
            let phi = sample(&mesh, |[x, ..]| (13.0 + 5.0 * x) / 6.0);
            assert!(largest(&evaluate(&plan, &mut operator, &mesh, &phi)) < 1e-13);
        }
    }

    fn a_body_at_ambient_temperature_stays_there_exactly(backend) {
        let mesh = skewed(Shape::Tetrahedron, 160, &mut rng(1));
        let walls = Condition::Transfer { coefficient: 7.3, ambient: 298.0 };
        let (problem, phi) = (Problem::conduction(&mesh, 52.0, walls), vec![298.0; mesh.cells()]);
        assert_eq!(largest(&problem.residual::<f32>(backend, &mesh, Scheme::default(), &phi)), 0.0);
    }

    fn inlet_outlet_follows_the_mass_flux(backend) {
        let mesh = Block::new(Shape::Line, &[3]).unwrap().mesh().unwrap();
        let (plan, mut operator) = operator::<f64>(backend, &mesh, Scheme::default());
        operator.set_default_boundary(0, Condition::InletOutlet(5.0)).unwrap();
        for (velocity, expected) in [(2.0, [-8.0, 0.0, 0.0]), (-1.0, [0.0, 0.0, -4.0])] {
            operator.set_mass_flux(&mesh, &mesh.mass_flux(|_| [velocity, 0.0, 0.0])).unwrap();
            assert_close(
                &evaluate(&plan, &mut operator, &mesh, &[1.0; 3]),
                &expected,
                1e-15,
                velocity,
            );
        }
    }

    fn overrides_beat_patches_which_beat_the_default(backend) {
        let mesh = Block::new(Shape::Line, &[2]).unwrap().mesh().unwrap();
        let (plan, mut operator) = operator::<f64>(backend, &mesh, Scheme::default());
        let left = mesh.patch("xmin").unwrap()[0] as usize;
        operator.override_boundary(&mesh, 0, [(left, Condition::Flux(1.0))]).unwrap();
        operator.set_boundary(&mesh, 0, "xmin", Condition::Flux(2.0)).unwrap();
        operator.set_default_boundary(0, Condition::Flux(3.0)).unwrap();
        assert_eq!(evaluate(&plan, &mut operator, &mesh, &[0.0; 2]), [1.0, 3.0]);
        operator.override_boundary(&mesh, 0, []).unwrap();
        assert_eq!(evaluate(&plan, &mut operator, &mesh, &[0.0; 2]), [2.0, 3.0]);
    }

    fn one_layer_between_empty_patches_is_two_dimensional(backend) {
        let flat = skewed(Shape::Triangle, 50, &mut rng(2));
        let (count, triangles) = (flat.points().len() as u32, flat.elements().unwrap());
        let lifted = flat.points().iter().map(|&[x, y, _]| [x, y, 1.0]);
        let mut prisms = fvm::Elements::default();
        for corners in (0..flat.cells()).map(|cell| triangles.corners(cell)) {
            let top: Vec<u32> = corners.iter().map(|node| node + count).collect();
            prisms.push(Shape::Prism, &[corners, &top].concat()).unwrap();
        }
        let layer =
            Mesh::from_elements(flat.points().iter().copied().chain(lifted).collect(), prisms)
                .unwrap();
        let [thin, thick] = [&flat, &layer].map(|mesh| {
            let mut problem = Problem::conduction(mesh, 0.2, Condition::Value(1.0));
            problem.mass = mesh.mass_flux(|[x, y, _]| [y, -x, 5.0]);
            for (condition, area) in
                problem.conditions.iter_mut().zip(&mesh.area_vectors()[mesh.internal_faces()..])
            {
                if area[2].abs() > 1e-9 {
                    *condition = Condition::Empty;
                }
            }
            problem.residual::<f64>(
                backend,
                mesh,
                Scheme::default(),
                &sample(&flat, |[x, y, _]| x * y),
            )
        });
        assert_close(&thick, &thin, 1e-12, "extruded");
    }

    fn a_periodic_mesh_acts_like_the_middle_of_many_copies(backend) {
        for (shape, n) in [(Shape::Tetrahedron, 5), (Shape::Quadrilateral, 1), (Shape::Line, 3)] {
            let (mut mesh, long) = (repeated(shape, n, 1), repeated(shape, n, 7));
            mesh.join_periodic("xmin", "xmax").unwrap();
            let (problem, phi) = periodic_problem(&long);
            let all = reference::residual(&long, &problem, Scheme::default(), &phi);
            let middle = sample(&mesh, |[x, y, z]| {
                let same = |c: &V| (c[0] - x - 3.0).hypot(c[1] - y).hypot(c[2] - z) < 1e-9;
                all[long.cell_centres().iter().position(same).unwrap()]
            });
            let (problem, phi) = periodic_problem(&mesh);
            let found = problem.residual::<f64>(backend, &mesh, Scheme::default(), &phi);
            assert_close(&found, &middle, 1e-11, shape);
        }
    }

    fn inactive_cells_are_as_good_as_absent(backend) {
        let mut rng = rng(3);
        let mut mesh = skewed(Shape::Hexahedron, 500, &mut rng);
        let active: Vec<bool> = (0..mesh.cells()).map(|_| rng.random_bool(0.7)).collect();
        let kept = || (0..active.len()).filter(|&cell| active[cell]);
        let rest =
            Mesh::from_elements(mesh.points().to_vec(), select(mesh.elements().unwrap(), kept()))
                .unwrap();
        mesh.set_active(active.clone()).unwrap();
        let set_up = |mesh: &Mesh| {
            let (problem, phi) = periodic_problem(mesh);
            let conditions = vec![Condition::Symmetry; mesh.boundary_faces()];
            (
                Problem {
                    conditions,
                    source: phi.clone(),
                    face_source: vec![0.0; mesh.faces()],
                    ..problem
                },
                phi,
            )
        };
        let (problem, phi) = set_up(&rest);
        let mut expected = vec![0.0; mesh.cells()];
        let residual = reference::residual(&rest, &problem, Scheme::default(), &phi);
        kept().zip(residual).for_each(|(cell, value)| expected[cell] = value);

        let (problem, mut phi) = set_up(&mesh);
        phi.iter_mut().zip(&active).filter(|cell| !cell.1).for_each(|cell| *cell.0 = f64::NAN);
        let found = problem.residual::<f64>(backend, &mesh, Scheme::default(), &phi);
        assert_close(&found, &expected, 1e-12, "masked");
        assert!(found.iter().zip(&active).all(|(&value, &active)| active || value == 0.0));
    }

    fn an_inactive_cell_closes_periodic_faces_and_face_sources(backend) {
        let mut mesh = Block::new(Shape::Line, &[3]).unwrap().mesh().unwrap();
        mesh.join_periodic("xmin", "xmax").unwrap();
        mesh.set_active(vec![true, true, false]).unwrap();
        let mut problem = Problem::conduction(&mesh, 1.0, Condition::Empty);
        problem.face_source = mesh.mass_flux(|_| [0.5, 0.0, 0.0]);
        let found = problem.residual::<f64>(backend, &mesh, Scheme::default(), &[1.0, 2.0, 9.0]);
        assert_close(&found, &[-2.5, 2.5, 0.0], 1e-14, "two cells");
    }
}

#[test]
fn wrong_conditions_are_named() {
    let mut mesh = Block::new(Shape::Quadrilateral, &[2, 2]).unwrap().mesh().unwrap();
    let left = mesh.patch("xmin").unwrap().to_vec();
    mesh.group_faces("inlet", &left).unwrap();
    mesh.join_periodic("ymin", "ymax").unwrap();
    let (_, mut operator) = operator::<f64>(&fvm::Backend::cpu(), &mesh, Scheme::default());
    let mut set = |patch, condition| {
        let outcome = operator.set_boundary(&mesh, 0, patch, condition);
        outcome.and_then(|()| operator.refresh(&mesh)).map_err(|error| error.to_string())
    };
    let one = Condition::Value(1.0);
    assert!(set("outlet", one).unwrap_err().contains(r#""ymax", "inlet"]"#));
    assert!(set("ymin", one).unwrap_err().contains("already periodic"));
    assert!(set("xmin", Condition::Value(f64::NAN)).unwrap_err().contains("must be finite"));
    assert!(set("xmin", one).unwrap_err().contains(r#"["xmax"], has no condition"#));
    let singular = Condition::Robin { alpha: 4.0, beta: -1.0, gamma: 0.0 };
    assert!(set("xmax", singular).unwrap_err().contains("does not fix a boundary value"));
    assert_eq!(set("xmax", one), Ok(()));
    assert!(set("inlet", Condition::Symmetry).unwrap_err().contains(r#"["inlet", "xmin"]"#));
    assert_eq!(set("inlet", one), Ok(()));
}

#[test]
fn only_translated_patches_can_be_periodic() {
    let mut mesh = Block::new(Shape::Quadrilateral, &[2, 2]).unwrap().mesh().unwrap();
    assert_matches!(mesh.join_periodic("xmin", "ymin"), Err(Error::Periodic { .. }));
    assert_matches!(mesh.set_periodic(vec![[0, 5]]), Err(Error::NotBoundary { face: 0 }));
    let rotated = ["xmin", "ymin"].map(|name| mesh.patch(name).unwrap()[0]);
    mesh.set_periodic(vec![rotated]).unwrap();
    assert_matches!(Plan::<f64>::new(&fvm::Backend::cpu(), &mesh), Err(Error::Periodic { .. }));
}

#[test]
fn a_twisted_face_is_not_periodic() {
    let mut block = Block::new(Shape::Hexahedron, &[1, 1, 1]).unwrap();
    let (sin, cos) = 0.3f64.sin_cos();
    for [x, y, _] in &mut block.points[4..] {
        (*x, *y) = (cos * *x - sin * *y, sin * *x + cos * *y);
    }
    let outcome = block.mesh().unwrap().join_periodic("zmin", "zmax");
    assert_matches!(outcome, Err(Error::Periodic { .. }));
}
