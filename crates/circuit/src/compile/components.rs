//! Splits what is left of a formula into parts that share no variable.

use std::array;
use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::formula::{Formula, Lit};
use super::propagator::Propagator;

/// Marks a variable or clause that is in no part.
const NONE: u32 = u32::MAX;

/// The exclusive or of random labels, one for each of a component's variables and clauses. Those
/// sets determine the component, so two different ones collide with probability 2^-128.
pub(super) type Key = [u64; 2];

/// Connected unassigned variables and the unsatisfied clauses over them.
#[derive(Clone, Debug, Default)]
pub(super) struct Component {
    /// Its run of each of [`Components::members`].
    runs: [Range<usize>; 2],
    pub(super) key: Key,
}

const VARIABLES: usize = 0;
const CLAUSES: usize = 1;

/// All components. Splitting one rearranges its own runs, so the search's depth costs no memory.
pub(super) struct Components {
    /// Every variable, and every clause.
    members: [Vec<u32>; 2],
    labels: [Vec<Key>; 2],
    /// By variable: the clauses that it was last found in.
    occurrences: Vec<u32>,
    /// By variable: a union-find forest, and each tree's part.
    parents: Vec<u32>,
    part_of_root: Vec<u32>,
    /// The members being split, each with its part.
    sorted: [Vec<(u32, u32)>; 2],
}

impl Components {
    /// Also returns the whole formula, to be split.
    pub(super) fn new(formula: &Formula) -> (Self, Component) {
        let counts = [formula.variables(), formula.clauses()];
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let components = Self {
            members: counts.map(|count| (0..count as u32).collect()),
            labels: counts.map(|count| (0..count).map(|_| rng.random()).collect()),
            occurrences: vec![0; counts[VARIABLES]],
            parents: vec![0; counts[VARIABLES]],
            part_of_root: vec![0; counts[VARIABLES]],
            sorted: Default::default(),
        };
        (components, Component { runs: counts.map(|count| 0..count), key: Key::default() })
    }

    pub(super) fn variables(&self, component: &Component) -> &[u32] {
        &self.members[VARIABLES][component.runs[VARIABLES].clone()]
    }

    pub(super) fn clauses(&self, component: &Component) -> &[u32] {
        &self.members[CLAUSES][component.runs[CLAUSES].clone()]
    }

    /// The clauses of its component that a variable is in, until that component is split.
    pub(super) fn occurrences(&self, variable: usize) -> u32 {
        self.occurrences[variable]
    }

    /// Appends the parts of `whole` under the present assignment, the smallest last.
    pub(super) fn split(
        &mut self,
        whole: &Component,
        formula: &Formula,
        assignment: &Propagator,
        parts: &mut Vec<Component>,
    ) {
        let first = parts.len();
        self.connect(whole, formula, assignment);
        self.sorted[VARIABLES].clear();
        for &variable in &self.members[VARIABLES][whole.runs[VARIABLES].clone()] {
            let mut part = NONE;
            if self.occurrences[variable as usize] > 0 {
                let of_root = &mut self.part_of_root[find(&mut self.parents, variable) as usize];
                if *of_root == NONE {
                    *of_root = (parts.len() - first) as u32;
                    parts.push(Component::default());
                }
                part = *of_root;
                self.part_of_root[variable as usize] = part;
            }
            self.sorted[VARIABLES].push((variable, part));
        }
        for (_, part) in self.sorted[CLAUSES].iter_mut().filter(|(_, part)| *part != NONE) {
            *part = self.part_of_root[*part as usize];
        }
        let parts = &mut parts[first..];
        for kind in [VARIABLES, CLAUSES] {
            self.arrange(kind, whole, parts);
        }
        parts.sort_by_key(|part| usize::MAX - part.runs[VARIABLES].len());
    }

    /// Joins the variables of each unsatisfied clause, and lists each clause with one of them.
    fn connect(&mut self, whole: &Component, formula: &Formula, assignment: &Propagator) {
        for &variable in &self.members[VARIABLES][whole.runs[VARIABLES].clone()] {
            self.parents[variable as usize] = variable;
            self.part_of_root[variable as usize] = NONE;
            self.occurrences[variable as usize] = 0;
        }
        self.sorted[CLAUSES].clear();
        for &clause in &self.members[CLAUSES][whole.runs[CLAUSES].clone()] {
            let (literals, mut root) = (formula.clause(clause as usize), NONE);
            if !literals.iter().any(|&literal| assignment.is_true(literal)) {
                let open = literals.iter().filter(|&&literal| !assignment.is_true(!literal));
                for variable in open.copied().map(Lit::variable) {
                    self.occurrences[variable] += 1;
                    let other = find(&mut self.parents, variable as u32);
                    if root != NONE {
                        self.parents[root.max(other) as usize] = root.min(other);
                    }
                    root = root.min(other);
                }
            }
            self.sorted[CLAUSES].push((clause, root));
        }
    }

    /// A counting sort of one kind of member by part, which also completes the parts.
    fn arrange(&mut self, kind: usize, whole: &Component, parts: &mut [Component]) {
        for &(member, part) in &self.sorted[kind] {
            if let Some(part) = parts.get_mut(part as usize) {
                part.runs[kind].end += 1;
                part.key = array::from_fn(|half| {
                    part.key[half] ^ self.labels[kind][member as usize][half]
                });
            }
        }
        let mut rest = whole.runs[kind].start..whole.runs[kind].start;
        for part in parts.iter_mut() {
            let count = part.runs[kind].end;
            part.runs[kind] = rest.clone();
            rest = rest.start + count..rest.end + count;
        }
        for &(member, part) in &self.sorted[kind] {
            let run = parts.get_mut(part as usize).map_or(&mut rest, |part| &mut part.runs[kind]);
            self.members[kind][run.end] = member;
            run.end += 1;
        }
    }
}

#[inline]
fn find(parents: &mut [u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        parents[member as usize] = parents[parents[member as usize] as usize];
        member = parents[member as usize];
    }
    member
}
