//! What a classic profile analyses.

use std::borrow::Cow;

use crate::digest::Digest;
use crate::gpu::params::Event;
use crate::spans::Spans;

/// Bare events in any order, or spans: services are the entities, and self time is the latency.
///
/// Spans that are given by value are freed once they have become events, and each table on the CPU
/// once it is hashed. That halves the peak of memory.
#[derive(Debug)]
pub struct Input<'a>(Source<'a>);

#[derive(Debug)]
enum Source<'a> {
    Events(&'a [Event]),
    Spans(&'a Spans),
    Owned(Box<Spans>),
}

impl<'a, T: AsRef<[Event]> + ?Sized> From<&'a T> for Input<'a> {
    fn from(events: &'a T) -> Self {
        Self(Source::Events(events.as_ref()))
    }
}

impl<'a> From<&'a Spans> for Input<'a> {
    fn from(spans: &'a Spans) -> Self {
        Self(Source::Spans(spans))
    }
}

impl From<Spans> for Input<'_> {
    fn from(spans: Spans) -> Self {
        Self(Source::Owned(spans.into()))
    }
}

/// What a case file says of its input, beside the events.
pub(crate) struct Origin {
    pub(crate) entity_names: Vec<String>,
    spans: Option<Digest>,
}

impl Origin {
    /// The digest of everything in the input, given that of its events.
    pub(crate) fn digest(&self, events: Digest) -> Digest {
        match self.spans {
            None => Digest::of(&[b"events", &events.0]),
            Some(spans) => Digest::of(&[b"spans", &events.0, &spans.0]),
        }
    }
}

impl<'a> Input<'a> {
    pub(crate) fn is_owned(&self) -> bool {
        matches!(self.0, Source::Owned(_))
    }

    pub(crate) fn spans(&self) -> Option<&Spans> {
        match &self.0 {
            Source::Events(_) => None,
            Source::Spans(spans) => Some(spans),
            Source::Owned(spans) => Some(spans),
        }
    }

    pub(crate) fn origin(&self) -> Origin {
        Origin {
            entity_names: self.spans().map(|spans| spans.services().to_vec()).unwrap_or_default(),
            spans: self.spans().map(Spans::digest),
        }
    }

    pub(crate) fn into_events(self) -> Cow<'a, [Event]> {
        match self.0 {
            Source::Events(events) => events.into(),
            Source::Spans(spans) => spans.events().into(),
            Source::Owned(spans) => spans.events().into(),
        }
    }
}
