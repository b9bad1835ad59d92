//! The variables that a SKILL.md command receives.

use crate::model::VariableSpec;

pub const VARIABLES: &[VariableSpec] = &[
    VariableSpec::new_text("HOOK_TOOL_INPUT", |context| Some(context.call.input.text.as_str().into())),
    VariableSpec::new_text("HOOK_TOOL_INPUT_PARSED", |context| Some(context.call.input.as_indented_json().into())),
    VariableSpec::new_text("HOOK_TOOL_OUTPUT", |context| Some(context.call.output.text.as_str().into())),
    VariableSpec::new_text("HOOK_TOOL_IS_ERROR", |context| Some(if context.call.is_error { "1" } else { "0" }.into())),
];
