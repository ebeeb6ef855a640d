//! The c2d format: `nnf nodes edges variables`, then one node a line, the root last.

use super::words::{Record, records, unexpected};
use super::{agree_on_variables, complete};
use crate::{Builder, Circuit, Error, Node, Result};

pub(super) fn parse(text: &str, variables: Option<u32>) -> Result<Circuit> {
    let mut records = records(text)?;
    let header = records.next().ok_or(Error::Missing("the header"))?;
    let header_line = header.line;
    let (declared, mut builder) = header.read(|header| {
        let nodes = header.number("the node count")?;
        // Compilers get the edge count wrong, and nothing depends on it.
        header.number::<u64>("the edge count")?;
        let variables = agree_on_variables(header.number("the variable count")?, variables)?;
        Ok((nodes, Builder::new(variables)?))
    })?;
    let (mut nodes, mut list) = (Vec::new(), Vec::new());
    for record in records {
        let node = record.read(|record| match record.letter() {
            Some(b'l') => builder.literal(record.number("a literal")?),
            Some(b'a') => builder.and(children(record, &nodes, &mut list)?),
            Some(b'o') => {
                record.number::<i32>("the decision variable")?;
                builder.or(children(record, &nodes, &mut list)?)
            }
            _ => Err(unexpected("a node: `L`, `A` or `O`", record.head)),
        })?;
        nodes.push(node);
    }
    complete(declared, nodes.len()).map_err(|error| error.at(header_line))?;
    builder.finish(*nodes.last().ok_or(Error::Missing("the root node"))?)
}

fn children<'a>(
    record: &mut Record,
    nodes: &[Node],
    list: &'a mut Vec<Node>,
) -> Result<&'a [Node]> {
    list.clear();
    for _ in 0..record.number::<u32>("the number of children")? {
        let id: u32 = record.number("a child's id")?;
        list.push(*nodes.get(id as usize).ok_or(Error::UndeclaredNode(id))?);
    }
    Ok(list)
}
