//! Parses the `url`, `method`, `headers` and `retries` of a webhook entry.

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Method, Url};

use crate::dialect::parser::ConfigParser;
use crate::model::{Endpoint, HookDefinition};
use crate::shell::{is_variable_name, substitute_braced_variables};
use crate::syntax::{Fields, Finding, Node};

const DEFAULT_RETRIES: usize = 2;
const MAX_RETRIES: usize = 100;

/// When the references to environment variables in a webhook entry are expanded.
#[derive(Clone, Copy)]
pub enum VariableExpansion {
    /// `${NAME}` in the URL and the headers is expanded when the config is parsed.
    AtLoad,
    /// Only headers are expanded, at each call, and only with the variables in the field `allowlist_key`.
    AtCall { allowlist_key: &'static str },
}

/// Returns `None` if `url` is invalid or refers to an unset variable.
pub fn parse_endpoint(
    parser: &mut ConfigParser,
    url: &Node,
    fields: &Fields,
    definition: &HookDefinition,
    expansion: VariableExpansion,
) -> Option<Endpoint> {
    let read_text = |parser: &mut ConfigParser, node: &Node| match expansion {
        VariableExpansion::AtLoad => expand_variables(parser, node, definition),
        VariableExpansion::AtCall { .. } => Some(node.to_scalar_text().unwrap_or_default()),
    };

    let mut headers = Vec::new();
    for header in fields.get_node("headers").map(Node::get_members).unwrap_or_default() {
        let value = read_text(parser, &header.node).unwrap_or_default();
        let Ok(name) = HeaderName::try_from(&header.key) else {
            parser.report(&Finding::new_error(&header.key_span, "this is not a valid header name"));
            continue;
        };
        if HeaderValue::try_from(value.trim()).is_ok() {
            headers.push((name, value));
        } else {
            parser.report(&Finding::new_error(&header.key_span, "this header's value contains a control character"));
        }
    }

    let url_text = read_text(parser, url)?;
    let Some(parsed_url) = Url::parse(url_text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
    else {
        let error = Finding::new_error(&url.span, "this is not a valid URL");
        parser.report(&error.with_help("it must start with http:// or https://"));
        return None;
    };
    Some(Endpoint {
        url: parsed_url,
        method: fields.get_variant("method").and_then(|method| method.parse().ok()).unwrap_or(Method::POST),
        max_retries: fields.get_number("retries").map_or(DEFAULT_RETRIES, |count| (count as usize).min(MAX_RETRIES)),
        headers,
        allowed_variables: match expansion {
            VariableExpansion::AtLoad => None,
            VariableExpansion::AtCall { allowlist_key } => {
                Some(fields.get_string_array(allowlist_key).unwrap_or_default())
            }
        },
    })
}

/// Expands each `${NAME}` in `node`. Returns `None` if a variable is unset, which is an error in an enabled hook.
fn expand_variables(parser: &mut ConfigParser, node: &Node, definition: &HookDefinition) -> Option<String> {
    let mut unset_names = Vec::new();
    let expanded = substitute_braced_variables(&node.to_scalar_text().unwrap_or_default(), |name| {
        let value = parser.context.env.get(name);
        if value.is_none() && is_variable_name(name) {
            unset_names.push(name.to_owned());
        }
        value.map(String::from)
    });
    if definition.is_enabled {
        for name in &unset_names {
            parser.report(&Finding::new_error(&node.span, format!("the environment variable `{name}` is not set")));
        }
    }
    unset_names.is_empty().then_some(expanded)
}
