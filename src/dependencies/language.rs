//! The languages whose imports are followed.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum SourceLanguage {
    Go,
    /// Includes TypeScript.
    JavaScript,
    Lua,
    Perl,
    Php,
    PowerShell,
    Python,
    Ruby,
    Shell,
    /// Code that is not searched for imports, such as an awk program.
    Other,
}

impl SourceLanguage {
    pub fn from_extension(path: &Path) -> Option<SourceLanguage> {
        Some(match path.extension()?.to_str()? {
            "go" => Self::Go,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Self::JavaScript,
            "lua" => Self::Lua,
            "pl" | "pm" => Self::Perl,
            "php" => Self::Php,
            "ps1" | "psm1" => Self::PowerShell,
            "py" => Self::Python,
            "rb" => Self::Ruby,
            "sh" | "bash" | "zsh" => Self::Shell,
            _ => return None,
        })
    }
}
