//! Builds the hooks of one config entry from the fields that every dialect accepts.

use std::sync::Arc;

use super::endpoint::{VariableExpansion, parse_endpoint};
use super::rule_matcher::parse_rule_matcher;
use super::unused_keys::{COMMON_ACTION_KEYS, report_unused_keys};
use crate::dialect::parser::ConfigParser;
use crate::dialect::triggers::{Trigger, Triggers};
use crate::model::{Action, CanonicalDefinition, Event, HookDefinition, Matcher, OnFailure, Origin, Protocol};
use crate::shell::{Command, CommandKind};
use crate::syntax::{FieldSpec, FieldTables, FieldType, Fields, Finding, Node, Severity};

#[rustfmt::skip]
pub const COMMON_FIELDS: &[FieldSpec] = &[
    FieldSpec::new("name", FieldType::String, "For messages, logs and overriding."),
    FieldSpec::new("description", FieldType::String, "A note for readers."),
    FieldSpec::new("command", FieldType::String, "Shell text, or the program to run when `args` is given."),
    FieldSpec::new("args", FieldType::StringArray, "Arguments. The command then runs without a shell."),
    FieldSpec::new("env", FieldType::StringMap, "Extra environment variables."),
    FieldSpec::new("url", FieldType::String, "Posts the call to this webhook instead of running a command."),
    FieldSpec::new("method", FieldType::Enum(&["POST", "PUT", "PATCH", "GET", "DELETE"]), "The webhook's HTTP method."),
    FieldSpec::new("headers", FieldType::StringMap, "The webhook's headers."),
    FieldSpec::new("retries", FieldType::NonNegativeInteger, "Retries after a connection error, a 429 or a 5xx."),
    FieldSpec::new("matcher", FieldType::String, "What the hook applies to."),
    FieldSpec::new("priority", FieldType::Number, "Larger runs first."),
    FieldSpec::new("timeoutMs", FieldType::PositiveNumber, "The timeout in milliseconds."),
    FieldSpec::new(
        "onFailure",
        FieldType::Enum(&["warn", "deny", "continue", "block"]),
        "What happens when the hook fails.",
    ),
    FieldSpec::new("async", FieldType::Boolean, "Runs in the background; its decision and rewrites are ignored."),
    FieldSpec::new("json", FieldType::Boolean, "Stdout is a JSON object with a `result` or `action` key."),
    FieldSpec::new("readsStdin", FieldType::Boolean, "The hook reads its payload from stdin or the _FILE variables."),
    FieldSpec::new("replacesOutput", FieldType::Boolean, "After a tool, stdout becomes the tool's output."),
    FieldSpec::new("enabled", FieldType::Boolean, "False disables the hook."),
    FieldSpec::new("disabled", FieldType::Boolean, "True disables the hook."),
];

/// The keys that define what an entry runs, in any dialect.
pub const ACTION_KEYS: &[&str] = &["command", "script", "url", "handler", "$callback"];

/// How a dialect interprets `command` and `url`.
#[derive(Clone, Copy)]
pub struct ActionSyntax {
    /// Selects the shell for a `command` without `args`.
    pub create_shell_command: fn(String) -> CommandKind,
    pub variable_expansion: VariableExpansion,
}

impl Default for ActionSyntax {
    fn default() -> Self {
        ActionSyntax { create_shell_command: CommandKind::Shell, variable_expansion: VariableExpansion::AtLoad }
    }
}

pub struct EntryBuilder<'a> {
    pub node: &'a Node,
    pub fields: Fields<'a>,
    /// `build_hooks` sets its event, since one entry may name several.
    pub definition: HookDefinition,
    /// Becomes `CanonicalDefinition::qualifier`. Stored trust hashes depend on it.
    pub qualifier: Arc<str>,
    /// The dialect-specific key that defined the action, if any.
    action_key: Option<&'static str>,
    initial_error_count: usize,
}

