//! Writes a circuit's operations, giving every result a cell of its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Query;
use crate::gpu::params::{self, Leaf, NO_SHARE, ONE, Op, PRODUCT, ZERO};
use crate::model::Gate;
use crate::{Circuit, Node};

const INPUTS: usize = params::INPUTS as usize;

/// Operations on cells, in an order that could be run.
pub(super) struct Draft {
    pub(super) query: Query,
    pub(super) ops: Vec<Op>,
    /// The level, from 1, of the operation that last wrote each cell; 0 for the leaves.
    pub(super) levels: Vec<u32>,
    /// Zero until the forward pass is written.
    pub(super) forward_levels: u32,
    pub(super) leaves: Vec<Leaf>,
    pub(super) total: u32,
}

/// How cells combine.
#[derive(Clone, Copy)]
struct Fold {
    share: u32,
    neutral: u32,
}

const MULTIPLY: Fold = Fold { share: PRODUCT, neutral: ONE };
const GATHER: Fold = Fold { share: NO_SHARE, neutral: ZERO };

pub(super) fn lower(circuit: &Circuit, query: Query) -> Draft {
    let mut draft = Draft {
        query,
        ops: Vec::new(),
        levels: vec![0; 2],
        forward_levels: 0,
        leaves: vec![Leaf { values: [ZERO; 3], flows: [ZERO; 3] }; circuit.variables as usize],
        total: ZERO,
    };
    let shares = draft.forward(circuit);
    draft.forward_levels = draft.levels[draft.total as usize];
    if query == Query::Marginals {
        draft.backward(circuit, &shares);
    }
    draft
}

/// How many parents each node has, the root having one. Zero for what the root does not reach.
fn count_uses(circuit: &Circuit, with_gaps: bool) -> Vec<u32> {
    let mut uses = vec![0; circuit.gates.len()];
    uses[circuit.root.index()] = 1;
    for (node, gate) in circuit.gates.iter().enumerate().rev() {
        let children: &[&[Node]] = match gate {
            _ if uses[node] == 0 => &[],
            Gate::Or { branches, gaps } if with_gaps => &[branches, gaps],
            Gate::And(children) | Gate::Or { branches: children, .. } => &[children],
            _ => &[],
        };
        children.iter().copied().flatten().for_each(|child| uses[child.index()] += 1);
    }
    uses
}

impl Draft {
    /// Writes the operations that give Z. Returns the cell of each OR's share.
    fn forward(&mut self, circuit: &Circuit) -> Vec<u32> {
        let uses = count_uses(circuit, false);
        let mut values = vec![ZERO; uses.len()];
        values[Node::TRUE.index()] = ONE;
        let mut shares = vec![NO_SHARE; uses.len()];
        let (mut cells, mut stack) = (Vec::new(), Vec::new());
        // An AND with one parent is never stored: that parent takes over its factors.
        let mut factors = |nodes: &[Node], values: &[u32], cells: &mut Vec<u32>| {
            stack.extend_from_slice(nodes);
            while let Some(node) = stack.pop() {
                match circuit.gates[node.index()] {
                    Gate::And(children) if uses[node.index()] == 1 => stack.extend(children),
                    _ => cells.push(values[node.index()]),
                }
            }
        };
        for (node, &gate) in circuit.gates.iter().enumerate().filter(|&(node, _)| uses[node] > 0) {
            match gate {
                Gate::Literal { variable, negated } => {
                    values[node] = self.cell(0);
                    self.leaves[variable as usize].values[usize::from(negated)] = values[node];
                }
                Gate::And(children) if uses[node] > 1 => {
                    factors(&children, &values, &mut cells);
                    [values[node]] = self.reduce(&mut cells, MULTIPLY);
                }
                Gate::Or { branches, .. } => {
                    let [[a, b, c], [d, e, f]] = branches.map(|branch| {
                        factors(&[branch], &values, &mut cells);
                        self.reduce(&mut cells, MULTIPLY)
                    });
                    if self.query == Query::Marginals {
                        shares[node] = self.cell(0);
                    }
                    values[node] = self.emit(shares[node], [a, b, c, d, e, f]);
                }
                _ => {}
            }
        }
        factors(&[circuit.root], &values, &mut cells);
        for variable in 0..self.leaves.len() {
            let sum = self.cell(0);
            self.leaves[variable].values[2] = sum;
            cells.push(sum);
        }
        [self.total] = self.reduce(&mut cells, MULTIPLY);
        shares
    }

