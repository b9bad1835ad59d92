//! The tree that all file formats parse into. Every node has a byte span in the source text.

use std::ops::Range;

use crate::json::serialize_value;
use crate::text::case::matches_identifier;

pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub(super) value: NodeValue,
}

#[derive(Clone, Debug)]
pub(super) enum NodeValue {
    Null,
    Boolean(bool),
    Number(f64),
    /// YAML's plain scalars stay strings, so that `command: true` is a command.
    String(String),
    Array(Vec<Node>),
    /// Duplicate keys are all kept, since dropping one could drop a guard.
    Object(Vec<Member>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(self.value, NodeValue::Null)
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, NodeValue::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.value, NodeValue::Array(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            NodeValue::String(text) => Some(text),
            _ => None,
        }
    }

    /// Converts any scalar to text, for use as a variable, an argument or a header.
    pub fn to_scalar_text(&self) -> Option<String> {
        match &self.value {
            NodeValue::String(text) => Some(text.clone()),
            NodeValue::Boolean(boolean) => Some(boolean.to_string()),
            NodeValue::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    /// Accepts a finite number, or a string that holds one.
    pub fn to_number(&self) -> Option<f64> {
        let number = match &self.value {
            NodeValue::Number(number) => *number,
            _ => self.as_str()?.trim().parse().ok()?,
        };
        number.is_finite().then_some(number)
    }

    pub fn to_boolean(&self) -> Option<bool> {
        match self.to_scalar_text()?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// Returns the key and text of each member that is a scalar.
    pub fn to_string_map(&self) -> Vec<(String, String)> {
        let members = self.get_members().iter();
        members.filter_map(|member| Some((member.key.clone(), member.node.to_scalar_text()?))).collect()
    }

    /// Returns the elements of an array. Null has none, and any other value is its own only element.
    pub fn get_elements(&self) -> &[Node] {
        match &self.value {
            NodeValue::Array(elements) => elements,
            NodeValue::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn get_members(&self) -> &[Member] {
        match &self.value {
            NodeValue::Object(members) => members,
            _ => &[],
        }
    }

    /// Returns the first non-null member whose key matches `key` in any case convention.
    pub fn get_member(&self, key: &str) -> Option<&Node> {
        let mut members = self.get_members().iter();
        members.find(|member| matches_identifier(&member.key, key) && !member.node.is_null()).map(|member| &member.node)
    }

    pub fn has_member(&self, key: &str) -> bool {
        self.get_member(key).is_some()
    }

    /// Names the node's type for an error message.
    pub fn describe_type(&self) -> &'static str {
        match self.value {
            NodeValue::Null => "null",
            NodeValue::Boolean(_) => "a boolean",
            NodeValue::Number(_) => "a number",
            NodeValue::String(_) => "a string",
            NodeValue::Array(_) => "an array",
            NodeValue::Object(_) => "an object",
        }
    }

    /// Returns compact JSON with sorted keys. Stored trust hashes and spool names depend on its exact bytes.
    pub fn to_canonical_json(&self) -> String {
        let mut json = String::new();
        self.write_canonical_json(&mut json);
        json
    }

    fn write_canonical_json(&self, json: &mut String) {
        match &self.value {
            NodeValue::Boolean(boolean) => json.push_str(&boolean.to_string()),
            NodeValue::Number(number) if number.is_finite() => json.push_str(&number.to_string()),
            NodeValue::Number(_) | NodeValue::Null => json.push_str("null"),
            NodeValue::String(text) => json.push_str(&serialize_value(text)),
            NodeValue::Array(elements) => {
                json.push('[');
                for (index, element) in elements.iter().enumerate() {
                    if index > 0 {
                        json.push(',');
                    }
                    element.write_canonical_json(json);
                }
                json.push(']');
            }
            NodeValue::Object(members) => {
                let mut members: Vec<&Member> = members.iter().collect();
                members.sort_by_key(|member| &member.key);
                json.push('{');
                for (index, member) in members.into_iter().enumerate() {
                    if index > 0 {
                        json.push(',');
                    }
                    json.push_str(&serialize_value(&member.key));
                    json.push(':');
                    member.node.write_canonical_json(json);
                }
                json.push('}');
            }
        }
    }
}
