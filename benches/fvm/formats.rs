//! Writes a mesh as Gmsh and OpenFOAM do, for the jobs to read.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use fvm::{Mesh, Shape};

/// Gmsh's type number of a cell, and that of a face with `nodes` nodes.
fn cell_type(shape: Shape) -> u32 {
    [1, 2, 3, 4, 7, 6, 5][shape as usize]
}

fn face_type(nodes: &[u32]) -> u32 {
    nodes.len() as u32 - 1
}

/// A group's dimension, its name, and its elements' types and nodes.
type Group<'a> = (usize, &'a str, Vec<(u32, &'a [u32])>);

/// The groups of faces, and then of cells.
fn groups(mesh: &Mesh) -> Vec<Group<'_>> {
    let (elements, dimension) = (mesh.elements().unwrap(), mesh.dimension());
    let face = |&f: &u32| (face_type(mesh.face_nodes(f as usize)), mesh.face_nodes(f as usize));
    let cell = |&c: &u32| (cell_type(elements.shapes()[c as usize]), elements.corners(c as usize));
    let (faces, cells) = (mesh.face_groups().iter(), mesh.cell_groups().iter());
    let faces = faces.map(|g| (dimension - 1, &*g.name, g.members.iter().map(face).collect()));
    faces
        .chain(cells.map(|g| (dimension, &*g.name, g.members.iter().map(cell).collect())))
        .collect()
}

fn gmsh_header(mesh: &Mesh, format: &str) -> String {
    let groups = groups(mesh);
    let mut text =
        format!("$MeshFormat\n{format}\n$EndMeshFormat\n$PhysicalNames\n{}\n", groups.len());
    for ((dimension, name, _), number) in groups.iter().zip(1..) {
        _ = writeln!(text, "{dimension} {number} \"{name}\"");
    }
    text + "$EndPhysicalNames\n"
}

/// Version 4.1 in ASCII, with an entity for each group. A group's elements must be of one type.
pub(crate) fn gmsh_ascii(mesh: &Mesh) -> Vec<u8> {
    let (mut text, groups, nodes) =
        (gmsh_header(mesh, "4.1 0 8"), groups(mesh), mesh.points().len());
    let [a, b, c] = [1, 2, 3].map(|d| groups.iter().filter(|group| group.0 == d).count());
    _ = writeln!(text, "$Entities\n0 {a} {b} {c}");
    (1..=groups.len()).for_each(|number| _ = writeln!(text, "{number} 0 0 0 1 1 1 1 {number} 0"));
    _ = writeln!(text, "$EndEntities\n$Nodes\n1 {nodes} 1 {nodes}\n2 1 0 {nodes}");
    (1..=nodes).for_each(|tag| _ = writeln!(text, "{tag}"));
    mesh.points().iter().for_each(|[x, y, z]| _ = writeln!(text, "{x} {y} {z}"));
    let (total, mut tags) = (groups.iter().map(|group| group.2.len()).sum::<usize>(), 1..);
    _ = writeln!(text, "$EndNodes\n$Elements\n{} {total} 1 {total}", groups.len());
    for ((dimension, _, elements), number) in groups.iter().zip(1..) {
        _ = write!(text, "{dimension} {number} {} {}", elements[0].0, elements.len());
        for ((_, nodes), tag) in elements.iter().zip(&mut tags) {
            _ = write!(text, "\n{tag}");
            nodes.iter().for_each(|node| _ = write!(text, " {}", node + 1));
        }
        text.push('\n');
    }
    (text + "$EndElements\n").into_bytes()
}

/// Version 2.2 in binary.
pub(crate) fn gmsh_binary(mesh: &Mesh) -> Vec<u8> {
    let (mut bytes, groups) = (gmsh_header(mesh, "2.2 1 8\n\x01\0\0\0").into_bytes(), groups(mesh));
    bytes.extend(format!("$Nodes\n{}\n", mesh.points().len()).bytes());
    for (point, tag) in mesh.points().iter().zip(1_u32..) {
        bytes.extend(
            tag.to_le_bytes().into_iter().chain(point.iter().flat_map(|x| x.to_le_bytes())),
        );
    }
    let (total, mut tags) = (groups.iter().map(|group| group.2.len()).sum::<usize>(), 1..);
    bytes.extend(format!("\n$EndNodes\n$Elements\n{total}\n").bytes());
    for ((_, _, elements), number) in groups.iter().zip(1..) {
        for (&(kind, nodes), tag) in elements.iter().zip(&mut tags) {
            let words = [kind, 1, 1, tag, number].into_iter().chain(nodes.iter().map(|n| n + 1));
            bytes.extend(words.flat_map(u32::to_le_bytes));
        }
    }
    bytes.extend(b"\n$EndElements\n");
    bytes
}

fn list<T>(items: impl ExactSizeIterator<Item = T>, write: impl Fn(&mut String, T)) -> String {
    let mut text = format!("{}\n(\n", items.len());
    for item in items {
        write(&mut text, item);
        text.push('\n');
    }
    text + ")\n"
}

/// An ASCII polyMesh with the patches `inlet`, which is the group `xmin`, and `rest`. The file `U`
/// has `velocity` in the cells and at the inlet.
pub(crate) fn poly_mesh(folder: &Path, mesh: &Mesh, velocity: [f64; 3]) {
    let (first, inlet) = (mesh.internal_faces(), mesh.patch("xmin").unwrap());
    let mut order: Vec<usize> = (0..mesh.faces()).collect();
    order[first..].sort_by_key(|&face| inlet.binary_search(&(face as u32)).is_err());
    let label = |text: &mut String, label: &u32| _ = write!(text, "{label}");
    let vector = |text: &mut String, &[x, y, z]: &[f64; 3]| _ = write!(text, "({x} {y} {z})");
    let face = |text: &mut String, &face: &usize| {
        _ = write!(text, "{}(", mesh.face_nodes(face).len());
        mesh.face_nodes(face).iter().for_each(|node| _ = write!(text, "{node} "));
        text.push(')');
    };
    let patch = |name, faces: std::ops::Range<usize>| {
        format!("{name} {{ type patch; nFaces {}; startFace {}; }}", faces.len(), faces.start)
    };
    let (middle, [u, v, w]) = (first + inlet.len(), velocity);
    let patches = [patch("inlet", first..middle), patch("rest", middle..mesh.faces())];
    let flow = format!(
        "internalField nonuniform List<vector> {}; boundaryField {{ rest {{ type zeroGradient; }} \
         inlet {{ type fixedValue; value uniform ({u} {v} {w}); }} }}",
        list(std::iter::repeat_n(&velocity, mesh.cells()), vector)
    );
    for (name, class, body) in [
        ("points", "vectorField", list(mesh.points().iter(), vector)),
        ("faces", "faceList", list(order.iter(), face)),
        ("owner", "labelList", list(order.iter().map(|&face| &mesh.owners()[face]), label)),
        ("neighbour", "labelList", list(mesh.neighbours().iter(), label)),
        ("boundary", "polyBoundaryMesh", format!("2 ( {} )", patches.join(" "))),
        ("U", "volVectorField", flow),
    ] {
        fs::write(folder.join(name), format!("FoamFile {{ class {class}; }}\n{body}")).unwrap();
    }
}
