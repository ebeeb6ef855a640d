//! Which material each cell has, and which condition each boundary face.

use std::collections::BTreeMap;

use fvm::foam::Patch;
use fvm::{Group, Mesh};

use super::case::{Boundary, CaseError, Component, DEFAULT, Material};

/// An entry of one of the case's tables, with its name.
pub(super) type Named<'a, T> = (&'a str, &'a T);

pub(super) struct Layout<'a> {
    pub materials: Vec<Named<'a, Material>>,
    /// For each cell, its place in `materials`.
    pub material_of: Vec<u32>,
    /// The boundary faces that are not periodic.
    pub boundaries: Vec<(usize, Named<'a, Boundary>)>,
}

fn groups_of(groups: &[Group], member: usize) -> Vec<String> {
    let holding =
        groups.iter().filter(|group| group.members.binary_search(&(member as u32)).is_ok());
    holding.map(|group| group.name.clone()).collect()
}

/// The condition that names each boundary face, if one does.
fn named<'a>(
    mesh: &Mesh,
    boundaries: &'a BTreeMap<String, Boundary>,
) -> Result<Vec<Option<Named<'a, Boundary>>>, CaseError> {
    let mut found: Vec<Option<Named<Boundary>>> = vec![None; mesh.boundary_faces()];
    for (name, boundary) in boundaries.iter().filter(|entry| entry.0 != DEFAULT) {
        let within = || CaseError::within(format!("boundaries.{name}"));
        let partner = match boundary {
            Boundary::Periodic(partner) => mesh.patch(partner).map_err(within())?,
            _ => &[],
        };
        for &face in mesh.patch(name).map_err(within())?.iter().chain(partner) {
            let earlier = found[face as usize - mesh.internal_faces()].replace((name, boundary));
            match (earlier, boundary) {
                (Some((_, Boundary::Periodic(_))), Boundary::Periodic(_)) => {}
                (Some((other, earlier)), _) if earlier != boundary => {
                    return Err(CaseError::Conflict {
                        item: "the face",
                        position: mesh.face_centres()[face as usize],
                        table: "boundaries",
                        names: [other.into(), name.clone()],
                    });
                }
                _ => {}
            }
        }
    }
    Ok(found)
}

/// Joins the patches that the case calls periodic, and parts the mesh's own pairs where it gives a
/// condition instead. Gmsh's pairs often serve only to match meshes, so a default parts those too.
pub(super) fn join_periodic(
    mesh: &mut Mesh,
    patches: &[Patch],
    components: &[(String, Component)],
) -> Result<(), CaseError> {
    let (own, mut agreed) = (mesh.periodic().to_vec(), None);
    for (component, Component { boundaries, .. }) in components {
        let (found, first) = (named(mesh, boundaries)?, mesh.internal_faces());
        let covered = patches.is_empty() && boundaries.contains_key(DEFAULT);
        let free = |face: &u32| !covered && found[*face as usize - first].is_none();
        mesh.set_periodic(own.iter().filter(|pair| pair.iter().all(free)).copied().collect())?;
        for (name, boundary) in boundaries {
            let (Boundary::Periodic(partner), item) = (boundary, format!("boundaries.{name}"))
            else {
                continue;
            };
            let mutual = boundaries.get(partner) == Some(&Boundary::Periodic(name.clone()));
            if !mutual || name <= partner {
                mesh.join_periodic(name, partner).map_err(CaseError::within(item))?;
            }
        }
        if *agreed.get_or_insert_with(|| mesh.periodic().to_vec()) != mesh.periodic() {
            let problem = "must have the same periodic boundaries as the others";
            return Err(CaseError::item(format!("components.{component}"), problem));
        }
    }
    Ok(())
}

fn material_of(mesh: &Mesh, materials: &[Named<Material>]) -> Result<Vec<u32>, CaseError> {
    let mut found: Vec<Option<u32>> = vec![None; mesh.cells()];
    for (&(name, material), index) in materials.iter().zip(0..).filter(|m| m.0.0 != DEFAULT) {
        let group =
            mesh.cell_groups().iter().find(|group| group.name == name).ok_or_else(|| {
                let known = mesh.cell_groups().iter().map(|group| group.name.clone()).collect();
                CaseError::UnknownMaterial { name: name.into(), known }
            })?;
        for &cell in &group.members {
            let earlier =
                found[cell as usize].replace(index).map(|other| materials[other as usize]);
            if let Some((other, _)) = earlier.filter(|earlier| earlier.1 != material) {
                let (position, names) =
                    (mesh.cell_centres()[cell as usize], [other.into(), name.into()]);
                return Err(CaseError::Conflict {
                    item: "the cell",
                    position,
                    table: "materials",
                    names,
                });
            }
        }
    }
    let default = materials.iter().position(|material| material.0 == DEFAULT).map(|i| i as u32);
    let uncovered = |cell: usize| CaseError::Uncovered {
        item: "the cell",
        position: mesh.cell_centres()[cell],
        groups: groups_of(mesh.cell_groups(), cell),
        table: "materials",
    };
    let found = found.into_iter().enumerate();
    found.map(|(cell, own)| own.or(default).ok_or_else(|| uncovered(cell))).collect()
}

impl<'a> Layout<'a> {
    pub(super) fn new(
        mesh: &Mesh,
        patches: &[Patch],
        component: &'a Component,
    ) -> Result<Self, CaseError> {
        let (first, mut found) = (mesh.internal_faces(), named(mesh, &component.boundaries)?);
        for face in patches.iter().filter(|patch| patch.is_mirror()).flat_map(|p| p.faces.clone()) {
            found[face - first].get_or_insert((DEFAULT, &Boundary::Symmetry));
        }
        let mut periodic = vec![false; mesh.boundary_faces()];
        mesh.periodic()
            .as_flattened()
            .iter()
            .for_each(|&face| periodic[face as usize - first] = true);
        let default = component.boundaries.get(DEFAULT).map(|boundary| (DEFAULT, boundary));
        let condition = |face: usize| {
            let uncovered = || CaseError::Uncovered {
                item: "the boundary face",
                position: mesh.face_centres()[face],
                groups: groups_of(mesh.face_groups(), face),
                table: "boundaries",
            };
            Ok((face, found[face - first].or(default).ok_or_else(uncovered)?))
        };
        let free = (first..mesh.faces()).filter(|face| !periodic[face - first]);
        let materials: Vec<_> = component.materials.iter().map(|(name, m)| (&**name, m)).collect();
        Ok(Self {
            boundaries: free.map(condition).collect::<Result<_, CaseError>>()?,
            material_of: material_of(mesh, &materials)?,
            materials,
        })
    }
}
