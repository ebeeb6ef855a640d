//! The validated circuit.

/// The most variables a circuit may declare. It keeps every exponent within 32 bits.
pub const MAX_VARIABLES: u32 = 1 << 23;

/// The most distinct nodes a circuit may have, once its gates have two inputs each.
pub const MAX_NODES: usize = 1 << 28;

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
    /// Each gap is a conjunction of `Either`s: the variables that only the other branch mentions.
    Or {
        branches: [Node; 2],
        gaps: [Node; 2],
    },
}

/// A smooth, decomposable circuit in negation normal form, with equal parts merged.
///
/// It comes from a [`Builder`](crate::Builder) or from [`Circuit::parse`].
#[derive(Clone, Debug)]
pub struct Circuit {
    /// Children come before their parents.
    pub(crate) gates: Vec<Gate>,
    pub(crate) root: Node,
    pub(crate) variables: u32,
}

impl Circuit {
    /// The number of declared variables, whether the circuit mentions them or not.
    pub fn variables(&self) -> u32 {
        self.variables
    }
}
