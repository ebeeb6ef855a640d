//! Writes meshes and cell values for ParaView: VTU with appended binary data, and `.pvd` series.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::mesh::Side;
use crate::{Mesh, Shape};

const POLYHEDRON: u8 = 42;
const POLYGON: u8 = 7;
/// Cells that one task converts.
const CELLS_PER_TASK: usize = 1 << 14;

fn cell_type(shape: Shape) -> u8 {
    [3, 5, 9, 10, 14, 13, 12][shape as usize]
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(c)),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

/// A face's nodes, anticlockwise seen from outside the side's cell.
fn outward(mesh: &Mesh, side: Side) -> impl DoubleEndedIterator<Item = u32> {
    let nodes = mesh.face_nodes(side as usize / 2);
    (0..nodes.len()).map(move |i| nodes[if side & 1 == 0 { i } else { nodes.len() - 1 - i }])
}

/// Appends the corners of a polyhedron that has a standard shape: a base, then the far end of the
/// edge that leaves each of its corners.
fn recognise(mesh: &Mesh, cell: usize, corners: &mut Vec<u32>) -> Option<Shape> {
    let (sides, nodes) = (mesh.sides(cell), |&side: &Side| mesh.face_nodes(side as usize / 2));
    let count = |len: usize| sides.iter().filter(|side| nodes(side).len() == len).count();
    let (shape, base) = match (sides.len(), count(3), count(4)) {
        (4, 4, 0) => (Shape::Tetrahedron, 3),
        (5, 4, 1) => (Shape::Pyramid, 4),
        (5, 2, 3) => (Shape::Prism, 3),
        (6, 0, 6) => (Shape::Hexahedron, 4),
        _ => return None,
    };
    let (first, bottom) = (corners.len(), sides.iter().find(|side| nodes(side).len() == base)?);
    corners.extend(outward(mesh, *bottom).rev());
    for place in first..first + shape.corners() - base {
        let far = sides.iter().map(nodes).find_map(|face| {
            let at = face.iter().position(|&node| node == corners[place])?;
            let ends = [1, face.len() - 1].map(|step| face[(at + step) % face.len()]);
            ends.into_iter().find(|node| !corners[first..].contains(node))
        });
        corners.push(far?);
    }
    Some(shape)
}

/// VTK's arrays for a run of cells, with lengths in place of offsets.
#[derive(Debug, Default)]
struct Cells {
    types: Vec<u8>,
    corners: Vec<u32>,
    corner_counts: Vec<u32>,
    faces: Vec<u32>,
    face_counts: Vec<u32>,
}

impl Cells {
    fn push(mut self, mesh: &Mesh, cell: usize) -> Self {
        let (corners, faces, sides) = (self.corners.len(), self.faces.len(), mesh.sides(cell));
        let kind = if let Some(elements) = mesh.elements() {
            self.corners.extend(elements.corners(cell));
            cell_type(elements.shapes()[cell])
        } else if mesh.dimension() == 2 {
            self.corners.extend(mesh.outline(cell));
            POLYGON
        } else if let Some(shape) = recognise(mesh, cell, &mut self.corners) {
            cell_type(shape)
        } else {
            let mut nodes: Vec<u32> = sides.iter().flat_map(|&side| outward(mesh, side)).collect();
            nodes.sort_unstable();
            nodes.dedup();
            self.corners.splice(corners.., nodes);
            if mesh.dimension() == 1 { cell_type(Shape::Line) } else { POLYHEDRON }
        };
        if kind == POLYHEDRON {
            self.faces.push(sides.len() as u32);
            for &side in sides {
                self.faces.push(mesh.face_nodes(side as usize / 2).len() as u32);
                self.faces.extend(outward(mesh, side));
            }
        }
        self.types.push(kind);
        self.corner_counts.push((self.corners.len() - corners) as u32);
        self.face_counts.push((self.faces.len() - faces) as u32);
        self
    }
}

/// A mesh in VTK's terms, which can be written with any number of sets of values.
#[derive(Debug)]
pub struct Grid<'a> {
    mesh: &'a Mesh,
    runs: Vec<Cells>,
    offsets: Vec<i64>,
    face_offsets: Vec<i64>,
}

