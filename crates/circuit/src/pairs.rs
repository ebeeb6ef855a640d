//! Finds the gate that already joins two nodes.

use rustc_hash::FxHashMap;

use crate::Node;

/// Marks a node that is the newer child of no gate. No gate is a constant.
const VACANT: [Node; 2] = [Node::FALSE; 2];

/// A map from pairs of nodes to gates.
///
/// Most nodes are the newer child of at most one gate. That one is kept by the node's number, near
/// those just used, which spares a large circuit most of its cache misses in the hash table.
#[derive(Debug, Default)]
pub(crate) struct Pairs {
    /// By newer child: the older child and the gate.
    first: Vec<[Node; 2]>,
    rest: FxHashMap<[Node; 2], Node>,
}

impl Pairs {
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.first) + self.rest.capacity() * size_of::<([Node; 2], Node)>()
    }

    pub(crate) fn get(&self, [a, b]: [Node; 2]) -> Option<Node> {
        match *self.first.get(a.max(b).index())? {
            VACANT => None,
            [older, gate] if older == a.min(b) => Some(gate),
            _ => self.rest.get(&[a.min(b), a.max(b)]).copied(),
        }
    }

    pub(crate) fn insert(&mut self, [a, b]: [Node; 2], gate: Node) {
        let (older, newer) = (a.min(b), a.max(b));
        self.first.resize(self.first.len().max(newer.index() + 1), VACANT);
        match &mut self.first[newer.index()] {
            first @ &mut VACANT => *first = [older, gate],
            _ => _ = self.rest.insert([older, newer], gate),
        }
    }
}
