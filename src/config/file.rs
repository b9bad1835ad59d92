//! One config file across reloads: its latest content, and the version that is active.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::managed_policy::apply_policy_defaults;
use super::source::ConfigSource;

use crate::dialect::{ParseContext, ParsedConfig, create_unreadable_config, parse_config_text};
use crate::model::{Hook, Paths};
use crate::syntax::read_config_text;
use crate::system::environment::Environment;
use crate::system::fingerprint::FileFingerprint;

/// A partially written file can be valid, so a guard is removed only after the file has been unchanged this long.
const RELOAD_DEBOUNCE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReloadMode {
    /// Rereads only changed files, and debounces the removal of guards.
    Automatic,
    /// Rereads every file and applies it immediately.
    Forced,
}

pub struct ConfigFile {
    pub source: ConfigSource,
    pub fingerprint: FileFingerprint,
    /// The content at the last read.
    pub latest_config: Arc<ParsedConfig>,
    /// Equals `latest_config`, unless that is invalid or appears to be partially written.
    pub active_config: Arc<ParsedConfig>,
    /// Guards that the file no longer defines. They stay active until `RELOAD_DEBOUNCE` has passed.
    pub removed_guards: Vec<Arc<Hook>>,
    is_active_config_valid: bool,
    /// When to reread the file even if its fingerprint is unchanged.
    recheck_time: Option<Instant>,
}

impl ConfigFile {
    pub fn new(source: ConfigSource) -> Self {
        ConfigFile {
            source,
            fingerprint: FileFingerprint::Absent,
            latest_config: Arc::default(),
            active_config: Arc::default(),
            removed_guards: Vec::new(),
            is_active_config_valid: false,
            recheck_time: Some(Instant::now()),
        }
    }

    pub fn is_recheck_due(&self) -> bool {
        self.recheck_time.is_some_and(|time| time <= Instant::now())
    }

    pub fn is_stale(&self) -> bool {
        self.is_recheck_due() || FileFingerprint::read(&self.source.path) != self.fingerprint
    }

    pub fn uses_last_valid_version(&self) -> bool {
        self.latest_config.diagnostics.error_count > 0 && self.is_active_config_valid && !self.source.is_managed()
    }

    pub fn reload(&mut self, paths: &Paths, env: &Environment, mode: ReloadMode) {
        self.read_latest_config(paths, env, mode);
        if self.source.is_managed() && self.latest_config.diagnostics.error_count > 0 {
            self.activate_latest_config(ReloadMode::Forced);
        } else if !self.uses_last_valid_version() {
            self.activate_latest_config(mode);
        }
    }

    fn is_absent(&self) -> bool {
        let is_dangling_policy_link = || self.source.is_managed() && self.source.path.is_symlink();
        self.fingerprint == FileFingerprint::Absent && !self.source.is_required && !is_dangling_policy_link()
    }

    fn read_latest_config(&mut self, paths: &Paths, env: &Environment, mode: ReloadMode) {
        // The fingerprint is taken before the read, so that an edit between the two is detected at the next call.
        self.fingerprint = FileFingerprint::read(&self.source.path);
        self.recheck_time = self.fingerprint.is_within_timestamp_granularity().then(Instant::now);
        if self.is_absent() {
            self.latest_config = Arc::default();
            return;
        }
        let context = ParseContext { paths, env, origin: &self.source.origin };
        match read_config_text(&self.source.path) {
            Ok(text) => {
                let is_unchanged = !text.is_empty() && text == self.latest_config.diagnostics.document.text;
                if !is_unchanged || mode == ReloadMode::Forced {
                    self.latest_config =
                        self.finish_config(parse_config_text(text, self.source.dialect, context), paths);
                }
            }
            Err(error) => {
                self.latest_config = self.finish_config(create_unreadable_config(&error, context), paths);
                // An error such as EMFILE can go away without a change to the file.
                self.schedule_recheck(RELOAD_DEBOUNCE);
            }
        }
    }

    fn finish_config(&self, mut config: ParsedConfig, paths: &Paths) -> Arc<ParsedConfig> {
        if self.source.is_managed() {
            apply_policy_defaults(&mut config, &self.source.origin, paths);
        }
        Arc::new(config)
    }

    fn activate_latest_config(&mut self, mode: ReloadMode) {
        let remaining_debounce = match mode {
            ReloadMode::Automatic => RELOAD_DEBOUNCE.saturating_sub(self.get_time_since_change()),
            ReloadMode::Forced => Duration::ZERO,
        };
        let removed_guards = if remaining_debounce.is_zero() { Vec::new() } else { self.list_removed_guards() };
        if !removed_guards.is_empty() {
            self.schedule_recheck(remaining_debounce);
            if self.is_truncated() {
                return;
            }
        }
        self.removed_guards = removed_guards;
        self.active_config = self.latest_config.clone();
        self.is_active_config_valid = !self.is_absent() && self.latest_config.diagnostics.error_count == 0;
    }

    fn schedule_recheck(&mut self, delay: Duration) {
        self.recheck_time.get_or_insert_with(|| Instant::now() + delay);
    }

    /// True if the latest text is a prefix of the active text.
    fn is_truncated(&self) -> bool {
        self.active_config.diagnostics.document.text.starts_with(&self.latest_config.diagnostics.document.text)
    }

    /// For a deleted file, the change time is that of the nearest existing ancestor.
    fn get_time_since_change(&self) -> Duration {
        let path = &self.source.path;
        let target = path.read_link().map_or_else(|_| path.clone(), |target| path.with_file_name(target));
        let mut fingerprints = target.ancestors().map(FileFingerprint::read);
        let nearest = fingerprints.find(|fingerprint| *fingerprint != FileFingerprint::Absent);
        nearest.and_then(FileFingerprint::get_age).unwrap_or(RELOAD_DEBOUNCE)
    }

    /// A guard still exists if the latest version has its definition or, unless that is truncated, its explicit name.
    fn list_removed_guards(&self) -> Vec<Arc<Hook>> {
        let is_truncated = self.is_truncated();
        let mut definitions = HashSet::new();
        let mut names = HashSet::new();
        for guard in self.latest_config.hooks.iter().map(|hook| &hook.definition).filter(|hook| hook.is_guard()) {
            definitions.insert(&guard.canonical);
            if guard.has_explicit_name && !is_truncated {
                names.insert(&guard.name);
            }
        }
        let mut removed_guards = Vec::new();
        for hook in self.active_config.hooks.iter().chain(&self.removed_guards) {
            let definition = &hook.definition;
            let still_exists = definitions.contains(&definition.canonical) || names.contains(&definition.name);
            if definition.is_guard() && !definition.is_placeholder() && !still_exists {
                removed_guards.push(hook.clone());
            }
        }
        removed_guards
    }
}
