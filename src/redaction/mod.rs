//! Locates the spans that a filter masked in its copy of the tool output, and removes them from other text.

mod alignment;
mod analysis;
mod copy;
mod decoration;
mod derivation;
mod escape;
#[cfg(test)]
mod fuzz_tests;
mod json_layout;
mod json_tokens;
mod literal;
mod mask;
mod merge;
mod normalization;
mod pattern;
mod repetition;
mod replacement;
mod scrubber;
#[cfg(test)]
mod tests;
mod truncation;
mod unchanged;

pub use analysis::{HookRole, StdoutAnalysis, analyze_stdout};
pub use literal::contains_mask_literal;
pub use merge::{merge_output, replace_quoted_output};
pub use replacement::Redaction;
pub use scrubber::SecretScrubber;
pub use unchanged::find_unchanged_lines;
