//! Counts what a device holds and what crosses the bus.

use std::collections::BTreeMap;

use crate::OutOfMemory;

/// Device memory held through one [`Device`](crate::Device), in bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// In buffers that exist now.
    pub live: u64,
    /// The largest `live` since the device was opened or the peak was reset.
    pub peak: u64,
    /// The most that `live` may become.
    pub budget: Option<u64>,
    /// Pinned host memory, which the budget does not cover.
    pub pinned: u64,
}

/// Running totals. Equal values before and after a loop show that it moved and allocated nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Device and pinned allocations.
    pub allocations: u64,
    /// Copies to the device.
    pub uploads: u64,
    /// Bytes copied to the device.
    pub uploaded_bytes: u64,
    /// Copies to the host.
    pub downloads: u64,
    /// Bytes copied to the host.
    pub downloaded_bytes: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    pub(crate) memory: Memory,
    pub(crate) counters: Counters,
    by_label: BTreeMap<&'static str, u64>,
}

impl Ledger {
    /// Books `bytes` if the budget allows and `allocate`, which says whether they fit, succeeds.
    pub(crate) fn reserve(
        &mut self,
        label: &'static str,
        bytes: u64,
        allocate: impl FnOnce() -> crate::Result<bool>,
    ) -> crate::Result<()> {
        let live = self.memory.live.saturating_add(bytes);
        let exceeded = self.memory.budget.filter(|&budget| live > budget);
        if exceeded.is_some() || !allocate()? {
            return Err(OutOfMemory {
                label,
                requested: bytes,
                budget: exceeded,
                held: self.held(),
            }
            .into());
        }
        self.memory.live = live;
        self.memory.peak = self.memory.peak.max(live);
        self.counters.allocations += 1;
        *self.by_label.entry(label).or_default() += bytes;
        Ok(())
    }

    pub(crate) fn release(&mut self, label: &'static str, bytes: u64) {
        self.memory.live -= bytes;
        *self.by_label.entry(label).or_default() -= bytes;
    }

    pub(crate) fn held(&self) -> Vec<(&'static str, u64)> {
        let mut held: Vec<_> =
            self.by_label.clone().into_iter().filter(|held| held.1 > 0).collect();
        held.sort_by_key(|held| std::cmp::Reverse(held.1));
        held
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_says_what_was_asked_and_held_and_books_nothing() {
        let mut ledger = Ledger::default();
        ledger.memory.budget = Some(4096);
        ledger.reserve("small", 1024, || Ok(true)).unwrap();
        ledger.reserve("big", 2048, || Ok(true)).unwrap();
        let error = ledger.reserve("more", 1025, || panic!("over budget")).unwrap_err();
        assert_eq!(
            error.to_string(),
            "out of memory: more needs 1.0 KiB, beside 3.0 KiB held (big 2.0 KiB, small 1.0 KiB); \
             the limit is 4.0 KiB"
        );
        assert!(ledger.reserve("refused", 1, || Ok(false)).is_err());
        ledger.release("big", 2048);
        assert_eq!((ledger.memory.live, ledger.memory.peak), (1024, 3072));
        assert_eq!(ledger.held(), [("small", 1024)]);
    }
}
