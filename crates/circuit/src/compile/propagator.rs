//! Unit propagation with watched literals, and clause learning.
//!
//! The search never jumps back, since it must visit both sides of every decision. A learnt clause
//! may thus be unit some levels before that is noticed, which costs time but not soundness.

use std::cmp::Reverse;
use std::mem;

use super::formula::{Formula, Lit};

/// The reason of a decision.
const DECIDED: u32 = u32::MAX;
/// Learnt clauses held before the first cull. Each cull allows a tenth more.
const FIRST_CULL: usize = 4000;
/// Conflicts after which activities halve.
const HALF_LIFE: u64 = 128;

struct Clause {
    /// The first two are watched. Empty once culled.
    literals: Box<[Lit]>,
    /// The levels that it spanned when learnt; 0 for the formula's own.
    glue: u32,
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// Another literal of the clause. If it is true, the clause need not be read.
    blocker: Lit,
    is_binary: bool,
}

#[derive(Default)]
pub(super) struct Propagator {
    /// By literal.
    is_true: Vec<bool>,
    /// By literal: the clauses to visit when it becomes false.
    watches: Vec<Vec<Watch>>,
    /// By variable.
    levels: Vec<u32>,
    reasons: Vec<u32>,
    activities: Vec<f32>,
    seen: Vec<bool>,
    trail: Vec<Lit>,
    /// Where each level starts on the trail.
    marks: Vec<usize>,
    clauses: Vec<Clause>,
    /// The places of culled clauses.
    vacant: Vec<u32>,
    /// Clauses of one literal, which cannot be watched.
    units: Vec<u32>,
    /// The latest clause learnt, which usually implies a literal in the next branch.
    latest: Option<u32>,
    learnt: usize,
    cull_at: usize,
    conflicts: u64,
    literals: usize,
}

impl Propagator {
    /// `None` if propagation alone refutes the formula.
    pub(super) fn new(formula: &Formula) -> Option<Self> {
        let variables = formula.variables();
        let mut this = Self {
            is_true: vec![false; 2 * variables],
            watches: vec![Vec::new(); 2 * variables],
            levels: vec![0; variables],
            reasons: vec![DECIDED; variables],
            activities: vec![0.0; variables],
            seen: vec![false; variables],
            cull_at: FIRST_CULL,
            ..Self::default()
        };
        for index in 0..formula.clauses() {
            formula.clause(index).first()?;
            this.add(formula.clause(index).into(), 0);
        }
        let is_consistent = mem::take(&mut this.units).into_iter().all(|unit| this.revisit(unit));
        (is_consistent && this.propagate(0).is_none()).then_some(this)
    }

    #[inline]
    pub(super) fn is_true(&self, literal: Lit) -> bool {
        self.is_true[literal.index()]
    }

    /// How much a variable has had to do with recent conflicts.
    pub(super) fn activity(&self, variable: usize) -> f32 {
        self.activities[variable]
    }

    pub(super) fn bytes(&self) -> usize {
        self.literals * size_of::<Lit>() + self.clauses.len() * size_of::<(Clause, [Watch; 2])>()
    }

    /// Opens a level on which the unassigned `decision` holds. False if that leads to a conflict.
    pub(super) fn decide(&mut self, decision: Lit) -> bool {
        let start = self.trail.len();
        self.marks.push(start);
        self.assign(decision, DECIDED);
        let latest = self.latest.take();
        if !latest.is_none_or(|clause| self.revisit(clause))
            || !(0..self.units.len()).all(|index| self.revisit(self.units[index]))
        {
            return false;
        }
        self.propagate(start).map(|conflict| self.learn(conflict)).is_none()
    }

    /// The open level's decision, and what it implied.
    pub(super) fn latest_level(&self) -> &[Lit] {
        &self.trail[*self.marks.last().expect("a level is open")..]
    }

    /// Closes the latest level.
    pub(super) fn undo(&mut self) {
        let start = self.marks.pop().expect("a level is open");
        self.trail.drain(start..).for_each(|literal| self.is_true[literal.index()] = false);
    }

    fn assign(&mut self, literal: Lit, reason: u32) {
        self.is_true[literal.index()] = true;
        self.levels[literal.variable()] = self.marks.len() as u32;
        self.reasons[literal.variable()] = reason;
        self.trail.push(literal);
    }

    /// Assigns a clause's first literal if all the others are false. False if it is false too.
    fn revisit(&mut self, clause: u32) -> bool {
        let (&first, rest) =
            self.clauses[clause as usize].literals.split_first().expect("not culled");
        if self.is_true(first) || !rest.iter().all(|&literal| self.is_true(!literal)) {
            return true;
        } else if self.is_true(!first) {
            return false;
        }
        self.assign(first, clause);
        true
    }

    fn add(&mut self, literals: Box<[Lit]>, glue: u32) -> u32 {
        let clause = self.vacant.pop().unwrap_or(self.clauses.len() as u32);
        if let [a, b, ref rest @ ..] = *literals {
            let is_binary = rest.is_empty();
            self.watches[a.index()].push(Watch { clause, blocker: b, is_binary });
            self.watches[b.index()].push(Watch { clause, blocker: a, is_binary });
        } else {
            self.units.push(clause);
        }
        self.literals += literals.len();
        match self.clauses.get_mut(clause as usize) {
            Some(place) => *place = Clause { literals, glue },
            None => self.clauses.push(Clause { literals, glue }),
        }
        clause
    }

