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
    /// If known: a step of the decomposition's walk before which none of its variables comes.
    pub(super) first_step: Option<usize>,
}

const VARIABLES: usize = 0;
const CLAUSES: usize = 1;

/// All components. Splitting one rearranges its own runs, so the search's depth costs no memory.
pub(super) struct Components {
    /// Every variable, and every clause.
    members: [Vec<u32>; 2],
    /// Where each of them is in `members`.
    places: [Vec<u32>; 2],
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
        let members = counts.map(|count| Vec::from_iter(0..count as u32));
        let components = Self {
            places: members.clone(),
            members,
            labels: counts.map(|count| (0..count).map(|_| rng.random()).collect()),
            occurrences: vec![0; counts[VARIABLES]],
            parents: vec![0; counts[VARIABLES]],
            part_of_root: vec![0; counts[VARIABLES]],
            sorted: Default::default(),
        };
        (components, Component { runs: counts.map(|count| 0..count), ..Component::default() })
    }

    pub(super) fn variables(&self, component: &Component) -> &[u32] {
        &self.members[VARIABLES][component.runs[VARIABLES].clone()]
    }

    pub(super) fn clauses(&self, component: &Component) -> &[u32] {
        &self.members[CLAUSES][component.runs[CLAUSES].clone()]
    }

    pub(super) fn has_variable(&self, component: &Component, variable: u32) -> bool {
        self.has(component, VARIABLES, variable)
    }

    fn has(&self, component: &Component, kind: usize, member: u32) -> bool {
        component.runs[kind].contains(&(self.places[kind][member as usize] as usize))
    }

    /// The clauses that the latest split to look at a variable found it in.
    pub(super) fn occurrences(&self, variable: u32) -> u32 {
        self.occurrences[variable as usize]
    }

    /// The clauses of `component` that a variable is in.
    pub(super) fn recount(&self, component: &Component, variable: u32, formula: &Formula) -> u32 {
        let clauses = formula.clauses_with(variable).iter();
        clauses.filter(|&&clause| self.has(component, CLAUSES, clause)).count() as u32
    }

    /// The clauses that the latest split looked at.
    pub(super) fn latest_work(&self) -> usize {
        self.sorted[CLAUSES].len()
    }

    /// Appends the parts of `whole` under the present assignment, the smallest last. Gives the
    /// variables that are in none of them.
    ///
    /// If `is_local`, `whole` was connected before the latest level, and only the surroundings of
    /// that level's literals are looked at.
    pub(super) fn split(
        &mut self,
        whole: &Component,
        is_local: bool,
        formula: &Formula,
        assignment: &Propagator,
        parts: &mut Vec<Component>,
    ) -> &[u32] {
        let first = parts.len();
        let (window, rim) = if is_local {
            self.connect_nearby(whole, formula, assignment)
        } else {
            self.connect(whole, formula, assignment);
            (whole.clone(), None)
        };
        // The part that reaches beyond the window comes first, next to its other members.
        if let Some(rim) = rim {
            self.part_of_root[find(&mut self.parents, rim) as usize] = 0;
            parts.push(Component::default());
        }
        self.sorted[VARIABLES].clear();
        for &variable in &self.members[VARIABLES][window.runs[VARIABLES].clone()] {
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
        let [loose, _] = [VARIABLES, CLAUSES].map(|kind| self.arrange(kind, &window, parts));
        if rim.is_some() {
            parts[0].first_step = whole.first_step;
            parts[0].key = xor(parts[0].key, whole.key);
            for kind in [VARIABLES, CLAUSES] {
                parts[0].runs[kind].start = whole.runs[kind].start;
                let labels = self.sorted[kind].iter().map(|at| self.labels[kind][at.0 as usize]);
                parts[0].key = labels.fold(parts[0].key, xor);
            }
        }
        parts.sort_by_key(|part| usize::MAX - part.runs[VARIABLES].len());
        &self.members[VARIABLES][loose]
    }

    /// Gathers a window at the end of `whole`'s runs, breadth first from the latest level's
    /// literals, and connects it. Its *rim* is the variables that may have clauses outside it. Once
    /// those are in one part, so is all that is outside. Gives the window and one of its rim.
    fn connect_nearby(
        &mut self,
        whole: &Component,
        formula: &Formula,
        assignment: &Propagator,
    ) -> (Component, Option<u32>) {
        let mut outside = whole.clone();
        for literal in assignment.latest_level() {
            self.take(&mut outside, VARIABLES, literal.variable() as u32);
        }
        let end = whole.runs[VARIABLES].end;
        let mut rim_end = end;
        loop {
            // Doubling keeps all rounds together within twice the cost of the last.
            let goal = end.saturating_sub(2 * (end - outside.runs[VARIABLES].end));
            while rim_end > goal.max(outside.runs[VARIABLES].end) {
                rim_end -= 1;
                for &clause in formula.clauses_with(self.members[VARIABLES][rim_end]) {
                    if self.take(&mut outside, CLAUSES, clause) {
                        for literal in formula.clause(clause as usize) {
                            self.take(&mut outside, VARIABLES, literal.variable() as u32);
                        }
                    }
                }
            }
            let runs = array::from_fn(|kind| outside.runs[kind].end..whole.runs[kind].end);
            let window = Component { runs, ..Component::default() };
            self.connect(&window, formula, assignment);
            let rim = &self.members[VARIABLES][window.runs[VARIABLES].start..rim_end];
            let root = rim.first().map(|&variable| find(&mut self.parents, variable));
            if rim.iter().all(|&variable| {
                self.occurrences[variable as usize] > 0
                    && Some(find(&mut self.parents, variable)) == root
            }) {
                return (window, root);
            }
        }
    }

    /// If `component` has `member`, moves it just past the end of that run.
    fn take(&mut self, component: &mut Component, kind: usize, member: u32) -> bool {
        let is_there = self.has(component, kind, member);
        if is_there {
            component.runs[kind].end -= 1;
            let (members, last) = (&mut self.members[kind], component.runs[kind].end);
            let other = members[last] as usize;
            members.swap(self.places[kind][member as usize] as usize, last);
            self.places[kind].swap(member as usize, other);
        }
        is_there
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

    /// A counting sort of one kind of member by part, which also completes the parts. Gives the
    /// run of those in no part.
    fn arrange(&mut self, kind: usize, whole: &Component, parts: &mut [Component]) -> Range<usize> {
        for &(member, part) in &self.sorted[kind] {
            if let Some(part) = parts.get_mut(part as usize) {
                part.runs[kind].end += 1;
                part.key = xor(part.key, self.labels[kind][member as usize]);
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
            self.places[kind][member as usize] = run.end as u32;
            run.end += 1;
        }
        rest
    }
}

fn xor(a: Key, b: Key) -> Key {
    [a[0] ^ b[0], a[1] ^ b[1]]
}

#[inline]
fn find(parents: &mut [u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        parents[member as usize] = parents[parents[member as usize] as usize];
        member = parents[member as usize];
    }
    member
}
