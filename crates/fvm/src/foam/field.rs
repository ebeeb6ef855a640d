//! The flow through a polyMesh's faces, from a `U` or `phi` file.

use super::parse::{Entry, Parser};
use super::{Error, Patch, Result};
use crate::Mesh;
use crate::mesh::Side;
use crate::vector::Vector;

const FILE: &str = "field";

/// The values of an entry that has `size` numbers for each of `count` places, or for all at once.
fn values<'a>(
    entry: Option<&'a Entry>,
    item: &str,
    size: usize,
    count: usize,
) -> Result<impl Fn(usize) -> Vector + use<'a>> {
    let fits = |entry: &&Entry| entry.numbers.len() == size * if entry.counted { count } else { 1 };
    let needs = "a uniform value, or one for each of its cells or faces in this mesh";
    let entry =
        entry.filter(fits).ok_or_else(|| Error::Entry { file: FILE, item: item.into(), needs })?;
    let stride = if entry.counted { size } else { 0 };
    Ok(move |place: usize| {
        Vector([0, 1, 2].map(|i| entry.numbers[place * stride + i.min(size - 1)]))
    })
}

/// The flow through each face of a polyMesh, from the bytes of a velocity or a face flux field.
///
/// A velocity is interpolated linearly, so the result is not conservative: see
/// [`crate::conservative_flux`].
pub fn volume_flux(mesh: &Mesh, patches: &[Patch], bytes: &[u8]) -> Result<Vec<f64>> {
    let mut parser = Parser::new(FILE, bytes)?;
    let (size, count) = match &*parser.class {
        "volVectorField" => (3, mesh.cells()),
        "surfaceScalarField" => (1, mesh.internal_faces()),
        _ => return Err(Error::Class(parser.class)),
    };
    let field = Entry { entries: parser.dictionary(0)?, ..Entry::default() };
    let inside = values(field.get("internalField"), "internalField", size, count)?;
    let through = |face: usize, value: Vector| match size {
        1 => value.0[0],
        _ => value.dot(mesh.outward(2 * face as Side)),
    };
    let between = |near: Side, far: Side| {
        let [a, b] = [near, far].map(|side| mesh.outward(side).dot(mesh.offset(side)));
        inside(mesh.cell_of(near)) * (b / (a + b)) + inside(mesh.cell_of(far)) * (a / (a + b))
    };
    let mut flux = vec![0.0; mesh.faces()];
    for (face, flux) in flux.iter_mut().enumerate().take(mesh.internal_faces()) {
        let side = 2 * face as Side;
        *flux = through(face, if size == 1 { inside(face) } else { between(side, side + 1) });
    }
    for patch in patches.iter().filter(|patch| !patch.is_mirror() && !patch.faces.is_empty()) {
        crate::error::check_limit("faces of the patch", patch.faces.end, mesh.faces())?;
        let entry = field.get("boundaryField").and_then(|all| all.get(&patch.name));
        let kind = entry.and_then(|entry| entry.word("type"));
        let value = match entry.and_then(|entry| entry.get("value")) {
            Some(value) if value.words == ["$internalField"] => field.get("internalField"),
            other => other,
        };
        match (value, kind) {
            (None, _) if patch.kind == "wall" || (size == 3 && patch.kind == "cyclic") => {}
            (None, Some("noSlip" | "slip")) => {}
            (None, Some("zeroGradient")) if size == 3 => {
                for face in patch.faces.clone() {
                    flux[face] = through(face, inside(mesh.owners()[face] as usize));
                }
            }
            _ => {
                let on_patch = values(value, &patch.name, size, patch.faces.len())?;
                for (place, face) in patch.faces.clone().enumerate() {
                    flux[face] = through(face, on_patch(place));
                }
            }
        }
    }
    for &[a, b] in mesh.periodic().iter().filter(|_| size == 3) {
        flux[a as usize] = through(a as usize, between(2 * a, 2 * b));
        flux[b as usize] = -flux[a as usize];
    }
    Ok(flux)
}
