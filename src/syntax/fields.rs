//! Validates an object against tables of field specifications. The JSON Schema is generated from the same tables.

use std::time::Duration;

use super::diagnostic::Finding;
use super::document::Diagnostics;
use super::tree::{Member, Node};
use crate::text::case::matches_identifier;
use crate::text::suggest::find_closest_match;

/// The longest delay that `setTimeout` supports.
const MAX_TIMEOUT: Duration = Duration::from_millis(i32::MAX as u64);

pub struct FieldSpec {
    pub name: &'static str,
    pub field_type: FieldType,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test that generates schema.json reads it"))]
    pub description: &'static str,
}

impl FieldSpec {
    pub const fn new(name: &'static str, field_type: FieldType, description: &'static str) -> Self {
        FieldSpec { name, field_type, description }
    }
}

/// If two tables have a field of the same name, the earlier one applies.
pub type FieldTables = &'static [&'static [FieldSpec]];

#[derive(Clone, Copy)]
pub enum FieldType {
    String,
    Boolean,
    Number,
    PositiveNumber,
    NonNegativeInteger,
    Enum(&'static [&'static str]),
    StringArray,
    StringMap,
    Any,
}

impl FieldType {
    fn accepts_node(self, node: &Node) -> bool {
        match self {
            FieldType::String => node.as_str().is_some_and(|text| !text.contains('\0')),
            FieldType::Boolean => node.to_boolean().is_some(),
            FieldType::Number => node.to_number().is_some(),
            FieldType::PositiveNumber => node.to_number().is_some_and(|number| number > 0.0),
            FieldType::NonNegativeInteger => {
                node.to_number().is_some_and(|number| number >= 0.0 && number.fract() == 0.0)
            }
            FieldType::Enum(variants) => find_variant(variants, node).is_some(),
            FieldType::StringArray => node.is_array() && node.get_elements().iter().all(is_scalar_without_nul),
            FieldType::StringMap => node.is_object() && node.get_members().iter().all(is_valid_map_entry),
            FieldType::Any => true,
        }
    }

    fn describe_type(self) -> String {
        match self {
            FieldType::String => "a string".into(),
            FieldType::Boolean => "true or false".into(),
            FieldType::Number => "a number".into(),
            FieldType::PositiveNumber => "a number above 0".into(),
            FieldType::NonNegativeInteger => "a non-negative integer".into(),
            FieldType::Enum(variants) => format!("one of `{}`", variants.join("`, `")),
            FieldType::StringArray => "an array of strings".into(),
            FieldType::StringMap => "an object with string values".into(),
            FieldType::Any => "any value".into(),
        }
    }
}

fn is_scalar_without_nul(node: &Node) -> bool {
    node.to_scalar_text().is_some_and(|text| !text.contains('\0'))
}

fn is_valid_map_entry(member: &Member) -> bool {
    !member.key.is_empty() && !member.key.contains(['=', '\0']) && is_scalar_without_nul(&member.node)
}

fn find_variant(variants: &'static [&'static str], node: &Node) -> Option<&'static str> {
    let text = node.as_str()?.trim();
    variants.iter().copied().find(|variant| matches_identifier(variant, text))
}

/// The members of an object that passed validation, keyed by the name in their `FieldSpec`.
pub struct Fields<'a>(Vec<(&'static FieldSpec, &'a Node)>);

impl<'a> Fields<'a> {
    /// Reports unknown, duplicate and mistyped members to `diagnostics`. Null members are ignored.
    pub fn validate(object: &'a Node, tables: FieldTables, diagnostics: &mut Diagnostics) -> Self {
        let list_specs = || tables.iter().copied().flatten();
        let mut fields = Fields(Vec::new());
        for member in object.get_members().iter().filter(|member| !member.node.is_null()) {
            let Member { key, key_span, node } = member;
            let exact_match = list_specs().find(|spec| spec.name == key);
            let Some(spec) = exact_match.or_else(|| list_specs().find(|spec| matches_identifier(spec.name, key)))
            else {
                warn_unknown_key(member, list_specs().map(|spec| spec.name), diagnostics);
                continue;
            };
            if fields.get_node(spec.name).is_some() {
                let finding = Finding::new_error(key_span, format!("`{key}` is given twice"));
                diagnostics.report(&finding.with_help("keep one of them"));
            } else if spec.field_type.accepts_node(node) {
                fields.0.push((spec, node));
            } else {
                let problem = format!("`{key}` must be {}", spec.field_type.describe_type());
                diagnostics.report(&Finding::new_error(&node.span, problem));
            }
        }
        fields
    }

    pub fn get_node(&self, name: &str) -> Option<&'a Node> {
        self.0.iter().find(|(spec, _)| spec.name == name).map(|(_, node)| *node)
    }

    pub fn get_string(&self, name: &str) -> Option<&'a str> {
        self.get_node(name)?.as_str()
    }

    pub fn get_boolean(&self, name: &str) -> Option<bool> {
        self.get_node(name)?.to_boolean()
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get_boolean(name) == Some(true)
    }

    pub fn get_number(&self, name: &str) -> Option<f64> {
        self.get_node(name)?.to_number()
    }

    /// Returns the variant as the field's `FieldType::Enum` spells it.
    pub fn get_variant(&self, name: &str) -> Option<&'static str> {
        let (spec, node) = self.0.iter().find(|(spec, _)| spec.name == name)?;
        let FieldType::Enum(variants) = spec.field_type else { return None };
        find_variant(variants, node)
    }

    pub fn get_seconds(&self, name: &str) -> Option<Duration> {
        self.get_number(name).map(clamp_duration)
    }

    pub fn get_milliseconds(&self, name: &str) -> Option<Duration> {
        Some(clamp_duration(self.get_number(name)? / 1000.0))
    }

    pub fn get_string_array(&self, name: &str) -> Option<Vec<String>> {
        Some(self.get_node(name)?.get_elements().iter().filter_map(Node::to_scalar_text).collect())
    }

    pub fn get_string_map(&self, name: &str) -> Vec<(String, String)> {
        self.get_node(name).map(Node::to_string_map).unwrap_or_default()
    }
}

fn clamp_duration(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds.clamp(0.0, MAX_TIMEOUT.as_secs_f64()))
}

/// True for keys such as `$schema`, `_comment`, `//` and `x-note`, with which users annotate JSON.
pub fn is_comment_key(key: &str) -> bool {
    key.starts_with(['$', '_', '/', '#']) || key.starts_with("x-")
}

pub fn warn_unknown_key<'a>(
    member: &Member,
    known_keys: impl IntoIterator<Item = &'a str>,
    diagnostics: &mut Diagnostics,
) {
    if !is_comment_key(&member.key) {
        let finding = Finding::new_warning(&member.key_span, format!("unknown key `{}`", member.key));
        diagnostics.report(&finding.with_suggestion(find_closest_match(&member.key, known_keys)));
    }
}
