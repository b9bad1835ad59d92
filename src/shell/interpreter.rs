//! Parses the command line of `node`, `python` or a shell into flags, entry point and arguments.

use std::path::Path;

use super::options::strip_version_suffix;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    Node,
    Python,
    Shell,
}

impl Language {
    /// Accepts a path, a version suffix and `.exe`.
    pub fn from_program(program: &str) -> Option<Language> {
        let name = Path::new(program).file_name()?.to_str()?.trim_end_matches(".exe");
        match strip_version_suffix(name) {
            "node" | "nodejs" => Some(Language::Node),
            "python" => Some(Language::Python),
            "sh" | "dash" | "bash" => Some(Language::Shell),
            _ => None,
        }
    }

    fn is_inline_source_flag(self, flag: &str) -> bool {
        match self {
            Language::Node => matches!(flag, "-e" | "--eval"),
            Language::Python | Language::Shell => flag == "-c",
        }
    }

    /// Returns how many words `flag` and its value occupy, or `None` if the flag is unknown.
    fn get_flag_word_count(self, flag: &str) -> Option<usize> {
        const NODE_SWITCH_PREFIXES: &[&str] =
            &["--no-", "--experimental-", "--enable-", "--trace-", "--preserve-", "--expose-"];
        let is_group_of = |switches: &str| flag.len() > 1 && flag[1..].chars().all(|switch| switches.contains(switch));
        match (self, flag) {
            (Language::Node, "-r" | "--require" | "--import" | "--loader" | "--experimental-loader")
            | (Language::Python, "-W" | "-X") => Some(2),
            (Language::Node, _) if flag.starts_with("--eval=") || flag.starts_with("--print=") => None,
            (Language::Node, _) if flag.contains('=') => Some(1),
            (Language::Node, _) if NODE_SWITCH_PREFIXES.iter().any(|prefix| flag.starts_with(prefix)) => Some(1),
            (Language::Python, _) if is_group_of("uBsSEIOPb") => Some(1),
            (Language::Shell, _) if is_group_of("eu") => Some(1),
            _ => None,
        }
    }
}

pub struct Invocation<'a> {
    pub language: Language,
    pub flags: &'a [String],
    /// The flag, such as `-e`, that makes `entry` source text instead of a script path.
    pub inline_flag: Option<&'a str>,
    pub entry: &'a str,
    pub args: &'a [String],
}

impl<'a> Invocation<'a> {
    pub fn get_script(&self) -> Option<&'a str> {
        self.inline_flag.is_none().then_some(self.entry)
    }

    /// Returns `None` for another program, or for an unknown flag.
    pub fn parse(argv: &'a [String]) -> Option<Self> {
        let language = Language::from_program(argv.first()?)?;
        let mut index = 1;
        loop {
            let word = argv.get(index)?.as_str();
            let flags = &argv[1..index];
            if language.is_inline_source_flag(word) {
                let (entry, arguments) = argv[index + 1..].split_first()?;
                // Shells keep parsing flags after `-c`, and Node does so after the source text too.
                let is_followed_by_flag = arguments.first().is_some_and(|argument| argument.starts_with('-'));
                if entry.starts_with('-') || (language == Language::Node && is_followed_by_flag) {
                    return None;
                }
                return Some(Invocation { language, flags, inline_flag: Some(word), entry, args: arguments });
            }
            if !word.starts_with(['-', '+']) {
                return Some(Invocation { language, flags, inline_flag: None, entry: word, args: &argv[index + 1..] });
            }
            index += language.get_flag_word_count(word)?;
        }
    }
}
