//! The stdin of a TOML script, and the variables of a JSON command.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::dialect::common::context_json::{
    CommonFields, PostToolFields, RemainingFields, SessionFields, ToolFields, get_turn_result,
};
use crate::json::serialize_value;
use crate::model::{Event, HookContext, VariableSpec};
use crate::text::case::to_snake_case;

pub const JSON_VARIABLES: &[VariableSpec] = &[
    VariableSpec::new_text("ATOMCODE_HOOK_EVENT", |context| Some(format_event_name(context).into())),
    VariableSpec::new_text("ATOMCODE_TOOL_NAME", |context| Some(context.call.tool_name.as_str().into())),
    VariableSpec::new_text("ATOMCODE_HOOK_CONTEXT", |context| Some(build_context_variable(context).into())),
];

/// AtomCode's manual shows the common fields at the top level, but its implementation nests them in `hook_context`,
/// so both are sent.
#[derive(Serialize)]
struct ScriptStdin<'a> {
    #[serde(flatten)]
    common: CommonFields<'a>,
    #[serde(flatten)]
    event_fields: EventFields<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum EventFields<'a> {
    PostTool(PostToolFields<'a>),
    TurnComplete {
        hook_context: CommonFields<'a>,
        turn_result: &'a RawValue,
        #[serde(flatten)]
        remaining: RemainingFields<'a>,
    },
    Other(RemainingFields<'a>),
}

#[derive(Serialize)]
struct ContextVariable<'a> {
    event: String,
    #[serde(flatten)]
    tool: Option<ToolFields<'a>>,
    #[serde(flatten)]
    result: Option<ToolResult<'a>>,
    #[serde(flatten)]
    session: SessionFields<'a>,
}

#[derive(Serialize)]
struct ToolResult<'a> {
    tool_result: &'a str,
    tool_success: bool,
}

pub fn build_script_stdin(context: &HookContext) -> String {
    let call = context.call;
    let remaining =
        RemainingFields { call, sibling_keys: &["tool_name", "tool_args", "hook_context", "result_context"] };
    let event_fields = match context.definition.event {
        event if event.is_post_tool() => EventFields::PostTool(PostToolFields::new(call)),
        Event::TurnComplete => EventFields::TurnComplete {
            hook_context: CommonFields::new(call),
            turn_result: get_turn_result(call),
            remaining,
        },
        _ => EventFields::Other(remaining),
    };
    serialize_value(&ScriptStdin { common: CommonFields::new(call), event_fields })
}

fn format_event_name(context: &HookContext) -> String {
    to_snake_case(context.definition.event.get_name())
}

fn build_context_variable(context: &HookContext) -> String {
    let call = context.call;
    let event = context.definition.event;
    serialize_value(&ContextVariable {
        event: format_event_name(context),
        tool: event.has_tool().then(|| ToolFields::new(call)),
        result: event
            .is_post_tool()
            .then(|| ToolResult { tool_result: &call.output.text, tool_success: !call.is_error }),
        session: SessionFields::new(call),
    })
}
