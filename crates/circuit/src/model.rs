//! The validated circuit.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Error, Result};

/// The most variables a circuit may declare. It keeps every exponent within 32 bits.
pub const MAX_VARIABLES: u32 = 1 << 23;

/// The most distinct nodes a circuit may have, once its gates have two inputs each.
pub const MAX_NODES: usize = 1 << 28;

pub(crate) fn check_variables(variables: u32) -> Result<()> {
    if variables > MAX_VARIABLES { Err(Error::TooManyVariables(variables)) } else { Ok(()) }
}

/// A literal's variable, counted from 0.
pub(crate) fn variable_of(literal: i32, variables: u32) -> Result<u32> {
    match literal.unsigned_abs().wrapping_sub(1) {
        variable if variable < variables => Ok(variable),
        _ => Err(Error::Literal { literal, variables }),
    }
}

/// The DIMACS number of a literal whose variable counts from 0.
pub(crate) fn dimacs(variable: u32, negated: bool) -> i32 {
    (variable as i32 + 1) * if negated { -1 } else { 1 }
}

/// A node of the circuit that a [`Builder`](crate::Builder) is making. It means nothing to any
/// other builder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(crate) u32);

impl Node {
    /// The constant false.
    pub const FALSE: Self = Self(0);
    /// The constant true.
    pub const TRUE: Self = Self(1);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a node computes. Variables count from 0 here. No child is a constant, bar an empty gap.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gate {
    Constant,
    Literal {
        variable: u32,
        negated: bool,
    },
    /// `v or not v`.
    Either {
        variable: u32,
    },
    And([Node; 2]),
    /// The conjunction of two `Either`s or `Gap`s.
    Gap([Node; 2]),
    /// Each gap holds the variables that only the other branch mentions.
    Or {
        branches: [Node; 2],
        gaps: [Node; 2],
    },
}

impl Gate {
    /// A copy whose children, gaps included, have gone through `change`.
    pub(crate) fn map(self, mut change: impl FnMut(Node) -> Node) -> Self {
        match self {
            Self::And(children) => Self::And(children.map(change)),
            Self::Gap(children) => Self::Gap(children.map(change)),
            Self::Or { branches, gaps } => {
                Self::Or { branches: branches.map(&mut change), gaps: gaps.map(change) }
            }
            leaf => leaf,
        }
    }
}

/// A smooth, decomposable circuit in negation normal form, with equal parts merged.
///
/// It comes from a [`Builder`](crate::Builder), [`Circuit::parse`] or
/// [`Cnf::compile`](crate::Cnf::compile).
#[derive(Clone, Debug)]
pub struct Circuit {
    /// Children come before their parents.
    pub(crate) gates: Vec<Gate>,
    /// At least one.
    pub(crate) roots: Vec<Node>,
    pub(crate) variables: u32,
}

impl Circuit {
    /// The number of declared variables, whether the circuit mentions them or not.
    pub fn variables(&self) -> u32 {
        self.variables
    }

    /// The number of roots. Only a [`Builder`](crate::Builder) makes more than one.
    pub fn roots(&self) -> usize {
        self.roots.len()
    }

    /// The number of stored nodes, each with at most two inputs.
    pub fn nodes(&self) -> usize {
        self.gates.len()
    }

    /// The circuit of one root alone, in time about proportional to its own size.
    ///
    /// # Panics
    /// If there is no such root.
    pub fn root(&self, index: usize) -> Self {
        let root = self.roots[index];
        let mut kept = FxHashSet::from_iter([Node::FALSE, Node::TRUE, root]);
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            self.gates[node.index()].map(|child| {
                stack.extend(kept.insert(child).then_some(child));
                child
            });
        }
        let mut kept = Vec::from_iter(kept);
        kept.sort_unstable();
        let places: FxHashMap<Node, Node> = kept.iter().copied().zip((0..).map(Node)).collect();
        let gates = kept.iter().map(|node| self.gates[node.index()].map(|child| places[&child]));
        Self { gates: gates.collect(), roots: vec![places[&root]], variables: self.variables }
    }

    pub(crate) fn only_root(&self) -> Result<Node> {
        match self.roots[..] {
            [root] => Ok(root),
            _ => Err(Error::SeveralRoots(self.roots.len())),
        }
    }

    /// How many parents each node has, a root having one more. Zero for what no root reaches.
    pub(crate) fn uses(&self, with_gaps: bool) -> Vec<u32> {
        let mut uses = vec![0; self.gates.len()];
        self.roots.iter().for_each(|root| uses[root.index()] += 1);
        for (node, gate) in self.gates.iter().enumerate().rev() {
            let children: &[&[Node]] = match gate {
                _ if uses[node] == 0 => &[],
                Gate::Or { branches, gaps } if with_gaps => &[branches, gaps],
                Gate::And(children) | Gate::Gap(children) | Gate::Or { branches: children, .. } => {
                    &[children]
                }
                _ => &[],
            };
            children.iter().copied().flatten().for_each(|child| uses[child.index()] += 1);
        }
        uses
    }

    /// The gates that have `uses`, children first.
    pub(crate) fn reached(&self, uses: &[u32]) -> impl DoubleEndedIterator<Item = (usize, Gate)> {
        self.gates.iter().copied().enumerate().filter(|&(node, _)| uses[node] > 0)
    }

    /// The variables, counted from 0, that no gate with `uses` mentions.
    pub(crate) fn free_variables(&self, uses: &[u32]) -> Vec<usize> {
        let mut is_free = vec![true; self.variables as usize];
        for (_, gate) in self.reached(uses) {
            if let Gate::Literal { variable, .. } = gate {
                is_free[variable as usize] = false;
            }
        }
        (0..is_free.len()).filter(|&variable| is_free[variable]).collect()
    }
}
