//! Whole jobs on a graded, bent duct of two materials: readers, solvers and writers.

use std::fs;

use benches::{Job, Suite};
use fvm::{
    Backend, Block, Condition, Csr, Krylov, Matrix, Mesh, Method, Multigrid, Operator, Plan,
    Reducer, Scheme, Shape, Stepping, Tolerance, Transport, foam, gmsh, vtk,
};

use crate::formats;

const SOLVE: [&str; 4] = ["solve", "case.toml", "--out", "out"];
const VELOCITY: [f64; 3] = [1.0, 0.2, 0.1];
const WALLS: &str = "mesh = 'duct.msh'
materials.near = { diffusivity = 40, source = '5 * sin(3 * x) * y' }
materials.far.diffusivity = 0.5
boundaries.xmin.value = '100 + 10 * y'
boundaries.default.transfer = { coefficient = 2, ambient = 20 }
";

/// About `cells` cells of one shape. The first half are the group `near`, the rest `far`.
fn duct(shape: Shape, cells: usize) -> Mesh {
    let dimension = shape.dimension();
    let per_box = Block::new(shape, &vec![1; dimension]).unwrap().elements.shapes().len();
    let side = (cells as f64 / (3 * per_box) as f64).powf(1.0 / dimension as f64).round() as usize;
    let mut block = Block::new(shape, &[3 * side, side, side][..dimension]).unwrap();
    for [x, y, _] in &mut block.points {
        (*x, *y) = (3.0 * *x, 0.5 * *y * (1.0 + *y) + 0.2 * (6.0 * *x).sin());
    }
    let mut mesh = block.mesh().unwrap();
    let cells: Vec<u32> = (0..mesh.cells() as u32).collect();
    let (near, far) = cells.split_at(cells.len() / 2);
    mesh.group_cells("near", near).and_then(|()| mesh.group_cells("far", far)).unwrap();
    mesh
}

fn write(job: &Job, name: &str, contents: impl AsRef<[u8]>) {
    fs::write(job.folder().join(name), contents).unwrap();
}

/// Reads Gmsh's ASCII and evaluates an operator, which in the library is one in `f32`.
fn inspect(job: &mut Job, cells: usize) {
    let file = formats::gmsh_ascii(&duct(Shape::Tetrahedron, cells));
    write(job, "duct.msh", &file);
    job.binary(&["mesh", "duct.msh", "--linear-test"]);
    job.library(|backend| {
        let mesh = gmsh::read(&file).unwrap();
        let plan = Plan::<f32>::new(backend, &mesh).unwrap();
        let mut operator = Operator::new(&plan, Scheme::default(), 1).unwrap();
        operator.set_mass_flux(&mesh, &mesh.mass_flux(|_| VELOCITY)).unwrap();
        operator.set_source(0, -1.0).unwrap();
        operator.set_default_boundary(0, Condition::Value(0.0)).unwrap();
        let mut residual = plan.zeros(1).unwrap();
        operator.residual(&mesh, &plan.zeros(1).unwrap(), &mut residual).unwrap();
        // A field of zeros leaves the sink, and the duct's volume is three.
        let total = Reducer::new(backend).unwrap().sum(residual.array()).unwrap();
        assert!((total - 3.0).abs() < 1e-4, "{total}");
    });
}

/// Reads Gmsh's binary, solves conduction with a line of probes, and writes the results.
fn steady(job: &mut Job, cells: usize) {
    write(job, "duct.msh", formats::gmsh_binary(&duct(Shape::Prism, cells)));
    let probes = (0..50).map(|i| format!("probes.p{i} = [{}, 0.5, 0.5]\n", 0.06 * f64::from(i)));
    write(job, "case.toml", WALLS.to_owned() + &probes.collect::<String>());
    job.binary(&SOLVE);
}

