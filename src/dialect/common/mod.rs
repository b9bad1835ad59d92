//! The config shapes, payloads and output formats that several dialects use.

pub mod command_pattern;
pub mod context_json;
pub mod decision_json;
pub mod decision_output;
pub mod denial;
pub mod endpoint;
pub mod entry;
pub mod event_map;
pub mod event_rules;
pub mod exit_code;
#[cfg(test)]
pub mod fixtures;
pub mod foreign_denial;
pub mod host_fields;
pub mod http_response;
pub mod json_repair;
pub mod lint;
pub mod matcher_group;
pub mod payload_echo;
pub mod result_json;
pub mod rule;
pub mod rule_matcher;
#[cfg(test)]
pub mod schema_builder;
pub mod stdin_json;
pub mod stdout_scan;
pub mod text_output;
pub mod unused_keys;
pub mod webhook_body;
