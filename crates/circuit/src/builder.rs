//! Makes circuits: checks each gate, folds constants, merges equal gates and smooths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use rustc_hash::FxHashMap;

use crate::model::{Gate, check_variables, dimacs, variable_of};
use crate::pairs::Pairs;
use crate::scope::{Parts, Scope, Scopes};
use crate::{Circuit, Error, MAX_NODES, Node, Result};

/// The length from which a run of growing gaps counts as a chain.
const LONG_CHAIN: u32 = 256;

/// What the checks and the balancing know about a node.
#[derive(Clone, Copy, Debug)]
struct Facts {
    /// The ranks of the variables below it.
    scope: Scope,
    depth: u32,
    /// Its truth value under 64 fixed assignments.
    probes: u64,
}

/// Makes a [`Circuit`] from the leaves up.
///
/// Literals are DIMACS numbers: variable `v` counts from 1, and `-v` is its negation.
///
/// ```
/// # use circuit::{Builder, Node};
/// let mut builder = Builder::new(2)?;
/// let second = builder.literal(2)?;
/// let either = builder.decision(1, second, Node::TRUE)?;
/// assert_eq!(builder.finish(either)?.variables(), 2);
/// # Ok::<(), circuit::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    variables: u32,
    gates: Vec<Gate>,
    facts: Vec<Facts>,
    /// Each variable's positive literal, followed by its negative one and its `Either`.
    leaves: FxHashMap<u32, Node>,
    /// The positive literals in order of first use. That rank keeps related variables close.
    ranked: Vec<Node>,
    ands: Pairs,
    ors: Pairs,
    gaps: FxHashMap<Scope, Node>,
    /// The latest gap that an OR needed, and how many before it have each grown by one variable.
    latest_gap: (Scope, u32),
    scopes: Scopes,
    /// Scratch space for one gate's children.
    literals: Vec<Node>,
    queue: BinaryHeap<Reverse<(u32, Node)>>,
}

impl Builder {
    /// Starts a circuit over the variables `1..=variables`.
    pub fn new(variables: u32) -> Result<Self> {
        check_variables(variables)?;
        let constant = |probes| Facts { scope: Scope::EMPTY, depth: 0, probes };
        Ok(Self {
            variables,
            gates: vec![Gate::Constant; 2],
            facts: vec![constant(0), constant(u64::MAX)],
            leaves: FxHashMap::default(),
            ranked: Vec::new(),
            ands: Pairs::default(),
            ors: Pairs::default(),
            gaps: FxHashMap::from_iter([(Scope::EMPTY, Node::TRUE)]),
            latest_gap: (Scope::EMPTY, 0),
            scopes: Scopes::default(),
            literals: Vec::new(),
            queue: BinaryHeap::new(),
        })
    }

    /// A variable or its negation.
    pub fn literal(&mut self, literal: i32) -> Result<Node> {
        let variable = variable_of(literal, self.variables)?;
        let positive = match self.leaves.get(&variable) {
            Some(&node) => node,
            None => self.add_variable(variable)?,
        };
        Ok(Node(positive.0 + u32::from(literal < 0)))
    }

    /// The conjunction of `children`, which must share no variable. Of none, it is true.
    pub fn and(&mut self, children: &[Node]) -> Result<Node> {
        let mut literals = mem::take(&mut self.literals);
        literals.clear();
        self.queue.clear();
        for &child in children {
            match self.depth(child)? {
                0 if child > Node::TRUE => literals.push(child),
                _ => self.enqueue(child),
            }
        }
        if !literals.is_empty() {
            literals.sort_unstable();
            let cube = self.cube(&literals)?;
            self.enqueue(cube);
        }
        self.literals = literals;
        self.combine(Node::TRUE, Self::and_pair)
    }

    /// The disjunction of `children`, which must share no model. Of none, it is false.
    ///
    /// Proving that is as hard as satisfiability, so it is only spot-checked. Children are joined
    /// in pairs, and a pair is refused if its halves are equal, share no variable, or both hold
    /// under one of 64 fixed assignments.
    pub fn or(&mut self, children: &[Node]) -> Result<Node> {
        self.queue.clear();
        for &child in children {
            self.depth(child)?;
            self.enqueue(child);
        }
        self.combine(Node::FALSE, Self::or_pair)
    }