/// Reads an ASCII polyMesh and its flow, takes two implicit steps, and writes the results.
fn flow(job: &mut Job, cells: usize) {
    formats::poly_mesh(job.folder(), &duct(Shape::Hexahedron, cells), VELOCITY);
    let case = "mesh = '.'\ninitial = 0\nflow.file = 'U'\nmaterials.default.diffusivity = 0.01
        boundaries = { inlet.value = 1, rest.inlet_outlet = 0 }
        time = { end = 0.02, step = 0.01, scheme = 'bdf2' }";
    write(job, "case.toml", case);
    job.binary(&SOLVE);
    let folder = job.folder().to_owned();
    job.library(|backend| {
        let files = ["points", "faces", "owner", "neighbour", "boundary", "U"];
        let [points, faces, owner, neighbour, boundary, flow] =
            &files.map(|name| fs::read(folder.join(name)).unwrap());
        let (cell_zones, face_zones) = (None, None);
        let files =
            foam::Files { points, faces, owner, neighbour, boundary, cell_zones, face_zones };
        let (mesh, patches) = foam::read(files).unwrap();
        let plan = Plan::new(backend, &mesh).unwrap();
        let flux = foam::volume_flux(&mesh, &patches, flow).unwrap();
        let flux = fvm::conservative_flux(&plan, &mesh, &flux).unwrap();
        let mut transport = Transport::new(&plan, Scheme::default(), Tolerance::default()).unwrap();
        let operator = transport.operator();
        operator.set_mass_flux(&mesh, &flux).unwrap();
        operator.set_diffusivity(0, 0.01).unwrap();
        operator.set_default_boundary(0, Condition::InletOutlet(0.0)).unwrap();
        operator.set_boundary(&mesh, 0, "inlet", Condition::Value(1.0)).unwrap();
        for _ in 0..2 {
            transport.step(&mesh, Stepping::Bdf2, 0.01, |_, _| Ok::<_, fvm::Error>(())).unwrap();
        }
        let snapshot = transport.snapshot(&mesh, &[]).unwrap();
        assert!(snapshot.balance.imbalance().abs() < 1e-5 * snapshot.balance.storage);
        let mut file = fs::File::create(folder.join("library.vtu")).unwrap();
        vtk::Grid::new(&mesh).write(&mut file, &[("T", &snapshot.values)]).unwrap();
    });
}

/// Two components on a small mesh, with a frame after each explicit step.
fn frames(job: &mut Job, frames: usize) {
    write(job, "duct.msh", formats::gmsh_ascii(&duct(Shape::Triangle, 600)));
    let case = format!(
        "{WALLS}initial = 20\ncomponents = {{ a = {{}}, b.boundaries.xmax.value = 'sin(1e3 * t)' }}
        time = {{ end = {frames}e-6, step = 1e-6, write_every = 1e-6, scheme = 'ssp-rk3' }}"
    );
    write(job, "case.toml", case);
    job.binary(&SOLVE);
}

/// Picks up a finished run from its checkpoint, so that every backend has the same to do.
fn restart(job: &mut Job, cells: usize) {
    write(job, "duct.msh", formats::gmsh_binary(&duct(Shape::Quadrilateral, cells)));
    let time = "time = { end = 1e-9, step = 1e-9, scheme = 'ssp-rk2' }";
    write(job, "case.toml", format!("{WALLS}initial = 'x'\n{time}"));
    let first = benches::binary("fvm").current_dir(job.folder()).args(SOLVE).output().unwrap();
    assert!(first.status.success(), "{first:?}");
    job.binary(&[&SOLVE[..], &["--restart"]].concat());
}

/// Solves a user's own matrix, of links around a ring, and checks the solution with `Csr`.
fn own_matrix(job: &mut Job, rows: usize) {
    let links = [(0, 4.001), (1, -1.0), (rows - 1, -1.0), (97, -1.0), (rows - 97, -1.0)];
    let entries = (0..rows).flat_map(|row| links.map(|(far, a)| (((row + far) % rows) as u32, a)));
    let (columns, values): (Vec<u32>, Vec<f64>) = entries.unzip();
    let starts: Vec<u32> = (0..=rows).map(|row| (row * links.len()) as u32).collect();
    let right: Vec<f64> = (0..rows).map(|row| (row as f64).sqrt().sin()).collect();
    job.library(|backend: &Backend| {
        let matrix = Matrix::new(backend, &starts, &columns, &values).unwrap();
        let [b, mut x, mut y] = [(); 3].map(|()| backend.array_from("vector", &right).unwrap());
        let mut multigrid = Multigrid::new(&matrix).unwrap();
        let mut krylov = Krylov::new(backend, Method::ConjugateGradient, rows).unwrap();
        krylov.solve(&mut &matrix, &mut multigrid, &b, &mut x, Tolerance::default()).unwrap();
        Csr::new(backend, rows, &starts, &columns, &values).unwrap().multiply(&x, &mut y).unwrap();
        y.axpy(-1.0, &b).unwrap();
        assert!(Reducer::new(backend).unwrap().max_abs(&y).unwrap() < 1e-6);
    });
}

pub(crate) fn run(suite: &mut Suite) {
    for (thousands, count) in [(3, 30), (300, 300)] {
        let cells = 1000 * thousands;
        suite.job(&format!("fvm/job/mesh-{thousands}k-tets"), |job| inspect(job, cells));
        suite.job(&format!("fvm/job/steady-{thousands}k-prisms"), |job| steady(job, cells));
        suite.job(&format!("fvm/job/flow-{thousands}k-polymesh"), |job| flow(job, cells));
        suite.job(&format!("fvm/job/restart-{thousands}k-quads"), |job| restart(job, cells));
        suite.job(&format!("fvm/job/matrix-{thousands}k-rows"), |job| own_matrix(job, cells));
        suite.job(&format!("fvm/job/write-{count}-frames"), |job| frames(job, count));
    }
}
