//! Tracks which input each guard has judged, so that every guard judges the input that runs.

use std::sync::Arc;

use crate::model::{Hook, Payload};

#[derive(Default)]
pub struct RecheckTracker {
    /// The input that each hook received, or that its conditions were tested on, by hook index.
    judged_inputs: Vec<(usize, Arc<Payload>)>,
    last_rewriter_index: Option<usize>,
}

impl RecheckTracker {
    pub fn record_input(&mut self, hook_index: usize, input: Arc<Payload>) {
        self.judged_inputs.push((hook_index, input));
    }

    pub fn record_rewrite(&mut self, hook_index: usize) {
        self.last_rewriter_index = Some(hook_index);
    }

    /// Returns the hooks that can block and have judged an input other than `final_input`, except the last rewriter.
    pub fn list_outdated_hooks(&self, hooks: &[Arc<Hook>], final_input: &Arc<Payload>) -> Vec<usize> {
        let Some(last_rewriter_index) = self.last_rewriter_index else { return Vec::new() };
        let mut indices = Vec::new();
        for (index, input) in &self.judged_inputs {
            let hook = &hooks[*index];
            // A placeholder's result does not depend on the input.
            let can_decide = hook.definition.can_block(hook.get_policy()) && !hook.definition.is_placeholder();
            if can_decide && *index != last_rewriter_index && !input.is_equivalent(final_input) {
                indices.push(*index);
            }
        }
        indices
    }
}
