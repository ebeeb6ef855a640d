//! The benchmarks' meshes. The `fvm` crate cannot supply them, because it and mesh-sieve need
//! incompatible features of cudarc.

use std::collections::HashMap;

use crate::workload::{distort, shuffle};

type Point = [f64; 3];

/// How a box is split. Its corner `i` is at `(i & 1, i >> 1 & 1, i >> 2)`.
pub struct Split {
    cells: &'static [&'static [usize]],
    /// Each face's corners within a cell, anticlockwise seen from outside.
    faces: &'static [&'static [usize]],
}

pub const HEXAHEDRON: Split = Split {
    cells: &[&[0, 1, 2, 3, 4, 5, 6, 7]],
    faces: &[
        &[0, 2, 3, 1],
        &[0, 1, 5, 4],
        &[0, 4, 6, 2],
        &[1, 3, 7, 5],
        &[3, 2, 6, 7],
        &[4, 5, 7, 6],
    ],
};

pub const TETRAHEDRA: Split = Split {
    cells: &[
        &[0, 1, 3, 7],
        &[0, 3, 2, 7],
        &[0, 2, 6, 7],
        &[0, 6, 4, 7],
        &[0, 4, 5, 7],
        &[0, 5, 1, 7],
    ],
    faces: &[&[0, 2, 1], &[0, 1, 3], &[0, 3, 2], &[1, 2, 3]],
};

pub struct Cell {
    pub centre: Point,
    pub volume: f64,
}

pub struct Face {
    pub owner: usize,
    pub neighbour: Option<usize>,
    pub centre: Point,
    pub area: Point,
}

pub struct Mesh {
    pub cells: Vec<Cell>,
    /// The first `internal` have neighbours.
    pub faces: Vec<Face>,
    pub internal: usize,
}

pub fn dot(a: Point, b: Point) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Vertex means stand in for centroids; that changes no work that is timed.
fn mean(points: &[Point]) -> Point {
    [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

fn area(corners: &[Point]) -> Point {
    let diagonal = |from: usize, to: usize| [0, 1, 2].map(|i| corners[to][i] - corners[from][i]);
    let (a, b) = (diagonal(0, 2), diagonal(1, corners.len() - 1));
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| 0.5 * (a[i] * b[j] - a[j] * b[i]))
}

impl Mesh {
    pub fn cube(split: &Split, n: usize, shuffled: bool) -> Self {
        let place = |i: usize, side: usize| [i % side, i / side % side, i / (side * side)];
        let point = |node: &usize| distort(place(*node, n + 1).map(|i| i as f64 / n as f64));
        let points: Vec<Point> = (0..(n + 1).pow(3)).map(|node| point(&node)).collect();
        let mut cells: Vec<Vec<usize>> = Vec::new();
        for [x, y, z] in (0..n.pow(3)).map(|index| place(index, n)) {
            let node =
                |i: &usize| x + (i & 1) + (n + 1) * (y + (i >> 1 & 1) + (n + 1) * (z + (i >> 2)));
            cells.extend(split.cells.iter().map(|corners| corners.iter().map(node).collect()));
        }
        if shuffled {
            shuffle(&mut cells);
        }

        let positions =
            |nodes: &[usize]| nodes.iter().map(|&node| points[node]).collect::<Vec<_>>();
        let mut mesh = Self { cells: Vec::new(), faces: Vec::new(), internal: 0 };
        let mut unmatched: HashMap<Vec<usize>, usize> = HashMap::new();
        for (cell, corners) in cells.iter().enumerate() {
            let mut volume = 0.0;
            for face in split.faces {
                let mut nodes: Vec<usize> = face.iter().map(|&corner| corners[corner]).collect();
                let outline = positions(&nodes);
                let (centre, area) = (mean(&outline), area(&outline));
                volume += dot(centre, area) / 3.0;
                nodes.sort_unstable();
                if let Some(earlier) = unmatched.remove(&nodes) {
                    mesh.faces[earlier].neighbour = Some(cell);
                    mesh.internal += 1;
                } else {
                    unmatched.insert(nodes, mesh.faces.len());
                    mesh.faces.push(Face { owner: cell, neighbour: None, centre, area });
                }
            }
            mesh.cells.push(Cell { centre: mean(&positions(corners)), volume });
        }
        mesh.faces.sort_by_key(|face| face.neighbour.is_none());
        mesh
    }
}
