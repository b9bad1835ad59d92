//! Selects the proxy for a URL from the environment, by curl's conventions.

use std::net::IpAddr;

use ipnet::IpNet;
use reqwest::Url;

use crate::system::environment::Environment;

const SCHEMES: &[&str] = &["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

#[derive(Debug, thiserror::Error)]
#[error("the proxy URL has an unsupported scheme; expected one of {}", SCHEMES.join(", "))]
pub struct UnsupportedProxyScheme;

/// Returns the proxy's URL, or `None` for a direct connection.
pub(super) fn find_proxy(url: &Url, env: &Environment) -> Result<Option<String>, UnsupportedProxyScheme> {
    let names = if url.scheme() == "https" { ["https_proxy", "HTTPS_PROXY"] } else { ["http_proxy", "HTTP_PROXY"] };
    let Some(proxy) = env.get_first(&names).or_else(|| env.get_first(&["all_proxy", "ALL_PROXY"])) else {
        return Ok(None);
    };
    if is_loopback(url) || env.get_first(&["no_proxy", "NO_PROXY"]).is_some_and(|list| is_excluded(url, list)) {
        return Ok(None);
    }
    let (scheme, address) = proxy.split_once("://").unwrap_or(("http", proxy));
    match scheme.to_ascii_lowercase().as_str() {
        "socks" => Ok(Some(format!("socks4://{address}"))),
        scheme if SCHEMES.contains(&scheme) => Ok(Some(format!("{scheme}://{address}"))),
        _ => Err(UnsupportedProxyScheme),
    }
}

/// Omits the brackets of an IPv6 address, and the final dot of a name.
fn get_host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']', '.'])
}

fn is_loopback(url: &Url) -> bool {
    let host = get_host(url);
    let is_local_address = |address: IpAddr| address.to_canonical().is_loopback() || address.is_unspecified();
    host == "localhost" || host.ends_with(".localhost") || host.parse().is_ok_and(is_local_address)
}

/// `list` is the value of `NO_PROXY`.
fn is_excluded(url: &Url, list: &str) -> bool {
    let mut entries = list.split(|character: char| character == ',' || character.is_whitespace());
    entries.any(|entry| {
        let (pattern, port) = split_port(entry);
        port.is_none_or(|port| port.parse().ok() == url.port_or_known_default())
            && matches_host(&pattern.to_ascii_lowercase(), get_host(url))
    })
}

/// An IPv6 address has a port only after brackets.
fn split_port(entry: &str) -> (&str, Option<&str>) {
    match entry.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, Some(port)),
        _ => (entry, None),
    }
}

fn matches_host(pattern: &str, host: &str) -> bool {
    if pattern == "*" {
        return true;
    }
    if let Ok(address) = host.parse::<IpAddr>() {
        let pattern = pattern.replace(['[', ']'], "");
        return pattern.parse() == Ok(address)
            || pattern.parse().is_ok_and(|network: IpNet| network.contains(&address));
    }
    let domain = pattern.trim_start_matches('*').trim_matches('.');
    !domain.is_empty() && host.strip_suffix(domain).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_entries_match_names_addresses_and_ports() {
        let cases = [
            ("http://a.example.test/", "*|example.test|.example.test|*.example.test|A.Example.TEST.", true),
            ("http://a.example.test./", "example.test:80|b.test example.test|b.test,\t.test ,|*:80", true),
            ("http://a.example.test/", "|,|.|ample.test|b.example.test|example.test:81|example.test:x", false),
            ("https://example.test/", "example.test:443|*.example.test", true),
            ("http://192.0.2.7:81/", "192.0.2.7|192.0.2.7:81|192.0.2.0/24|192.0.2.1/29", true),
            ("http://192.0.2.7:81/", "2.7|192.0.2.7:80|192.0.2.8/29|::/0", false),
            (
                "http://[2001:db8::1]:81/",
                "2001:db8::1|2001:DB8:0::1|[2001:db8::1]|[2001:db8::1]:81|2001:db8::/32",
                true,
            ),
            ("http://[2001:db8::1]:81/", "[2001:db8::1]:80|2001:db8::2", false),
        ];
        for (url, lists, expected) in cases {
            for list in lists.split('|') {
                assert_eq!(is_excluded(&url.parse().unwrap(), list), expected, "{url} with NO_PROXY={list}");
            }
        }
    }
}
