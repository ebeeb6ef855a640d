//! Reads OpenFOAM's polyMesh, and its velocity and flux fields, ASCII and binary.

mod field;
mod parse;

pub use self::field::volume_flux;
use self::parse::{Entry, Parser};
use crate::error::check_limit;
use crate::lists::Lists;
use crate::{MAX_ENTRIES, Mesh, Place, Problem};

/// Why a mesh or a field could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error("{file}, {place}: {problem}")]
    Syntax { file: &'static str, place: Place, problem: Problem },
    #[error("{file}: {item:?} needs {needs}")]
    Entry { file: &'static str, item: String, needs: &'static str },
    #[error("faces: the offsets do not ascend from zero to the number of nodes")]
    Offsets,
    #[error("the mesh has no cells")]
    NoCells,
    #[error("the class is {0:?}, but a flow is a volVectorField (U) or a surfaceScalarField (phi)")]
    Class(String),
    #[error(transparent)]
    Mesh(#[from] crate::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// The contents of the files of a polyMesh folder, each under its own name.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are named after the files")]
pub struct Files<'a> {
    pub points: &'a [u8],
    pub faces: &'a [u8],
    pub owner: &'a [u8],
    pub neighbour: &'a [u8],
    pub boundary: &'a [u8],
    pub cell_zones: Option<&'a [u8]>,
    pub face_zones: Option<&'a [u8]>,
}

/// An entry of the `boundary` file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    /// Also the name of its group of faces in the mesh.
    pub name: String,
    /// Its `type`, such as `wall` or `empty`.
    pub kind: String,
    /// Its faces in the mesh.
    pub faces: std::ops::Range<usize>,
}

impl Patch {
    /// Whether its type makes it a mirror plane for scalars.
    pub fn is_mirror(&self) -> bool {
        matches!(&*self.kind, "empty" | "symmetry" | "symmetryPlane" | "wedge")
    }
}

fn labels(file: &'static str, bytes: &[u8]) -> Result<Vec<u32>> {
    let mut labels = Vec::new();
    Parser::new(file, bytes)?.labels(&mut labels)?;
    Ok(labels)
}

fn points(bytes: &[u8]) -> Result<Vec<[f64; 3]>> {
    let mut coordinates = Vec::new();
    Parser::new("points", bytes)?.scalars(&mut coordinates, 3)?;
    Ok(bytemuck::cast_slice_box::<_, [f64; 3]>(coordinates.into_boxed_slice()).into_vec())
}

fn faces(bytes: &[u8]) -> Result<Lists> {
    let (mut parser, mut starts, mut nodes) =
        (Parser::new("faces", bytes)?, Vec::new(), Vec::new());
    if parser.class == "faceCompactList" {
        parser.labels(&mut starts)?;
        parser.labels(&mut nodes)?;
    } else {
        starts.push(0);
        parser.each(|parser| {
            parser.labels(&mut nodes)?;
            starts.push(nodes.len() as u32);
            // Each node takes at least a byte, unless a list repeats one.
            Ok(check_limit("face nodes", nodes.len(), MAX_ENTRIES.min(bytes.len()))?)
        })?;
    }
    Lists::new(starts, nodes).ok_or(Error::Offsets)
}

fn dictionaries(file: &'static str, bytes: &[u8]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    Parser::new(file, bytes)?.each(|parser| parser.entry(0).map(|entry| entries.push(entry)))?;
    Ok(entries)
}

/// The name and the members of each zone that has any.
fn zones(
    file: &'static str,
    bytes: Option<&[u8]>,
    key: &'static str,
) -> Result<Vec<(String, Vec<u32>)>> {
    let mut zones = Vec::new();
    for zone in bytes.map(|bytes| dictionaries(file, bytes)).transpose()?.unwrap_or_default() {
        let missing = || Error::Entry { file, item: zone.name.clone(), needs: key };
        let list = zone.get(key).ok_or_else(missing)?;
        if list.counted && !list.numbers.is_empty() {
            let index = |&number: &f64| if number >= 0.0 { number as u32 } else { u32::MAX };
            zones.push((zone.name.clone(), list.numbers.iter().map(index).collect()));
        }
    }
    Ok(zones)
}

fn add_patches(mesh: &mut Mesh, entries: &[Entry]) -> Result<Vec<Patch>> {
    let wrong =
        |entry: &Entry, needs| Error::Entry { file: "boundary", item: entry.name.clone(), needs };
    let (mut patches, mut next) = (Vec::new(), mesh.internal_faces());
    for entry in entries {
        let count = entry.index("nFaces").filter(|&count| count <= mesh.faces() - next);
        let count = count.ok_or_else(|| wrong(entry, "an nFaces that the mesh has room for"))?;
        if entry.index("startFace") != Some(next) {
            return Err(wrong(entry, "a startFace that follows the faces before it"));
        }
        let kind = entry.word("type").ok_or_else(|| wrong(entry, "a type"))?.to_owned();
        mesh.group_faces(&entry.name, &(next as u32..(next + count) as u32).collect::<Vec<_>>())?;
        patches.push(Patch { name: entry.name.clone(), kind, faces: next..next + count });
        next += count;
    }
    let mut pairs = Vec::new();
    for (entry, patch) in entries.iter().zip(&patches).filter(|both| both.1.kind == "cyclic") {
        let partner =
            patches.iter().find(|other| Some(&*other.name) == entry.word("neighbourPatch"));
        let partner = partner.filter(|other| other.faces.len() == patch.faces.len());
        let partner = partner.ok_or_else(|| wrong(entry, "a neighbourPatch with as many faces"))?;
        let matched = patch.faces.clone().zip(partner.faces.clone());
        pairs.extend(matched.filter(|(a, b)| a < b).map(|(a, b)| [a as u32, b as u32]));
    }
    mesh.set_periodic(pairs)?;
    Ok(patches)
}

/// Parses a polyMesh. Cells and faces keep their numbers.
///
/// Patches and zones become the mesh's groups, and `cyclic` patches its periodic pairs.
pub fn read(files: Files) -> Result<(Mesh, Vec<Patch>)> {
    let cells = || (labels("owner", files.owner), labels("neighbour", files.neighbour));
    let (faces, (points, (owner, neighbour))) =
        rayon::join(|| faces(files.faces), || rayon::join(|| points(files.points), cells));
    let mut mesh = Mesh::from_lists(3, points?, faces?, owner?, neighbour?)?;
    if mesh.cells() == 0 {
        return Err(Error::NoCells);
    }
    let patches = add_patches(&mut mesh, &dictionaries("boundary", files.boundary)?)?;
    for (name, cells) in zones("cellZones", files.cell_zones, "cellLabels")? {
        mesh.group_cells(&name, &cells)?;
    }
    for (name, faces) in zones("faceZones", files.face_zones, "faceLabels")? {
        if patches.iter().all(|patch| patch.name != name) {
            mesh.group_faces(&name, &faces)?;
        }
    }
    Ok((mesh, patches))
}
