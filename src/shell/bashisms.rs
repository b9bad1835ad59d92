//! Finds syntax that bash accepts and that dash rejects or reads differently.

use std::collections::HashSet;

use super::lexer::tokenize_bash;
use super::parser::{Node, NodeKind, parse_tokens, visit_nodes};
use super::token::{Expansion, Parameter, Token, Word, WordPart};

#[rustfmt::skip]
const BASH_BUILTINS: &[&str] = &[
    "source", "declare", "typeset", "let", "shopt", "mapfile", "readarray", "pushd", "popd", "dirs", "disown",
    "builtin", "caller", "compgen", "complete",
];
/// `$BASH` and `$BASH_VERSION` are absent, since portable scripts read them to detect bash.
#[rustfmt::skip]
const BASH_VARIABLES: &[&str] = &[
    "$RANDOM", "$SRANDOM", "$BASH_SOURCE", "$BASH_REMATCH", "$BASH_LINENO", "$BASH_COMMAND", "$BASH_SUBSHELL",
    "$BASHPID", "$PIPESTATUS", "$FUNCNAME", "$SECONDS", "$EPOCHSECONDS", "$EPOCHREALTIME", "$OSTYPE", "$MACHTYPE",
    "$HOSTTYPE", "$HOSTNAME", "$UID", "$EUID", "$SHELLOPTS",
];
/// A builtin, the short options that only bash gives it, and the name of the construct.
const BASH_OPTIONS: &[(&str, &str, &str)] = &[
    ("read", "d", "read -d"),
    ("read", "a", "read -a"),
    ("read", "nN", "read -n"),
    ("read", "t", "read -t"),
    ("read", "s", "read -s"),
    ("read", "u", "read -u"),
    ("printf", "v", "printf -v"),
    ("local", "aAilnrux", "local with an option"),
    ("readonly", "aAf", "readonly with an option"),
    ("export", "fn", "export with an option"),
    ("exec", "acl", "exec with an option"),
    ("type", "afpPt", "type with an option"),
    ("set", "ET", "set -E"),
    ("wait", "n", "wait -n"),
];

/// Returns one bash-only construct in `text`. After a syntax error, the text is not searched.
pub fn find_bash_syntax(text: &str) -> Option<&'static str> {
    let (Ok(tokens) | Err(tokens)) = tokenize_bash(text);
    let mut search = BashSearch::default();
    search.search_tokens(&tokens);
    let is_bash_name = |name: &&str| !search.defined_names.contains(*name);
    search.construct.or_else(|| search.used_names.iter().copied().find(is_bash_name))
}

#[derive(Default)]
struct BashSearch {
    construct: Option<&'static str>,
    /// Elements of `BASH_BUILTINS` and `BASH_VARIABLES`. They do not count if the text defines them itself.
    used_names: Vec<&'static str>,
    /// The names of functions, and of variables with a leading `$`.
    defined_names: HashSet<String>,
}

impl BashSearch {
    fn record_construct(&mut self, construct: Option<&'static str>) {
        self.construct = self.construct.or(construct);
    }

    fn record_variable(&mut self, name: &str) {
        self.used_names.extend(BASH_VARIABLES.iter().find(|variable| variable[1..] == *name));
    }

    fn search_tokens(&mut self, tokens: &[Token]) {
        let tree = parse_tokens(tokens);
        self.record_construct(tree.bash_construct);
        visit_nodes(&tree.list, &mut |node| self.search_node(node));
    }

    fn search_node(&mut self, node: &Node) {
        for word in node.list_all_words() {
            self.search_word(word);
        }
        for redirect in &node.redirects {
            let is_descriptor = |target: String| target == "-" || target.parse::<u8>().is_ok();
            self.record_construct(match redirect.operator {
                "<<<" => Some("<<<"),
                "&>" | "&>>" => Some("&>"),
                ">&" if !redirect.target.to_literal().is_none_or(is_descriptor) => Some(">&"),
                _ => None,
            });
        }
        let (assignments, words) = node.split_assignments();
        // `SECONDS=0` resets bash's timer instead of defining a variable.
        let targets = node.words.iter().filter_map(|word| word.get_assigned_name()).filter(|name| *name != "SECONDS");
        self.defined_names.extend(targets.map(|name| format!("${name}")));
        for (_, operator) in assignments.iter().filter_map(|word| word.get_assignment_target()) {
            self.record_construct(match operator {
                '=' => None,
                '+' => Some("+="),
                _ => Some("name[index]="),
            });
        }
        match node.kind {
            NodeKind::Function { name, .. } => {
                self.record_construct(name.contains(['-', ':', '.']).then_some("name-with-punctuation()"));
                self.defined_names.insert(name.to_owned());
            }
            NodeKind::Simple => self.search_command(words),
            _ => {}
        }
        let is_extended_glob = |part: &WordPart| matches!(part, WordPart::Unquoted(text) if text.contains('('));
        self.record_construct(node.words.iter().flat_map(|word| &word.parts).any(is_extended_glob).then_some("@("));
        if matches!(node.kind, NodeKind::Simple | NodeKind::For { .. }) {
            self.record_construct(words.iter().any(|word| has_brace_expansion(word)).then_some("{a,b}"));
        }
    }

