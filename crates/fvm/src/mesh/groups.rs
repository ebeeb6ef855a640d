//! Named sets of faces and cells.

use std::collections::HashMap;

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

#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    list: Vec<Group>,
    places: HashMap<String, usize>,
}

impl Groups {
    fn extend(&mut self, name: &str, members: &[u32]) {
        let place = *self.places.entry(name.to_owned()).or_insert_with(|| {
            self.list.push(Group { name: name.to_owned(), members: Vec::new() });
            self.list.len() - 1
        });
        let all = &mut self.list[place].members;
        all.extend(members);
        all.sort();
        all.dedup();
    }
}

impl Mesh {
    /// The named sets of faces.
    pub fn face_groups(&self) -> &[Group] {
        &self.face_groups.list
    }

    /// The named sets of cells.
    pub fn cell_groups(&self) -> &[Group] {
        &self.cell_groups.list
    }

    /// The names of the groups that hold a face.
    pub(crate) fn groups_of_face(&self, face: usize) -> Vec<String> {
        let holds = |group: &&Group| group.members.binary_search(&(face as u32)).is_ok();
        self.face_groups().iter().filter(holds).map(|group| group.name.clone()).collect()
    }

    /// Adds faces to a group, creating it if need be. Plans become stale.
    pub fn group_faces(&mut self, name: &str, faces: &[u32]) -> Result<()> {
        check_indices("face", faces, self.faces())?;
        self.face_groups.extend(name, faces);
        self.epochs.layout = new_epoch();
        Ok(())
    }

    /// Adds cells to a group, creating it if need be. Plans become stale.
    pub fn group_cells(&mut self, name: &str, cells: &[u32]) -> Result<()> {
        check_indices("cell", cells, self.cells())?;
        self.cell_groups.extend(name, cells);
        self.epochs.layout = new_epoch();
        Ok(())
    }

    /// The boundary faces of the group called `name`. It is an error if there are none.
    pub fn patch(&self, name: &str) -> Result<&[u32]> {
        let patches = self.face_groups().iter().filter_map(|group| {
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
