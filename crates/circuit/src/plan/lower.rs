//! Writes a circuit's operations, giving every result a cell of its own.

use std::borrow::Cow;

use super::Query;
use super::adjoint::Adjoints;
use crate::gpu::params::{self, Leaf, NO_SHARE, ONE, Op, Outlet, PRODUCT, ZERO};
use crate::model::Gate;
use crate::{Circuit, Error, MAX_NODES, Node, Result};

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
    pub(super) totals: Vec<u32>,
    pub(super) outlets: Vec<Outlet>,
}

/// How cells combine.
#[derive(Clone, Copy)]
pub(super) struct Fold {
    share: u32,
    neutral: u32,
}

pub(super) const MULTIPLY: Fold = Fold { share: PRODUCT, neutral: ONE };
const GATHER: Fold = Fold { share: NO_SHARE, neutral: ZERO };

pub(super) fn lower(circuit: &Circuit, query: Query, is_smoothed: &[bool]) -> Result<Draft> {
    let mut draft = Draft {
        query,
        ops: Vec::new(),
        levels: vec![0; 2],
        forward_levels: 0,
        leaves: Vec::new(),
        totals: Vec::new(),
        outlets: Vec::new(),
    };
    let mut scales: Vec<u32> = is_smoothed.iter().map(|_| draft.cell(0)).collect();
    for (&scale, &is_smoothed) in scales.iter().zip(is_smoothed) {
        let is_scaled = (is_smoothed && !query.needs_derivatives()).into();
        draft.leaves.push(Leaf { values: [ZERO, ZERO, scale], is_scaled });
    }
    let [scale] = draft.reduce(&mut scales, MULTIPLY);

    // Each part with results per literal has one root.
    let parts = if query == Query::Value { 1 } else { circuit.roots() };
    if query != Query::Value && parts.saturating_mul(is_smoothed.len()) > MAX_NODES {
        return Err(Error::TooManyNodes);
    }
    let (mut flowing, mut adjoints) = (Vec::new(), Adjoints::default());
    for index in 0..parts {
        let part =
            if parts == 1 { Cow::Borrowed(circuit) } else { Cow::Owned(circuit.root(index)) };
        let first = draft.ops.len();
        let shares = draft.forward(&part, scale, is_smoothed);
        if query.needs_derivatives() {
            adjoints.differentiate(&mut draft, first);
        } else if query != Query::Value {
            flowing.push((part, shares));
        }
        if parts > 1 && draft.ops.len() > MAX_NODES {
            return Err(Error::TooManyNodes);
        }
    }
    draft.forward_levels = draft.levels.iter().copied().fold(0, u32::max);
    flowing.iter().for_each(|(part, shares)| draft.backward(part, shares));
    Ok(draft)
}

impl Draft {
    /// Writes the operations that give each root's Z. Returns the cell of each OR's share.
    fn forward(&mut self, circuit: &Circuit, scale: u32, is_smoothed: &[bool]) -> Vec<u32> {
        let with_gaps = self.query.needs_derivatives();
        let with_shares = !with_gaps && self.query != Query::Value;
        let uses = circuit.uses(with_gaps);
        let mut values = vec![ZERO; uses.len()];
        values[Node::TRUE.index()] = ONE;
        let mut shares = vec![NO_SHARE; uses.len()];
        let (mut cells, mut stack) = (Vec::new(), Vec::new());
        // An AND with one parent is never stored: that parent takes over its factors.
        let mut factors = |nodes: &[Node], values: &[u32], cells: &mut Vec<u32>| {
            stack.extend_from_slice(nodes);
            while let Some(node) = stack.pop() {
                match circuit.gates[node.index()] {
                    Gate::And(children) | Gate::Gap(children) if uses[node.index()] == 1 => {
                        stack.extend(children);
                    }
                    _ if values[node.index()] == ONE => {}
                    _ => cells.push(values[node.index()]),
                }
            }
        };
        for (node, gate) in circuit.reached(&uses) {
            match gate {
                Gate::Literal { variable, negated } => {
                    values[node] = self.literal(variable as usize, negated);
                }
                Gate::Either { variable } => {
                    values[node] = self.either(variable as usize, is_smoothed);
                }
                Gate::And(children) | Gate::Gap(children) if uses[node] > 1 => {
                    factors(&children, &values, &mut cells);
                    [values[node]] = self.reduce(&mut cells, MULTIPLY);
                }
                Gate::Or { branches, gaps } => {
                    let [[a, b, c], [d, e, f]] = [0, 1].map(|side| {
                        let gap = if with_gaps { gaps[side] } else { Node::TRUE };
                        factors(&[branches[side], gap], &values, &mut cells);
                        self.reduce(&mut cells, MULTIPLY)
                    });
                    if with_shares {
                        shares[node] = self.cell(0);
                    }
                    values[node] = self.emit(shares[node], [a, b, c, d, e, f]);
                }
                _ => {}
            }
        }
        for &root in &circuit.roots {
            factors(&[root], &values, &mut cells);
            cells.push(scale);
            if with_gaps {
                let free = circuit.free_variables(&uses).into_iter();
                cells.extend(free.map(|variable| self.either(variable, is_smoothed)));
            }
            let [total] = self.reduce(&mut cells, MULTIPLY);
            self.totals.push(total);
        }
        shares
    }