    /// Follows the consequences of the trail from `next` on. Returns a clause that became false.
    fn propagate(&mut self, mut next: usize) -> Option<u32> {
        let mut conflict = None;
        while let (None, Some(&assigned)) = (conflict, self.trail.get(next)) {
            next += 1;
            let mut watches = mem::take(&mut self.watches[(!assigned).index()]);
            watches.retain_mut(|watch| {
                if conflict.is_some() || self.is_true(watch.blocker) {
                    return true;
                } else if !watch.is_binary && self.move_watch(watch, !assigned) {
                    return false;
                } else if self.is_true(!watch.blocker) {
                    conflict = Some(watch.clause);
                } else if !self.is_true(watch.blocker) {
                    self.assign(watch.blocker, watch.clause);
                }
                true
            });
            self.watches[(!assigned).index()] = watches;
        }
        conflict
    }

    /// Watches another literal in place of `falsified`, if that is needed and possible. Either way
    /// the blocker becomes the clause's other watched literal.
    #[inline]
    fn move_watch(&mut self, watch: &mut Watch, falsified: Lit) -> bool {
        let literals = &mut self.clauses[watch.clause as usize].literals;
        if literals[0] == falsified {
            literals.swap(0, 1);
        }
        watch.blocker = literals[0];
        if self.is_true[literals[0].index()] {
            return false;
        }
        let Some(open) = literals[2..].iter().position(|&other| !self.is_true[(!other).index()])
        else {
            return false;
        };
        literals.swap(1, open + 2);
        self.watches[literals[1].index()].push(*watch);
        true
    }

    /// Learns the clause of the conflict's first unique implication point.
    fn learn(&mut self, conflict: u32) {
        let level = self.marks.len() as u32;
        let (mut earlier, mut marked) = (Vec::new(), Vec::new());
        let (mut clause, mut open, mut place) = (conflict, 0, self.trail.len());
        let point = loop {
            for &literal in &self.clauses[clause as usize].literals {
                let variable = literal.variable();
                if self.levels[variable] > 0 && !mem::replace(&mut self.seen[variable], true) {
                    marked.push(variable);
                    self.activities[variable] += 1.0;
                    if self.levels[variable] == level { open += 1 } else { earlier.push(literal) }
                }
            }
            let is_seen = |literal: &Lit| self.seen[literal.variable()];
            place = self.trail[..place].iter().rposition(is_seen).expect("this level took part");
            open -= 1;
            if open == 0 {
                break self.trail[place];
            }
            clause = self.reasons[self.trail[place].variable()];
        };
        // A literal adds nothing if the rest of the clause implies it.
        let is_covered =
            |other: &Lit| self.seen[other.variable()] || self.levels[other.variable()] == 0;
        earlier.retain(|literal| {
            let reason = self.clauses.get(self.reasons[literal.variable()] as usize);
            !reason.is_some_and(|reason| reason.literals.iter().all(is_covered))
        });
        marked.into_iter().for_each(|variable| self.seen[variable] = false);
        earlier.sort_unstable_by_key(|literal| Reverse(self.levels[literal.variable()]));
        let levels =
            earlier.chunk_by(|a, b| self.levels[a.variable()] == self.levels[b.variable()]);
        let glue = levels.count() as u32 + 1;

        self.conflicts += 1;
        if self.conflicts.is_multiple_of(HALF_LIFE) {
            self.activities.iter_mut().for_each(|activity| *activity /= 2.0);
        }
        self.learnt += 1;
        if self.learnt > self.cull_at {
            self.cull();
        }
        self.latest = Some(self.add([!point].into_iter().chain(earlier).collect(), glue));
    }

    /// Forgets the worse half of the learnt clauses that no assignment rests on.
    fn cull(&mut self) {
        let mut is_reason = vec![false; self.clauses.len()];
        let reasons = self.trail.iter().map(|literal| self.reasons[literal.variable()]);
        reasons
            .filter(|&reason| reason != DECIDED)
            .for_each(|reason| is_reason[reason as usize] = true);
        let is_spare = |&index: &usize| self.clauses[index].glue > 2 && !is_reason[index];
        let mut spare: Vec<usize> = (0..self.clauses.len()).filter(is_spare).collect();
        spare.sort_by_key(|&index| (self.clauses[index].glue, self.clauses[index].literals.len()));
        for &index in &spare[spare.len() / 2..] {
            self.literals -= self.clauses[index].literals.len();
            self.clauses[index] = Clause { literals: Box::default(), glue: 0 };
            self.vacant.push(index as u32);
        }
        for watches in &mut self.watches {
            watches.retain(|watch| !self.clauses[watch.clause as usize].literals.is_empty());
        }
        self.learnt = spare.len() / 2;
        self.cull_at += self.cull_at / 10;
    }
}