    /// Writes the operations that carry a flow of 1 from the root to the leaves.
    fn backward(&mut self, circuit: &Circuit, shares: &[u32]) {
        let uses = count_uses(circuit, true);
        // Each node has a run of `incoming`, one flow per parent, filled from its end.
        let mut cursors = uses.clone();
        let mut edges = 0;
        for cursor in &mut cursors {
            edges += *cursor;
            *cursor = edges;
        }
        // The root's flow, which no parent sends, keeps this value.
        let mut incoming = vec![ONE; edges as usize];
        cursors[circuit.root.index()] -= 1;
        let mut cells = Vec::new();
        for (node, &gate) in circuit.gates.iter().enumerate().rev() {
            if uses[node] == 0 || matches!(gate, Gate::Constant) {
                continue;
            }
            cells.extend_from_slice(&incoming[cursors[node] as usize..][..uses[node] as usize]);
            let mut send = |flow, children: [Node; 2]| {
                for child in children {
                    cursors[child.index()] -= 1;
                    incoming[cursors[child.index()] as usize] = flow;
                }
            };
            if let Gate::Or { branches, gaps } = gate {
                let inputs = self.reduce(&mut cells, GATHER);
                let second = self.emit(shares[node], inputs);
                self.levels[shares[node] as usize] = self.levels[second as usize];
                send(shares[node], [branches[0], gaps[0]]);
                send(second, [branches[1], gaps[1]]);
                continue;
            }
            let [flow] = self.reduce(&mut cells, GATHER);
            match gate {
                Gate::And(children) => send(flow, children),
                Gate::Literal { variable, negated } => {
                    self.leaves[variable as usize].flows[usize::from(negated)] = flow;
                }
                Gate::Either { variable } => self.leaves[variable as usize].flows[2] = flow,
                Gate::Constant | Gate::Or { .. } => {}
            }
        }
        // A variable that the circuit never mentions is free in every model.
        for leaf in self.leaves.iter_mut().filter(|leaf| leaf.flows == [ZERO; 3]) {
            leaf.flows[2] = ONE;
        }
    }

    /// Empties `cells`, folding the earliest of them until at most `KEEP` are left.
    fn reduce<const KEEP: usize>(&mut self, cells: &mut Vec<u32>, fold: Fold) -> [u32; KEEP] {
        if cells.len() > KEEP {
            let entry = |draft: &Self, cell| Reverse((draft.levels[cell as usize], cell));
            let mut queue: BinaryHeap<_> = cells.drain(..).map(|cell| entry(self, cell)).collect();
            while queue.len() > KEEP {
                // Only the first operation is short of operands.
                let count = (queue.len() - KEEP - 1) % (INPUTS - 1) + 2;
                let mut inputs = [fold.neutral; INPUTS];
                inputs[..count].fill_with(|| queue.pop().map_or(fold.neutral, |next| next.0.1));
                let out = self.emit(fold.share, inputs);
                queue.push(entry(self, out));
            }
            cells.extend(queue.into_iter().map(|entry| entry.0.1));
        }
        std::array::from_fn(|_| cells.pop().unwrap_or(fold.neutral))
    }

    fn emit(&mut self, share: u32, inputs: [u32; INPUTS]) -> u32 {
        let ready = inputs.iter().map(|&cell| self.levels[cell as usize]);
        let out = self.cell(ready.fold(self.forward_levels, u32::max) + 1);
        self.ops.push(Op { out, share, inputs });
        out
    }

    fn cell(&mut self, level: u32) -> u32 {
        self.levels.push(level);
        self.levels.len() as u32 - 1
    }
}
