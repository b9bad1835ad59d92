//! An environment variable that the runner sets for one hook execution.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum VariableKind {
    Text,
    /// A path that differs between calls. It stays one word when unquoted.
    File,
    /// A path that is the same in every call. It stays one word when unquoted.
    Directory,
}

#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub name: Cow<'static, str>,
    pub value: Cow<'a, str>,
    pub kind: VariableKind,
}

impl Variable<'_> {
    /// Returns the size of the NUL-terminated `NAME=value` entry.
    pub fn get_entry_bytes(&self) -> usize {
        self.name.len() + self.value.len() + "=\0".len()
    }
}
