//! The part of the shell's grammar that the runner can evaluate itself: lists, groups, `if` and output redirections.

use super::lexer::tokenize_bash;
use super::parser::{Condition, List, Node, NodeKind, Redirect, parse_tokens};
use super::syntax::is_reserved_word;
use super::token::{Expansion, Word, WordPart};

#[derive(Clone, Debug)]
pub struct ListItem {
    pub condition: Condition,
    pub command: ListCommand,
    pub redirections: Redirections,
}

#[derive(Clone, Debug)]
pub enum ListCommand {
    /// Never empty.
    Simple(Vec<Word>),
    Group(Vec<ListItem>),
    Subshell(Vec<ListItem>),
    /// Alternates between conditions and branches, and may end with the `else` branch.
    If(Vec<Vec<ListItem>>),
}

/// One of the enclosing command's streams, or `/dev/null`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OutputTarget {
    Stdout,
    Stderr,
    Null,
}

/// Where a command's descriptors 1 and 2 lead.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Redirections {
    pub stdout: OutputTarget,
    pub stderr: OutputTarget,
}

impl Default for Redirections {
    fn default() -> Self {
        Redirections { stdout: OutputTarget::Stdout, stderr: OutputTarget::Stderr }
    }
}

impl Redirections {
    /// Returns where `inner` leads if it applies inside a command with these redirections.
    #[must_use]
    pub fn apply_inner(self, inner: Redirections) -> Redirections {
        let resolve_target = |target| match target {
            OutputTarget::Stdout => self.stdout,
            OutputTarget::Stderr => self.stderr,
            OutputTarget::Null => OutputTarget::Null,
        };
        Redirections { stdout: resolve_target(inner.stdout), stderr: resolve_target(inner.stderr) }
    }
}

/// Returns `None` for any other syntax, and for text that dash or bash could reject or read differently.
pub(super) fn parse_simple_list(text: &str) -> Option<Vec<ListItem>> {
    let tokens = tokenize_bash(text).ok()?;
    let tree = parse_tokens(&tokens);
    // The tokens of `& &` and `&&` are equal.
    let has_split_operator = text.split(['&', '|']).any(|part| !part.is_empty() && part.trim().is_empty());
    if tree.is_approximate || tree.is_truncated || tree.bash_construct.is_some() || has_split_operator {
        return None;
    }
    convert_list(&tree.list)
}

fn convert_list(list: &List) -> Option<Vec<ListItem>> {
    let mut items = Vec::new();
    for pipeline in list {
        let ([node], false) = (&pipeline.nodes[..], pipeline.is_background) else { return None };
        let redirections = convert_redirects(&node.redirects)?;
        items.push(ListItem { condition: pipeline.condition, command: convert_node(node)?, redirections });
    }
    (!items.is_empty()).then_some(items)
}

fn convert_node(node: &Node) -> Option<ListCommand> {
    let mut bodies = node.bodies.iter().map(convert_list).collect::<Option<Vec<_>>>()?;
    match node.kind {
        NodeKind::Simple => {
            let is_valid = !is_reserved_word(node.words.first()?.get_unquoted_text());
            let words = node.words.iter().copied();
            (is_valid && words.clone().all(has_only_parameters)).then(|| ListCommand::Simple(words.cloned().collect()))
        }
        NodeKind::Group => bodies.pop().map(ListCommand::Group),
        NodeKind::Subshell => bodies.pop().map(ListCommand::Subshell),
        NodeKind::If => Some(ListCommand::If(bodies)),
        _ => None,
    }
}

/// Any other expansion could be a syntax error, even in a command that does not run.
fn has_only_parameters(word: &Word) -> bool {
    word.list_expansions().all(|expansion| match expansion {
        Expansion::Parameter(parameter) => {
            !parameter.operand.parts.iter().any(|part| matches!(part, WordPart::Extended(_)))
        }
        _ => false,
    })
}

fn convert_redirects(redirects: &[Redirect]) -> Option<Redirections> {
    let mut redirections = Redirections::default();
    for redirect in redirects {
        let target = match (redirect.operator, redirect.target.to_literal()?.as_str()) {
            (">" | ">>", "/dev/null") => OutputTarget::Null,
            (">&", "1") => redirections.stdout,
            (">&", "2") => redirections.stderr,
            _ => return None,
        };
        match redirect.descriptor {
            1 => redirections.stdout = target,
            2 => redirections.stderr = target,
            _ => return None,
        }
    }
    Some(redirections)
}
