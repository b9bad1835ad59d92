//! Parses an object that maps events to lists of entries, either at the root of a file or under `hooks`.

use super::entry::ACTION_KEYS;
use super::matcher_group::is_group_or_handler;
use crate::dialect::parser::{ConfigParser, EntryNode};
use crate::dialect::triggers::Triggers;
use crate::model::{Event, Scope};
use crate::syntax::{Finding, Member, Node, Severity, is_comment_key, warn_unknown_key};
use crate::text::case::matches_identifier;
use crate::text::suggest::find_closest_match;

const HOOKS_KEY: &str = "hooks";
const METADATA_KEYS: &[&str] = &["description", "version", "name"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileContent {
    /// The file holds only hooks, so every unknown key is reported.
    HooksOnly,
    /// The file also holds another program's settings, and may name events that this runner does not know.
    HooksAndSettings,
}

pub struct EventMapFormat {
    pub content: FileContent,
    /// Parses one element of an event's list. Named entries always go to `ConfigParser::dispatch_entry`.
    pub parse_listed_entry: fn(&mut ConfigParser, &Node, &Triggers),
}

impl EventMapFormat {
    pub fn parse_root(&self, parser: &mut ConfigParser, root: &Node) {
        let has_hooks_key = root.get_members().iter().any(|member| matches_identifier(&member.key, HOOKS_KEY));
        for member in root.get_members() {
            let Member { key, node, .. } = member;
            if matches_identifier(key, HOOKS_KEY) {
                self.parse_hooks_section(parser, node);
                continue;
            }
            if Event::parse(key).is_some() {
                self.parse_root_event(parser, member);
                continue;
            }
            if is_comment_key(key) {
                continue;
            }
            if resembles_hooks(member) {
                self.parse_member(parser, member);
                continue;
            }
            if METADATA_KEYS.contains(&key.as_str()) {
                continue;
            }
            match self.content {
                FileContent::HooksOnly if !has_hooks_key && may_define_hooks(member) => {
                    self.parse_member(parser, member);
                }
                FileContent::HooksOnly => report_unknown_section(parser, member, &[HOOKS_KEY]),
                FileContent::HooksAndSettings => self.check_setting_for_typo(parser, member),
            }
        }
    }

    /// In another program's own file, a key such as `setup` or `message` may be a setting and not an event.
    fn parse_root_event(&self, parser: &mut ConfigParser, member: &Member) {
        let may_be_setting = self.content == FileContent::HooksAndSettings
            && (!parser.is_mixed || parser.context.origin.scope == Scope::Plugin);
        if !may_be_setting || member.node.is_array() || resembles_hooks(member) {
            self.parse_member(parser, member);
        } else if !member.node.is_null() {
            let warning = Finding::new_warning(&member.key_span, format!("`{}` is not read as a hook", member.key));
            parser.report(&warning.with_help("move it under `hooks`"));
        }
    }

    fn parse_hooks_section(&self, parser: &mut ConfigParser, section: &Node) {
        // A plugin's manifest may list file paths here, which discovery has already read.
        let may_list_files = parser.context.origin.scope == Scope::Plugin && !section.is_object();
        for event_map in section.get_elements() {
            if may_list_files && event_map.as_str().is_some() {
                continue;
            }
            if !event_map.is_object() || (section.is_array() && !may_list_files) {
                let error = Finding::new_error(&section.span, "`hooks` must be an object whose keys are events");
                parser.report_with_placeholder(&error);
                return;
            }
            for member in event_map.get_members() {
                self.parse_member(parser, member);
            }
        }
    }

    /// Reports an unknown setting only if its key resembles an event or `hooks`.
    fn check_setting_for_typo(&self, parser: &mut ConfigParser, member: &Member) {
        if member.node.is_array() && Event::suggest_name(&member.key).is_some() {
            self.parse_member(parser, member);
            return;
        }
        if find_closest_match(&member.key, [HOOKS_KEY]).is_none() {
            return;
        }
        if parser.is_mixed {
            report_unknown_section(parser, member, &[HOOKS_KEY]);
        } else {
            warn_unknown_key(member, [HOOKS_KEY], &mut parser.config.diagnostics);
        }
    }

    fn parse_member(&self, parser: &mut ConfigParser, member: &Member) {
        let Member { key, key_span, node } = member;
        let is_event = || Event::parse(key).is_some();
        if node.is_object() && (node.has_member("event") || !is_event()) {
            (parser.dispatch_entry)(parser, &EntryNode::Named(member));
            return;
        }
        let is_comment = key.starts_with(['$', '_', '/', '#']) || key == "description";
        if is_comment && !is_event() && node.as_str().is_some() {
            return;
        }
        let allows_unknown_event =
            self.content == FileContent::HooksAndSettings && node.get_elements().iter().all(is_group_or_handler);
        let unknown_event_severity = if allows_unknown_event { Severity::Warning } else { Severity::Error };
        let triggers = Triggers::parse(key, key_span, unknown_event_severity, &mut parser.config.diagnostics);
        if allows_unknown_event && triggers.items.is_empty() {
            return;
        }
        for entry in node.get_elements() {
            (self.parse_listed_entry)(parser, entry, &triggers);
        }
    }
}

/// The `parse_listed_entry` of a JSON file that may mix dialects.
pub fn dispatch_listed_entry(parser: &mut ConfigParser, node: &Node, triggers: &Triggers) {
    (parser.dispatch_entry)(parser, &EntryNode::Listed(node, triggers));
}

/// True for a root member that is not a setting or a comment, whatever else its file holds.
fn resembles_hooks(Member { key, node, .. }: &Member) -> bool {
    let has_action = |entry: &Node| ACTION_KEYS.iter().any(|action_key| entry.has_member(action_key));
    let is_entry = |entry: &Node| has_action(entry) || entry.has_member(HOOKS_KEY);
    let names_event = |entry: &Node| has_action(entry) && (entry.has_member("event") || entry.has_member("trigger"));
    let entries = node.get_elements();
    let is_group_list = node.is_array() && entries.iter().any(|entry| entry.has_member(HOOKS_KEY));
    if is_group_list || entries.iter().any(names_event) {
        return find_closest_match(key, [HOOKS_KEY]).is_none();
    }
    let mut events =
        key.split(',').filter_map(|name| Event::parse(name).or_else(|| Event::parse(Event::suggest_name(name)?)));
    let has_command_text = entries.iter().any(|entry| entry.as_str().is_some());
    events.any(|event| entries.iter().any(is_entry) || (has_command_text && (event.has_tool() || key.contains(','))))
}

/// True for a root member that looks like a misspelled event or a named entry, and not like a misspelled `hooks`.
fn may_define_hooks(Member { key, node, .. }: &Member) -> bool {
    find_closest_match(key, [HOOKS_KEY]).is_none()
        && (node.is_array() || node.has_member("command") || Event::suggest_name(key).is_some())
}

/// A misspelled section, or one with hooks of another format, is an error. Any other unknown key is a warning.
pub fn report_unknown_section(parser: &mut ConfigParser, member: &Member, section_names: &[&'static str]) {
    let Member { key, key_span, node } = member;
    let mut suggestion = find_closest_match(key, section_names.iter().copied());
    if suggestion.is_none() && node.is_array() {
        suggestion = Event::suggest_name(key);
    }
    let is_misspelled = suggestion.is_some() && (node.is_array() || node.is_object());
    if is_misspelled || (resembles_hooks(member) && !is_comment_key(key)) {
        let error = Finding::new_error(key_span, format!("unknown section `{key}`"));
        parser.report_with_placeholder(&error.with_suggestion(suggestion));
    } else {
        warn_unknown_key(member, section_names.iter().copied(), &mut parser.config.diagnostics);
    }
}
