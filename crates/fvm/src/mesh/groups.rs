//! Named sets of faces and cells.

use super::{Mesh, new_epoch};
use crate::error::check_indices;
use crate::{Error, Result};

/// A named set of faces or of cells. Groups may overlap, and faces may be internal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// The name, unique among the groups of faces or among those of cells.
    pub name: String,
    /// The indices of the faces or cells, ascending.
    pub members: Vec<u32>,
}

fn extend(groups: &mut Vec<Group>, name: &str, members: &[u32]) {
    let place = groups.iter().position(|group| group.name == name).unwrap_or_else(|| {
        groups.push(Group { name: name.to_owned(), members: Vec::new() });
        groups.len() - 1
    });
    let all = &mut groups[place].members;
    all.extend(members);
    all.sort_unstable();
    all.dedup();
}

impl Mesh {
    /// The named sets of faces.
    pub fn face_groups(&self) -> &[Group] {
        &self.face_groups
    }

    /// The named sets of cells.
    pub fn cell_groups(&self) -> &[Group] {
        &self.cell_groups
    }

    /// Adds faces to a group, creating it if need be. Plans become stale.
    pub fn group_faces(&mut self, name: &str, faces: &[u32]) -> Result<()> {
        check_indices("face", faces, self.faces())?;
        extend(&mut self.face_groups, name, faces);
        self.epochs.layout = new_epoch();
        Ok(())
    }

    /// Adds cells to a group, creating it if need be. Plans become stale.
    pub fn group_cells(&mut self, name: &str, cells: &[u32]) -> Result<()> {
        check_indices("cell", cells, self.cells())?;
        extend(&mut self.cell_groups, name, cells);
        self.epochs.layout = new_epoch();
        Ok(())
    }

    /// The boundary faces of the group called `name`. It is an error if there are none.
    pub fn patch(&self, name: &str) -> Result<&[u32]> {
        let patches = self.face_groups.iter().filter_map(|group| {
            let internal = group.members.partition_point(|&f| (f as usize) < self.internal_faces());
            (internal < group.members.len()).then(|| (&group.name, &group.members[internal..]))
        });
        let found = patches.clone().find(|patch| patch.0 == name);
        found.map(|patch| patch.1).ok_or_else(|| Error::UnknownGroup {
            name: name.to_owned(),
            known: patches.map(|patch| patch.0.clone()).collect(),
        })
    }
}