    /// `low` where `variable` is false and `high` where it is true. Neither may mention it.
    pub fn decision(&mut self, variable: i32, low: Node, high: Node) -> Result<Node> {
        if variable < 0 {
            return Err(Error::Literal { literal: variable, variables: self.variables });
        }
        let yes = self.literal(variable)?;
        let no = self.literal(-variable)?;
        let branches = [self.and(&[no, low])?, self.and(&[yes, high])?];
        self.or(&branches)
    }

    /// The circuit whose value is `root`.
    pub fn finish(self, root: Node) -> Result<Circuit> {
        self.finish_all(&[root])
    }

    /// A circuit with several roots, which are evaluated together under the same weights.
    pub fn finish_all(self, roots: &[Node]) -> Result<Circuit> {
        roots.first().ok_or(Error::Missing("a root"))?;
        roots.iter().try_for_each(|&root| self.depth(root).map(drop))?;
        Ok(Circuit { gates: self.gates, roots: roots.to_vec(), variables: self.variables })
    }

    /// Copies a circuit, sharing the parts that are here already, and gives its roots.
    pub fn import(&mut self, circuit: &Circuit) -> Result<Vec<Node>> {
        let mut copies = vec![Node::FALSE; circuit.gates.len()];
        copies[Node::TRUE.index()] = Node::TRUE;
        for (node, gate) in circuit.reached(&circuit.uses(false)) {
            copies[node] = match gate.map(|child| copies[child.index()]) {
                Gate::Literal { variable, negated } => self.literal(dimacs(variable, negated))?,
                Gate::And([a, b]) => self.and_pair([a.min(b), a.max(b)])?,
                Gate::Or { branches: [a, b], .. } => self.or_pair([a.min(b), a.max(b)])?,
                _ => continue,
            };
        }
        Ok(circuit.roots.iter().map(|root| copies[root.index()]).collect())
    }

    pub(crate) fn nodes(&self) -> usize {
        self.gates.len()
    }

    /// About how much memory it holds.
    pub(crate) fn bytes(&self) -> usize {
        self.gates.len() * (size_of::<Gate>() + size_of::<Facts>())
            + self.gaps.capacity() * size_of::<(Scope, Node)>()
            + self.ands.bytes()
            + self.ors.bytes()
            + self.scopes.bytes()
    }

    /// Of the nodes that callers hold, only constants and literals have depth 0.
    fn depth(&self, node: Node) -> Result<u32> {
        Ok(self.facts.get(node.index()).ok_or(Error::UndeclaredNode(node.0))?.depth)
    }

    fn push(&mut self, gate: Gate, facts: Facts) -> Result<Node> {
        if self.gates.len().max(self.scopes.len()) >= MAX_NODES {
            return Err(Error::TooManyNodes);
        }
        self.gates.push(gate);
        self.facts.push(facts);
        Ok(Node(self.gates.len() as u32 - 1))
    }

    fn add_variable(&mut self, variable: u32) -> Result<Node> {
        let scope = Scope::single(self.ranked.len() as u32);
        let facts = |probes| Facts { scope, depth: 0, probes };
        let probes = probes(variable);
        let positive = self.push(Gate::Literal { variable, negated: false }, facts(probes))?;
        self.push(Gate::Literal { variable, negated: true }, facts(!probes))?;
        self.push(Gate::Either { variable }, facts(u64::MAX))?;
        self.leaves.insert(variable, positive);
        self.ranked.push(positive);
        Ok(positive)
    }

    fn enqueue(&mut self, node: Node) {
        self.queue.push(Reverse((self.facts[node.index()].depth, node)));
    }

    /// Joins the queued nodes in pairs, shallowest first, which gives the least depth.
    fn combine(
        &mut self,
        neutral: Node,
        pair: impl Fn(&mut Self, [Node; 2]) -> Result<Node>,
    ) -> Result<Node> {
        while let Some(Reverse((_, first))) = self.queue.pop() {
            let Some(Reverse((_, second))) = self.queue.pop() else {
                return Ok(first);
            };
            let joined = pair(self, [first.min(second), first.max(second)])?;
            self.enqueue(joined);
        }
        Ok(neutral)
    }

