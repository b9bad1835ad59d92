//! Parses the event names of a config entry.

use crate::model::{Event, HookDefinition};
use crate::syntax::{Diagnostics, Finding, Severity, Span};
use crate::text::case::matches_identifier;

pub struct Trigger {
    pub event: Event,
    /// The event as the config spells it.
    pub spelling: String,
}

#[derive(Default)]
pub struct Triggers {
    pub items: Vec<Trigger>,
    /// An event name is missing or unknown, which has been reported as an error.
    pub has_error: bool,
    /// One of the names is `PreToolUse`, or is invalid and may have been intended as `PreToolUse`.
    pub may_include_guard: bool,
}

impl Triggers {
    pub fn from_all_events() -> Self {
        let create_trigger = |event: &Event| Trigger { event: *event, spelling: HookDefinition::EVERY_EVENT.into() };
        Triggers { items: Event::ALL.iter().map(create_trigger).collect(), ..Default::default() }
    }

    /// Parses the comma-separated `names`, and reports each unknown one with `unknown_event_severity`.
    pub fn parse(names: &str, span: &Span, unknown_event_severity: Severity, diagnostics: &mut Diagnostics) -> Self {
        let mut triggers = Triggers::default();
        for name in names.trim_end_matches([',', ' ']).split(',').map(str::trim) {
            if let Some(event) = Event::parse(name) {
                triggers.add_event(event, name);
                continue;
            }
            let suggestion = Event::suggest_name(name);
            let mut finding = Finding::new_error(span, format!("unknown event `{name}`")).with_suggestion(suggestion);
            if unknown_event_severity == Severity::Error {
                triggers.has_error = true;
                triggers.may_include_guard |=
                    suggestion.and_then(Event::parse).is_none_or(|event| event == Event::PreToolUse);
            } else {
                finding.severity = Severity::Warning;
                finding.disables_hook = suggestion.is_some();
            }
            diagnostics.report(&finding);
        }
        triggers
    }

    pub fn list_events(&self) -> impl Iterator<Item = Event> {
        self.items.iter().map(|trigger| trigger.event)
    }

    /// Ignores a duplicate.
    fn add_event(&mut self, event: Event, spelling: &str) {
        self.may_include_guard |= event == Event::PreToolUse;
        let is_duplicate = self
            .items
            .iter()
            .any(|trigger| trigger.event == event && is_post_turn(&trigger.spelling) == is_post_turn(spelling));
        if !is_duplicate {
            self.items.push(Trigger { event, spelling: spelling.to_owned() });
        }
    }
}

/// `post_turn` is an alias of `TurnComplete` that has its own webhook body, so it counts as a separate trigger.
pub fn is_post_turn(spelling: &str) -> bool {
    matches_identifier("post_turn", spelling) || matches_identifier("on_post_turn", spelling)
}