impl<'a> Grid<'a> {
    /// Converts the cells, in the mesh's order.
    pub fn new(mesh: &'a Mesh) -> Self {
        let run = |first: usize| {
            let cells = first..mesh.cells().min(first + CELLS_PER_TASK);
            cells.fold(Cells::default(), |run, cell| run.push(mesh, cell))
        };
        let runs: Vec<_> =
            (0..mesh.cells()).into_par_iter().step_by(CELLS_PER_TASK).map(run).collect();
        let ends = |counts: fn(&Cells) -> &Vec<u32>| {
            let end = |total: &mut i64, &count: &u32| {
                *total += i64::from(count);
                Some(if count == 0 { -1 } else { *total })
            };
            runs.iter().flat_map(counts).scan(0, end).collect()
        };
        let (offsets, face_offsets) =
            (ends(|run| &run.corner_counts), ends(|run| &run.face_counts));
        Self { mesh, runs, offsets, face_offsets }
    }

    /// Writes a `.vtu` file with named fields, each of which has a value for every cell.
    pub fn write(&self, out: &mut dyn Write, fields: &[(&str, &[f64])]) -> io::Result<()> {
        use bytemuck::cast_slice as bytes;
        let (points, cells) = (self.mesh.points(), self.mesh.cells());
        let joined = |part: fn(&Cells) -> &[u8]| self.runs.iter().map(part).collect::<Vec<_>>();
        let mut topology = vec![
            ("connectivity", "Int32", joined(|run| bytes(&run.corners))),
            ("offsets", "Int64", vec![bytes(&self.offsets)]),
            ("types", "UInt8", joined(|run| &run.types)),
        ];
        if self.runs.iter().any(|run| !run.faces.is_empty()) {
            topology.push(("faces", "Int32", joined(|run| bytes(&run.faces))));
            topology.push(("faceoffsets", "Int64", vec![bytes(&self.face_offsets)]));
        }
        let mut data = Vec::new();
        for &(name, values) in fields {
            crate::error::check_length("a field", cells, values.len()).map_err(io::Error::other)?;
            data.push((name, "Float64", vec![bytes(values)]));
        }
        let shown = fields.first().map(|field| format!(" Scalars=\"{}\"", escaped(field.0)));
        let sections = [
            ("Points", String::new(), 3, vec![("Points", "Float64", vec![bytes(points)])]),
            ("Cells", String::new(), 1, topology),
            ("CellData", shown.unwrap_or_default(), 1, data),
        ];

        let order = if cfg!(target_endian = "little") { "LittleEndian" } else { "BigEndian" };
        let size = |parts: &[&[u8]]| parts.iter().map(|part| part.len() as u64).sum::<u64>();
        writeln!(out, "<?xml version=\"1.0\"?>")?;
        writeln!(
            out,
            "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"{order}\" header_type=\"UInt64\">"
        )?;
        writeln!(out, "<UnstructuredGrid>")?;
        writeln!(out, "<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{cells}\">", points.len())?;
        let mut offset = 0;
        for (section, attributes, components, arrays) in &sections {
            writeln!(out, "<{section}{attributes}>")?;
            for (name, kind, parts) in arrays {
                write!(out, "<DataArray Name=\"{}\" type=\"{kind}\" ", escaped(name))?;
                writeln!(
                    out,
                    "NumberOfComponents=\"{components}\" format=\"appended\" offset=\"{offset}\"/>"
                )?;
                offset += size_of::<u64>() as u64 + size(parts);
            }
            writeln!(out, "</{section}>")?;
        }
        write!(out, "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_")?;
        for (_, _, parts) in sections.iter().flat_map(|section| &section.3) {
            out.write_all(&size(parts).to_ne_bytes())?;
            parts.iter().try_for_each(|part| out.write_all(part))?;
        }
        writeln!(out, "\n</AppendedData>\n</VTKFile>")
    }
}

/// Writes a `.pvd` file that lists the time and the file name of each frame.
pub fn write_series(out: &mut dyn Write, frames: &[(f64, String)]) -> io::Result<()> {
    writeln!(
        out,
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>"
    )?;
    for (time, file) in frames {
        writeln!(out, "<DataSet timestep=\"{time:?}\" file=\"{}\"/>", escaped(file))?;
    }
    writeln!(out, "</Collection>\n</VTKFile>")
}
