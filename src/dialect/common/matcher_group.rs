//! The config shape in which each event has groups, and each group has a matcher and handlers.

use std::sync::Arc;

use super::entry::ACTION_KEYS;
use super::rule_matcher::parse_rule_matcher;
use crate::dialect::parser::ConfigParser;
use crate::dialect::triggers::Triggers;
use crate::model::{Event, Matcher, Protocol};
use crate::syntax::{FieldSpec, FieldType, Fields, Finding, Node, Span};

pub const GROUP_FIELDS: &[FieldSpec] = &[
    FieldSpec::new("matcher", FieldType::String, "Names separated by `|` or `,`, or else a regex."),
    FieldSpec::new("hooks", FieldType::Any, "The handlers."),
    FieldSpec::new("description", FieldType::String, "A note for readers."),
    FieldSpec::new("id", FieldType::String, "A label for readers."),
];

#[derive(Clone, Default)]
pub struct SpannedMatcher {
    pub matcher: Matcher,
    pub span: Span,
}

/// Receives a handler and the matcher of its group.
pub type ParseHandler = fn(&mut ConfigParser, &Node, Option<&SpannedMatcher>, &Triggers);

pub fn is_group_or_handler(node: &Node) -> bool {
    node.has_member("hooks") || node.has_member("type")
}

/// Passes each handler of the group `node` to `parse_handler`. The placeholder of an invalid group has `P::default()`.
pub fn parse_group<P: Protocol + Default + 'static>(
    parser: &mut ConfigParser,
    node: &Node,
    triggers: &Triggers,
    parse_handler: ParseHandler,
) {
    let Some(handlers) = node.get_member("hooks") else {
        // `node` is a handler without an enclosing group.
        parse_handler(parser, node, None, triggers);
        return;
    };
    let initial_error_count = parser.get_error_count();
    let fields = Fields::validate(node, &[GROUP_FIELDS], &mut parser.config.diagnostics);
    let matcher = parse_matcher(parser, &fields, triggers);
    if let Some(action) = ACTION_KEYS.iter().find_map(|key| node.get_member(key)) {
        let error = Finding::new_error(&action.span, "a group with `hooks` cannot be a hook itself");
        parser.report(&error.with_help("move this into its `hooks`"));
    }
    if parser.get_error_count() == initial_error_count {
        for handler in handlers.get_elements() {
            parse_handler(parser, handler, matcher.as_ref(), triggers);
        }
    } else if triggers.list_events().any(|event| event == Event::PreToolUse) {
        parser.add_hook(parser.create_placeholder(&node.span), Arc::new(P::default()));
    }
}

/// Parses the `matcher` field as names or a regex. Returns `None` if it is absent or invalid.
pub fn parse_matcher(parser: &mut ConfigParser, fields: &Fields, triggers: &Triggers) -> Option<SpannedMatcher> {
    let node = fields.get_node("matcher")?;
    let source = node.as_str()?;
    // An event without a match field ignores its matcher, so an invalid regex is not an error there.
    if triggers.list_events().all(|event| event.get_match_field().is_none()) {
        return Some(SpannedMatcher { matcher: Matcher::from_globs(source), span: node.span.clone() });
    }
    if let Some(matcher) = parse_rule_matcher(parser, source, &node.span, triggers) {
        return Some(SpannedMatcher { matcher, span: node.span.clone() });
    }
    match Matcher::from_names_or_regex(source) {
        Ok(matcher) => Some(SpannedMatcher { matcher, span: node.span.clone() }),
        Err(error) => {
            let help = "anything but plain names is read as a regex, in which `.*` stands for any text";
            parser.report(&Finding::new_error(&node.span, error.to_string()).with_help(help));
            None
        }
    }
}