impl<'a> EntryBuilder<'a> {
    /// Validates `node` against `tables` and reads the common fields. A string is an entry with only a `command`.
    pub fn new(parser: &mut ConfigParser, node: &'a Node, tables: FieldTables) -> Self {
        let initial_error_count = parser.get_error_count();
        let fields = Fields::validate(node, tables, &mut parser.config.diagnostics);
        let name = fields.get_string("name").filter(|name| !name.trim().is_empty());
        let find_span = |keys: &[&str]| keys.iter().find_map(|key| fields.get_node(key)).unwrap_or(node).span.clone();
        let definition = HookDefinition {
            has_explicit_name: name.is_some(),
            matcher: fields.get_string("matcher").map(Matcher::from_globs).unwrap_or_default(),
            // Adding zero turns -0 into 0, which `total_cmp` would otherwise order separately.
            priority: fields.get_number("priority").unwrap_or(0.0) + 0.0,
            timeout: fields.get_milliseconds("timeoutMs"),
            on_failure: fields.get_variant("onFailure").map(|variant| match variant {
                "deny" | "block" => OnFailure::Deny,
                _ => OnFailure::Warn,
            }),
            is_background: fields.is_true("async"),
            reads_stdin: fields.is_true("readsStdin"),
            replaces_output: fields.is_true("replacesOutput"),
            env: fields.get_string_map("env"),
            is_enabled: fields.get_boolean("enabled") != Some(false) && !fields.is_true("disabled"),
            origin: Origin {
                action_span: find_span(&["command", "script", "url"]),
                matcher_span: find_span(&["matcher", "filter"]),
                timeout_span: find_span(&["timeout", "timeout_secs", "timeout_ms", "timeoutMs"]),
                ..parser.create_origin(&node.span)
            },
            ..HookDefinition::new(name.unwrap_or_default().to_owned(), Event::PreToolUse, Action::Noop)
        };
        EntryBuilder { node, fields, definition, qualifier: Arc::default(), action_key: None, initial_error_count }
    }

    /// Sets an action that the dialect-specific field `key` defines.
    pub fn set_action(&mut self, key: &'static str, action: Action) {
        self.action_key = Some(key);
        self.definition.action = action;
    }

    /// Uses the field `key`, if present, as the timeout in seconds.
    pub fn read_timeout_seconds(&mut self, parser: &mut ConfigParser, key: &str) {
        let Some(timeout) = self.fields.get_seconds(key) else { return };
        if self.definition.timeout.replace(timeout).is_some_and(|other_timeout| other_timeout != timeout) {
            let error =
                Finding::new_error(&self.definition.origin.timeout_span, format!("`{key}` and `timeoutMs` differ"));
            parser.report(&error.with_help("keep one of them"));
        }
    }

    /// Sets `readsStdin`, unless the entry does.
    pub fn read_stdin_by_default(&mut self) {
        self.definition.reads_stdin = self.fields.get_boolean("readsStdin").unwrap_or(true);
    }

    /// Reports an error if the boolean field `key` has a `value` that the dialect cannot honor.
    pub fn reject_value(&self, parser: &mut ConfigParser, key: &str, value: bool, help: &str) {
        if let Some(node) = self.fields.get_node(key).filter(|node| node.to_boolean() == Some(value)) {
            parser.report(&Finding::new_error(&node.span, format!("`{key}` cannot be {value} here")).with_help(help));
        }
    }

    /// Parses the event names in the field `key`, which only a disabled entry may omit.
    pub fn parse_triggers(&self, parser: &mut ConfigParser, key: &str) -> Triggers {
        if let Some(node) = self.fields.get_node(key) {
            let names = node.as_str().unwrap_or_default();
            return Triggers::parse(names, &node.span, Severity::Error, &mut parser.config.diagnostics);
        }
        if !self.definition.is_enabled {
            let trigger = Trigger { event: Event::PreToolUse, spelling: String::new() };
            return Triggers { items: vec![trigger], ..Default::default() };
        }
        if !self.node.has_member(key) {
            let error = Finding::new_error(&self.node.span, format!("this hook has no `{key}`"));
            parser.report(&error.with_help(format!("name an event, as in {key} \"pre_tool\"")));
        }
        Triggers { items: Vec::new(), has_error: true, may_include_guard: true }
    }

