//! A bounded map that keeps what is used, at one hash lookup for a hit.

use std::borrow::Borrow;
use std::hash::Hash;

/// Its keys are hashed on every launch, where SipHash would cost more than the rest of the lookup.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// Entries that go unused while `recent` fills up once more are dropped.
pub(crate) struct Cache<K, V> {
    recent: HashMap<K, V>,
    older: HashMap<K, V>,
    capacity: usize,
    /// Calls of `insert` so far.
    pub insertions: u64,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// Holds at least `capacity` entries, and at most twice that.
    pub fn new(capacity: usize) -> Self {
        Self { recent: HashMap::default(), older: HashMap::default(), capacity, insertions: 0 }
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        if let Some(value) = self.recent.get(key) {
            return Some(value.clone());
        }
        let (key, value) = self.older.remove_entry(key)?;
        self.keep(key, value.clone());
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.insertions += 1;
        self.keep(key, value);
    }

    fn keep(&mut self, key: K, value: V) {
        if self.recent.len() >= self.capacity {
            self.older = std::mem::take(&mut self.recent);
        }
        self.recent.insert(key, value);
    }

    pub fn retain(&mut self, keep: impl Fn(&K) -> bool) {
        self.recent.retain(|key, _| keep(key));
        self.older.retain(|key, _| keep(key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_in_use_outlives_many_that_are_not() {
        let mut cache = Cache::new(4);
        cache.insert(0, "kept");
        for key in 1..100 {
            cache.insert(key, "passing");
            assert_eq!(cache.get(&0), Some("kept"));
        }
        assert_eq!(cache.get(&1), None);
        assert!(cache.recent.len() + cache.older.len() <= 8);
    }
}
