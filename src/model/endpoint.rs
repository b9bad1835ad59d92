//! The destination of a webhook.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use reqwest::header::HeaderName;
use reqwest::{Method, Url};

use crate::system::environment::Environment;

static VARIABLE_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$(?:\{([A-Za-z_][A-Za-z0-9_]*)\}|([A-Za-z_][A-Za-z0-9_]*))").expect("the pattern is valid")
});

pub struct Endpoint {
    pub url: Url,
    pub method: Method,
    pub max_retries: usize,
    pub headers: Vec<(HeaderName, String)>,
    /// If set, variable references in `headers` are expanded at each call, and only these names get a value.
    pub allowed_variables: Option<Vec<String>>,
}

impl std::fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.get_origin())
    }
}

impl Endpoint {
    /// The origin is the only part of the URL that may be displayed, since the path is often the credential.
    pub fn get_origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub fn reads_environment(&self) -> bool {
        self.allowed_variables.as_ref().is_some_and(|names| !names.is_empty())
    }

    /// Expands the variable references in the header value `template`.
    pub fn expand_header_value(&self, template: &str, env: &Environment) -> String {
        let Some(allowed_variables) = self.allowed_variables.as_ref().filter(|_| template.contains('$')) else {
            return template.to_owned();
        };
        let expanded = VARIABLE_REFERENCE.replace_all(template, |captures: &Captures| {
            let (_, [name]) = captures.extract();
            let is_allowed = allowed_variables.iter().any(|allowed_name| allowed_name == name);
            if is_allowed { env.get(name).unwrap_or("") } else { "" }
        });
        expanded.into_owned()
    }
}
