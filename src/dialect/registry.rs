//! The list of dialects.

use super::api::Dialect;

/// In load order. The last one is the default: it claims every JSON file and entry that no other dialect does.
pub static DIALECTS: &[&dyn Dialect] = &[
    &super::atomcode::AtomCodeJson,
    &super::atomcode::AtomCodeToml,
    &super::auracode::AuraCode,
    &super::claude::Claude,
    &super::skill::Skill,
];

pub fn find_dialect(id: &str) -> Option<&'static dyn Dialect> {
    DIALECTS.iter().copied().find(|dialect| dialect.get_id() == id)
}

pub fn get_default_dialect() -> &'static dyn Dialect {
    DIALECTS[DIALECTS.len() - 1]
}
