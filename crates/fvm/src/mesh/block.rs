//! Generated meshes of the unit line, square and cube.

use super::{Elements, MAX_ENTRIES, Mesh, Shape};
use crate::Result;
use crate::error::{check_length, check_limit};

/// A regular grid on the unit line, square or cube, each box split into cells of one shape.
#[derive(Clone, Debug)]
pub struct Block {
    /// The nodes, which may be moved before the mesh is built.
    pub points: Vec<[f64; 3]>,
    /// The cells, which may be reordered.
    pub elements: Elements,
    divisions: [usize; 3],
}

/// Corner `i` of a box is at `(i & 1, i >> 1 & 1, i >> 2)`; 8 is its middle.
fn split(shape: Shape) -> &'static [&'static [usize]] {
    match shape {
        Shape::Line => &[&[0, 1]],
        Shape::Triangle => &[&[0, 1, 3], &[0, 3, 2]],
        Shape::Quadrilateral => &[&[0, 1, 3, 2]],
        Shape::Tetrahedron => &[
            &[0, 1, 3, 7],
            &[0, 3, 2, 7],
            &[0, 2, 6, 7],
            &[0, 6, 4, 7],
            &[0, 4, 5, 7],
            &[0, 5, 1, 7],
        ],
        Shape::Pyramid => &[
            &[0, 1, 3, 2, 8],
            &[4, 6, 7, 5, 8],
            &[0, 4, 5, 1, 8],
            &[2, 3, 7, 6, 8],
            &[0, 2, 6, 4, 8],
            &[1, 5, 7, 3, 8],
        ],
        Shape::Prism => &[&[0, 1, 3, 4, 5, 7], &[0, 3, 2, 4, 7, 6]],
        Shape::Hexahedron => &[&[0, 1, 3, 2, 4, 5, 7, 6]],
    }
}

impl Block {
    /// `divisions` is the number of boxes along each of the shape's dimensions.
    pub fn new(shape: Shape, divisions: &[usize]) -> Result<Self> {
        check_length("divisions", shape.dimension(), divisions.len())?;
        let nodes = divisions.iter().fold(1, |all, n| n.saturating_add(1).saturating_mul(all));
        check_limit("points", nodes, MAX_ENTRIES / 2)?;
        let [nx, ny, nz] = [0, 1, 2].map(|axis| divisions.get(axis).copied().unwrap_or(0));
        let mut block =
            Self { points: Vec::new(), elements: Elements::default(), divisions: [nx, ny, nz] };
        let scale = |at: [f64; 3]| [0, 1, 2].map(|i| at[i] / [nx, ny, nz][i].max(1) as f64);
        block.points = (0..nodes).map(|node| scale(block.place(node).map(|i| i as f64))).collect();
        for node in 0..nodes {
            let place = block.place(node);
            if divisions.iter().zip(place).any(|(&n, i)| i == n) {
                continue;
            }
            if shape == Shape::Pyramid {
                block.points.push(scale(place.map(|i| i as f64 + 0.5)));
            }
            let corner = |i: usize| match i {
                8 => block.points.len() - 1,
                _ => node + (i & 1) + (nx + 1) * ((i >> 1 & 1) + (ny + 1) * (i >> 2)),
            };
            for cell in split(shape) {
                let mut corners = [0; 8];
                corners.iter_mut().zip(*cell).for_each(|(slot, &i)| *slot = corner(i) as u32);
                block.elements.push(shape, &corners[..cell.len()])?;
            }
        }
        Ok(block)
    }

    fn place(&self, node: usize) -> [usize; 3] {
        let [nx, ny, _] = self.divisions.map(|n| n + 1);
        [node % nx, node / nx % ny, node / (nx * ny)]
    }

    /// Builds the mesh, with patches `xmin`, `xmax`, `ymin` and so on.
    pub fn mesh(mut self) -> Result<Mesh> {
        let points = std::mem::take(&mut self.points);
        let mut mesh = Mesh::from_elements(points, std::mem::take(&mut self.elements))?;
        for (axis, letter) in ["x", "y", "z"].iter().enumerate().take(mesh.dimension()) {
            for (end, index) in [("min", 0), ("max", self.divisions[axis])] {
                let on_end = |&node: &u32| self.place(node as usize)[axis] == index;
                let faces: Vec<u32> = (mesh.internal_faces() as u32..mesh.faces() as u32)
                    .filter(|&face| mesh.face_nodes(face as usize).iter().all(on_end))
                    .collect();
                mesh.group_faces(&format!("{letter}{end}"), &faces)?;
            }
        }
        Ok(mesh)
    }
}
