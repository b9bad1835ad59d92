//! The requests of webhooks whose dialect has no body format of its own, and the events of a batch.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::context_json::{
    CommonFields, PostToolFields, RemainingFields, ResultFields, SessionFields, TurnFields, find_field, get_field_or,
    get_text_field, get_turn_number, get_turn_result,
};
use crate::dialect::triggers::is_post_turn;
use crate::json::serialize_value;
use crate::model::{Call, Event, HookContext, HookDefinition, HttpRequest};
use crate::system::time::Timestamp;
use crate::text::case::to_snake_case;

const HOOK_NAME_HEADER: &str = "x-atomcode-hook";

/// Adds the header that the webhooks of all dialects send.
pub fn create_http_request(definition: &HookDefinition, body: String) -> HttpRequest {
    HttpRequest { body, extra_headers: vec![(HOOK_NAME_HEADER, definition.name.clone())] }
}

pub fn build_webhook_request(context: &HookContext) -> HttpRequest {
    let body = WebhookBody { hook: HookFields::new(context.definition), content: BodyContent::new(context) };
    create_http_request(context.definition, serialize_value(&body))
}

pub fn build_batch_event(context: &HookContext, event_id: &str) -> String {
    serialize_value(&BatchEvent {
        id: event_id,
        hook: HookFields::new(context.definition),
        context: EventContext::new(context),
        timestamp_ms: Timestamp::now().to_jiff().as_millisecond(),
    })
}

#[derive(Serialize)]
struct WebhookBody<'a> {
    #[serde(flatten)]
    hook: HookFields<'a>,
    #[serde(flatten)]
    content: BodyContent<'a>,
}

#[derive(Serialize)]
struct BatchEvent<'a> {
    id: &'a str,
    #[serde(flatten)]
    hook: HookFields<'a>,
    context: EventContext<'a>,
    timestamp_ms: i64,
}

#[derive(Serialize)]
struct HookFields<'a> {
    hook_name: &'a str,
    trigger: &'a str,
    event: Cow<'static, str>,
}

