//! Reads Gmsh's MSH format: versions 2.2, 4.1 and 4.2, ASCII and binary.

mod assemble;
mod cursor;
mod v2;
mod v4;

use self::assemble::Contents;
use self::cursor::Cursor;
use crate::syntax::without_mark;
use crate::{Mesh, Place, Problem, Shape};

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error("{place}: {problem}")]
    Syntax { place: Place, problem: Problem },
    #[error("there is no $MeshFormat section, so this is not a Gmsh mesh of version 2.2 or later")]
    NotGmsh,
    #[error("the file has no cells")]
    NoCells,
    #[error("element {tag}: {error}")]
    Element { tag: u64, error: Box<crate::Error> },
    #[error(transparent)]
    Mesh(#[from] crate::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// Parses the bytes of a `.msh` file.
///
/// The cells are the elements of the highest dimension, in the file's order; those of higher
/// order count by their corners. Physical groups of cells and faces become the mesh's groups, and
/// one without a name is called by its number. `$Periodic` becomes the mesh's periodic pairs.
pub fn read(bytes: &[u8]) -> Result<Mesh> {
    let mut cursor = Cursor::new(without_mark(bytes));
    let mut contents = Contents::default();
    let mut entities = v4::Entities::default();
    let mut version = None;
    while let Some(section) = cursor.next_section() {
        match (section, version) {
            (b"MeshFormat", _) => version = Some(cursor.format()?),
            (b"Nodes" | b"Elements", None) => return Err(Error::NotGmsh),
            (b"PhysicalNames", _) => names(&mut cursor, &mut contents)?,
            (b"Nodes", Some((2, _))) => v2::nodes(&mut cursor, &mut contents, false)?,
            (b"ParametricNodes", Some((2, _))) => v2::nodes(&mut cursor, &mut contents, true)?,
            (b"Elements", Some((2, _))) => v2::elements(&mut cursor, &mut contents)?,
            (b"Periodic", Some((2, _))) => v2::periodic(&mut cursor, &mut contents)?,
            (b"Entities", Some((4, minor))) => entities.read(&mut cursor, minor, false)?,
            (b"PartitionedEntities", Some((4, minor))) => {
                entities.read(&mut cursor, minor, true)?
            }
            (b"Nodes", Some((4, _))) => v4::nodes(&mut cursor, &mut contents)?,
            (b"Elements", Some((4, _))) => v4::elements(&mut cursor, &mut contents, &entities)?,
            (b"Periodic", Some((4, _))) => v4::periodic(&mut cursor, &mut contents)?,
            _ => cursor.skip_section(section)?,
        }
        cursor.end_section(section)?;
    }
    version.ok_or(Error::NotGmsh)?;
    contents.into_mesh()
}

fn names(cursor: &mut Cursor, contents: &mut Contents) -> Result<()> {
    for _ in 0..cursor.count("the number of names")? {
        let key = (cursor.dimension()?, cursor.int("a group number")?);
        let name = String::from_utf8_lossy(cursor.line());
        contents.names.insert(key, name.trim_matches('"').to_owned());
    }
    Ok(())
}

/// The shape of an element type, `None` for a point, and its number of nodes.
#[derive(Clone, Copy)]
struct Kind {
    shape: Option<Shape>,
    nodes: usize,
}

/// For each shape, Gmsh's type numbers up to fifth order, and how many nodes each has.
#[rustfmt::skip]
const TYPES: [(Option<Shape>, &[i32], &[usize]); 8] = [
    (Some(Shape::Tetrahedron), &[4, 11, 29, 30, 31, 137, 32, 33],
                               &[4, 10, 20, 35, 56, 16, 22, 28]),
    (Some(Shape::Hexahedron), &[5, 12, 92, 93, 94, 17, 99, 100, 101],
                              &[8, 27, 64, 125, 216, 20, 32, 44, 56]),
    (Some(Shape::Triangle), &[2, 9, 21, 23, 25, 20, 22, 24],
                            &[3, 6, 10, 15, 21, 9, 12, 15]),
    (Some(Shape::Quadrilateral), &[3, 10, 36, 37, 38, 16, 39, 40, 41],
                                 &[4, 9, 16, 25, 36, 8, 12, 16, 20]),
    (Some(Shape::Prism), &[6, 13, 90, 91, 106, 18, 111, 112, 113],
                         &[6, 18, 40, 75, 126, 15, 24, 33, 42]),
    (Some(Shape::Pyramid), &[7, 14, 118, 119, 120, 19, 125, 126, 127],
                           &[5, 14, 30, 55, 91, 13, 21, 29, 37]),
    (Some(Shape::Line), &[1, 8, 26, 27, 28], &[2, 3, 4, 5, 6]),
    (None, &[15], &[1]),
];

impl Kind {
    fn read(cursor: &mut Cursor) -> Result<Self> {
        let number = cursor.int("an element type")?;
        let found = TYPES.iter().find_map(|&(shape, types, nodes)| {
            types.iter().position(|&known| known == number).map(|i| Self { shape, nodes: nodes[i] })
        });
        found.ok_or_else(|| cursor.error(Problem::ElementType(number)))
    }
}
