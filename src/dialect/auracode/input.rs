//! The variables that an AuraCode command receives.

use crate::model::{VariableKind, VariableSource, VariableSpec};

pub const VARIABLES: &[VariableSpec] = &[
    VariableSpec::new_text("TOOL_NAME", |context| Some(context.call.tool_name.as_str().into())),
    VariableSpec::new_text("TOOL_INPUT", |context| Some(context.call.input.text.as_str().into())),
    VariableSpec::new_text("SESSION_ID", |context| Some((*context.call.session_id).into())),
    VariableSpec {
        name: "FILE_PATH",
        source: VariableSource::Call(VariableKind::File, |context| {
            Some(context.call.get_file_path().unwrap_or_default().into())
        }),
    },
];