    /// The conjunction of sorted literals. Splitting at the most aligned boundary makes similar
    /// conjunctions share their parts.
    fn cube(&mut self, literals: &[Node]) -> Result<Node> {
        let &[first, .., last] = literals else {
            return Ok(literals[0]);
        };
        let middle = match (first.0 ^ last.0).checked_ilog2() {
            Some(level) => literals.partition_point(|node| node.0 >> level == first.0 >> level),
            None => return self.and_pair([first, last]),
        };
        let halves = [self.cube(&literals[..middle])?, self.cube(&literals[middle..])?];
        self.and_pair(halves)
    }

    /// A constant, if there is one, comes first.
    fn and_pair(&mut self, pair: [Node; 2]) -> Result<Node> {
        match pair {
            [Node::FALSE, _] => return Ok(Node::FALSE),
            [Node::TRUE, other] => return Ok(other),
            _ => {}
        }
        if let Some(node) = self.ands.get(pair) {
            return Ok(node);
        }
        let [a, b] = pair.map(|node| self.facts[node.index()]);
        let scope = self.scopes.disjoint_union(a.scope, b.scope).map_err(|rank| {
            match self.gates[self.ranked[rank as usize].index()] {
                Gate::Literal { variable, .. } => Error::NotDecomposable { variable: variable + 1 },
                _ => unreachable!("only literals are ranked"),
            }
        })?;
        let facts = Facts { scope, depth: a.depth.max(b.depth) + 1, probes: a.probes & b.probes };
        let node = self.push(Gate::And(pair), facts)?;
        self.ands.insert(pair, node);
        Ok(node)
    }

    /// A constant, if there is one, comes first.
    fn or_pair(&mut self, branches: [Node; 2]) -> Result<Node> {
        if branches[0] == Node::FALSE {
            return Ok(branches[1]);
        }
        if let Some(node) = self.ors.get(branches) {
            return Ok(node);
        }
        let [a, b] = branches.map(|node| self.facts[node.index()]);
        let lacks = [(b, a), (a, b)].map(|(x, y)| self.scopes.difference(x.scope, y.scope));
        // After folding, every node but FALSE has a model, so only a shared variable can keep two
        // branches apart.
        if lacks[0] == b.scope || branches[0] == branches[1] || a.probes & b.probes != 0 {
            return Err(Error::NotDeterministic);
        }
        let gaps = [self.branch_gap(lacks[0])?, self.branch_gap(lacks[1])?];
        let scope = self.scopes.union(a.scope, b.scope);
        let facts = Facts { scope, depth: a.depth.max(b.depth) + 1, probes: a.probes | b.probes };
        let node = self.push(Gate::Or { branches, gaps }, facts)?;
        self.ors.insert(branches, node);
        Ok(node)
    }

    /// Down a long chain of decisions, each gap is the one before and one more variable. That takes
    /// one gate, where halving takes one for each bit of the variable count.
    fn branch_gap(&mut self, scope: Scope) -> Result<Node> {
        if let Some(&node) = self.gaps.get(&scope) {
            return Ok(node);
        }
        let (latest, run) = self.latest_gap;
        let extra = self.scopes.extra_member(scope, latest);
        self.latest_gap = (scope, extra.map_or(0, |_| run + 1));
        let Some(rank) = extra.filter(|_| run >= LONG_CHAIN) else {
            return self.gap(scope);
        };
        let gate = Gate::Gap([self.gaps[&latest], self.either(rank)]);
        let node = self.push(gate, Facts { scope, depth: 0, probes: u64::MAX })?;
        self.gaps.insert(scope, node);
        Ok(node)
    }

    fn either(&self, rank: u32) -> Node {
        Node(self.ranked[rank as usize].0 + 2)
    }

    /// The conjunction of `v or not v` over a set.
    fn gap(&mut self, scope: Scope) -> Result<Node> {
        if let Some(&node) = self.gaps.get(&scope) {
            return Ok(node);
        }
        let node = match self.scopes.parts(scope) {
            Parts::Member(rank) => self.either(rank),
            Parts::Halves([low, high]) => {
                let gate = Gate::Gap([self.gap(low)?, self.gap(high)?]);
                self.push(gate, Facts { scope, depth: 0, probes: u64::MAX })?
            }
        };
        self.gaps.insert(scope, node);
        Ok(node)
    }
}

/// A variable's value in each probe: false in the first, true in the second, then scrambled.
fn probes(variable: u32) -> u64 {
    let scramble = |x: u64| (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    scramble(scramble(scramble(u64::from(variable) + 1))) & !1 | 2
}
