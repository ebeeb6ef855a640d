//! Compiles CNF to decision-DNNF, as the trace of an exhaustive search.
//!
//! The search decides a variable, propagates, and splits what is left into components, which are
//! compiled apart and remembered. Learnt clauses follow from the whole formula, not from the
//! component at hand, so they can rob it of models while another component has none. The branch
//! that holds both then fails, and all that was remembered under it is forgotten.

mod components;
mod formula;
mod order;
mod propagator;

use std::time::{Duration, Instant};

use gpu_core::Backend;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{Builder, Circuit, Cnf, Error, Node, Result};
use components::{Component, Components, Key};
use formula::{Formula, Lit};
use order::{Order, Tree};
use propagator::Propagator;

/// Clauses visited between two looks at the limits: a few milliseconds.
const POLL_WORK: usize = 1 << 17;

/// The score by which the first bag leads the last is `BASE * e^(n / width) / n` for `n` variables,
/// up to a maximum.
const BASE_PREFERENCE: f32 = 100.0;
const MAX_PREFERENCE: f32 = 1e7;

/// A component is long if it has this many variables for each of the largest bag. Work on all of it
/// at each decision would take quadratic time, so only the decision's surroundings are looked at.
const LONG: usize = 32;

/// Up to this width, halving a decomposition costs little, and it gives a shallow circuit.
const ALWAYS_HALVED: usize = 4;
/// A wider one is walked along, unless that implies more literals than this for each decision.
const LONG_IMPLICATION: usize = 256;

/// When a compilation gives up. By default it never does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// The longest that it may take.
    pub time: Option<Duration>,
    /// The most bytes that the circuit, the cache and the clauses may hold.
    pub memory: Option<u64>,
}

/// How far a compilation has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The part of the search tree that is behind it, from 0 to 1. It does not advance evenly.
    pub fraction: f64,
    /// The decisions made.
    pub decisions: u64,
    /// The nodes made.
    pub nodes: usize,
    /// The memory held.
    pub bytes: u64,
}

/// A component that is being compiled, and the branch of it that is open.
struct Frame {
    component: Component,
    /// `None` for the whole formula, which has one branch.
    decision: Option<Lit>,
    /// The first branch, once the second is open.
    first: Option<Node>,
    /// The lengths of `pending`, `factors` and `cache` when the branch opened.
    marks: [usize; 3],
}

struct Search {
    formula: Formula,
    propagator: Propagator,
    components: Components,
    order: Order,
    /// The decomposition and its states, for as long as halving it is an alternative.
    walked: Option<(Tree, usize)>,
    /// By variable: what the decomposition adds to its score.
    preferences: Vec<f32>,
    builder: Builder,
    cache: IndexMap<Key, Node, FxBuildHasher>,
    frames: Vec<Frame>,
    /// The open branches' components that are still to be compiled.
    pending: Vec<Component>,
    /// The open branches' literals and compiled components. FALSE is last, if it is there.
    factors: Vec<Node>,
    decisions: u64,
    /// The literals of all branches so far.
    literals: usize,
    work: usize,
}

impl Cnf {
    /// Compiles the formula on one CPU thread. The same formula always gives the same circuit.
    ///
    /// Time and memory can grow exponentially, hence `limits`. `progress` is called every few
    /// milliseconds.
    pub fn compile(&self, limits: &Limits, mut progress: impl FnMut(Progress)) -> Result<Circuit> {
        let _stage = Backend::cpu().stage("compile");
        let start = Instant::now();
        let (builder, formula) = (Builder::new(self.variables())?, Formula::new(self));
        let Some(propagator) = Propagator::new(&formula) else {
            return builder.finish(Node::FALSE);
        };
        let (components, whole) = Components::new(&formula);
        let tree = order::decomposition(&formula, &propagator);
        let (is_halved, states) = (tree.width() <= ALWAYS_HALVED, tree.states());
        let order = tree.order(is_halved);
        let mut search = Search {
            preferences: preferences(&order),
            order,
            walked: (!is_halved && tree.is_very_long()).then_some((tree, states)),
            formula,
            propagator,
            components,
            builder,
            cache: IndexMap::default(),
            frames: Vec::new(),
            pending: Vec::new(),
            factors: Vec::new(),
            decisions: 0,
            literals: 0,
            work: POLL_WORK,
        };
        search.open(whole, None, None)?;
        loop {
            if search.work >= POLL_WORK {
                search.work = 0;
                search.restart_if_halving_pays()?;
                let so_far = search.progress();
                progress(so_far);
                if let Some(limit) = limits.time.filter(|&limit| start.elapsed() > limit) {
                    return Err(Error::TimeLimit(limit));
                } else if let Some(limit) = limits.memory.filter(|&limit| so_far.bytes > limit) {
                    return Err(Error::MemoryLimit { job: "compiling", limit });
                }
            }
            if let Some(root) = search.step()? {
                tracing::debug!(decisions = search.decisions, nodes = search.builder.nodes());
                return search.builder.finish(root);
            }
        }
    }
}

/// The narrower the decomposition, the more it outweighs the search's own statistics.
fn preferences(&Order { ref depths, width, .. }: &Order) -> Vec<f32> {
    let deepest = depths.iter().copied().fold(1, u32::max) as f32;
    let variables = depths.len() as f32;
    let weight = (BASE_PREFERENCE * (variables / width as f32).exp() / variables)
        .min(MAX_PREFERENCE)
        / deepest;
    tracing::debug!(width);
    depths.iter().map(|&depth| -weight * depth as f32).collect()
}

