//! The choice of the quickest exit.

use super::Evacuation;
use super::presence::Presence;
use super::run::Journey;
use crate::routing::Routes;
use crate::{ExitChoice, Participant};

/// Seconds between choices.
const INTERVAL: f64 = 3.0;
/// An exit is taken to pass at least this many people per second.
const MIN_FLOW: f32 = 1.0;
/// The weight of the latest interval in an exit's flow.
const SMOOTHING: f32 = 0.4;
/// Another exit must promise at most this share of the time.
const GAIN: f32 = 0.8;
/// Nobody changes their mind more often, so that a run cannot dither for ever.
const MAX_CHANGES: u8 = 6;

/// Estimates the time to leave by an exit as the longer of the walk there and the time that those
/// closer to it need at its recent flow.
pub(super) struct Chooser {
    last_time: Option<f64>,
    /// People per second through each exit.
    flows: Vec<f32>,
    /// The exit that each person headed for at the last choice.
    heading: Vec<Option<usize>>,
    changes: Vec<u8>,
}

impl Chooser {
    /// `None` if nobody seeks the quickest exit.
    pub(super) fn new(study: &Evacuation) -> Option<Self> {
        study.cast.groups.iter().any(|group| group.exit == ExitChoice::Quickest).then(|| Self {
            last_time: None,
            flows: vec![MIN_FLOW; study.plan.exits.len()],
            heading: vec![None; study.cast.count],
            changes: vec![0; study.cast.count],
        })
    }

    pub(super) fn reconsider(
        &mut self,
        study: &Evacuation,
        step: u32,
        routes: &Routes,
        (people, journeys): (&[Participant], &mut [Journey]),
        first_id: usize,
        present: &mut [Presence],
    ) {
        let time = study.time(step);
        let elapsed = self.last_time.map_or(INTERVAL, |last| time - last);
        if elapsed < INTERVAL * 0.9 {
            return;
        }
        self.last_time = Some(time);

        // Each exit's queue, as the distance and slot of those who head for it.
        let mut queues = vec![Vec::new(); self.flows.len()];
        let mut before = std::mem::replace(&mut self.heading, vec![None; people.len()]);
        for (slot, person) in present.iter().enumerate() {
            let index = person.intent.id as usize - first_id;
            let itinerary = &study.ways.itineraries[people[index].group];
            before[index] = None;
            if journeys[index].leg + 1 == itinerary.legs.len()
                && person.intent.has_set_off(step + 1)
            {
                let guides = routes.guides_at(person.at);
                let distance = |exit: usize| guides(itinerary.exits[exit]).distance;
                let nearest =
                    || (0..queues.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                let chosen =
                    itinerary.exits.iter().position(|&field| field == person.intent.field());
                let exit = chosen.or_else(nearest).unwrap_or_default();
                queues[exit].push((distance(exit), slot));
                self.heading[index] = Some(exit);
            }
        }
        self.flows.iter_mut().for_each(|flow| *flow *= 1.0 - SMOOTHING);
        before
            .into_iter()
            .flatten()
            .for_each(|exit| self.flows[exit] += SMOOTHING / elapsed as f32);
        queues.iter_mut().for_each(|queue| queue.sort_by(|a, b| a.0.total_cmp(&b.0)));

        // The last in each queue choose first, and later ones allow for those who have switched.
        let mut joined = vec![0; queues.len()];
        for (current, queue) in queues.iter().enumerate() {
            for &(_, slot) in queue.iter().rev() {
                let person = &mut present[slot];
                let index = person.intent.id as usize - first_id;
                let Participant { group, desired_speed, .. } = people[index];
                if study.cast.groups[group].exit != ExitChoice::Quickest
                    || self.changes[index] == MAX_CHANGES
                {
                    continue;
                }
                let fields = &study.ways.itineraries[group].exits;
                let guides = routes.guides_at(person.at);
                let distance = |exit: usize| guides(fields[exit]).distance;
                let estimate = |exit: usize| {
                    let distance = distance(exit);
                    let ahead =
                        queues[exit].partition_point(|other| other.0 < distance) + joined[exit];
                    (distance / desired_speed).max(ahead as f32 / self.flows[exit].max(MIN_FLOW))
                };
                let to_beat = GAIN * estimate(current);
                let near =
                    (0..fields.len()).filter(|&exit| distance(exit) / desired_speed < to_beat);
                let best =
                    near.map(|exit| (exit, estimate(exit))).min_by(|a, b| a.1.total_cmp(&b.1));
                if let Some((best, _)) = best.filter(|best| best.1 < to_beat) {
                    person.intent.follow(fields[best]);
                    (journeys[index].closest, self.heading[index]) = (None, Some(best));
                    joined[best] += 1;
                    self.changes[index] += 1;
                }
            }
        }
    }
}