impl<'a> HookFields<'a> {
    fn new(definition: &'a HookDefinition) -> Self {
        let event = match definition.event {
            Event::PreToolUse => "pre_tool_execution".into(),
            Event::PostToolUse => "post_tool_execution".into(),
            Event::TurnComplete if is_post_turn(&definition.trigger) => "post_turn".into(),
            Event::UserPromptSubmit => "on_message_received".into(),
            Event::SystemPrompt => "system_prompt".into(),
            event => format!("on_{}", to_snake_case(event.get_name())).into(),
        };
        HookFields { hook_name: &definition.name, trigger: &definition.trigger, event }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum BodyContent<'a> {
    Empty {},
    PostTool(PostToolFields<'a>),
    PostTurn { context: CommonFields<'a>, turn_result: &'a RawValue },
    ModelResponse { response: &'a RawValue, turn_context: TurnFields<'a> },
    Other { context: EventContext<'a> },
}

impl<'a> BodyContent<'a> {
    fn new(context: &HookContext<'a>) -> Self {
        let HookContext { definition, call, .. } = *context;
        match definition.event {
            Event::SystemPrompt => BodyContent::Empty {},
            event if event.is_post_tool() => BodyContent::PostTool(PostToolFields::new(call)),
            Event::TurnComplete if is_post_turn(&definition.trigger) => {
                BodyContent::PostTurn { context: CommonFields::new(call), turn_result: get_turn_result(call) }
            }
            Event::ModelResponse => BodyContent::ModelResponse {
                response: get_text_field(call, &["response"]),
                turn_context: TurnFields::new(call),
            },
            _ => BodyContent::Other { context: EventContext::new(context) },
        }
    }
}

/// The value of the `context` key.
#[derive(Serialize)]
#[serde(untagged)]
enum EventContext<'a> {
    PostTool {
        #[serde(flatten)]
        common: CommonFields<'a>,
        #[serde(flatten)]
        result: ResultFields<'a>,
    },
    ToolCallStart {
        #[serde(flatten)]
        common: CommonFields<'a>,
        call_id: &'a RawValue,
    },
    Tool(CommonFields<'a>),
    TurnStart(TurnFields<'a>),
    PostTurn {
        #[serde(flatten)]
        common: CommonFields<'a>,
        turn_result: &'a RawValue,
    },
    TurnComplete {
        turn_number: &'a RawValue,
        #[serde(flatten)]
        session: SessionFields<'a>,
        result_type: &'a RawValue,
        tokens_used: &'a RawValue,
        tool_calls: &'a RawValue,
        duration_ms: &'a RawValue,
        truncated: &'a RawValue,
        edited_files: &'a RawValue,
    },
    Session {
        #[serde(flatten)]
        session: SessionFields<'a>,
        model_name: &'a RawValue,
        provider_name: &'a RawValue,
    },
    Error {
        #[serde(flatten)]
        turn: TurnFields<'a>,
        error_type: &'a RawValue,
        error_message: &'a RawValue,
    },
    ModelResponse {
        #[serde(flatten)]
        turn: TurnFields<'a>,
        response: &'a RawValue,
    },
    UserPrompt {
        #[serde(flatten)]
        session: SessionFields<'a>,
        content: &'a RawValue,
        attached_files: &'a RawValue,
        timestamp: Cow<'a, RawValue>,
    },
    Other {
        #[serde(flatten)]
        session: SessionFields<'a>,
        turn_number: &'a RawValue,
        #[serde(flatten)]
        remaining: RemainingFields<'a>,
    },
}

impl<'a> EventContext<'a> {
    fn new(context: &HookContext<'a>) -> Self {
        let HookContext { definition, call, .. } = *context;
        match definition.event {
            event if event.is_post_tool() => {
                EventContext::PostTool { common: CommonFields::new(call), result: ResultFields::new(call) }
            }
            Event::ToolCallStart => EventContext::ToolCallStart {
                common: CommonFields::new(call),
                call_id: get_text_field(call, &["toolUseId"]),
            },
            event if event.has_tool() => EventContext::Tool(CommonFields::new(call)),
            Event::TurnStart => EventContext::TurnStart(TurnFields::new(call)),
            Event::TurnComplete if is_post_turn(&definition.trigger) => {
                EventContext::PostTurn { common: CommonFields::new(call), turn_result: get_turn_result(call) }
            }
            Event::TurnComplete => EventContext::TurnComplete {
                turn_number: get_turn_number(call),
                session: SessionFields::new(call),
                result_type: get_text_field(call, &["resultType"]),
                tokens_used: get_field_or(call, &["tokensUsed"], "0"),
                tool_calls: get_field_or(call, &["toolCalls"], "0"),
                duration_ms: get_field_or(call, &["durationMs"], "0"),
                truncated: get_field_or(call, &["truncated"], "false"),
                edited_files: get_field_or(call, &["editedFiles"], "[]"),
            },
            Event::SessionStart | Event::SessionEnd => EventContext::Session {
                session: SessionFields::new(call),
                model_name: get_text_field(call, &["modelName", "model"]),
                provider_name: get_text_field(call, &["providerName", "provider"]),
            },
            Event::Error => EventContext::Error {
                turn: TurnFields::new(call),
                error_type: get_text_field(call, &["errorType"]),
                error_message: get_text_field(call, &["errorMessage", "error"]),
            },
            Event::ModelResponse => EventContext::ModelResponse {
                turn: TurnFields::new(call),
                response: get_text_field(call, &["response"]),
            },
            Event::UserPromptSubmit => EventContext::UserPrompt {
                session: SessionFields::new(call),
                content: get_text_field(call, &["prompt"]),
                attached_files: get_field_or(call, &["attachedFiles", "attachments"], "[]"),
                timestamp: get_timestamp(call),
            },
            _ => EventContext::Other {
                session: SessionFields::new(call),
                turn_number: get_turn_number(call),
                remaining: RemainingFields { call, sibling_keys: &[] },
            },
        }
    }
}

/// Returns the host's `timestamp` field, or else the current time.
fn get_timestamp(call: &Call) -> Cow<'_, RawValue> {
    match find_field(call, &["timestamp"]) {
        Some(timestamp) => Cow::Borrowed(timestamp),
        None => Cow::Owned(to_raw_value(&Timestamp::now()).expect("a timestamp is serializable")),
    }
}
