//! The workloads' constraints. They are ordinary Stwo AIRs, and know nothing of this prover.

use num_traits::One;
use stwo::core::fields::FieldExpOps;
use stwo_constraint_framework::preprocessed_columns::PreProcessedColumnId;
use stwo_constraint_framework::{EvalAtRow, FrameworkEval, RelationEntry};

use super::poseidon2;

/// Implements `FrameworkEval` for a struct with a `log_rows` field, given the body of `evaluate`.
macro_rules! air {
    ($name:ident, |$this:ident, $eval:ident: $evaluator:ident| $body:block) => {
        impl FrameworkEval for $name {
            fn log_size(&self) -> u32 {
                self.log_rows
            }

            fn max_constraint_log_degree_bound(&self) -> u32 {
                self.log_rows + 1
            }

            fn evaluate<$evaluator: EvalAtRow>(&$this, mut $eval: $evaluator) -> $evaluator {
                $body
                $eval
            }
        }
    };
}

/// Along each row, every column is the sum of the squares of the two before it.
#[derive(Debug, Clone)]
pub struct WideFibonacci {
    /// Log of the number of rows.
    pub log_rows: u32,
    /// At least two.
    pub columns: usize,
}

air!(WideFibonacci, |self, eval: E| {
    let (mut a, mut b) = (eval.next_trace_mask(), eval.next_trace_mask());
    for _ in 2..self.columns {
        let c = eval.next_trace_mask();
        eval.add_constraint(c.clone() - (a.square() + b.square()));
        (a, b) = (b, c);
    }
});

#[allow(missing_docs, reason = "upstream's macro takes none")]
mod relation {
    stwo_constraint_framework::relation!(Range, 1);
}
pub use relation::Range;

/// Columns a, b and c with c = a·b, where a and b are looked up in a [`RangeTable`].
#[derive(Debug, Clone)]
pub struct RangeUser {
    /// Log of the number of rows.
    pub log_rows: u32,
    /// The lookup elements.
    pub range: Range,
}

air!(RangeUser, |self, eval: E| {
    let [a, b, c] = [(); 3].map(|()| eval.next_trace_mask());
    eval.add_constraint(c - a.clone() * b.clone());
    eval.add_to_relation(RelationEntry::new(&self.range, E::EF::one(), &[a]));
    eval.add_to_relation(RelationEntry::new(&self.range, E::EF::one(), &[b]));
    eval.finalize_logup_in_pairs();
});

/// The preprocessed column 0, 1, 2, …, and how often each of its values is looked up.
#[derive(Debug, Clone)]
pub struct RangeTable {
    /// Log of the number of rows.
    pub log_rows: u32,
    /// The lookup elements.
    pub range: Range,
}

air!(RangeTable, |self, eval: E| {
    let value = eval.get_preprocessed_column(PreProcessedColumnId { id: "seq".into() });
    let uses = E::EF::from(eval.next_trace_mask());
    eval.add_to_relation(RelationEntry::new(&self.range, -uses, &[value]));
    eval.finalize_logup();
});

/// One Poseidon2 permutation per row: its input, then the cube and fifth power of each S-box.
#[derive(Debug, Clone)]
pub struct Poseidon2 {
    /// Log of the number of rows.
    pub log_rows: u32,
}

air!(Poseidon2, |self, eval: E| {
    let input = std::array::from_fn(|_| eval.next_trace_mask());
    poseidon2::permute(input, |x: E::F| {
        let (square, cube, fifth) = (x.square(), eval.next_trace_mask(), eval.next_trace_mask());
        eval.add_constraint(cube.clone() - square.clone() * x);
        eval.add_constraint(fifth.clone() - cube * square);
        fifth
    });
});
