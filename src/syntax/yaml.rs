//! YAML, with anchors and merge keys. Alias expansion is limited to `MAX_YAML_ALIAS_BYTES`.

use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Parser, ScalarStyle};

use super::error::{SyntaxError, SyntaxErrorKind, check_depth};
use super::tree::{Member, Node, NodeValue, Span};
use crate::limits::{MAX_YAML_ALIAS_BYTES, MIB};

const NO_ANCHOR: usize = 0;

/// A node with the memory and the depth that a copy of it adds.
#[derive(Clone)]
struct SizedNode {
    node: Node,
    byte_count: usize,
    height: usize,
}

/// A sequence or mapping whose end event has not arrived yet.
struct OpenCollection {
    start_span: Span,
    anchor_id: usize,
    is_mapping: bool,
    children: Vec<Node>,
    byte_count: usize,
    max_child_height: usize,
}

#[derive(Default)]
struct TreeBuilder {
    open_collections: Vec<OpenCollection>,
    anchors: HashMap<usize, SizedNode>,
    copied_bytes: usize,
    root: Option<Node>,
}

pub(super) fn parse_yaml(text: &str) -> Result<Node, SyntaxError> {
    let mut builder = TreeBuilder::default();
    for result in Parser::new_from_str(text) {
        let (event, span) = result.map_err(|error| {
            let offset = error.marker().byte_offset().unwrap_or(0);
            create_error(&(offset..offset), error.info())
        })?;
        builder.handle_event(event, span.byte_range().unwrap_or_default())?;
    }
    Ok(builder.root.unwrap_or(Node { span: 0..0, value: NodeValue::Object(Vec::new()) }))
}

impl TreeBuilder {
    fn handle_event(&mut self, event: Event, span: Span) -> Result<(), SyntaxError> {
        let is_mapping = matches!(event, Event::MappingStart { .. });
        match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                check_depth(self.open_collections.len() + 1, &span)?;
                self.open_collections.push(OpenCollection {
                    start_span: span,
                    anchor_id,
                    is_mapping,
                    children: Vec::new(),
                    byte_count: size_of::<Member>(),
                    max_child_height: 0,
                });
                Ok(())
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close_collection(),
            // In `command: ! grep x`, YAML reads `!` as a tag, which would invert the guard.
            Event::Scalar { tag: Some(tag), .. } if !tag.is_yaml_core_schema() => {
                Err(create_error(&span, "a value that starts with `!` must be in quotes"))
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let is_null = is_plain && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                let byte_count = size_of::<Member>() + value.len();
                let value = if is_null { NodeValue::Null } else { NodeValue::String(value.into_owned()) };
                self.add_node(SizedNode { node: Node { span, value }, byte_count, height: 0 }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let Some(&SizedNode { byte_count, height, .. }) = self.anchors.get(&anchor_id) else {
                    return Err(create_error(&span, "an alias inside its own anchor"));
                };
                self.count_copied_bytes(byte_count, &span)?;
                check_depth(self.open_collections.len() + height, &span)?;
                self.add_node(self.anchors[&anchor_id].clone(), NO_ANCHOR)
            }
            _ => Ok(()),
        }
    }

    fn close_collection(&mut self) -> Result<(), SyntaxError> {
        let Some(collection) = self.open_collections.pop() else { return Ok(()) };
        let OpenCollection { start_span, anchor_id, is_mapping, children, byte_count, max_child_height } = collection;
        let end = children.last().map_or(0, |child| child.span.end).max(start_span.end);
        let value = if is_mapping { NodeValue::Object(build_members(children)?) } else { NodeValue::Array(children) };
        let node = Node { span: start_span.start..end, value };
        self.add_node(SizedNode { node, byte_count, height: max_child_height + 1 }, anchor_id)
    }

    fn add_node(&mut self, sized_node: SizedNode, anchor_id: usize) -> Result<(), SyntaxError> {
        if anchor_id != NO_ANCHOR {
            self.count_copied_bytes(sized_node.byte_count, &sized_node.node.span)?;
            self.anchors.insert(anchor_id, sized_node.clone());
        }
        let SizedNode { node, byte_count, height } = sized_node;
        if let Some(parent) = self.open_collections.last_mut() {
            parent.byte_count += byte_count;
            parent.max_child_height = parent.max_child_height.max(height);
            parent.children.push(node);
        } else if !node.is_null() {
            if self.root.is_some() {
                return Err(create_error(&node.span, "a second document; remove the `---`"));
            }
            self.root = Some(node);
        }
        Ok(())
    }

    fn count_copied_bytes(&mut self, byte_count: usize, span: &Span) -> Result<(), SyntaxError> {
        self.copied_bytes += byte_count;
        if self.copied_bytes > MAX_YAML_ALIAS_BYTES {
            return Err(create_error(span, format!("aliases expand to more than {} MiB", MAX_YAML_ALIAS_BYTES / MIB)));
        }
        Ok(())
    }
}

fn create_error(span: &Span, message: impl Into<String>) -> SyntaxError {
    SyntaxError { span: span.clone(), kind: SyntaxErrorKind::Yaml(message.into()) }
}

/// `children` alternates keys and values. Members from a `<<` merge key come last and never override.
fn build_members(children: Vec<Node>) -> Result<Vec<Member>, SyntaxError> {
    let mut members = Vec::new();
    let mut merged_members = Vec::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        match key.value {
            NodeValue::String(name) if name == "<<" => {
                merged_members.extend(node.get_elements().iter().flat_map(Node::get_members).cloned());
            }
            NodeValue::String(name) => members.push(Member { key: name, key_span: key.span, node }),
            _ => return Err(create_error(&key.span, "a key must be a string")),
        }
    }
    if !merged_members.is_empty() {
        let mut keys: HashSet<String> = members.iter().map(|member| member.key.clone()).collect();
        for member in merged_members {
            if keys.insert(member.key.clone()) {
                members.push(member);
            }
        }
    }
    Ok(members)
}