impl Search {
    /// Starts on a component or finishes a branch. Returns the root at the end.
    fn step(&mut self) -> Result<Option<Node>> {
        let [pending, factors, cached] = self.frames.last().expect("a branch is open").marks;
        if self.factors[factors..].last() == Some(&Node::FALSE) {
            self.pending.truncate(pending);
            self.cache.truncate(cached);
        }
        if self.pending.len() > pending {
            let mut component = self.pending.pop().expect("one is pending");
            if let Some(&node) = self.cache.get(&component.key) {
                self.factors.push(node);
            } else if let [clause] = *self.components.clauses(&component) {
                let node = self.lone_clause(clause)?;
                self.remember(&component, node);
            } else {
                let decision = self.choose(&mut component);
                self.decisions += 1;
                self.open(component, Some(decision), None)?;
            }
            return Ok(None);
        }
        let branch = match self.factors[factors..].last() {
            Some(&Node::FALSE) => Node::FALSE,
            _ => self.builder.and(&self.factors[factors..])?,
        };
        self.factors.truncate(factors);
        let Frame { component, decision, first, .. } = self.frames.pop().expect("a branch is open");
        let Some(decision) = decision else { return Ok(Some(branch)) };
        self.propagator.undo();
        match first {
            None => self.open(component, Some(!decision), Some(branch))?,
            Some(first) => {
                let node = self.builder.or(&[first, branch])?;
                self.remember(&component, node);
            }
        }
        Ok(None)
    }

    /// Walking along a decomposition takes linear time, unless its decisions imply long chains.
    fn restart_if_halving_pays(&mut self) -> Result<()> {
        let is_dear = |&mut (_, states): &mut (Tree, usize)| {
            // Each state of the first bag may imply everything.
            let allowed = states * self.formula.variables();
            self.literals > allowed + LONG_IMPLICATION * self.decisions as usize
        };
        let Some((tree, _)) = self.walked.take_if(is_dear) else { return Ok(()) };
        self.order = tree.order(true);
        self.preferences = preferences(&self.order);
        self.frames.drain(1..).for_each(|_| self.propagator.undo());
        self.pending.clear();
        self.factors.clear();
        self.cache.clear();
        let whole = self.frames.pop().expect("a branch is open").component;
        self.open(whole, None, None)
    }

    fn remember(&mut self, component: &Component, node: Node) {
        self.cache.insert(component.key, node);
        self.factors.push(node);
    }

    fn open(
        &mut self,
        component: Component,
        decision: Option<Lit>,
        first: Option<Node>,
    ) -> Result<()> {
        let marks = [self.pending.len(), self.factors.len(), self.cache.len()];
        if decision.is_none_or(|decision| self.propagator.decide(decision)) {
            let is_local = decision.is_some() && self.is_long(&component);
            let Self { components, formula, propagator, pending, .. } = self;
            for &variable in components.split(&component, is_local, formula, propagator, pending) {
                let yes = Lit::positive(variable);
                if let Some(&literal) =
                    [yes, !yes].iter().find(|&&side| self.propagator.is_true(side))
                {
                    self.factors.push(self.builder.literal(self.formula.dimacs(literal))?);
                    self.literals += 1;
                }
            }
        } else {
            self.factors.push(Node::FALSE);
        }
        self.work += 1 + self.components.latest_work();
        self.frames.push(Frame { component, decision, first, marks });
        Ok(())
    }

    fn is_long(&self, component: &Component) -> bool {
        self.components.variables(component).len() > LONG * self.order.width
    }

    fn choose(&self, component: &mut Component) -> Lit {
        let Self { components, order, .. } = self;
        let variables = components.variables(component).iter().copied();
        if !self.is_long(component) {
            return self.best(variables, |variable| components.occurrences(variable));
        }
        // Here preferences outweigh statistics, so only the walk's next variables can win.
        let steps = variables.map(|variable| order.steps[variable as usize]);
        let mut step = component.first_step.or_else(|| steps.min()).unwrap_or(0);
        while !components.has_variable(component, order.walk[step]) {
            step += 1;
        }
        component.first_step = Some(step);
        let next = order.walk[step..].iter().copied().take(order.width);
        self.best(
            next.filter(|&variable| components.has_variable(component, variable)),
            |variable| components.recount(component, variable, &self.formula),
        )
    }

    fn best(&self, variables: impl Iterator<Item = u32>, occurrences: impl Fn(u32) -> u32) -> Lit {
        let scored = variables.map(|variable| {
            let index = variable as usize;
            let statistics = occurrences(variable) as f32 + self.propagator.activity(index);
            (f64::from(self.preferences[index]) + f64::from(statistics), variable)
        });
        let best = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Lit::positive(best.expect("a component has variables").1)
    }

    /// The first of the clause's open literals holds, or else the second, and so on.
    fn lone_clause(&mut self, clause: u32) -> Result<Node> {
        let mut rest = Node::FALSE;
        for &literal in self.formula.clause(clause as usize) {
            if !self.propagator.is_true(!literal) {
                let literal = self.formula.dimacs(literal);
                let (low, high) = if literal > 0 { (rest, Node::TRUE) } else { (Node::TRUE, rest) };
                rest = self.builder.decision(literal.abs(), low, high)?;
            }
        }
        Ok(rest)
    }

    fn progress(&self) -> Progress {
        let halves = self.frames.iter().skip(1).take(f64::MANTISSA_DIGITS as usize).rev();
        let cache = self.cache.capacity() * size_of::<(Key, Node, [usize; 2])>();
        Progress {
            fraction: halves
                .fold(0.0, |below, frame| (f64::from(frame.first.is_some()) + below) / 2.0),
            decisions: self.decisions,
            nodes: self.builder.nodes(),
            bytes: (self.builder.bytes() + self.propagator.bytes() + cache) as u64,
        }
    }
}
