//! Differentiates forward operations into more forward operations.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use super::lower::{Draft, MULTIPLY};
use crate::gpu::params::{NO_SHARE, ONE, Op, Outlet, PRODUCT, ZERO};

/// Ends a list of terms.
const END: u32 = u32::MAX;

/// Three cells that multiply.
type Term = [u32; 3];

/// For each cell, the terms found so far of Z's derivative by it.
#[derive(Default)]
pub(super) struct Adjoints {
    /// By cell: its latest term.
    heads: Vec<u32>,
    /// Each term, and the one before it.
    terms: Vec<(Term, u32)>,
}

impl Adjoints {
    /// Adds outlets for the latest root, whose operations start at `first`.
    pub(super) fn differentiate(&mut self, draft: &mut Draft, first: usize) {
        self.heads.resize(draft.levels.len(), END);
        self.add(*draft.totals.last().expect("a root has been lowered"), [ONE; 3]);
        for index in (first..draft.ops.len()).rev() {
            let Op { out, share, inputs: [a, b, c, d, e, f] } = draft.ops[index];
            let adjoint = self.take(draft, out);
            for (own @ [x, y, z], [p, q, r]) in [([a, b, c], [d, e, f]), ([d, e, f], [a, b, c])] {
                if adjoint == ZERO || own == [ONE; 3] {
                    continue;
                }
                let outer =
                    if share == PRODUCT { product(draft, &[adjoint, p, q, r]) } else { adjoint };
                self.add(x, [outer, y, z]);
                self.add(y, [outer, x, z]);
                self.add(z, [outer, x, y]);
            }
        }
        for variable in 0..draft.leaves.len() {
            let [yes, no, _] = draft.leaves[variable].values;
            let slots = [self.take(draft, yes), self.take(draft, no), ZERO];
            draft.outlets.push(Outlet { slots });
        }
    }

    fn add(&mut self, cell: u32, term: Term) {
        // A sum must not be given the `ZERO` slot, whose exponent would hide a tiny term.
        if cell > ONE && !term.contains(&ZERO) {
            let before = mem::replace(&mut self.heads[cell as usize], self.terms.len() as u32);
            self.terms.push((term, before));
        }
    }

    /// Adds up a cell's terms, earliest first, and forgets them.
    fn take(&mut self, draft: &mut Draft, cell: u32) -> u32 {
        let entry = |draft: &Draft, term: Term| {
            Reverse((term.map(|cell| draft.levels[cell as usize]).into_iter().max(), term))
        };
        let mut queue = BinaryHeap::new();
        let mut next = mem::replace(&mut self.heads[cell as usize], END);
        while let Some(&(term, before)) = self.terms.get(next as usize) {
            queue.push(entry(draft, term));
            next = before;
        }
        while let Some(Reverse((_, first @ [a, b, c]))) = queue.pop() {
            let Some(Reverse((_, [d, e, f]))) = queue.pop() else {
                return product(draft, &first);
            };
            let sum = draft.emit(NO_SHARE, [a, b, c, d, e, f]);
            queue.push(entry(draft, [sum, ONE, ONE]));
        }
        ZERO
    }
}

fn product(draft: &mut Draft, cells: &[u32]) -> u32 {
    let mut factors = cells.iter().copied().filter(|&cell| cell != ONE).collect();
    draft.reduce::<1>(&mut factors, MULTIPLY)[0]
}
