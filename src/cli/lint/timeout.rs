//! Finds a timeout that is probably in the wrong unit.

use super::context::LintContext;
use crate::syntax::Finding;

#[expect(clippy::float_cmp, reason = "the value is parsed from text, not computed")]
pub fn check_timeout_unit(context: &LintContext) -> Option<Finding> {
    let definition = &context.hook.definition;
    let span = &definition.origin.timeout_span;
    let value: f64 = context.document.text.get(span.clone())?.trim_matches(['"', '\'']).parse().ok()?;
    let is_in_seconds = definition.timeout?.as_secs_f64() > value / 2.0;
    // A multiple of 30 minutes is probably intended, and so is 50 ms.
    if is_in_seconds && value >= 1000.0 && value % 500.0 == 0.0 && value % 1800.0 != 0.0 {
        let problem = format!("this timeout is {value} seconds, but looks like milliseconds");
        return Some(Finding::new_warning(span, problem).with_help(format!("write {}", value / 1000.0)));
    }
    if !is_in_seconds && value <= 60.0 && value != 50.0 {
        let problem = format!("this timeout is {value} milliseconds, but looks like seconds");
        return Some(Finding::new_warning(span, problem).with_help(format!("write {}", value * 1000.0)));
    }
    None
}
