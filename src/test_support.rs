//! Shared by the property tests. Set `FUZZ_CASES` and `FUZZ_SEED` for a longer or different run.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

#[rustfmt::skip]
pub const SHELL_TOKENS: &[&str] = &[
    " ", " ", "a", "git", "'", "\"", "\\", "$A", "${A}", "$SPACED", "$EMPTY", "${A:-b}", "$", "~/", "~", "*", "=", "#",
    "$(", ")", "`", ";", "&&", "|", ">", "2>&1", "\n", "é", "{", "}", "$1", "!", "\\\n", ":", "-", "$UNSET", "${", "\t",
    "\r",
];

#[rustfmt::skip]
pub const OUTPUT_TOKENS: &[&str] = &[
    "{", "}", "[", "]", "\"", "\\", ":", ",", "\n", " ", "\u{feff}", "\"result\":", "\"action\":", "\"decision\":",
    "\"deny\"", "\"modify\"", "\"allow\"", "\"hookSpecificOutput\":{", "\"updatedInput\":", "\"modified_content\":",
    "null", "1", "{}", "deny:", "modify:", "warn:", "\\ud83d", "中", "\"continue\":false", "\"permissionDecision\":",
];

/// A test whose cases are slow passes a `case_divisor` above 1.
pub fn create_proptest_config(case_divisor: u32) -> ProptestConfig {
    let read_number = |name, default| std::env::var(name).map_or(default, |text: String| text.parse().unwrap());
    ProptestConfig {
        cases: read_number("FUZZ_CASES", 1000) / case_divisor,
        rng_seed: RngSeed::Fixed(read_number("FUZZ_SEED", 1).into()),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Concatenates up to `max_count` of `tokens`, which covers more of a parser than random characters do.
pub fn generate_token_sequence(tokens: &'static [&'static str], max_count: usize) -> impl Strategy<Value = String> {
    let token = prop_oneof![20 => select(tokens).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(token, 0..max_count).prop_map(|tokens| tokens.concat())
}
