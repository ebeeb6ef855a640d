//! Ranks variables for branching by a tree decomposition.
//!
//! Once the variables of a bag are assigned, the subtrees around it are independent. Deciding bags
//! from the middle of the tree outwards therefore splits the formula early, and makes components
//! recur, so that the circuit's size is exponential only in the largest bag.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use rustc_hash::FxHashSet;

use super::formula::Formula;
use super::propagator::Propagator;

/// Set look-ups after which the variables not yet eliminated go into one bag.
const WORK: usize = 40_000_000;
/// A longer clause would take quadratic time to enter as a clique, so it enters as a path.
const LONG_CLAUSE: usize = 200;
/// A width that is not worth improving on.
const NARROW: usize = 10;
const UNSET: u32 = u32::MAX;

/// Variables are adjacent if they share a clause.
#[derive(Clone)]
struct Graph {
    neighbours: Vec<FxHashSet<u32>>,
    /// By variable: the pairs of its neighbours that are not adjacent.
    fills: Vec<u64>,
    /// Variables whose fill has changed since they were queued.
    changed: FxHashSet<u32>,
    work: usize,
}

/// Bags of variables, and the edges between bags.
pub(super) struct Tree {
    bags: Vec<Vec<u32>>,
    edges: Vec<Vec<usize>>,
}

/// The order in which a decomposition would have the variables decided.
pub(super) struct Order {
    /// By variable: its distance from the middle.
    pub(super) depths: Vec<u32>,
    /// The variables, depth first from the middle.
    pub(super) walk: Vec<u32>,
    /// By variable: its place in the walk.
    pub(super) steps: Vec<usize>,
    /// The size of the largest bag.
    pub(super) width: usize,
}

/// The narrowest of a few tree decompositions.
pub(super) fn decomposition(formula: &Formula, assignment: &Propagator) -> Tree {
    let graph = Graph::new(formula, assignment);
    let mut best = graph.clone().decompose(usize::MAX, |fill, _| fill);
    // Least fill does badly on grids and unrolled time steps, which the file tends to list in a good
    // order. Such a sweep gives a longer tree, so it has to be clearly narrower.
    for direction in [0, u32::MAX] {
        let wanted = best.width() * 4 / 5;
        if wanted >= NARROW {
            let sweep = |fill, variable: u32| {
                if fill == 0 { 0 } else { 1 + u64::from(variable ^ direction) }
            };
            best = Some(graph.clone().decompose(wanted, sweep))
                .filter(|tree| tree.width() <= wanted)
                .unwrap_or(best);
        }
    }
    best
}

impl Graph {
    fn new(formula: &Formula, assignment: &Propagator) -> Self {
        let mut graph = Self {
            neighbours: vec![FxHashSet::default(); formula.variables()],
            fills: vec![0; formula.variables()],
            changed: (0..formula.variables() as u32).collect(),
            work: 0,
        };
        for clause in (0..formula.clauses()).map(|index| formula.clause(index)) {
            if clause.iter().any(|&literal| assignment.is_true(literal)) || graph.work > WORK {
                continue;
            }
            let open = clause.iter().filter(|&&literal| !assignment.is_true(!literal));
            let open: Vec<u32> = open.map(|literal| literal.variable() as u32).collect();
            if open.len() > LONG_CLAUSE {
                open.windows(2).for_each(|pair| graph.join_all(pair));
            } else {
                graph.join_all(&open);
            }
        }
        graph
    }

    fn join_all(&mut self, variables: &[u32]) {
        for (index, &a) in variables.iter().enumerate() {
            variables[..index].iter().for_each(|&b| self.join(a, b));
        }
    }

    fn join(&mut self, a: u32, b: u32) {
        let (of_a, of_b) = (&self.neighbours[a as usize], &self.neighbours[b as usize]);
        self.work += 1;
        if of_a.contains(&b) {
            return;
        }
        self.work += of_a.len().min(of_b.len());
        let mut common = 0;
        for &between in of_a.intersection(of_b) {
            self.fills[between as usize] -= 1;
            self.changed.insert(between);
            common += 1;
        }
        for (own, other) in [(a as usize, b), (b as usize, a)] {
            self.fills[own] += self.neighbours[own].len() as u64 - common;
            self.neighbours[own].insert(other);
        }
    }

