//! A string that the analysis knows fully or in part.

use std::path::Path;

/// Represents unknown text. No real argument contains it, and it is preserved by a nested parse such as `sh -c`.
const UNKNOWN_MARKER: char = '\0';
/// Represents the possible values beyond a limit. It is also unknown.
const OVERFLOW_MARKER: &str = "\0\x01";

#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Value {
    /// The text, with a NUL in place of each unknown part.
    pub text: String,
    /// True if the text derives from the initial working directory.
    pub depends_on_cwd: bool,
    /// True for an unquoted expansion with an unknown value, which may yield no word at all.
    pub is_optional: bool,
    /// The absolute path of the file whose content this is, as for `$(cat file)`.
    pub source_file: Option<Box<Value>>,
}

impl Value {
    pub fn new(text: impl Into<String>) -> Value {
        Value { text: text.into(), ..Value::default() }
    }

    pub fn create_unknown() -> Value {
        Value::new(UNKNOWN_MARKER)
    }

    pub(super) fn create_file_content(path: &Value, cwd: &Value) -> Value {
        Value { source_file: path.resolve_path(cwd).map(Box::new), ..Value::create_unknown() }
    }

    pub(super) fn create_overflow() -> Value {
        Value::new(OVERFLOW_MARKER)
    }

    /// True if this represents possible values that were too many to enumerate.
    pub fn is_overflow(&self) -> bool {
        self.text.contains(OVERFLOW_MARKER)
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN_MARKER)
    }

    /// Replaces a leading unknown part with `directory`, if that part is a whole path.
    pub(super) fn replace_unknown_prefix(&self, directory: &Value) -> Value {
        match self.text.strip_prefix(UNKNOWN_MARKER) {
            Some(suffix) if suffix.is_empty() || suffix.starts_with('/') => {
                directory.derive_value(format!("{}{suffix}", directory.text))
            }
            _ => self.clone(),
        }
    }

    /// Returns a value that has `text` and the origin of this one.
    pub fn derive_value(&self, text: impl Into<String>) -> Value {
        Value { depends_on_cwd: self.depends_on_cwd, ..Value::new(text) }
    }

    pub fn derive_path(&self, path: &Path) -> Value {
        self.derive_value(path.to_string_lossy())
    }

    pub fn as_path(&self) -> &Path {
        Path::new(&self.text)
    }

    /// Returns the absolute path that this value names in `cwd`, or `None` if it is unknown. It keeps `..`.
    pub fn resolve_path(&self, cwd: &Value) -> Option<Value> {
        let resolved = if self.as_path().has_root() {
            self.derive_value(&self.text)
        } else {
            let path = cwd.derive_path(&cwd.as_path().join(&self.text));
            Value { depends_on_cwd: self.depends_on_cwd || cwd.depends_on_cwd, ..path }
        };
        (resolved.is_known() && !self.text.is_empty()).then_some(resolved)
    }

    /// Returns the absolute path of the script that this value names or, as in `<(cat file)`, is the content of.
    pub fn resolve_script(&self, cwd: &Value) -> Option<Value> {
        self.source_file.as_deref().cloned().or_else(|| self.resolve_path(cwd))
    }

    pub(super) fn append_value(&mut self, other: &Value) {
        if self.text.is_empty() {
            self.source_file.clone_from(&other.source_file);
        }
        self.is_optional = self.text.is_empty() && other.is_optional;
        self.text.push_str(&other.text);
        self.depends_on_cwd |= other.depends_on_cwd;
    }

    /// Joins `values` with spaces.
    pub fn join_values(values: &[Value]) -> Value {
        let mut joined = Value::default();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                joined.text.push(' ');
            }
            joined.append_value(value);
        }
        joined
    }
}
