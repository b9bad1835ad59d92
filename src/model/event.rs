//! The event table, which config parsing, matching, blocking, the schema and the CLI all read.

use serde::{Serialize, Serializer};

use crate::text::case::matches_identifier;
use crate::text::suggest::{find_closest_match, format_suggestion};

/// What a hook's blocking decision does on an event.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DenyEffect {
    /// Blocks the action.
    Block,
    /// Blocks the action if the hook's policy has `decides_extended_events`.
    BlockIfSupported,
    /// Keeps the agent working if the hook's policy has `decides_extended_events`.
    PreventStop,
    /// Blocks nothing. The reason goes to the model.
    AddContext,
    /// Blocks nothing. The reason goes to the user.
    AddNotice,
    Ignore,
}

struct EventSpec {
    name: &'static str,
    /// The payload field that a matcher tests. Empty if matchers do not apply.
    match_field: &'static str,
    deny_effect: DenyEffect,
    aliases: &'static [&'static str],
}

macro_rules! define_events {
    ($($name:ident: $match_field:literal, $deny_effect:ident $(, $alias:literal)*;)*) => {
        /// When one call fires two events, their hooks run in this order.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum Event { $($name),* }

        impl Event {
            pub const ALL: &[Event] = &[$(Event::$name),*];
        }

        const EVENT_SPECS: &[EventSpec] = &[$(EventSpec {
            name: stringify!($name),
            match_field: $match_field,
            deny_effect: DenyEffect::$deny_effect,
            aliases: &[$($alias),*],
        }),*];
    };
}

define_events! {
    ToolCallStart: "toolName", Ignore;
    PreToolUse: "toolName", Block, "pre_tool", "pre_tool_execution", "before_tool";
    PostToolUse: "toolName", AddContext, "post_tool", "post_tool_execution", "after_tool";
    PostToolUseFailure: "toolName", AddContext, "ToolError";
    PostToolBatch: "", BlockIfSupported;
    PermissionRequest: "toolName", BlockIfSupported;
    PermissionDenied: "toolName", Ignore;
    UserPromptSubmit: "", Block, "UserMessage", "message", "message_received";
    UserPromptExpansion: "commandName", BlockIfSupported;
    SystemPrompt: "", Ignore;
    SessionStart: "source", AddNotice;
    SessionEnd: "reason", AddNotice;
    Setup: "trigger", AddNotice;
    TurnStart: "", Ignore;
    TurnComplete: "", Ignore, "after_turn", "post_turn";
    ModelResponse: "", Ignore;
    Error: "", Ignore;
    Stop: "", PreventStop;
    StopFailure: "error", Ignore;
    Interrupt: "", Ignore;
    SubagentStart: "agentType", AddNotice;
    SubagentStop: "agentType", PreventStop;
    PreCompact: "trigger", BlockIfSupported;
    PostCompact: "trigger", AddNotice;
    ContextWarning: "", Ignore;
    Notification: "notificationType", Ignore;
    PreModelSwitch: "", BlockIfSupported;
    PostModelSwitch: "", AddNotice;
    PreSkillShellCommand: "toolName", BlockIfSupported;
    TeammateIdle: "", PreventStop;
    TaskCreated: "", BlockIfSupported;
    TaskCompleted: "", PreventStop;
    Elicitation: "mcpServerName", BlockIfSupported;
    ElicitationResult: "mcpServerName", BlockIfSupported;
    ConfigChange: "source", BlockIfSupported;
    InstructionsLoaded: "loadReason", Ignore;
    CwdChanged: "", AddNotice;
    FileChanged: "filePath", AddNotice;
    DirectoryAdded: "source", Ignore;
    WorktreeCreate: "", BlockIfSupported;
    WorktreeRemove: "", Ignore;
    MessageDisplay: "", Ignore;
}

#[derive(Debug, thiserror::Error)]
#[error("unknown event `{name}`{}", suggestion.map(|name| format!("; {}", format_suggestion(name))).unwrap_or_default())]
pub struct UnknownEventError {
    name: String,
    pub suggestion: Option<&'static str>,
}

impl Event {
    /// Accepts a name or an alias in any case convention, with an optional `on` prefix.
    pub fn parse(name: &str) -> Option<Event> {
        if let Some(event) = Event::ALL.iter().find(|event| event.get_name() == name) {
            return Some(*event);
        }
        let name = name.trim();
        Event::find_by_alias(name).or_else(|| Event::find_by_alias(name.to_ascii_lowercase().strip_prefix("on")?))
    }

    /// Like `parse`, with an error that suggests a similar name.
    pub fn parse_or_suggest(name: &str) -> Result<Event, UnknownEventError> {
        Event::parse(name)
            .ok_or_else(|| UnknownEventError { name: name.to_owned(), suggestion: Event::suggest_name(name) })
    }

    fn find_by_alias(name: &str) -> Option<Event> {
        Event::ALL.iter().copied().find(|event| event.list_aliases().any(|alias| matches_identifier(alias, name)))
    }

    /// Returns the name or alias that is most similar to the misspelled `name`.
    pub fn suggest_name(name: &str) -> Option<&'static str> {
        find_closest_match(name, Event::ALL.iter().flat_map(|event| event.list_aliases()))
    }

    pub fn get_name(self) -> &'static str {
        self.get_spec().name
    }

    /// Yields the event's name first.
    pub fn list_aliases(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.get_name()).chain(self.get_spec().aliases.iter().copied())
    }

    pub fn get_deny_effect(self) -> DenyEffect {
        self.get_spec().deny_effect
    }

    /// Returns the payload field that matchers test, if they apply to this event.
    pub fn get_match_field(self) -> Option<&'static str> {
        Some(self.get_spec().match_field).filter(|field| !field.is_empty())
    }

    pub fn has_tool(self) -> bool {
        self.get_spec().match_field == "toolName"
    }

    pub fn is_post_tool(self) -> bool {
        matches!(self, Event::PostToolUse | Event::PostToolUseFailure)
    }

    /// True if a hook's plain-text stdout is context for the model.
    pub fn uses_stdout_as_context(self) -> bool {
        matches!(self, Event::SystemPrompt | Event::SessionStart | Event::UserPromptSubmit | Event::UserPromptExpansion)
    }

    fn get_spec(self) -> &'static EventSpec {
        &EVENT_SPECS[self as usize]
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.get_name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parsing_ignores_case_separators_and_an_on_prefix() {
        for name in ["preToolUse", "Pre_Tool", "on_pre_tool_use", "before-tool", "onPreToolUse"] {
            assert_eq!(Event::parse(name), Some(Event::PreToolUse), "{name}");
        }
        assert_eq!(Event::parse("preToolUze"), None);
        assert_eq!(Event::suggest_name("preToolUze"), Some("PreToolUse"));
    }

    #[test]
    fn no_alias_belongs_to_two_events() {
        for event in Event::ALL {
            assert!(event.list_aliases().all(|alias| Event::parse(&alias.to_uppercase()) == Some(*event)));
        }
    }

    #[test]
    fn the_manual_and_the_typings_name_every_event() {
        for event in Event::ALL {
            assert!(include_str!("../../docs/events.md").contains(&format!("`{}`", event.get_name())), "{event:?}");
            assert!(include_str!("../../index.d.ts").contains(&format!("  {}:", event.get_name())), "{event:?}");
        }
    }
}