    fn search_command(&mut self, words: &[&Word]) {
        let words: Vec<String> = words.iter().map(|word| word.to_literal().unwrap_or_default()).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).skip_while(|word| *word == "command").collect();
        let [program, arguments @ ..] = &words[..] else { return };
        self.used_names.extend(BASH_BUILTINS.iter().find(|builtin| *builtin == program));
        let list_options = || arguments.iter().map_while(|word| word.strip_prefix('-').filter(|flags| *flags != "-"));
        let is_echo_option = |flags: &&str| flags.chars().all(|flag| matches!(flag, 'n' | 'e' | 'E'));
        let has_operator = |operator| arguments.windows(3).any(|window| window[1] == operator && window[0] != "=");
        self.record_construct(match *program {
            "[" | "test" if has_operator("==") && !arguments.contains(&"=") => Some("=="),
            "[" | "test" if arguments.len() > 2 && arguments[0] == "-v" => Some("test -v"),
            "set" if arguments.windows(2).any(|pair| pair[0].ends_with('o') && pair[1] == "pipefail") => {
                Some("pipefail")
            }
            "set" if arguments.contains(&"errtrace") => Some("set -E"),
            "echo" if list_options().take_while(is_echo_option).any(|flags| flags.contains(['e', 'E'])) => {
                Some("echo -e")
            }
            "printf" if arguments.first().is_some_and(|format| format.replace("%%", "").contains("%q")) => Some("%q"),
            "trap" if arguments.iter().skip(1).any(|name| matches!(*name, "ERR" | "DEBUG" | "RETURN")) => {
                Some("trap ERR")
            }
            "trap" if arguments.iter().skip(1).any(|name| name.starts_with("SIG")) => Some("trap with SIG prefix"),
            "read" if arguments.iter().all(|word| *word == "-r") => Some("read without a variable"),
            _ => None,
        });
        for (_, bash_flags, construct) in BASH_OPTIONS.iter().filter(|(builtin, ..)| builtin == program) {
            let has_bash_flag = list_options().any(|flags| flags.contains(|flag| bash_flags.contains(flag)));
            self.record_construct(has_bash_flag.then_some(construct));
        }
    }

    fn search_word(&mut self, word: &Word) {
        if word.parts.iter().any(|part| matches!(part, WordPart::Unquoted(text) if text.contains("[^"))) {
            self.record_construct(Some("[^"));
        }
        for expansion in word.list_expansions() {
            match expansion {
                Expansion::Parameter(parameter) => {
                    self.record_construct(find_parameter_construct(parameter));
                    self.record_variable(&parameter.name);
                }
                Expansion::Arithmetic { opener: "$((", expression } => self.search_arithmetic(expression),
                Expansion::Commands { opener: "$(", tokens, .. } => {
                    self.record_construct(matches!(tokens[..], [Token::Redirect("<"), _]).then_some("$(<file)"));
                    self.search_tokens(tokens);
                }
                Expansion::Arithmetic { opener, .. }
                | Expansion::BashString { opener, .. }
                | Expansion::Commands { opener, .. } => self.record_construct(Some(opener)),
                Expansion::Array(_) => self.record_construct(Some("name=(")),
            }
            for nested_word in expansion.list_nested_words() {
                self.search_word(nested_word);
            }
        }
    }

    fn search_arithmetic(&mut self, expression: &Word) {
        for part in &expression.parts {
            let WordPart::Quoted(text) = part else { continue };
            self.record_construct(["++", "--", "**", "#"].into_iter().find(|operator| text.contains(operator)));
            for name in text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_') {
                self.record_variable(name);
            }
        }
    }
}

fn find_parameter_construct(parameter: &Parameter) -> Option<&'static str> {
    match parameter.operator {
        _ if parameter.subscript.is_some() => Some("${name[index]}"),
        _ if parameter.prefix == Some('!') => Some("${!name}"),
        "/" | "//" => Some("${name/pattern/text}"),
        ":" => Some("${name:offset}"),
        "," | ",," => Some("${name,,}"),
        "^" | "^^" => Some("${name^^}"),
        "@" => Some("${name@operator}"),
        _ => None,
    }
}

/// True for `{a,b}` and `{1..3}`. Unquoted JSON does not count, since bash would break it.
fn has_brace_expansion(word: &Word) -> bool {
    let text: String =
        word.parts.iter().map(|part| if let WordPart::Unquoted(text) = part { text } else { "_" }).collect();
    let is_bound =
        |bound: &str| bound.parse::<i64>().is_ok() || matches!(bound.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z']);
    text.split('{').skip(1).filter_map(|chunk| chunk.split_once('}')).any(|(content, _)| {
        (content.contains(',') && !content.contains(':'))
            || (content.contains("..") && content.split("..").all(is_bound))
    })
}
