//! A conduction case for OpenFOAM and for `fvm`: a uniform cube with one hot wall, as a binary
//! polyMesh. The peer uses this file too.

use std::path::Path;
use std::{fs, io};

/// Cells along each edge.
const N: u32 = 100;

const CASE: &str = "mesh = '.'
materials.default.diffusivity = 1
boundaries.hot.value = 1
boundaries.cold.value = 0
solver.tolerance = 1e-8
probes.middle = [0.5, 0.5, 0.5]
";

/// Writes a file with OpenFOAM's header.
pub(crate) fn write_file(folder: &Path, name: &str, class: &str, body: &[u8]) -> io::Result<()> {
    let (path, object) = (folder.join(name), name.rsplit('/').next().unwrap_or(name));
    let header =
        format!("FoamFile {{ version 2.0; format binary; class {class}; object {object}; }}\n");
    fs::create_dir_all(path.with_file_name(""))?;
    fs::write(path, [header.as_bytes(), body].concat())
}

fn list(count: usize, bytes: impl Iterator<Item = u8>) -> Vec<u8> {
    format!("{count}\n(").bytes().chain(bytes).chain(*b")\n").collect()
}

fn labels(labels: &[u32]) -> Vec<u8> {
    list(labels.len(), labels.iter().flat_map(|label| label.to_le_bytes()))
}

/// Writes `constant/polyMesh` and `case.toml`.
pub(crate) fn write(folder: &Path) -> io::Result<()> {
    let place = |index: u32, n: u32| [index % n, index / n % n, index / (n * n)];
    let steps = [1, N + 1, (N + 1) * (N + 1)];
    // Internal, hot and cold faces, each with its owner.
    let (mut groups, mut neighbours) = ([const { Vec::new() }; 3], Vec::new());
    for cell in 0..N.pow(3) {
        let at = place(cell, N);
        let node: u32 = at.iter().zip(steps).map(|(index, step)| index * step).sum();
        for axis in 0..3 {
            let (u, v) = (steps[(axis + 1) % 3], steps[(axis + 2) % 3]);
            let inside = at[axis] + 1 < N;
            let far = [0, u, u + v, v].map(|corner| node + steps[axis] + corner);
            groups[if inside { 0 } else { 2 }].push((cell, far));
            neighbours.extend(inside.then(|| cell + N.pow(axis as u32)));
            if at[axis] == 0 {
                let near = [0, v, u + v, u].map(|corner| node + corner);
                groups[if axis == 0 { 1 } else { 2 }].push((cell, near));
            }
        }
    }
    let (owners, nodes): (Vec<u32>, Vec<[u32; 4]>) = groups.iter().flatten().copied().unzip();
    let starts: Vec<u32> = (0..=owners.len() as u32).map(|face| 4 * face).collect();
    let coordinates = (0..(N + 1).pow(3)).flat_map(|node| place(node, N + 1));
    let points = coordinates.flat_map(|index| (f64::from(index) / f64::from(N)).to_le_bytes());
    let [first, hot, cold] = groups.each_ref().map(Vec::len);
    let boundary = format!(
        "2 ( hot {{ type wall; nFaces {hot}; startFace {first}; }} \
         cold {{ type wall; nFaces {cold}; startFace {}; }} )",
        first + hot
    );
    for (name, class, body) in [
        ("points", "vectorField", list((N + 1).pow(3) as usize, points)),
        ("faces", "faceCompactList", [labels(&starts), labels(nodes.as_flattened())].concat()),
        ("owner", "labelList", labels(&owners)),
        ("neighbour", "labelList", labels(&neighbours)),
        ("boundary", "polyBoundaryMesh", boundary.into_bytes()),
    ] {
        write_file(folder, &format!("constant/polyMesh/{name}"), class, &body)?;
    }
    fs::write(folder.join("case.toml"), CASE)
}
