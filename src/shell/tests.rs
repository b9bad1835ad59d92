use proptest::prelude::*;

use super::{Token, VariableValue, expand_word, find_bash_syntax, tokenize};
use crate::test_support::{SHELL_TOKENS, create_proptest_config, generate_token_sequence};

const VARIABLES: [(&str, &str); 4] = [("A", "a*"), ("SPACED", "x y"), ("EMPTY", ""), ("HOME", "/ho me")];

fn expand_line(line: &str) -> Option<Vec<String>> {
    let mut get_value = |name: &str| {
        let (_, text) = VARIABLES.iter().find(|(variable_name, _)| *variable_name == name)?;
        Some(VariableValue { text, is_path: false })
    };
    let mut words = Vec::new();
    for token in tokenize(line)? {
        let Token::Word(word) = token else { return None };
        words.push(expand_word(&word, &mut get_value)?);
    }
    Some(words)
}

#[test]
fn finds_bash_syntax_outside_quotes_comments_and_here_documents() {
    for (text, expected) in [
        ("if [[ a ]]; then :; fi", Some("[[")),
        ("[ \"$a\" == b ]", Some("==")),
        ("set -euo pipefail", Some("pipefail")),
        ("a &> log", Some("&>")),
        ("a |& b", Some("|&")),
        ("cat <<< x", Some("<<<")),
        ("diff <(a) b", Some("<(")),
        ("x=$(source a)", Some("source")),
        ("echo '[[ a ]]' \"a &> b\" # source x", None),
        ("cat <<END\n[[ a ]]\nEND", None),
        ("a && b || c > d", None),
    ] {
        assert_eq!(find_bash_syntax(text), expected, "{text}");
    }
}

proptest! {
    #![proptest_config(create_proptest_config(5))]

    #[test]
    fn fuzz_expansion_yields_the_same_words_as_the_shell(arguments in generate_token_sequence(SHELL_TOKENS, 7)) {
        let line = format!("printf '%s\\0' start {arguments}");
        if !line.contains('\0') && let Some(words) = expand_line(&line) {
            let mut shell = std::process::Command::new("/bin/sh");
            let output = shell.args(["-c", &line]).env_clear().envs(VARIABLES).output().unwrap();
            prop_assert_eq!(String::from_utf8_lossy(&output.stdout), words[2..].join("\0") + "\0");
        }
    }
}
