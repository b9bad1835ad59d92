//! Remembers which post-tool hooks of a runner are filters. The failure of a filter withholds the tool output.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::config::{CHANGED_CAUSE, HookState, ResolvedHook};
use crate::model::{Action, Event, Hook, Paths};

/// Survives an edit of the hook's script, and matches the placeholder that then replaces the hook.
#[derive(PartialEq, Eq, Hash)]
struct HookKey {
    file: Option<Arc<Path>>,
    event: Event,
    name: String,
    /// Anonymous callbacks all have the same name.
    callback_id: Option<u32>,
}

impl HookKey {
    fn from_hook(hook: &Hook) -> Self {
        let definition = &hook.definition;
        let callback_id = match definition.action {
            Action::Callback(callback_id) => Some(callback_id),
            _ => None,
        };
        HookKey {
            file: definition.origin.file.clone(),
            event: definition.event,
            name: definition.name.clone(),
            callback_id,
        }
    }
}

#[derive(Default)]
pub struct FilterRegistry {
    is_filter_by_key: Mutex<HashMap<HookKey, bool>>,
}

impl FilterRegistry {
    /// Inspects the hook's source at the first call only, so a filter stays one if its script is deleted later.
    pub fn is_filter(&self, hook: &Hook, paths: &Paths) -> bool {
        if !hook.definition.can_rewrite_output() {
            return false;
        }
        let mut is_filter_by_key = self.is_filter_by_key.lock();
        hook.definition.replaces_output
            || *is_filter_by_key.entry(HookKey::from_hook(hook)).or_insert_with(|| hook.is_declared_filter(paths))
    }

    /// Like `is_filter`, but inspects the source again, since a script may have become a filter after its first run.
    pub fn recheck_filter(&self, hook: &Hook, paths: &Paths) -> bool {
        self.is_filter(hook, paths) || hook.is_declared_filter(paths)
    }

    /// Makes each known filter that has lost its trust fail. The trust list knows only the declared filters.
    pub fn fail_untrusted_filters(&self, hooks: &mut [ResolvedHook]) {
        let is_filter_by_key = self.is_filter_by_key.lock();
        if is_filter_by_key.is_empty() {
            return;
        }
        let placeholders = hooks.iter().filter(|resolved_hook| resolved_hook.hook.definition.is_placeholder());
        let placeholder_keys: HashSet<HookKey> =
            placeholders.map(|placeholder| HookKey::from_hook(&placeholder.hook)).collect();
        for resolved_hook in hooks.iter_mut().filter(|resolved_hook| resolved_hook.state == HookState::Untrusted) {
            let key = HookKey::from_hook(&resolved_hook.hook);
            if is_filter_by_key.get(&key) == Some(&true) && !placeholder_keys.contains(&key) {
                Arc::make_mut(&mut resolved_hook.hook).definition.action =
                    Action::Placeholder(CHANGED_CAUSE.to_owned());
                resolved_hook.state = HookState::Active;
            }
        }
    }

    /// Records that `hook` has redacted an output.
    pub fn add_filter(&self, hook: &Hook) {
        self.is_filter_by_key.lock().insert(HookKey::from_hook(hook), true);
    }
}