    fn literal(&mut self, variable: usize, negated: bool) -> u32 {
        let side = usize::from(negated);
        if self.leaves[variable].values[side] == ZERO {
            self.leaves[variable].values[side] = self.cell(0);
        }
        self.leaves[variable].values[side]
    }

    /// What a branch that lacks `variable` is multiplied by, when weights are not scaled.
    fn either(&mut self, variable: usize, is_smoothed: &[bool]) -> u32 {
        if !is_smoothed[variable] {
            return ONE;
        }
        let [yes, no] = [false, true].map(|negated| self.literal(variable, negated));
        self.emit(NO_SHARE, [yes, ONE, ONE, no, ONE, ONE])
    }

    /// Writes the operations that carry a flow of 1 from the root to the leaves.
    fn backward(&mut self, circuit: &Circuit, shares: &[u32]) {
        let uses = circuit.uses(true);
        let mut outlets = vec![Outlet { slots: [ZERO; 3] }; self.leaves.len()];
        // Each node has a run of `incoming`, one flow per parent, filled from its end.
        let mut cursors = uses.clone();
        let mut edges = 0;
        for cursor in &mut cursors {
            edges += *cursor;
            *cursor = edges;
        }
        // The root's flow, which no parent sends, keeps this value.
        let mut incoming = vec![ONE; edges as usize];
        cursors[circuit.roots[0].index()] -= 1;
        let mut cells = Vec::new();
        for (node, gate) in circuit.reached(&uses).rev() {
            if matches!(gate, Gate::Constant) {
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
                Gate::And(children) | Gate::Gap(children) => send(flow, children),
                Gate::Literal { variable, negated } => {
                    outlets[variable as usize].slots[usize::from(negated)] = flow;
                }
                Gate::Either { variable } => outlets[variable as usize].slots[2] = flow,
                Gate::Constant | Gate::Or { .. } => {}
            }
        }
        // A variable that the circuit never mentions is free in every model.
        for outlet in outlets.iter_mut().filter(|outlet| outlet.slots == [ZERO; 3]) {
            outlet.slots[2] = ONE;
        }
        self.outlets.extend(outlets);
    }

    /// Empties `cells`, folding the earliest of them until at most `KEEP` are left.
    pub(super) fn reduce<const KEEP: usize>(
        &mut self,
        cells: &mut Vec<u32>,
        fold: Fold,
    ) -> [u32; KEEP] {
        let key = |draft: &Self, cell: u32| (draft.levels[cell as usize], cell);
        if cells.len() > KEEP {
            cells.sort_unstable_by_key(|&cell| key(self, cell));
        }
        // Results come in order too, so the earliest cell heads one of two runs.
        let [mut given, mut made] = [0..cells.len(), cells.len()..cells.len()];
        while given.len() + made.len() > KEEP {
            // Only the first operation is short of operands.
            let count = (given.len() + made.len() - KEEP - 1) % (INPUTS - 1) + 2;
            let mut inputs = [fold.neutral; INPUTS];
            for input in &mut inputs[..count] {
                let is_given = made.is_empty()
                    || !given.is_empty()
                        && key(self, cells[given.start]) < key(self, cells[made.start]);
                let run = if is_given { &mut given } else { &mut made };
                *input = cells[run.start];
                run.start += 1;
            }
            cells.push(self.emit(fold.share, inputs));
            made.end += 1;
        }
        let mut left = given.chain(made).rev().map(|place| cells[place]);
        let kept = std::array::from_fn(|_| left.next().unwrap_or(fold.neutral));
        cells.clear();
        kept
    }

    pub(super) fn emit(&mut self, share: u32, inputs: [u32; INPUTS]) -> u32 {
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
