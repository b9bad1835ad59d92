//! Builds schema.json from the field tables that the parsers use.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::matcher_group::GROUP_FIELDS;
use crate::model::Event;
use crate::syntax::{FieldSpec, FieldTables, FieldType};
use crate::text::case::{to_camel_case, to_snake_case};

#[derive(Default)]
pub struct SchemaBuilder {
    listed_entries: Vec<Value>,
    named_entries: Vec<FieldTables>,
    sections: IndexMap<&'static str, Vec<Value>>,
}

impl SchemaBuilder {
    /// Accepts `schema` as an element of an event's list.
    pub fn add_listed_entry(&mut self, schema: Value) {
        self.listed_entries.push(schema);
    }

    /// Accepts a matcher group, whose handlers have the fields in `handler_tables`, as an element of an event's list.
    pub fn add_matcher_group(&mut self, handler_tables: FieldTables) {
        let mut group = create_object_schema(&[GROUP_FIELDS], &["hooks"]);
        group["properties"]["hooks"] = create_array_schema(&create_object_schema(handler_tables, &[]));
        self.add_listed_entry(group);
    }

    /// Accepts an object with the fields in `tables` under a key that is the hook's name.
    pub fn add_named_entry(&mut self, tables: FieldTables) {
        self.named_entries.push(tables);
    }

    /// Accepts an array of objects with the fields in `tables` under the root key `name`.
    pub fn add_section(&mut self, name: &'static str, tables: FieldTables) {
        self.sections.entry(name).or_default().push(create_array_schema(&create_object_schema(tables, &[])));
    }

    pub fn build_schema(mut self) -> Value {
        let event_map = json!({ "type": "object", "allOf": [create_reference("eventsOrNames")] });
        self.sections.entry("hooks").or_default().insert(0, event_map);
        let sections: Map<String, Value> =
            self.sections.iter().map(|(name, schemas)| ((*name).to_owned(), create_union(schemas))).collect();

        let events = create_event_properties();
        let mut events_or_names = vec![json!({ "propertyNames": { "enum": events.keys().collect::<Vec<_>>() } })];
        let mut event_values = vec![create_array_schema(&create_union(&self.listed_entries))];
        for tables in self.named_entries {
            events_or_names.push(json!({ "additionalProperties": create_object_schema(tables, &[]) }));
            // A hook's name may equal an event name.
            event_values.push(create_object_schema(tables, &["event"]));
        }
        json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "hook-runner config",
            "description": "Hooks in any dialect that hook-runner supports.",
            "type": "object",
            "allOf": [create_reference("events")],
            "properties": sections,
            "definitions": {
                "events": { "type": "object", "properties": events },
                "eventsOrNames": { "type": "object", "allOf": [create_reference("events")], "anyOf": events_or_names },
                "hookList": create_union(&event_values),
            },
        })
    }
}

/// Accepts each field in its own spelling, in snake_case and in camelCase.
pub fn create_object_schema(tables: FieldTables, required_keys: &[&str]) -> Value {
    let mut properties = Map::new();
    for spec in tables.iter().copied().flatten() {
        for key in [spec.name.to_owned(), to_snake_case(spec.name), to_camel_case(spec.name)] {
            properties.entry(key).or_insert_with(|| create_field_schema(spec));
        }
    }
    json!({ "type": "object", "properties": properties, "required": required_keys, "additionalProperties": false })
}

fn create_array_schema(element: &Value) -> Value {
    json!({ "type": "array", "items": element })
}

fn create_field_schema(spec: &FieldSpec) -> Value {
    let scalar = json!({ "type": ["string", "number", "boolean"] });
    let mut schema = match spec.field_type {
        FieldType::String => json!({ "type": "string" }),
        FieldType::Boolean => json!({ "type": "boolean" }),
        FieldType::Number => json!({ "type": "number" }),
        FieldType::PositiveNumber => json!({ "type": "number", "exclusiveMinimum": 0 }),
        FieldType::NonNegativeInteger => json!({ "type": "integer", "minimum": 0 }),
        FieldType::Enum(variants) => json!({ "enum": variants }),
        FieldType::StringArray => create_array_schema(&scalar),
        FieldType::StringMap => json!({ "type": "object", "additionalProperties": scalar }),
        FieldType::Any => json!({}),
    };
    schema["description"] = spec.description.into();
    schema
}

fn create_event_properties() -> Map<String, Value> {
    let mut properties = Map::new();
    for event in Event::ALL {
        let description = format!("Hooks for {}.", event.get_name());
        let snake_case_name = to_snake_case(event.get_name());
        for key in event.list_aliases().map(String::from).chain([to_camel_case(&snake_case_name), snake_case_name]) {
            properties.insert(key, json!({ "description": description, "allOf": [create_reference("hookList")] }));
        }
    }
    properties
}

fn create_union(schemas: &[Value]) -> Value {
    match schemas {
        [schema] => schema.clone(),
        _ => json!({ "anyOf": schemas }),
    }
}

fn create_reference(definition_name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition_name}") })
}
