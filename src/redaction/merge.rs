//! Combines the tool output with hook messages that may copy or quote it.

use super::analysis::{HookRole, StdoutAnalysis, analyze_stdout};
use super::json_tokens::{TokenKind, scan_tokens};
use super::mask::{find_masks, is_mask};
use super::normalization::{Form, normalize_text, trim_text};
use super::scrubber::SecretScrubber;
use super::unchanged::{covers_whole_lines, find_unchanged_copies};
use crate::json::is_valid;

/// A shorter output could occur in an unrelated message by chance.
const MIN_QUOTED_BYTES: usize = 16;
/// The number of JSON values that are searched in one message. Each search is one pass over the message.
const MAX_SEARCHED_VALUES: usize = 4;

/// Removes `old_output` from `texts`, through which it would otherwise still reach the model.
pub fn replace_quoted_output(texts: &mut Vec<String>, old_output: &str, new_output: &str) {
    let old_output = trim_text(old_output);
    if texts.is_empty() {
        return;
    }
    let normalized_output = normalize_text(old_output, Form::Stripped);
    texts.retain(|text| normalize_text(text, Form::Stripped) != normalized_output);
    if old_output.len() < MIN_QUOTED_BYTES {
        return;
    }
    for text in texts.iter_mut().filter(|text| text.len() > old_output.len()) {
        *text = text.replace(old_output, trim_text(new_output));
    }
}

/// Implements `HookRunner.mergeOutput`: applies the masked copies in `messages`, drops the unchanged ones, and appends
/// the rest as feedback. `output` may be the original or the redacted output.
pub fn merge_output(messages: &[String], mut output: String, is_error: bool) -> String {
    let mut feedback = Vec::new();
    let mut scrubber = SecretScrubber::default();
    for message in messages {
        if trim_text(message) == trim_text(&output) {
            continue;
        }
        let mut analysis = analyze_stdout(&output, message, HookRole::Other);
        if !scrubber.is_empty() && !matches!(analysis, StdoutAnalysis::Redaction(_)) {
            // The copy of a parallel hook still has the secrets that were masked since.
            analysis = analyze_stdout(&output, &scrubber.scrub_text(message), HookRole::Other);
        }
        match analysis {
            // The message is an earlier copy whose secrets were scrubbed with another mask.
            StdoutAnalysis::Redaction(redaction) if redaction.secrets.iter().all(|secret| is_mask(secret)) => {}
            StdoutAnalysis::Redaction(redaction) => {
                replace_quoted_output(&mut feedback, &output, &redaction.output);
                scrubber.add_secrets(&redaction.secrets);
                output = redaction.output;
            }
            StdoutAnalysis::Message | StdoutAnalysis::UnlocatedMasks => {
                let remainder = remove_unchanged_copy(message, &output);
                feedback.extend(remainder.and_then(|text| remove_scrubbed_copy(text, &output, &scrubber)));
            }
        }
    }
    if feedback.is_empty() {
        return output;
    }
    let heading = if is_error { "Hook feedback (denied):" } else { "Hook feedback:" };
    let feedback = feedback.iter().map(|text| scrubber.scrub_text(text)).collect::<Vec<_>>().join("\n");
    if trim_text(&output).is_empty() {
        format!("{heading}\n{feedback}")
    } else {
        format!("{output}\n\n{heading}\n{feedback}")
    }
}

/// Returns `None` if `message` is a copy of `output` once it is scrubbed.
fn remove_scrubbed_copy(message: String, output: &str, scrubber: &SecretScrubber) -> Option<String> {
    let is_copy = !scrubber.is_empty()
        && normalize_text(&scrubber.scrub_text(&message), Form::Stripped) == normalize_text(output, Form::Stripped);
    (!is_copy).then_some(message)
}

/// Returns the feedback that remains of `message` without the lines that copy `output` or one of its string values.
/// The lines around a copy that has masks are a filter's banners, so nothing remains of such a message.
fn remove_unchanged_copy(message: &str, output: &str) -> Option<String> {
    let normalized_message = normalize_text(message, Form::Stripped);
    if normalized_message == normalize_text(output, Form::Stripped) {
        return None;
    }
    let is_distinctive = |text: &str| text.len() >= MIN_QUOTED_BYTES || !find_masks(text, text).is_empty();
    let mut values = Vec::new();
    if is_valid(trim_text(output)) {
        let tokens = scan_tokens(output).filter(|token| token.kind == TokenKind::String);
        // Only a value that is at least a quarter of the message is a copy rather than a quotation.
        let is_large = |value: &str| 4 * normalize_text(value, Form::Stripped).len() >= normalized_message.len();
        values.extend(tokens.map(|token| token.decode_content(output)).filter(|value| is_large(value)));
        values.retain(|value| is_distinctive(value));
        if values.iter().any(|value| normalize_text(value, Form::Stripped) == normalized_message) {
            return None;
        }
    }
    let values = values.iter().map(AsRef::as_ref).take(MAX_SEARCHED_VALUES);
    for original in std::iter::once(output).filter(|output| is_distinctive(output)).chain(values) {
        let Some(range) = find_unchanged_copies(original, message) else { continue };
        let (before, copy, after) = (&message[..range.start], &message[range.clone()], &message[range.end..]);
        let is_single_copy = normalize_text(copy, Form::Stripped) == normalize_text(original, Form::Stripped);
        if is_single_copy && covers_whole_lines(message, &range) {
            let is_heading =
                |start: usize| original[start..].starts_with('#') && (start == 0 || original[..start].ends_with('\n'));
            let has_masks = find_masks(original, original).iter().any(|mask| !is_heading(mask.start));
            return (!has_masks).then(|| trim_text(&format!("{before}\n{after}")).to_owned());
        }
    }
    Some(message.to_owned())
}
