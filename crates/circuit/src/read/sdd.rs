//! The SDD package's formats: a header, then one node a line, children first.

use rustc_hash::FxHashMap;

use super::complete;
use super::words::{Record, is, records, unexpected};
use crate::{Builder, Circuit, Error, MAX_VARIABLES, Node, Result};

pub(super) fn parse(text: &str, variables: Option<u32>) -> Result<Circuit> {
    let mut builder = Builder::new(variables.unwrap_or(MAX_VARIABLES))?;
    let (mut nodes, mut root, mut largest) = (FxHashMap::default(), None, 0);
    each_node(text, "sdd", |record| {
        let id: u32 = record.number("a node id")?;
        let node = match record.letter() {
            Some(b'f') => Node::FALSE,
            Some(b't') => Node::TRUE,
            Some(b'l') => {
                record.number::<u32>("a vtree id")?;
                let literal: i32 = record.number("a literal")?;
                largest = largest.max(literal.unsigned_abs());
                builder.literal(literal)?
            }
            Some(b'd') => decomposition(record, &nodes, &mut builder)?,
            _ => return Err(unexpected("a node: `F`, `T`, `L` or `D`", record.head)),
        };
        root = Some(node);
        nodes.insert(id, node).map_or(Ok(()), |_| Err(Error::DuplicateNode(id)))
    })?;
    variables.ok_or(Error::UnknownVariableCount { largest })?;
    builder.finish(root.ok_or(Error::Missing("the root node"))?)
}

fn decomposition(
    record: &mut Record,
    nodes: &FxHashMap<u32, Node>,
    builder: &mut Builder,
) -> Result<Node> {
    record.number::<u32>("a vtree id")?;
    let mut elements = Vec::new();
    for _ in 0..record.number::<u32>("the number of elements")? {
        let mut child = |what| {
            let id = record.number(what)?;
            nodes.get(&id).copied().ok_or(Error::UndeclaredNode(id))
        };
        elements.push(builder.and(&[child("a prime's id")?, child("a sub's id")?])?);
    }
    builder.or(&elements)
}

/// The number of variables in the text of a `.vtree` file, which must number them from 1.
pub fn vtree_variables(text: &str) -> Result<u32> {
    let mut leaves: Vec<u32> = Vec::new();
    each_node(text, "vtree", |record| {
        record.number::<u32>("a node id")?;
        match record.letter() {
            Some(b'l') => leaves.push(record.number("a variable")?),
            Some(b'i') => {
                record.number::<u32>("the left child's id")?;
                record.number::<u32>("the right child's id")?;
            }
            _ => return Err(unexpected("a node: `L` or `I`", record.head)),
        }
        Ok(())
    })?;
    leaves.sort_unstable();
    if leaves.iter().zip(1..).any(|(&variable, expected)| variable != expected) {
        return Err(Error::Unsupported("the vtree's variables are not 1 to n, once each"));
    }
    Ok(leaves.len() as u32)
}

/// Reads the lines under a `keyword count` header.
fn each_node(
    text: &str,
    keyword: &'static str,
    mut read: impl FnMut(&mut Record) -> Result<()>,
) -> Result<()> {
    let mut records = records(text)?;
    let header = records.next().ok_or(Error::Missing("the header"))?;
    let line = header.line;
    let declared = header.read(|header| match header.head {
        head if is(head, keyword) => header.number("the node count"),
        head => Err(unexpected(keyword, head)),
    })?;
    let found = records.try_fold(0, |found, record| record.read(&mut read).map(|()| found + 1))?;
    complete(declared, found).map_err(|error| error.at(line))
}