    /// Eliminates the variable of least `cost(fill, variable)`, again and again, until a bag would
    /// exceed `most`. Bag `v` is variable `v` with its neighbours at that time; the last bag has
    /// whatever is left.
    fn decompose(mut self, most: usize, cost: impl Fn(u64, u32) -> u64) -> Tree {
        let count = self.fills.len();
        let (mut bags, mut times) = (vec![Vec::new(); count + 1], vec![UNSET; count]);
        let (mut queue, mut time) = (BinaryHeap::new(), 0);
        while self.work <= WORK {
            let rank = |v: u32| {
                Reverse((cost(self.fills[v as usize], v), self.neighbours[v as usize].len(), v))
            };
            queue.extend(mem::take(&mut self.changed).into_iter().map(rank));
            let Some(entry @ Reverse((_, degree, variable))) = queue.pop() else { break };
            if times[variable as usize] != UNSET || entry != rank(variable) {
                continue;
            } else if degree >= most {
                break;
            }
            let mut bag = Vec::from_iter(self.neighbours[variable as usize].iter().copied());
            if self.fills[variable as usize] > 0 {
                self.join_all(&bag);
            }
            for &other in &bag {
                let neighbours = &mut self.neighbours[other as usize];
                self.fills[other as usize] -= (neighbours.len() - degree) as u64;
                neighbours.remove(&variable);
                self.changed.insert(other);
            }
            bag.push(variable);
            (bags[variable as usize], times[variable as usize]) = (bag, time);
            time += 1;
        }
        bags[count] = (0..count as u32).filter(|&v| times[v as usize] == UNSET).collect();
        let mut edges = vec![Vec::new(); count + 1];
        for (own, bag) in bags[..count].iter().enumerate() {
            let others = bag.iter().map(|&other| other as usize).filter(|&other| other != own);
            if let Some(next) = others.min_by_key(|&other| times[other]) {
                let parent = if times[next] == UNSET { count } else { next };
                edges[own].push(parent);
                edges[parent].push(own);
            }
        }
        Tree { bags, edges }
    }
}

impl Tree {
    pub(super) fn width(&self) -> usize {
        self.bags.iter().map(Vec::len).fold(1, usize::max)
    }

    /// Whether [`Tree::order`] may find a piece long enough to halve.
    pub(super) fn is_very_long(&self) -> bool {
        self.bags.len() / self.states() > self.states()
    }

    /// The assignments of the largest bag.
    pub(super) fn states(&self) -> usize {
        1usize.checked_shl(self.width() as u32).unwrap_or(usize::MAX)
    }

    /// With s states in a bag, walking along n bags makes s n decisions, each of which may imply up
    /// to n literals. Halving them again and again takes s³ n for each round, since a piece then
    /// has two fixed ends. So halving starts only above s² bags, and stops at a few times s.
    pub(super) fn order(&self, may_halve: bool) -> Order {
        let (variables, states) = (self.bags.len() - 1, self.states());
        let (very_long, long) = (states.saturating_mul(states), states.saturating_mul(4));
        let (mut depths, mut steps) = (vec![UNSET; variables], vec![0; variables]);
        let mut walk = Vec::new();
        let mut is_done = vec![false; self.bags.len()];
        // A bag of each piece, the piece's depth, and whether it is to start from its middle.
        let mut pieces = Vec::from_iter((0..self.bags.len()).map(|bag| (bag, 0, true)));
        while let Some((mut bag, mut depth, mut is_halved)) = pieces.pop() {
            if is_done[bag] {
                continue;
            } else if is_halved {
                let size;
                (bag, size) = self.centroid(bag, &is_done);
                is_halved = may_halve && size > if depth == 0 { very_long } else { long };
            }
            is_done[bag] = true;
            let own = depth;
            for &variable in &self.bags[bag] {
                if depths[variable as usize] == UNSET {
                    (depths[variable as usize], depth) = (own, own + 1);
                    steps[variable as usize] = walk.len();
                    walk.push(variable);
                }
            }
            pieces.extend(self.edges[bag].iter().map(|&next| (next, depth, is_halved)));
        }
        Order { depths, walk, steps, width: self.width() }
    }

    /// The bag that divides the piece around `start` most evenly, and that piece's size.
    fn centroid(&self, start: usize, is_done: &[bool]) -> (usize, usize) {
        // Each bag, with its parent's place in this list and the size of its subtree.
        let mut piece = vec![(start, 0, 1)];
        let mut place = 0;
        while let Some(&(bag, parent, _)) = piece.get(place) {
            let from = piece[parent].0;
            let onward = self.edges[bag].iter().filter(|&&next| next != from && !is_done[next]);
            piece.extend(onward.map(|&next| (next, place, 1)));
            place += 1;
        }
        loop {
            place -= 1;
            let (bag, parent, size) = piece[place];
            if 2 * size > piece.len() {
                return (bag, piece.len());
            }
            piece[parent].2 += size;
        }
    }
}
