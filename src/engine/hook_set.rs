//! An immutable version of a runner's hooks. A call keeps the version that it started with across a reload.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lru::LruCache;
use parking_lot::Mutex;

use super::selector::{Selection, SelectionQuery, select_hooks};
use crate::config::ResolvedHooks;
use crate::model::{Endpoint, Event, ToolMap};
use crate::webhook::Batcher;

const MAX_CACHED_TARGETS: NonZeroUsize = NonZeroUsize::new(512).unwrap();
const MAX_CACHED_TARGET_BYTES: usize = 1024;

/// The selections for one match target. There are few, so a linear search is faster than hashing.
type CachedSelections = Vec<(Event, bool, Arc<Selection>)>;

struct SelectionCache {
    by_target: LruCache<String, CachedSelections>,
    without_target: CachedSelections,
}

/// Keyed by the address of the endpoint, which all hooks of one config entry share.
#[derive(Default)]
pub(super) struct BatcherMap(HashMap<usize, Arc<Batcher>>);

impl BatcherMap {
    pub fn get_batcher(&self, endpoint: &Arc<Endpoint>) -> Option<&Arc<Batcher>> {
        self.0.get(&Arc::as_ptr(endpoint).addr())
    }

    pub fn insert_batcher(&mut self, endpoint: &Arc<Endpoint>, batcher: Arc<Batcher>) {
        self.0.insert(Arc::as_ptr(endpoint).addr(), batcher);
    }
}

pub struct HookSet {
    pub resolved: ResolvedHooks,
    pub(super) batchers: BatcherMap,
    cache: Mutex<SelectionCache>,
    is_warming: AtomicBool,
}

impl HookSet {
    pub(super) fn new(resolved: ResolvedHooks, batchers: BatcherMap) -> Self {
        let cache = SelectionCache { by_target: LruCache::sparse(MAX_CACHED_TARGETS), without_target: Vec::new() };
        HookSet { resolved, batchers, cache: Mutex::new(cache), is_warming: AtomicBool::new(false) }
    }

    /// Returns false if warm processes for these hooks are already being requested.
    pub(super) fn begin_warming(&self) -> bool {
        !self.is_warming.swap(true, Ordering::Relaxed)
    }

    pub(super) fn end_warming(&self) {
        self.is_warming.store(false, Ordering::Relaxed);
    }

    pub(super) fn get_selection(&self, query: SelectionQuery, tool_map: &ToolMap) -> Arc<Selection> {
        let mut cache = self.cache.lock();
        let selections = match query.match_target {
            None => &mut cache.without_target,
            Some(target) if target.len() <= MAX_CACHED_TARGET_BYTES => {
                cache.by_target.get_or_insert_mut_ref(target, Vec::new)
            }
            Some(_) => &mut Vec::new(),
        };
        for (event, is_error, selection) in selections.iter() {
            if *event == query.event && *is_error == query.is_error {
                return selection.clone();
            }
        }
        let selection = Arc::new(select_hooks(&self.resolved, query, tool_map));
        selections.push((query.event, query.is_error, selection.clone()));
        selection
    }
}
