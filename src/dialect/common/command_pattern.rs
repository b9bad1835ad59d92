//! Tests the pattern of a `Bash(...)` rule against every simple command in shell text.

use wildmatch::WildMatch;

use crate::shell::{Token, Word, WordPart, split_commands, tokenize};

/// Keywords and programs that run the command in their arguments.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "timeout", "nice", "nohup", "stdbuf", "env",
    "sudo", "doas", "command", "exec", "xargs", "builtin", "function", "coproc",
];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash"];
/// After a wrapper, this many words are tried as the program.
const MAX_WRAPPER_WORDS: usize = 16;
const MAX_COMMAND_BYTES: usize = 64 * 1024;

/// Returns false only if `command` certainly runs nothing that matches `pattern`.
pub fn may_match_command(pattern: &str, command: &str) -> bool {
    let pattern = CommandPattern::parse(pattern);
    if command.len() > MAX_COMMAND_BYTES || pattern.matches_text(command.trim()) {
        return true;
    }
    // The lexer is POSIX, and would split bash's `&>` into an operator and a redirection.
    tokenize(&command.replace("&>", " >")).is_none_or(|tokens| pattern.may_match_tokens(&tokens))
}

struct CommandPattern {
    globs: Vec<WildMatch>,
    /// The pattern constrains arguments, so any expansion in the command may produce a match.
    has_arguments: bool,
}

impl CommandPattern {
    /// A trailing ` *` or `:*` also matches the command without further arguments.
    fn parse(pattern: &str) -> Self {
        match pattern.strip_suffix(":*").or_else(|| pattern.strip_suffix(" *")) {
            Some(prefix) => CommandPattern {
                globs: vec![WildMatch::new(prefix), WildMatch::new(&format!("{prefix} *"))],
                has_arguments: prefix.contains(' '),
            },
            None => CommandPattern { globs: vec![WildMatch::new(pattern)], has_arguments: pattern.contains(' ') },
        }
    }

    fn matches_text(&self, text: &str) -> bool {
        self.globs.iter().any(|glob| glob.matches(text))
    }

    fn may_match_tokens(&self, tokens: &[Token]) -> bool {
        tokens.iter().flat_map(Token::get_parts).any(|part| self.may_match_expansion(part))
            || split_commands(tokens).iter().any(|words| self.may_match_simple_command(words))
    }

    fn may_match_expansion(&self, part: &WordPart) -> bool {
        match part {
            WordPart::Substitution(tokens) => self.has_arguments || self.may_match_tokens(tokens),
            WordPart::Variable { .. } | WordPart::OtherExpansion | WordPart::Extended(_) => self.has_arguments,
            // Bash expands `{a,b}`.
            WordPart::Unquoted(text) => text.contains('{') && text.contains(','),
            WordPart::SingleQuoted(_) | WordPart::Quoted(_) => false,
        }
    }

    fn may_match_simple_command(&self, words: &[&Word]) -> bool {
        let literals: Vec<Option<String>> =
            words.iter().skip_while(|word| word.is_assignment()).map(|word| word.to_literal()).collect();
        let has_wrapper = matches!(literals.first(), Some(Some(program)) if WRAPPERS.contains(&program.as_str()));
        let candidate_count = literals.len().min(if has_wrapper { MAX_WRAPPER_WORDS } else { 1 });
        (0..candidate_count).any(|index| self.may_match_program(literals[index].as_deref(), &literals[index + 1..]))
    }

    /// A word that contains an expansion is `None`.
    fn may_match_program(&self, program: Option<&str>, arguments: &[Option<String>]) -> bool {
        let Some(program) = program.filter(|program| is_literal_program(program)) else { return true };
        let name = program.rsplit('/').next().unwrap_or(program);
        let argument_text: String = arguments.iter().flat_map(|word| [" ", word.as_deref().unwrap_or("$")]).collect();
        let evaluates_arguments = name == "eval" || (SHELLS.contains(&name) && argument_text.starts_with(" -"));
        evaluates_arguments
            || self.matches_text(&format!("{program}{argument_text}"))
            || self.matches_text(&format!("{name}{argument_text}"))
    }
}

/// `A+=1` and `a[0]=1` are assignments in bash, and a glob may expand to any program.
fn is_literal_program(word: &str) -> bool {
    matches!(word, "[" | "[[") || !word.contains(['=', '*', '?', '['])
}
