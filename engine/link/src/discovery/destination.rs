//! Parses the name, address or code by which a person asks for a computer.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU16;
use std::str::FromStr;

use crate::limits::DEFAULT_PORT;
use crate::signalling::{Code, CodeError};

/// A computer as a person names it: `den`, `den:27510`, `192.168.1.9`, `fd00::9`,
/// `[fd00::9]:27510`, or a [`Code`] however it was pasted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    pub(crate) host: String,
    pub(crate) port: Option<NonZeroU16>,
    /// What `host` decodes to, if it is a code.
    pub(crate) code: Option<Box<Code>>,
}

/// Why text names no computer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DestinationError {
    /// There is nothing before the port.
    #[error("the computer's name or address is missing")]
    NoHost,
    /// What follows the colon is not a port.
    #[error("the port after the colon must be a number from 1 to 65535")]
    BadPort,
    /// It has colons or brackets, and is not an IPv6 address.
    #[error("an IPv6 address must look like fd00::9, or with a port, [fd00::9]:27510")]
    BadAddress,
    /// It was meant to be a code, and is damaged.
    #[error(transparent)]
    BadCode(#[from] CodeError),
    /// It is an IPv4 address with a leading zero, which a resolver would read as octal.
    #[error("write the address without leading zeros, since 010 could mean 10 or 8")]
    LeadingZero,
}

impl Destination {
    fn new(host: String, port: Option<NonZeroU16>) -> Self {
        let code = host.parse().ok().map(Box::new);
        Self { host, port, code }
    }

    /// The code, if that is how the computer was named.
    pub fn code(&self) -> Option<Code> {
        self.code.as_deref().cloned()
    }

    /// Whether this spells out `address`.
    pub(crate) fn is_address(&self, address: SocketAddr) -> bool {
        self.host.parse() == Ok(address.ip()) && self.port() == address.port()
    }

    pub(crate) fn port(&self) -> u16 {
        self.port.map_or(DEFAULT_PORT, NonZeroU16::get)
    }

    /// Whether the host is a name, rather than an IP address or a code.
    pub(crate) fn is_name(&self) -> bool {
        !self.host.contains(':') && self.host.parse::<Ipv4Addr>().is_err() && self.code.is_none()
    }
}

impl FromStr for Destination {
    type Err = DestinationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if !is_fingerprint(text)
            && let Some(code) = Code::find(text)
        {
            return Ok(Self::new(code?.to_string(), None));
        }
        let text = text.trim();
        let portless = text.ends_with(']') || is_ipv6(text);
        let (host, port) = match text.rsplit_once(':').filter(|_| !portless) {
            Some((host, port)) => {
                (host, Some(port.parse().map_err(|_| DestinationError::BadPort)?))
            }
            None => (text, None),
        };
        let bracketed = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        match bracketed.unwrap_or(host) {
            "" => Err(DestinationError::NoHost),
            inner if (bracketed.is_some() || inner.contains(':')) && !is_ipv6(inner) => {
                Err(DestinationError::BadAddress)
            }
            inner if has_leading_zero(inner) => Err(DestinationError::LeadingZero),
            inner => Ok(Self::new(inner.to_owned(), port)),
        }
    }
}

/// Whether `text` is a fingerprint as padlink prints it. One in 256 starts as a code does.
fn is_fingerprint(text: &str) -> bool {
    let digits: String = text.split_whitespace().collect();
    matches!(digits.len(), 32 | 64) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Whether `host` is numbers with dots between them, one of which has a leading zero.
fn has_leading_zero(host: &str) -> bool {
    let is_dotted_numbers =
        host.contains('.') && host.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    is_dotted_numbers && host.split('.').any(|number| number.len() > 1 && number.starts_with('0'))
}

/// Whether `text` is an IPv6 address, with or without an interface after `%`.
fn is_ipv6(text: &str) -> bool {
    let (address, scope) = text.split_once('%').unwrap_or((text, ""));
    let ends_scope = |it: char| it.is_whitespace() || "[]:".contains(it);
    address.parse::<Ipv6Addr>().is_ok() && !scope.contains(ends_scope)
}

impl From<SocketAddr> for Destination {
    fn from(address: SocketAddr) -> Self {
        let host = match address {
            SocketAddr::V6(v6) if v6.scope_id() != 0 => format!("{}%{}", v6.ip(), v6.scope_id()),
            _ => address.ip().to_string(),
        };
        Self::new(host, NonZeroU16::new(address.port()))
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            None => formatter.write_str(&self.host),
            Some(port) if self.host.contains(':') => write!(formatter, "[{}]:{port}", self.host),
            Some(port) => write!(formatter, "{}:{port}", self.host),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Result<(String, u16), DestinationError> {
        text.parse().map(|it: Destination| (it.host, it.port.map_or(0, NonZeroU16::get)))
    }

    #[test]
    fn names_and_addresses_are_read_with_or_without_a_port() {
        let cases = [
            (" den ", "den", 0),
            ("10.0.0.9:27510", "10.0.0.9", 27510),
            ("den:07", "den", 7),
            ("fd00::9", "fd00::9", 0),
            ("[fd00::9]", "fd00::9", 0),
            ("[fd00::9]:7", "fd00::9", 7),
            ("fe80::9%eth0", "fe80::9%eth0", 0),
            ("[fe80::9%eth0]:7", "fe80::9%eth0", 7),
            ("den [work]", "den [work]", 0),
        ];
        for (text, host, port) in cases {
            assert_eq!(parts(text), Ok((host.to_owned(), port)));
        }
    }

    #[test]
    fn a_port_never_completes_a_code() {
        let host = "041WC-CV4KY-1T1G0-008HJ-X1976-J0S46-970RM-88C85-0G0G";
        assert_eq!(parts(&format!("{host}:8")), Ok((host.to_owned(), 8)));
        assert_eq!(parts(&format!("{host}:08")), Ok((host.to_owned(), 8)));
    }

    #[test]
    fn a_mistyped_ipv6_address_is_not_taken_for_a_host() {
        for text in ["[200:]", "[fd00::9", "fd00:9:7", "[den]", "[ ]"] {
            assert_eq!(parts(text), Err(DestinationError::BadAddress), "{text}");
        }
    }

    #[test]
    fn an_address_with_a_leading_zero_is_refused_and_a_name_with_one_is_not() {
        for text in ["10.9.0.010", "010.9.0.1:7", "10.09.1"] {
            assert_eq!(parts(text), Err(DestinationError::LeadingZero), "{text}");
        }
        for text in ["10.9.0.10", "007", "007.example"] {
            assert_eq!(parts(text), Ok((text.to_owned(), 0)));
        }
    }

    #[test]
    fn a_fingerprint_that_starts_as_a_code_does_is_no_damaged_code() {
        let grouped = "04EA AFC6 0000 1111 2222 3333 4444 5555";
        assert_eq!(parts(grouped), Ok((grouped.to_owned(), 0)));
    }

    #[test]
    fn a_missing_host_or_a_bad_port_is_named() {
        assert_eq!(parts(":27500"), Err(DestinationError::NoHost));
        for text in ["den:", "den:0", "den:65536", "den:http"] {
            assert_eq!(parts(text), Err(DestinationError::BadPort));
        }
    }
}
