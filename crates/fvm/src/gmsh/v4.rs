//! The sections of versions 4.1 and 4.2.

use std::collections::HashMap;

use super::{Contents, Cursor, Kind, Result};
use crate::error::check_limit;

/// Each of an entity's groups lists all of its elements, so this bounds what a file can allocate.
const MAX_ENTITY_GROUPS: usize = 256;

/// The physical groups of each geometric entity, by its dimension and number.
#[derive(Default)]
pub(super) struct Entities(HashMap<(usize, i32), Vec<i32>>);

fn list(cursor: &mut Cursor, length: &'static str, item: &'static str) -> Result<Vec<i32>> {
    (0..cursor.count(length)?).map(|_| cursor.int(item)).collect()
}

fn skip_pairs(cursor: &mut Cursor, length: &'static str, item: &'static str) -> Result<()> {
    (0..2 * cursor.count(length)?).try_for_each(|_| cursor.int(item).map(drop))
}

impl Entities {
    pub(super) fn read(&mut self, cursor: &mut Cursor, minor: u8, partitioned: bool) -> Result<()> {
        cursor.begin_data();
        if partitioned {
            cursor.tag("the number of partitions")?;
            skip_pairs(cursor, "the number of ghost entities", "a ghost entity")?;
        }
        let mut count = || cursor.count("the number of entities");
        for (dimension, count) in [count()?, count()?, count()?, count()?].into_iter().enumerate() {
            for _ in 0..count {
                let entity = cursor.int("an entity number")?;
                let mut parent_dimension = dimension;
                if partitioned {
                    parent_dimension = cursor.dimension()?;
                    cursor.int("a parent entity")?;
                    list(cursor, "the number of partitions", "a partition")?;
                }
                cursor.skip_reals("a coordinate", if dimension == 0 { 3 } else { 6 })?;
                let groups = list(cursor, "the number of groups", "a group number")?;
                check_limit("groups of one entity", groups.len(), MAX_ENTITY_GROUPS)?;
                if dimension > 0 {
                    list(cursor, "the number of bounding entities", "an entity number")?;
                    if minor >= 2 {
                        skip_pairs(
                            cursor,
                            "the number of embedded entities",
                            "an embedded entity",
                        )?;
                    }
                }
                // A cut between partitions repeats the groups of the entity that it cuts.
                if parent_dimension == dimension {
                    self.0.insert((dimension, entity), groups);
                }
            }
        }
        Ok(())
    }
}

/// Reads a section's header, then its blocks: `block` gets the entity and returns its length.
fn blocks(
    cursor: &mut Cursor,
    what: &'static str,
    mut block: impl FnMut(&mut Cursor, (usize, i32)) -> Result<usize>,
) -> Result<()> {
    cursor.begin_data();
    let blocks = cursor.count("the number of blocks")?;
    let total = cursor.count(what)?;
    cursor.tag("the smallest tag")?;
    cursor.tag("the largest tag")?;
    let mut done = 0;
    for _ in 0..blocks {
        let entity = (cursor.dimension()?, cursor.int("an entity number")?);
        done += block(cursor, entity)?;
    }
    cursor.check_total(total, done)
}

pub(super) fn nodes(cursor: &mut Cursor, contents: &mut Contents) -> Result<()> {
    blocks(cursor, "the number of nodes", |cursor, (dimension, _)| {
        let parameters = if cursor.int("the parametric flag")? == 0 { 0 } else { dimension };
        let count = cursor.count("the number of nodes in a block")?;
        (0..count).try_for_each(|_| contents.read_node_tag(cursor))?;
        for _ in 0..count {
            contents.points.push(cursor.point()?);
            cursor.skip_reals("a parametric coordinate", parameters)?;
        }
        Ok(count)
    })
}

pub(super) fn elements(
    cursor: &mut Cursor,
    contents: &mut Contents,
    entities: &Entities,
) -> Result<()> {
    blocks(cursor, "the number of elements", |cursor, entity| {
        let groups = entities.0.get(&entity).map_or(&[][..], Vec::as_slice);
        let kind = Kind::read(cursor)?;
        let count = cursor.count("the number of elements in a block")?;
        for _ in 0..count {
            let tag = cursor.tag("an element number")?;
            contents.read_element(cursor, tag, kind, groups)?;
        }
        Ok(count)
    })
}

pub(super) fn periodic(cursor: &mut Cursor, contents: &mut Contents) -> Result<()> {
    cursor.begin_data();
    for _ in 0..cursor.count("the number of periodic links")? {
        contents.read_link(cursor, |cursor| cursor.count("the size of the transformation"))?;
    }
    Ok(())
}
