//! Clauses over densely numbered variables.

use std::ops::Not;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::Cnf;

/// Twice a variable's number, plus one if negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Lit(u32);

impl Lit {
    pub(super) fn positive(variable: u32) -> Self {
        Self(2 * variable)
    }

    pub(super) fn variable(self) -> usize {
        self.index() / 2
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A CNF without tautologies, repeated literals, repeated clauses or unused variables.
pub(super) struct Formula {
    /// Each variable's number in the CNF.
    originals: IndexSet<i32, FxBuildHasher>,
    literals: Vec<Lit>,
    /// Clause `c` is `literals[starts[c]..starts[c + 1]]`.
    starts: Vec<usize>,
    /// By variable: the clauses that have it.
    mentions: Vec<Vec<u32>>,
}

impl Formula {
    pub(super) fn new(cnf: &Cnf) -> Self {
        let mut originals = IndexSet::<i32, FxBuildHasher>::default();
        let mut clauses = IndexSet::<Vec<Lit>, FxBuildHasher>::default();
        for clause in cnf.clauses() {
            let dense = |literal: &i32| {
                Lit(2 * originals.insert_full(literal.abs()).0 as u32 + u32::from(*literal < 0))
            };
            let mut clause: Vec<Lit> = clause.iter().map(dense).collect();
            clause.sort_unstable();
            clause.dedup();
            if clause.array_windows().all(|&[a, b]| a != !b) {
                clauses.insert(clause);
            }
        }
        let (mut literals, mut starts) = (Vec::new(), vec![0]);
        let mut mentions = vec![Vec::new(); originals.len()];
        for (clause, index) in clauses.into_iter().zip(0..) {
            clause.iter().for_each(|literal| mentions[literal.variable()].push(index));
            literals.extend(clause);
            starts.push(literals.len());
        }
        Self { originals, literals, starts, mentions }
    }

    pub(super) fn variables(&self) -> usize {
        self.originals.len()
    }

    pub(super) fn clauses(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(super) fn clause(&self, index: usize) -> &[Lit] {
        &self.literals[self.starts[index]..self.starts[index + 1]]
    }

    pub(super) fn clauses_with(&self, variable: u32) -> &[u32] {
        &self.mentions[variable as usize]
    }

    pub(super) fn dimacs(&self, literal: Lit) -> i32 {
        self.originals[literal.variable()] * if literal.0 & 1 == 1 { -1 } else { 1 }
    }
}
