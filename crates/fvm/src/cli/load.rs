//! Reading a mesh from a file or a folder.

use std::path::{Path, PathBuf};

use fvm::Mesh;
use fvm::foam::{self, Patch};
use gpu_core::cli::Failure;
use gpu_core::files;
use rayon::prelude::*;

/// Where a polyMesh's files may be, from the folder that the user names.
const FOLDERS: [&str; 3] = ["", "polyMesh", "constant/polyMesh"];
const REQUIRED: [&str; 5] = ["points", "faces", "owner", "neighbour", "boundary"];

/// OpenFOAM adds `.gz` to the name of a file that it compresses.
pub(super) fn plain_or_gzipped(path: &Path) -> PathBuf {
    let gzipped = path.with_added_extension("gz");
    if !path.exists() && gzipped.exists() { gzipped } else { path.into() }
}

/// A Gmsh file, or a polyMesh with its patches.
pub(super) fn mesh(path: &Path) -> Result<(Mesh, Vec<Patch>), Failure> {
    let _stage = fvm::Backend::cpu().stage("read mesh");
    if !path.is_dir() {
        let mesh = fvm::gmsh::read(&files::read(path)?);
        return Ok((mesh.map_err(|error| Failure::input(error).in_file(path))?, Vec::new()));
    }
    let holds_mesh = |folder: &PathBuf| {
        REQUIRED.iter().any(|name| plain_or_gzipped(&folder.join(name)).is_file())
    };
    let folder = FOLDERS.iter().map(|folder| path.join(folder)).find(holds_mesh);
    let folder =
        folder.ok_or_else(|| Failure::input("this folder holds no polyMesh").in_file(path))?;
    let file = |name: &str| plain_or_gzipped(&folder.join(name));
    let optional = |name| file(name).exists().then(|| files::read(&file(name))).transpose();
    let contents: Vec<_> = REQUIRED.par_iter().map(|name| files::read(&file(name))).collect();
    let contents = contents.into_iter().collect::<Result<Vec<_>, _>>()?;
    let (cell_zones, face_zones) = (optional("cellZones")?, optional("faceZones")?);
    let read = foam::read(foam::Files {
        points: &contents[0],
        faces: &contents[1],
        owner: &contents[2],
        neighbour: &contents[3],
        boundary: &contents[4],
        cell_zones: cell_zones.as_deref(),
        face_zones: face_zones.as_deref(),
    });
    read.map_err(|error| Failure::input(error).in_file(path))
}
