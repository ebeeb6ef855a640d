//! The d4 format: nodes `o|a|t|f id 0` and arcs `from to literals… 0`, in any order. The root is 1.

use std::mem;

use rayon::prelude::*;

use super::words::{Record, is, number, pieces};
use crate::{Builder, Circuit, Error, Node, Result};

const ROOT: u32 = 1;
/// Ends a list of arcs.
const END: u32 = u32::MAX;
/// The pieces of text that are read at once. Few enough that their results stay in cache.
const BATCH_PIECES: usize = 64;

pub(super) fn starts_record(head: &str) -> bool {
    ["o", "a", "t", "f"].iter().any(|kind| is(head, kind)) || head.parse::<u32>().is_ok()
}

#[derive(Clone, Copy)]
enum State {
    Unvisited,
    /// On the path from the root.
    Open,
    Built(Node),
}

struct Declaration {
    id: u32,
    line: u32,
    first_arc: u32,
    is_and: bool,
    state: State,
}

struct Arc {
    from: u32,
    /// An id until the graph is linked, then a position among the declarations.
    to: u32,
    /// The next arc from the same node.
    next: u32,
    line: u32,
    /// Its literals run from here to the next 0.
    first_literal: u32,
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Declaration>,
    arcs: Vec<Arc>,
    literals: Vec<i32>,
}

pub(super) fn parse(text: &str, variables: Option<u32>) -> Result<Circuit> {
    let (mut graph, mut pieces) = (Graph::default(), pieces(text)?.peekable());
    while pieces.peek().is_some() {
        let batch = Vec::from_iter(pieces.by_ref().take(BATCH_PIECES));
        for part in batch.into_par_iter().map(Graph::read).collect::<Vec<_>>() {
            graph.append(part?);
        }
    }
    graph.link()?;
    let variables = variables.ok_or_else(|| {
        let largest = graph.literals.iter().map(|literal| literal.unsigned_abs()).max();
        Error::UnknownVariableCount { largest: largest.unwrap_or(0) }
    })?;
    let mut builder = Builder::new(variables)?;
    let root = graph.build(&mut builder)?;
    builder.finish(root)
}

impl Graph {
    fn read<'a>(mut records: impl Iterator<Item = Record<'a>>) -> Result<Self> {
        let mut graph = Self::default();
        records.try_for_each(|record| record.read(|record| graph.add(record)))?;
        Ok(graph)
    }

    fn append(&mut self, later: Self) {
        let shift = self.literals.len() as u32;
        let shifted = |arc: Arc| Arc { first_literal: arc.first_literal + shift, ..arc };
        self.nodes.extend(later.nodes);
        self.arcs.extend(later.arcs.into_iter().map(shifted));
        self.literals.extend(later.literals);
    }

    fn add(&mut self, record: &mut Record) -> Result<()> {
        let (is_and, state) = match record.letter() {
            Some(b'o') => (false, State::Unvisited),
            Some(b'a') => (true, State::Unvisited),
            Some(b't') => (false, State::Built(Node::TRUE)),
            Some(b'f') => (false, State::Built(Node::FALSE)),
            _ => return self.add_arc(record),
        };
        let id = record.number("a node id")?;
        self.nodes.push(Declaration { id, line: record.line, first_arc: END, is_and, state });
        record.close()
    }

    fn add_arc(&mut self, record: &mut Record) -> Result<()> {
        let from = number(record.head, "a node (`o`, `a`, `t`, `f`) or an arc's source")?;
        let to = record.number("the arc's target")?;
        let first_literal = self.literals.len() as u32;
        self.arcs.push(Arc { from, to, next: END, line: record.line, first_literal });
        loop {
            self.literals.push(record.number("a literal or the closing 0")?);
            if self.literals.ends_with(&[0]) {
                return Ok(());
            }
        }
    }

    /// Resolves ids and chains each node's arcs.
    fn link(&mut self) -> Result<()> {
        self.nodes.sort_unstable_by_key(|node| (node.id, node.line));
        if let Some([_, again]) = self.nodes.array_windows().find(|[a, b]| a.id == b.id) {
            return Err(Error::DuplicateNode(again.id).at(again.line));
        }
        for (index, arc) in self.arcs.iter_mut().enumerate().rev() {
            let find = |id| position(&self.nodes, id).map_err(|error| error.at(arc.line));
            let (from, to) = (find(arc.from)?, find(arc.to)?);
            if let State::Built(_) = self.nodes[from].state {
                return Err(Error::ArcFromConstant(arc.from).at(arc.line));
            }
            arc.to = to as u32;
            arc.next = mem::replace(&mut self.nodes[from].first_arc, index as u32);
        }
        Ok(())
    }

    /// Builds what the root reaches, depth first.
    fn build(&mut self, builder: &mut Builder) -> Result<Node> {
        let root = position(&self.nodes, ROOT)?;
        // Each open node, its next arc, and where its finished branches start.
        let mut path = vec![(root, self.nodes[root].first_arc, 0)];
        let (mut parts, mut branches) = (Vec::new(), Vec::new());
        loop {
            if let State::Built(node) = self.nodes[root].state {
                return Ok(node);
            }
            let (node, next, start) = path.last_mut().expect("the root is open until it is built");
            let gate = &mut self.nodes[*node];
            gate.state = State::Open;
            if *next == END {
                let built = match &branches[*start..] {
                    [] => Err(Error::ChildlessGate(gate.id)),
                    &[only] => Ok(only),
                    branches if gate.is_and => builder.and(branches),
                    branches => builder.or(branches),
                };
                gate.state = State::Built(built.map_err(|error| error.at(gate.line))?);
                branches.truncate(*start);
                path.pop();
                continue;
            }
            let arc = &self.arcs[*next as usize];
            let child = &self.nodes[arc.to as usize];
            match child.state {
                State::Unvisited => path.push((arc.to as usize, child.first_arc, branches.len())),
                State::Open => return Err(Error::Cycle(child.id).at(arc.line)),
                State::Built(target) => {
                    let branch = self.branch(arc, target, &mut parts, builder);
                    branches.push(branch.map_err(|error| error.at(arc.line))?);
                    *next = arc.next;
                }
            }
        }
    }

    /// An arc's literals conjoined with its target.
    fn branch(
        &self,
        arc: &Arc,
        target: Node,
        parts: &mut Vec<Node>,
        builder: &mut Builder,
    ) -> Result<Node> {
        parts.clear();
        parts.push(target);
        let literals = self.literals[arc.first_literal as usize..].iter();
        for &literal in literals.take_while(|&&literal| literal != 0) {
            parts.push(builder.literal(literal)?);
        }
        if parts.len() == 1 { Ok(target) } else { builder.and(parts) }
    }
}

/// Where an id is among nodes sorted by id. Ids usually run from 1 without holes.
fn position(nodes: &[Declaration], id: u32) -> Result<usize> {
    let usual = id.wrapping_sub(1) as usize;
    if nodes.get(usual).is_some_and(|node| node.id == id) {
        return Ok(usual);
    }
    nodes.binary_search_by_key(&id, |node| node.id).map_err(|_| Error::UndeclaredNode(id))
}
