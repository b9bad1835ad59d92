//! Follows file descriptors through redirections, to determine whether a command can print to the runner's stdout.

use super::lexer::tokenize_bash;
use super::parser::{Condition, List, Node, NodeKind, Redirect, parse_tokens};
use super::token::{Expansion, Token, Word};

/// Bit `n` is set if file descriptor `n` may refer to the runner's stdout.
type DescriptorSet = u128;

const STDOUT: DescriptorSet = 1 << 1;
const STDERR: DescriptorSet = 1 << 2;
/// Programs that print nothing on stdout, unless an argument is one of `PRINTING_ARGUMENTS`.
#[rustfmt::skip]
const SILENT_PROGRAMS: &[&str] = &[
    ":", "[", "break", "cd", "continue", "exit", "export", "false", "local", "logger", "mkdir", "read", "return", "set",
    "shift", "sleep", "test", "touch", "true", "unset", "wait",
];
const PRINTING_ARGUMENTS: &[&str] = &["-", "-v", "-pv", "-vp", "--verbose", "--help", "--version"];
/// Options with which an interpreter runs other code than its script.
const CODE_OPTIONS: &[&str] = &["-c", "-e", "-m", "-p", "-r", "--eval", "--import", "--print", "--require"];

pub(super) fn is_stdout_redirected(text: &str, silent_scripts: &[&str]) -> bool {
    let names_device = ["/dev/std", "/dev/fd", "/proc/"].iter().any(|path| text.contains(path));
    let search = OutputSearch { silent_scripts, names_device };
    tokenize_bash(text).is_ok_and(|tokens| !search.may_tokens_print(&tokens, STDOUT))
}

/// True if one of the `words` of a simple command is a path whose file name is in `silent_scripts`.
pub(super) fn runs_silent_script<'a>(words: impl Iterator<Item = &'a str>, silent_scripts: &[&str]) -> bool {
    let mut words = words.take_while(|word| !CODE_OPTIONS.contains(word));
    words.any(|word| word.rsplit(['/', '\\']).next().is_some_and(|name| silent_scripts.contains(&name)))
}

struct OutputSearch<'a> {
    silent_scripts: &'a [&'a str],
    /// If the text names no alias of a file descriptor, a target that has an expansion is assumed to be a file.
    names_device: bool,
}

impl OutputSearch<'_> {
    fn may_tokens_print(&self, tokens: &[Token], descriptors: DescriptorSet) -> bool {
        let tree = parse_tokens(tokens);
        tree.is_truncated || self.may_list_print(&tree.list, descriptors, true)
    }

    /// `is_outermost` is true if `list` is all that its shell process runs.
    fn may_list_print(&self, list: &List, mut descriptors: DescriptorSet, is_outermost: bool) -> bool {
        for pipeline in list {
            if let [node] = &pipeline.nodes[..]
                && let [word] = node.words[..]
                && word.get_unquoted_text() == "exec"
            {
                let Some(redirected) = self.apply_redirects(&node.redirects, descriptors) else { return true };
                // A descriptor that `exec` opens outlives a nested list.
                if !is_outermost && redirected & !descriptors != 0 {
                    return true;
                }
                let is_certain = pipeline.condition == Condition::Always && !pipeline.is_background;
                descriptors = if is_certain { redirected } else { descriptors | redirected };
                continue;
            }
            for (index, node) in pipeline.nodes.iter().enumerate() {
                let is_last = index + 1 == pipeline.nodes.len();
                if self.may_node_print(node, if is_last { descriptors } else { descriptors & !STDOUT }) {
                    return true;
                }
            }
        }
        false
    }

    fn may_node_print(&self, node: &Node, inherited: DescriptorSet) -> bool {
        let Some(descriptors) = self.apply_redirects(&node.redirects, inherited) else { return true };
        if node.words.iter().any(|word| self.may_word_print(word, inherited)) {
            return true;
        }
        if !matches!(node.kind, NodeKind::Simple) {
            return node.bodies.iter().any(|body| self.may_list_print(body, descriptors, false));
        }
        let [program, arguments @ ..] = node.split_assignments().1 else { return false };
        let program = program.get_unquoted_text();
        let is_silent = SILENT_PROGRAMS.contains(&program)
            && !arguments.iter().any(|word| PRINTING_ARGUMENTS.contains(&word.get_unquoted_text()))
            && !(matches!(program, "set" | "export") && arguments.is_empty());
        let texts: Vec<String> = node.words.iter().map(|word| word.get_literal_suffix()).collect();
        let is_silent = is_silent || runs_silent_script(texts.iter().map(String::as_str), self.silent_scripts);
        // Any program can write to an inherited descriptor other than stdout.
        !is_silent && descriptors != 0 || descriptors & STDERR != 0
    }

    fn may_word_print(&self, word: &Word, descriptors: DescriptorSet) -> bool {
        word.list_expansions().any(|expansion| match expansion {
            Expansion::Commands { opener: ">(", tokens, .. } => self.may_tokens_print(tokens, descriptors),
            Expansion::Commands { tokens, .. } => self.may_tokens_print(tokens, descriptors & !STDOUT),
            _ => expansion.list_nested_words().iter().any(|word| self.may_word_print(word, descriptors)),
        })
    }

    /// Returns `None` if a substitution in a target may print.
    fn apply_redirects(&self, redirects: &[Redirect], mut descriptors: DescriptorSet) -> Option<DescriptorSet> {
        for redirect in redirects {
            if self.may_word_print(redirect.target, descriptors) {
                return None;
            }
            let is_duplication = matches!(redirect.operator, ">&" | "<&");
            let source = match redirect.target.to_literal().as_deref() {
                _ if redirect.operator.starts_with("<<") => 0,
                None if is_duplication || self.names_device => DescriptorSet::MAX,
                None => 0,
                Some("/dev/stdout") => STDOUT,
                Some("/dev/stderr") => STDERR,
                Some(path) if path.starts_with("/proc/") => DescriptorSet::MAX,
                Some(target) => {
                    let number = if is_duplication { Some(target) } else { target.strip_prefix("/dev/fd/") };
                    let number = number.and_then(|number| number.trim_end_matches('-').parse().ok());
                    number.and_then(|number| DescriptorSet::checked_shl(1, number)).unwrap_or(0)
                }
            };
            let changed = if redirect.operator.starts_with('&') { STDOUT | STDERR } else { 1 << redirect.descriptor };
            descriptors = if descriptors & source == 0 { descriptors & !changed } else { descriptors | changed };
        }
        Some(descriptors)
    }
}
