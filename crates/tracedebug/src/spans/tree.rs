//! Finds each span's parent, and from the tree its self time, network gap and shape.
//!
//! Nothing here walks up or down the tree, so cycles and depth cost nothing.

use foldhash::HashMap;

use super::Entry;
use super::buckets::{Linked, Slots};
use super::merge::{merge, split_reused_id};
use crate::gpu::params::{
    ERRED, ERRED_FIRST, NO_CALLEE, OPENS_SERVICE, OPENS_SIGNAL, SHAPE_BITS, Span,
};
use crate::read::Record;

/// The index of span ids is freed after a trace of more spans than this. Clearing it takes as long
/// as it is large, and its memory is wanted for the trace's rows.
const LARGE_TRACE: usize = 1 << 12;
/// A place beyond every trace, for no span. `Option` would make a [`Node`] a quarter larger.
const NOBODY: u32 = u32::MAX;

/// What is learned of one span from its relatives. Places count within the trace.
#[derive(Clone, Copy, Default)]
struct Node {
    self_ns: u64,
    /// How far a sweep over the children has come. In `adopt`, the time up to which they have been
    /// subtracted; in `find_wrappers`, the place of the branch that leaves are compared with.
    /// After both, the charged time.
    mark: u64,
    parent: u32,
    /// Children that the span waits for, counted up to 255, and the last of them.
    children: u8,
    last_child: u32,
    shape: u32,
    child_erred: bool,
    is_wrapper: bool,
}

/// Scratch memory for one trace at a time.
#[derive(Default)]
pub(super) struct Linker {
    /// The place of each span id, while no id repeats.
    places: HashMap<u64, u32>,
    /// Otherwise each span's id, whether it is a server, and its place, sorted.
    ids: Vec<(u64, bool, u32)>,
    nodes: Vec<Node>,
    keys: Vec<u64>,
}

/// A hash of each service's name, and of each operation's.
pub(super) type NameHashes = [Vec<u64>; 2];

impl Linker {
    /// Adds the distinct, sorted records of one trace id to `part`, and their spans to its `slots`.
    pub(super) fn add(
        &mut self,
        records: &mut [Record],
        names: &NameHashes,
        part: &mut Linked,
        slots: &mut Slots,
    ) {
        self.places.clear();
        self.places.reserve(records.len());
        self.ids.clear();
        if records.iter().zip(0..).all(|(r, place)| self.places.insert(r.span, place).is_none()) {
            return self.link(records, names, part, slots);
        }
        self.free_index(records);
        for trace in split_reused_id(merge(records)) {
            self.ids.clear();
            self.ids
                .extend(trace.iter().zip(0..).map(|(r, at)| (r.span, r.has(Record::SERVER), at)));
            self.ids.sort_unstable();
            let repeated = self.ids.windows(2).filter(|pair| pair[0].0 == pair[1].0).count();
            part.stats.repeated_ids += repeated as u64;
            self.link(trace, names, part, slots);
        }
    }

    fn free_index(&mut self, trace: &[Record]) {
        if trace.len() > LARGE_TRACE {
            (self.places, self.ids) = Default::default();
        }
    }

    fn link(&mut self, trace: &[Record], names: &NameHashes, part: &mut Linked, slots: &mut Slots) {
        self.adopt(trace, names, part);
        self.free_index(trace);
        self.find_wrappers(trace);
        let timed = trace.iter().find(|record| !record.has(Record::NO_START));
        let start_ns = timed.map_or(0, |record| record.start_ns);
        slots.traces[part.stats.traces as usize] =
            Entry { id: trace[0].trace, len: trace.len() as u64 };
        part.stats.traces += 1;

        self.keys.clear();
        for (place, record) in trace.iter().enumerate() {
            let callee;
            (self.nodes[place].mark, callee) = self.charge(trace, place);
            // `NO_CALLEE` sorts first.
            let callee = callee.wrapping_add(1);
            self.keys
                .push(u64::from(record.service) << 48 | u64::from(callee) << 32 | place as u64);
        }
        self.keys.sort_unstable();
        let mut previous = !self.keys[0];
        for &key in &self.keys {
            let place = key as u32 as usize;
            let (record, node) = (&trace[place], &self.nodes[place]);
            let (charged_ns, callee) = (node.mark, ((key >> 32) as u16).wrapping_sub(1));
            let (erred, changed) = (record.has(Record::ERROR), key ^ previous);
            previous = key;
            let flag = |flag: u16, set: bool| if set { flag } else { 0 };
            slots.spans[part.stats.records as usize] = Span {
                start_ns: if record.has(Record::NO_START) { start_ns } else { record.start_ns },
                self_ns: node.self_ns,
                trace_start_ns: start_ns,
                charged_us: (charged_ns / 1000).try_into().unwrap_or(u32::MAX),
                shape: node.shape >> (u32::BITS - SHAPE_BITS),
                service: record.service,
                operation: record.operation as u16,
                callee,
                flags: flag(OPENS_SERVICE, changed >> 48 != 0)
                    | flag(OPENS_SIGNAL, changed >> 32 != 0)
                    | flag(ERRED, erred)
                    | flag(ERRED_FIRST, erred && !node.child_erred),
            };
            part.observations += usize::from(changed >> 32 != 0);
            part.stats.records += 1;
            part.stats.errors += u64::from(erred);
            part.stats.untimed += u64::from(record.has(Record::NO_DURATION));
            part.stats.duration_ns += u128::from(record.duration_ns);
            part.stats.self_time_ns += u128::from(node.self_ns);
        }
    }

