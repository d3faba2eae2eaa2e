//! The checks on every request to either page, and the headers of every response.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::occupancy::Place;

const HTTP_PORT: u16 = 80;

const TOO_FAST: Refusal =
    Refusal(StatusCode::TOO_MANY_REQUESTS, "Too many requests. Try again in a moment.");
const WRONG_HOST: Refusal = Refusal(
    StatusCode::FORBIDDEN,
    "padlink does not answer to that host name. Open the link just as it was shown.",
);
const WRONG_ORIGIN: Refusal =
    Refusal(StatusCode::FORBIDDEN, "That request's origin is not padlink's own page.");

/// One TCP connection. A WebSocket that it becomes must keep this, and with it its place.
pub(super) struct Connection {
    pub(super) remote: SocketAddr,
    pub(super) local: SocketAddr,
    pub(super) place: Result<Place, Refusal>,
}

/// A status, and the sentence that a person is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Refusal(pub(super) StatusCode, pub(super) &'static str);

pub(super) async fn check_request(
    Extension(connection): Extension<Arc<Connection>>,
    request: Request,
    next: Next,
) -> Response {
    let host =
        connection.count_request().and_then(|()| own_host(request.headers(), connection.local));
    let (mut response, policy) = match host {
        Ok(host) => (next.run(request).await, policy_for(&host)),
        Err(Refusal(status, reason)) => {
            tracing::debug!(from = %connection.remote, "refused a request: {reason}");
            let refusal = (status, [(header::CONNECTION, "close")], reason).into_response();
            (refusal, HeaderValue::from_static("default-src 'none'"))
        }
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}

impl Connection {
    fn count_request(&self) -> Result<(), Refusal> {
        let place = self.place.as_ref().map_err(|&refusal| refusal)?;
        if place.take_request(Instant::now()) { Ok(()) } else { Err(TOO_FAST) }
    }
}

/// The request's `Host`, if it is this server and no other site's page has made the request.
///
/// Any site can point a name of its own at this computer, and would then pass for our own page. So
/// the host must be the very address that was connected to.
fn own_host(headers: &HeaderMap, local: SocketAddr) -> Result<Authority, Refusal> {
    let [host] = Vec::from_iter(headers.get_all(header::HOST))[..] else { return Err(WRONG_HOST) };
    let host = Authority::try_from(host.as_bytes()).map_err(|_| WRONG_HOST)?;
    let is_our_address = match host.host() {
        "localhost" => local.ip().is_loopback(),
        name => name.trim_matches(['[', ']']).parse::<IpAddr>() == Ok(local.ip()),
    };
    let is_our_port = host.port_u16().unwrap_or(HTTP_PORT) == local.port();
    if !is_our_address || !is_our_port || host.as_str().contains('@') {
        return Err(WRONG_HOST);
    }

    // A browser leaves the origin out when it opens a page, but never when it opens a socket.
    let is_our_page = match Vec::from_iter(headers.get_all(header::ORIGIN))[..] {
        [] => !headers.contains_key(header::UPGRADE),
        [origin] => *origin == format!("http://{host}"),
        _ => false,
    };
    if is_our_page { Ok(host) } else { Err(WRONG_ORIGIN) }
}

/// A page may load only our own files, and no other may frame it. Safari does not count a socket as
/// `'self'`, so that is named too.
fn policy_for(host: &Authority) -> HeaderValue {
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         manifest-src 'self'; connect-src 'self' ws://{host}; frame-ancestors 'none'; \
         base-uri 'none'; form-action 'none'"
    );
    HeaderValue::try_from(policy).expect("a host that has been checked is plain ASCII")
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderName;

    use super::*;

    fn refusal(local: &str, fields: &[(&'static str, &str)]) -> Option<Refusal> {
        let mut headers = HeaderMap::new();
        for &(name, value) in fields {
            headers.append(HeaderName::from_static(name), value.parse().unwrap());
        }
        own_host(&headers, local.parse().unwrap()).err()
    }

    #[test]
    fn the_host_is_the_address_that_was_connected_to() {
        for (local, host) in [
            ("10.0.0.1:8000", "10.0.0.1:8000"),
            ("10.0.0.1:80", "10.0.0.1"),
            ("[fd00::1]:8000", "[fd00::1]:8000"),
            ("127.0.0.1:8000", "localhost:8000"),
        ] {
            assert_eq!(refusal(local, &[("host", host)]), None, "{host}");
        }
        for host in [
            "site.example:8000",
            "10.0.0.1.site.example:8000",
            "site.example@10.0.0.1:8000",
            "10.0.0.2:8000",
            "10.0.0.1:8001",
            "10.0.0.1",
            "localhost:8000",
            "",
        ] {
            assert_eq!(refusal("10.0.0.1:8000", &[("host", host)]), Some(WRONG_HOST), "{host}");
        }
        assert_eq!(refusal("10.0.0.1:8000", &[]), Some(WRONG_HOST));
    }

    #[test]
    fn a_socket_must_come_from_our_own_page() {
        let socket_from = |origins: &[&str]| {
            let mut fields = vec![("host", "127.0.0.1:8000"), ("upgrade", "websocket")];
            fields.extend(origins.iter().map(|&origin| ("origin", origin)));
            refusal("127.0.0.1:8000", &fields)
        };
        assert_eq!(socket_from(&["http://127.0.0.1:8000"]), None);
        for origins in [
            &[][..],
            &["null"],
            &["http://127.0.0.1:8001"],
            &["https://127.0.0.1:8000"],
            &["http://127.0.0.1:8000", "http://site.example"],
        ] {
            assert_eq!(socket_from(origins), Some(WRONG_ORIGIN), "{origins:?}");
        }
    }
}
