//! What each profile gives to the window stage, and what it wants summed.
//!
//! The stage takes records sorted by entity and start, and makes one row for each entity and window
//! that has any. Its loops are `cpu::windows` and `gpu::windows`.

use bytemuck::{Pod, Zeroable};

use crate::gpu::params::{Event, FAILED, ODD, Observation, SLOW, STALLED, SignalWindow, Window};

/// A record that counts for one entity at one time.
pub(crate) trait Timed: Pod + Send + Sync {
    /// The sums over one entity's records in one window.
    type Row: Pod + Send;

    fn entity(&self) -> u32;
    fn start_ns(&self) -> u64;
    fn empty_row(entity: u32, window: u64) -> Self::Row;
    fn add_to(&self, row: &mut Self::Row);
}

/// The classic profiles sum latencies and errors.
impl Timed for Event {
    type Row = Window;

    fn entity(&self) -> u32 {
        self.entity
    }

    fn start_ns(&self) -> u64 {
        self.start_ns
    }

    fn empty_row(entity: u32, window: u64) -> Window {
        Window { window, entity, ..Window::zeroed() }
    }

    fn add_to(&self, row: &mut Window) {
        row.latency_us += self.latency_ns / 1000;
        row.count += 1;
        row.errors += u32::from(self.status != 0);
    }
}

/// The learned detectors count the traces with each mark.
impl Timed for Observation {
    type Row = SignalWindow;

    fn entity(&self) -> u32 {
        self.signal
    }

    fn start_ns(&self) -> u64 {
        self.start_ns
    }

    fn empty_row(signal: u32, window: u64) -> SignalWindow {
        let (service, callee) = ((signal >> 16) as u16, signal as u16);
        SignalWindow { window, service, callee, ..SignalWindow::default() }
    }

    fn add_to(&self, row: &mut SignalWindow) {
        let has = |mark: u32| u32::from(self.marks & mark != 0);
        row.traces += 1;
        row.slow += has(SLOW);
        row.stalled += has(STALLED);
        row.failed += has(FAILED);
        row.odd += has(ODD);
    }
}
