//! TOML. One pass reports every syntax error.

use toml::de::{DeTable, DeValue};

use super::error::{SyntaxError, SyntaxErrorKind, check_depth};
use super::tree::{Member, Node, NodeValue, Span};

pub(super) fn parse_toml(text: &str) -> Result<Node, Vec<SyntaxError>> {
    let (table, errors) = DeTable::parse_recoverable(text);
    if !errors.is_empty() {
        return Err(errors.iter().map(convert_error).collect());
    }
    convert_value(table.span(), DeValue::Table(table.into_inner()), 1).map_err(|error| vec![error])
}

fn convert_error(error: &toml::de::Error) -> SyntaxError {
    SyntaxError { span: error.span().unwrap_or_default(), kind: SyntaxErrorKind::Toml(error.message().to_owned()) }
}

fn convert_value(span: Span, value: DeValue, depth: usize) -> Result<Node, SyntaxError> {
    let value = match value {
        DeValue::String(text) => NodeValue::String(text.into_owned()),
        DeValue::Boolean(boolean) => NodeValue::Boolean(boolean),
        DeValue::Datetime(datetime) => NodeValue::String(datetime.to_string()),
        DeValue::Float(float) => NodeValue::Number(float.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Integer(integer) => {
            let parsed = i128::from_str_radix(integer.as_str(), integer.radix());
            NodeValue::Number(parsed.map_or(f64::NAN, |integer| integer as f64))
        }
        DeValue::Array(array) => {
            check_depth(depth, &span)?;
            let elements =
                array.into_iter().map(|element| convert_value(element.span(), element.into_inner(), depth + 1));
            NodeValue::Array(elements.collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            check_depth(depth, &span)?;
            let mut members = Vec::with_capacity(table.len());
            for (key, value) in table {
                let node = convert_value(value.span(), value.into_inner(), depth + 1)?;
                members.push(Member { key_span: key.span(), key: key.into_inner().into_owned(), node });
            }
            NodeValue::Object(members)
        }
    };
    Ok(Node { span, value })
}
