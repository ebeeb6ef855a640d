//! The sections of version 2.2.

use super::{Contents, Cursor, Kind, Result};

pub(super) fn nodes(cursor: &mut Cursor, contents: &mut Contents, parametric: bool) -> Result<()> {
    let count = cursor.count("the number of nodes")?;
    cursor.line();
    cursor.begin_data();
    for _ in 0..count {
        contents.read_node_tag(cursor)?;
        contents.points.push(cursor.point()?);
        if parametric {
            let dimension = cursor.dimension()?;
            cursor.int("an entity number")?;
            // Only nodes on curves and surfaces have parameters.
            cursor.skip_reals("a parametric coordinate", dimension % 3)?;
        }
    }
    Ok(())
}

pub(super) fn elements(cursor: &mut Cursor, contents: &mut Contents) -> Result<()> {
    let total = cursor.count("the number of elements")?;
    cursor.line();
    let binary = cursor.begin_data();
    let mut done = 0;
    while done < total {
        if binary {
            let kind = Kind::read(cursor)?;
            let count = cursor.count("the number of elements in a block")?;
            let labels = cursor.count("the number of tags")?;
            for _ in 0..count {
                let tag = cursor.tag("an element number")?;
                element(cursor, contents, tag, kind, labels)?;
            }
            done += count;
        } else {
            let tag = cursor.tag("an element number")?;
            let kind = Kind::read(cursor)?;
            let labels = cursor.count("the number of tags")?;
            element(cursor, contents, tag, kind, labels)?;
            done += 1;
        }
    }
    contents.may_repeat = true;
    cursor.check_total(total, done)
}

fn element(
    cursor: &mut Cursor,
    contents: &mut Contents,
    tag: u64,
    kind: Kind,
    labels: usize,
) -> Result<()> {
    // The first label is the physical group, or zero for none.
    let group = if labels > 0 { cursor.int("a group number")? } else { 0 };
    (1..labels).try_for_each(|_| cursor.int("an element's tag").map(drop))?;
    contents.read_element(cursor, tag, kind, (group != 0).then_some(group).as_slice())
}

/// This section is text even in a binary file.
pub(super) fn periodic(cursor: &mut Cursor, contents: &mut Contents) -> Result<()> {
    for _ in 0..cursor.count("the number of periodic links")? {
        contents.read_link(cursor, |cursor| Ok(if cursor.keyword("Affine") { 16 } else { 0 }))?;
    }
    Ok(())
}