    /// Gives each child to its parent. They arrive in order of start, so one mark for each parent
    /// yields the union of their times.
    fn adopt(&mut self, trace: &[Record], names: &NameHashes, part: &mut Linked) {
        self.nodes.clear();
        self.nodes.extend(trace.iter().map(|record| Node {
            self_ns: record.duration_ns,
            mark: record.start_ns,
            parent: NOBODY,
            ..Node::default()
        }));
        self.keys.clear();
        for (child, place) in trace.iter().zip(0..) {
            let Some(at) = self.parent_of(child, place) else {
                part.stats.orphans += u64::from(child.parent != 0);
                continue;
            };
            self.nodes[place as usize].parent = at;
            let (parent, node) = (&trace[at as usize], &mut self.nodes[at as usize]);
            if parent.service != child.service {
                *part.calls.entry((parent.service, child.service)).or_default() += 1;
            }
            if child.has(Record::FOLLOWS) {
                continue;
            }
            let (from, to) = (child.start_ns.max(node.mark), child.end_ns().min(parent.end_ns()));
            if from < to {
                (node.self_ns, node.mark) = (node.self_ns - (to - from), to);
            }
            (node.children, node.last_child) = (node.children.saturating_add(1), place);
            node.child_erred |= child.has(Record::ERROR);
            let name = names[0][usize::from(child.service)]
                .wrapping_mul(names[1][child.operation as usize] | 1);
            self.keys.push(u64::from(at) << 32 | name >> 32);
        }
        self.keys.sort_unstable();
        self.keys.dedup();
        for &key in &self.keys {
            let node = &mut self.nodes[(key >> 32) as usize];
            node.shape = node.shape.wrapping_add(key as u32);
        }
    }

    /// A Zipkin server's parent is the client whose id it shares, and children belong to the server.
    fn parent_of(&self, child: &Record, place: u32) -> Option<u32> {
        if self.ids.is_empty() {
            return self
                .places
                .get(&child.parent)
                .copied()
                .filter(|&at| at != place && child.parent != 0);
        }
        // Of the other such spans, the last before the child, or else the first after it.
        let find = |id: u64, server: bool| {
            let (before, after) =
                self.ids.split_at(self.ids.partition_point(|&at| at < (id, server, place)));
            let mut near = before.last().into_iter().chain(after.iter().take(2));
            near.find(|other| id != 0 && (other.0, other.1) == (id, server) && other.2 != place)
                .map(|other| other.2)
        };
        let client = child.has(Record::SERVER).then(|| find(child.span, false)).flatten();
        client.or_else(|| find(child.parent, true)).or_else(|| find(child.parent, false))
    }

    /// Frameworks record a leaf beside the branch that it waits for. Such a leaf is in its parent's
    /// service, and more than half covered by an earlier branch or by the next one.
    fn find_wrappers(&mut self, trace: &[Record]) {
        self.nodes.iter_mut().for_each(|node| node.mark = NOBODY.into());
        let mut visit = |place: usize, forward: bool| {
            let (record, node) = (&trace[place], self.nodes[place]);
            let parent = node.parent as usize;
            let Some(sweep) = self.nodes.get(parent) else { return };
            let branch = trace.get(sweep.mark as usize);
            if node.children > 0 {
                if !forward || branch.is_none_or(|branch| branch.end_ns() < record.end_ns()) {
                    self.nodes[parent].mark = place as u64;
                }
            } else if let Some(branch) = branch.filter(|_| trace[parent].service == record.service)
            {
                let from = branch.start_ns.max(record.start_ns);
                let shared = branch.end_ns().min(record.end_ns()).saturating_sub(from);
                self.nodes[place].is_wrapper |= shared > record.duration_ns / 2;
            }
        };
        (0..trace.len()).for_each(|place| visit(place, true));
        (0..trace.len()).rev().for_each(|place| visit(place, false));
    }

    /// The time that a span answers for, and the callee if that time was spent on the network.
    ///
    /// Two hosts' clocks may differ, so a lone remote child is compared by duration only. The
    /// difference is the network's if the span is a client, which has a parent in its own service.
    #[inline]
    fn charge(&self, trace: &[Record], place: usize) -> (u64, u16) {
        let (record, node) = (&trace[place], &self.nodes[place]);
        let child = &trace[node.last_child as usize];
        if node.children != 1 || child.service == record.service {
            return (if node.is_wrapper { 0 } else { node.self_ns }, NO_CALLEE);
        }
        let is_client =
            trace.get(node.parent as usize).is_some_and(|parent| parent.service == record.service);
        let callee = if is_client { child.service } else { NO_CALLEE };
        (record.duration_ns.saturating_sub(child.duration_ns), callee)
    }
}
