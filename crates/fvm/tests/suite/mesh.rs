//! Geometry against closed forms, and meshes that must be refused.

use std::assert_matches;

use fvm::{Backend, Block, Defect, Elements, Error, Mesh, Plan, Shape};

use crate::reference::{V, plus};
use crate::support::*;

fn build(points: &[V], cells: &[(Shape, &[u32])]) -> fvm::Result<Mesh> {
    let mut elements = Elements::default();
    cells.iter().try_for_each(|(shape, corners)| elements.push(*shape, corners))?;
    Mesh::from_elements(points.to_vec(), elements)
}

fn defect(outcome: fvm::Result<Mesh>) -> (usize, Defect) {
    match outcome {
        Err(Error::Cell { cell, defect, .. }) => (cell, defect),
        other => panic!("expected a defect, got {other:?}"),
    }
}

const CORNERS: [V; 6] =
    [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.], [0., 0., -1.], [0.2, 0.2, 2.]];

#[test]
fn blocks_fill_the_unit_cube() {
    for shape in SHAPES {
        let mesh = Block::new(shape, &[3, 4, 5][..shape.dimension()]).unwrap().mesh().unwrap();
        let cells = mesh.cell_centres().iter().zip(mesh.volumes());
        let moment = cells.fold([0.0; 3], |sum, (&centre, &volume)| plus(sum, volume, centre));
        assert_close(&moment[..shape.dimension()], &vec![0.5; shape.dimension()], 1e-14, shape);
        assert_close(&[mesh.volumes().iter().sum()], &[1.0], 1e-14, shape);
        let outward =
            mesh.patch("xmin").unwrap().iter().map(|&f| mesh.area_vectors()[f as usize][0]);
        assert_close(&[outward.sum()], &[-1.0], 1e-14, shape);
        let grouped: usize = mesh.face_groups().iter().map(|group| group.members.len()).sum();
        assert_eq!(grouped, mesh.boundary_faces());
    }
}

#[test]
fn a_pyramid_on_a_trapezium_has_its_textbook_centroid() {
    let points = [[0., 0., 0.], [4., 0., 0.], [3., 3., 0.], [1., 3., 0.], [2., 0., 8.]];
    let mesh = build(&points, &[(Shape::Pyramid, &[0, 1, 2, 3, 4])]).unwrap();
    assert_close(&mesh.face_centres()[0], &[2.0, 4.0 / 3.0, 0.0], 1e-15, "base");
    assert_close(&mesh.area_vectors()[0], &[0.0, 0.0, -9.0], 1e-15, "area");
    assert_close(&mesh.cell_centres()[0], &[2.0, 1.0, 2.0], 1e-15, "centroid");
    assert_close(mesh.volumes(), &[24.0], 1e-15, "volume");
}

#[test]
fn polygons_may_run_either_way() {
    let points = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
    let mesh =
        build(&points, &[(Shape::Triangle, &[0, 2, 1]), (Shape::Triangle, &[0, 2, 3])]).unwrap();
    assert_close(mesh.volumes(), &[0.5, 0.5], 1e-15, "areas");
    assert_close(&mesh.area_vectors()[0], &[-1.0, 1.0, 0.0], 1e-15, "diagonal");
    assert!(mesh.max_non_orthogonality() < 1e-12);
}

#[test]
fn bad_cells_are_named() {
    let tets = |cells: &[&[u32]]| {
        build(&CORNERS, &cells.iter().map(|&c| (Shape::Tetrahedron, c)).collect::<Vec<_>>())
    };
    let (above, below): (&[u32], &[u32]) = (&[0, 1, 2, 3], &[0, 2, 1, 4]);
    assert_eq!(tets(&[above, below]).unwrap().internal_faces(), 1);
    assert_eq!(defect(tets(&[above, &[0, 1, 2, 4]])), (1, Defect::Inverted));
    assert_eq!(defect(tets(&[above, &[0, 2, 2, 4]])), (1, Defect::RepeatedNode));
    assert_eq!(defect(tets(&[above, below, &[0, 1, 2, 5]])), (2, Defect::SharedFace));
    assert_eq!(defect(tets(&[above, &[0, 1, 2, 5]])).0, 0);
    assert_matches!(tets(&[&[0, 1, 2, 6]]), Err(Error::Index { index: 6, .. }));
    let mixed = [(Shape::Tetrahedron, above), (Shape::Line, &[0, 1])];
    assert_eq!(defect(build(&CORNERS, &mixed)), (1, Defect::Dimension));
    assert_eq!(defect(build(&CORNERS, &[(Shape::Triangle, &[0, 3, 4])])).0, 0);

    let open = Mesh::from_faces(
        3,
        CORNERS.to_vec(),
        [[0, 2, 1], [0, 1, 3], [1, 2, 3]],
        vec![0; 3],
        vec![],
    );
    assert_eq!(defect(open), (0, Defect::Open));
    let absurd = Mesh::from_faces(1, CORNERS.to_vec(), [[0], [1]], vec![0, u32::MAX], vec![]);
    assert_matches!(absurd, Err(Error::TooLarge { .. }));
}

#[test]
fn probes_find_every_corner_at_any_depth() {
    for shape in [Shape::Line, Shape::Triangle, Shape::Tetrahedron, Shape::Pyramid] {
        let mesh = skewed(shape, 200, &mut rng(1));
        let depth = if shape.dimension() < 3 { 1e3 } else { 0.0 };
        for &point in mesh.points() {
            mesh.probe(plus(point, 1.0, [0.0, 0.0, depth])).unwrap();
        }
        assert_matches!(mesh.probe([3.0, 0.5, 0.5]), Err(Error::Outside(_)));
    }
}

#[test]
fn a_bad_move_leaves_the_mesh_unchanged() {
    let mut mesh = skewed(Shape::Hexahedron, 8, &mut rng(1));
    let plan = Plan::<f64>::new(&Backend::cpu(), &mesh).unwrap();
    let mirrored = mesh.points().iter().map(|&[x, y, z]| [-x, y, z]).collect();
    assert_matches!(mesh.move_points(mirrored), Err(Error::Cell { defect: Defect::Inverted, .. }));
    plan.check(&mesh).unwrap();
}

#[test]
fn curved_surfaces_are_measured_but_not_solved_on() {
    let mesh =
        build(&CORNERS, &[(Shape::Triangle, &[0, 1, 2]), (Shape::Triangle, &[0, 1, 3])]).unwrap();
    assert_close(mesh.volumes(), &[0.5, 0.5], 1e-15, "areas");
    assert_matches!(Plan::<f64>::new(&Backend::cpu(), &mesh), Err(Error::Curved));
}
