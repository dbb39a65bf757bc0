//! The books of a bounded pool: which blocks are idle, and when each may be handed out again.

use std::collections::VecDeque;

/// Keeps the search for a block short however small the blocks are.
const MOST_IDLE_BLOCKS: usize = 1024;
const SMALLEST_BLOCK: u64 = 256;

/// What a client holds in buffers and staging. Sizes are capacities, so they include rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryStats {
    /// Bytes behind live buffers and views.
    pub used_bytes: u64,
    /// Bytes kept for reuse, at most [`Options::pool_bytes`](crate::Options::pool_bytes).
    pub pooled_bytes: u64,
    /// Blocks taken from the driver so far.
    pub allocations: u64,
    /// Requests that the pool has answered so far.
    pub reuses: u64,
}

impl MemoryStats {
    /// Bytes in use and pooled together.
    pub fn reserved_bytes(&self) -> u64 {
        self.used_bytes + self.pooled_bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Data,
    Upload,
    Readback,
}

/// Blocks of one class can stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Class {
    pub role: Role,
    pub capacity: u64,
}

impl Class {
    /// Eight classes to each doubling waste at most an eighth, and let a growing array move seldom.
    pub fn holding(role: Role, bytes: u64, largest: u64) -> Self {
        let bytes = bytes.max(SMALLEST_BLOCK);
        let step = (1 << bytes.ilog2()) / 8;
        Self { role, capacity: bytes.next_multiple_of(step).min(largest) }
    }
}

struct Idle<B> {
    block: B,
    class: Class,
    last_use: u64,
}

pub(super) struct Pool<B> {
    /// Oldest first.
    idle: VecDeque<Idle<B>>,
    limit: u64,
    stats: MemoryStats,
}

impl<B> Pool<B> {
    pub fn new(limit: u64) -> Self {
        Self { idle: VecDeque::new(), limit, stats: MemoryStats::default() }
    }

    pub fn stats(&self) -> MemoryStats {
        self.stats
    }

    /// The newest block of this class that no batch after `completed` uses.
    pub fn take(&mut self, class: Class, completed: u64) -> Option<B> {
        let fits = |idle: &Idle<B>| idle.class == class && idle.last_use <= completed;
        let idle = self.idle.remove(self.idle.iter().rposition(fits)?)?;
        self.stats.pooled_bytes -= class.capacity;
        self.stats.used_bytes += class.capacity;
        self.stats.reuses += 1;
        Some(idle.block)
    }

    pub fn count_allocation(&mut self, class: Class) {
        self.stats.used_bytes += class.capacity;
        self.stats.allocations += 1;
    }

    /// Writes off a block that must not be used again.
    pub fn forget(&mut self, class: Class) {
        self.stats.used_bytes -= class.capacity;
    }

    /// Takes a block back, and returns those that no longer fit, for the caller to free.
    pub fn release(&mut self, block: B, class: Class, last_use: u64) -> Vec<B> {
        self.forget(class);
        if class.capacity > self.limit {
            return vec![block];
        }
        self.stats.pooled_bytes += class.capacity;
        self.idle.push_back(Idle { block, class, last_use });
        self.shrink_to(self.limit)
    }

    pub fn shrink_to(&mut self, bytes: u64) -> Vec<B> {
        let mut evicted = Vec::new();
        while (self.stats.pooled_bytes > bytes || self.idle.len() > MOST_IDLE_BLOCKS)
            && let Some(oldest) = self.idle.pop_front()
        {
            self.stats.pooled_bytes -= oldest.class.capacity;
            evicted.push(oldest.block);
        }
        evicted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KIB: Class = Class { role: Role::Data, capacity: 1024 };

    fn pool_holding(limit: u64, last_uses: &[u64]) -> (Pool<u64>, Vec<u64>) {
        let mut pool = Pool::new(limit);
        let mut evicted = Vec::new();
        for &last_use in last_uses {
            pool.count_allocation(KIB);
            evicted.extend(pool.release(last_use, KIB, last_use));
        }
        (pool, evicted)
    }

    #[test]
    fn a_block_is_withheld_until_its_last_batch_has_completed() {
        let (mut pool, _) = pool_holding(4096, &[5]);
        assert_eq!(pool.take(KIB, 4), None);
        assert_eq!(pool.take(KIB, 5), Some(5));
    }

    #[test]
    fn the_oldest_blocks_go_when_the_pool_is_full() {
        let (pool, evicted) = pool_holding(2048, &[1, 2, 3, 4]);
        assert_eq!(evicted, [1, 2]);
        assert_eq!(pool.stats().reserved_bytes(), 2048);
    }

    #[test]
    fn a_class_wastes_at_most_an_eighth() {
        for bytes in (256..1 << 20).step_by(97) {
            let capacity = Class::holding(Role::Data, bytes, u64::MAX).capacity;
            assert!((bytes..=bytes + bytes / 8).contains(&capacity), "{bytes} got {capacity}");
        }
    }
}
