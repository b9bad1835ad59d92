//! Quoting, names and placeholders.

/// Words that `dash` or `bash` would not look up on the PATH.
const BUILTINS: &str = ". : [ [[ ! alias bg bind break builtin caller case cd chdir command compgen complete continue \
    coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for function \
    getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly \
    return select set shift shopt source suspend test then time times trap true type typeset ulimit umask unalias \
    unset until wait while { }";
const RESERVED_WORDS: &str = "! [[ ]] case do done elif else esac fi for if in then until while { }";

pub fn is_shell_builtin(word: &str) -> bool {
    BUILTINS.split(' ').any(|builtin| builtin == word)
}

pub(super) fn is_reserved_word(word: &str) -> bool {
    RESERVED_WORDS.split(' ').any(|reserved_word| reserved_word == word)
}

/// Quotes `text` as one shell word.
pub fn quote_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Returns the length of the variable name at the start of `text`.
pub(super) fn get_name_length(text: &str) -> usize {
    if text.starts_with(|character: char| character.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

pub fn is_variable_name(text: &str) -> bool {
    !text.is_empty() && get_name_length(text) == text.len()
}

/// Replaces each `${name}` for which `get_value` returns a value. Values are not expanded again.
pub fn substitute_braced_variables(template: &str, mut get_value: impl FnMut(&str) -> Option<String>) -> String {
    let mut chunks = template.split("${");
    let mut result = chunks.next().unwrap_or_default().to_owned();
    for chunk in chunks {
        if let Some((name, remainder)) = chunk.split_once('}')
            && let Some(value) = get_value(name)
        {
            result.push_str(&value);
            result.push_str(remainder);
        } else {
            result.push_str("${");
            result.push_str(chunk);
        }
    }
    result
}