    /// Parses `command` or `url`, and checks that the entry has exactly one action. Call `set_action` first.
    pub fn parse_action(&mut self, parser: &mut ConfigParser, syntax: ActionSyntax) {
        let command = if self.node.as_str().is_some() { Some(self.node) } else { self.fields.get_node("command") };
        let url = self.fields.get_node("url");
        match (self.action_key, command, url) {
            (Some(_), None, None) => {}
            (None, None, None) => self.report_missing_action(parser),
            (None, Some(command), None) => self.parse_command(parser, command, syntax),
            (None, None, Some(url)) => {
                let expansion = syntax.variable_expansion;
                if let Some(endpoint) = parse_endpoint(parser, url, &self.fields, &self.definition, expansion) {
                    self.definition.action = Action::Webhook(Arc::new(endpoint));
                }
            }
            _ => {
                let keys = [self.action_key, command.and(Some("command")), url.and(Some("url"))];
                let keys: Vec<&str> = keys.into_iter().flatten().collect();
                let problem = format!("`{}` are mutually exclusive", keys.join("` and `"));
                parser
                    .report(&Finding::new_error(&self.node.span, problem).with_help("define a separate hook for each"));
            }
        }
    }

    /// Adds one hook for each trigger. If the entry has an error, adds placeholders with `P::default()` instead.
    pub fn build_hooks<P: Protocol + Default + 'static>(
        self,
        parser: &mut ConfigParser,
        triggers: &Triggers,
        protocol: P,
    ) {
        self.build_hooks_with(parser, triggers, protocol, |_| {});
    }

    /// Like `build_hooks`, and calls `apply_event_defaults` on each definition once its event is set.
    pub fn build_hooks_with<P: Protocol + Default + 'static>(
        mut self,
        parser: &mut ConfigParser,
        triggers: &Triggers,
        protocol: P,
        apply_event_defaults: impl Fn(&mut HookDefinition),
    ) {
        self.read_rule_matcher(parser, triggers);
        report_unused_keys(parser, &self.fields, &self.definition.action, COMMON_ACTION_KEYS, Severity::Error);
        self.check_output_replacement(parser, triggers);
        self.check_background_failure(parser);
        if self.has_error(parser) || triggers.has_error {
            let placeholder_protocol: Arc<dyn Protocol> = Arc::new(P::default());
            self.add_placeholders(parser, triggers, &placeholder_protocol);
            return;
        }
        let protocol: Arc<dyn Protocol> = Arc::new(protocol);
        let mut template = self.definition;
        if template.name.is_empty() {
            template.name = template.action.format_description();
        }
        template.canonical =
            CanonicalDefinition { qualifier: self.qualifier, entry_json: self.node.to_canonical_json().into() };
        // `repeat_n` yields the template itself last, so an entry with one trigger is not cloned.
        let definitions = std::iter::repeat_n(template, triggers.items.len());
        for (trigger, mut definition) in triggers.items.iter().zip(definitions) {
            definition.event = trigger.event;
            definition.trigger.clone_from(&trigger.spelling);
            definition.replaces_output &= trigger.event.is_post_tool();
            apply_event_defaults(&mut definition);
            parser.add_hook(definition, protocol.clone());
        }
    }

    fn has_error(&self, parser: &ConfigParser) -> bool {
        parser.get_error_count() > self.initial_error_count
    }

    fn read_rule_matcher(&mut self, parser: &mut ConfigParser, triggers: &Triggers) {
        let HookDefinition { matcher, origin, .. } = &mut self.definition;
        if !matcher.is_permission_rule()
            && let Some(source) = &matcher.source
            && let Some(rule_matcher) = parse_rule_matcher(parser, source, &origin.matcher_span, triggers)
        {
            *matcher = rule_matcher;
        }
    }

    /// This is a warning, since an error would disable the hook without making it fail closed either.
    fn check_background_failure(&self, parser: &mut ConfigParser) {
        if self.definition.is_background && self.definition.on_failure == Some(OnFailure::Deny) {
            let warning = Finding::new_warning(&self.node.span, "the failure of a background hook cannot deny");
            parser.report(&warning.with_help("make the hook synchronous, or let it fail open"));
        }
    }

    fn check_output_replacement(&self, parser: &mut ConfigParser, triggers: &Triggers) {
        let Some(node) = self.fields.get_node("replacesOutput").filter(|_| self.definition.replaces_output) else {
            return;
        };
        if self.definition.is_background {
            let error = Finding::new_error(&node.span, "a background hook cannot have `replacesOutput`");
            parser.report(&error.with_help("the output is returned before a background hook finishes"));
        } else if !triggers.has_error && !triggers.list_events().any(Event::is_post_tool) {
            let problem = "`replacesOutput` applies only to PostToolUse and PostToolUseFailure";
            parser.report(&Finding::new_warning(&node.span, problem));
        }
    }

    fn report_missing_action(&self, parser: &mut ConfigParser) {
        if !self.definition.is_enabled || self.has_error(parser) {
            return;
        }
        let span = &self.node.span;
        let error = if self.node.is_object() {
            Finding::new_error(span, "this hook has nothing to run").with_help("give it a `command` or a `url`")
        } else {
            Finding::new_error(
                span,
                format!("a hook must be a command or an object, not {}", self.node.describe_type()),
            )
        };
        parser.report(&error);
    }

    fn parse_command(&mut self, parser: &mut ConfigParser, command: &Node, syntax: ActionSyntax) {
        let text = command.as_str().unwrap_or_default().replace("\r\n", "\n");
        if text.trim().is_empty() || text.contains('\0') {
            parser.report(&Finding::new_error(&command.span, "a command cannot be empty or contain NUL"));
        }
        let kind = match self.fields.get_string_array("args") {
            Some(args) => CommandKind::Exec(std::iter::once(text).chain(args).collect()),
            None => (syntax.create_shell_command)(text),
        };
        self.definition.action = Action::Command(Command::new(kind));
    }

    /// Adds a placeholder for a possible guard, and one for each other event on which the entry is fail-closed or
    /// replaces the output.
    fn add_placeholders(&self, parser: &mut ConfigParser, triggers: &Triggers, protocol: &Arc<dyn Protocol>) {
        let definition = &self.definition;
        if !definition.is_enabled {
            return;
        }
        let mut add_placeholder = |event, on_failure, replaces_output| {
            let placeholder = HookDefinition {
                event,
                on_failure,
                replaces_output,
                matcher: definition.matcher.clone(),
                priority: definition.priority,
                ..parser.create_placeholder(&self.node.span)
            };
            parser.add_hook(placeholder, protocol.clone());
        };
        if triggers.may_include_guard && !definition.is_background {
            add_placeholder(Event::PreToolUse, None, false);
        }
        let is_fail_closed = definition.on_failure == Some(OnFailure::Deny) && !definition.is_background;
        let mut events: Vec<Event> = triggers.list_events().filter(|event| *event != Event::PreToolUse).collect();
        if definition.replaces_output && triggers.has_error && !events.contains(&Event::PostToolUse) {
            // The invalid event name is presumably a post-tool event.
            events.push(Event::PostToolUse);
        }
        for event in events {
            let replaces_output = definition.replaces_output && event.is_post_tool();
            if is_fail_closed || replaces_output {
                add_placeholder(event, definition.on_failure, replaces_output);
            }
        }
    }
}
