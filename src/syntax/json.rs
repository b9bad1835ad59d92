//! JSON, with the comments and trailing commas that editors allow.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::error::{SyntaxError, SyntaxErrorKind, check_depth};
use super::tree::{Member, Node, NodeValue, Span};

const PARSE_OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse_json(text: &str) -> Result<Node, SyntaxError> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &PARSE_OPTIONS).map_err(|error| {
        let kind = match error.kind() {
            ParseErrorKind::NestingDepthExceeded => SyntaxErrorKind::TooDeep,
            kind => SyntaxErrorKind::Json(kind.to_string()),
        };
        SyntaxError { span: error.range().start..error.range().end, kind }
    })?;
    match parsed.value {
        Some(root) => convert_value(root, 1),
        None => Err(SyntaxError { span: 0..0, kind: SyntaxErrorKind::Empty }),
    }
}

fn get_span(item: &impl Ranged) -> Span {
    item.start()..item.end()
}

fn convert_value(value: Value, depth: usize) -> Result<Node, SyntaxError> {
    let span = get_span(&value);
    let value = match value {
        Value::NullKeyword(_) => NodeValue::Null,
        Value::BooleanLit(literal) => NodeValue::Boolean(literal.value),
        Value::NumberLit(literal) => NodeValue::Number(literal.value.parse().unwrap_or(f64::NAN)),
        Value::StringLit(literal) => NodeValue::String(literal.value.into_owned()),
        Value::Array(array) => {
            check_depth(depth, &span)?;
            let elements = array.elements.into_iter().map(|element| convert_value(element, depth + 1));
            NodeValue::Array(elements.collect::<Result<_, _>>()?)
        }
        Value::Object(object) => {
            check_depth(depth, &span)?;
            let mut members = Vec::with_capacity(object.properties.len());
            for property in object.properties {
                let key_span = get_span(&property.name);
                let node = convert_value(property.value, depth + 1)?;
                members.push(Member { key: property.name.into_string(), key_span, node });
            }
            NodeValue::Object(members)
        }
    };
    Ok(Node { span, value })
}
