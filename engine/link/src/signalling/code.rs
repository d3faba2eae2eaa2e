//! The connection code: where a computer is, as 45 symbols that a person can pass on.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use data_encoding::{Encoding, Specification};
use padlink_core::{DecodeError, Reader, Writer};
use serde::{Serialize, Serializer};

use super::{CandidateOffer, Nat, NatBytes, Prefix};

const ALPHABET: &str = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const SYMBOLS: usize = 45;
/// An early form has no NAT class.
const SHORT_SYMBOLS: usize = 42;
const GROUP_SYMBOLS: usize = 5;
/// Text with this many symbols and the right start was meant to be a code.
const RECOGNISABLE_SYMBOLS: usize = 20;
/// What the version byte comes out as.
const OPENING: &str = "04";
const VERSION: u8 = 1;
const HAS_PUBLIC: u8 = 1;
const HAS_PRIVATE: u8 = 2;
/// The last minute of the year 9999.
const LATEST_EXPIRY_MINUTES: u32 = 4_223_371_679;

static BASE32: LazyLock<Encoding> = LazyLock::new(|| {
    let mut specification = Specification::new();
    specification.symbols = ALPHABET.into();
    specification.check_trailing_bits = false;
    specification.encoding().expect("the alphabet has 32 distinct symbols")
});

/// What one person gives another so that their computers can meet. It prints as nine groups of
/// five symbols, and serializes as what it says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code {
    /// The keys follow from this, and not from what it decodes to.
    symbols: String,
    public: Option<SocketAddrV4>,
    private: Option<SocketAddrV4>,
    prefix: Prefix,
    expiry_minutes: u32,
    nat: Option<NatBytes>,
}

/// Why text is not a code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CodeError {
    /// It has a character that no code has.
    #[error("a code never has the character {0:?}")]
    Character(char),
    /// Symbols are missing, or there are too many.
    #[error("a code has 45 letters and digits, and this has {0}")]
    Length(usize),
    /// The symbols say something impossible.
    #[error("this is not a code, or it is mistyped: {0}")]
    Malformed(#[from] DecodeError),
}

/// The code of the computer with this `prefix`, good until `expiry` after 1970.
pub fn new_code(
    public: Option<(SocketAddrV4, NatBytes)>,
    private: Option<SocketAddrV4>,
    prefix: Prefix,
    expiry: Duration,
) -> Code {
    let (public, nat) = public.unzip();
    let expiry_minutes = (expiry.as_secs() / 60).try_into().unwrap_or(LATEST_EXPIRY_MINUTES);
    Code { symbols: String::new(), public, private, prefix, expiry_minutes, nat }.canonical()
}

impl From<&Code> for CandidateOffer {
    fn from(code: &Code) -> Self {
        let endpoints = code.public_address().into_iter().chain(code.private_address()).collect();
        Self { endpoints, nat: code.nat(), latest: code.public_address() }
    }
}

impl Code {
    /// Finds a code in whatever a chat program, a terminal or a person has made of it: quoted,
    /// labelled, wrapped, doubled, or with other dashes. `None` if `text` is nothing like one.
    pub fn find(text: &str) -> Option<Result<Self, CodeError>> {
        // A colon ends a label or a host, and is never inside a code.
        text.split(':').filter_map(symbols_in).find_map(|symbols| {
            // PadForge lets one stray symbol pass, but the keys that follow from it reach nobody.
            let code = match symbols.len() {
                SYMBOLS | SHORT_SYMBOLS => symbols.parse(),
                count => Err(CodeError::Length(count)),
            };
            // A long host name or IPv6 address can start as a code does.
            let alike = symbols.len() >= RECOGNISABLE_SYMBOLS && !text.contains(['.', ':']);
            (code.is_ok() || alike).then_some(code)
        })
    }

    /// When it stops being answered, as the time since 1970.
    pub fn expiry(&self) -> Duration {
        Duration::from_secs(u64::from(self.expiry_minutes) * 60)
    }

    /// The code that says the same, as its maker would have written it.
    #[must_use]
    pub fn canonical(&self) -> Self {
        let flags = u8::from(self.public.is_some()) * HAS_PUBLIC
            + u8::from(self.private.is_some()) * HAS_PRIVATE;
        let mut bytes = vec![VERSION, flags];
        let mut writer = Writer::new(&mut bytes);
        for endpoint in [self.public, self.private] {
            let endpoint = endpoint.unwrap_or(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0));
            writer.bytes(&endpoint.ip().octets()).u16_be(endpoint.port());
        }
        let nat = self.nat.unwrap_or_default();
        writer.bytes(&self.prefix.0).u32(self.expiry_minutes).u8(nat.kind).u8(nat.step);
        Self { symbols: BASE32.encode(&bytes), ..self.clone() }
    }

    /// The address that the internet sees.
    pub fn public_address(&self) -> Option<SocketAddr> {
        self.public.map(SocketAddr::V4)
    }

    /// The address on the computer's own network.
    pub fn private_address(&self) -> Option<SocketAddr> {
        self.private.map(SocketAddr::V4)
    }

    /// The first eight bytes of the computer's fingerprint.
    pub fn fingerprint_prefix(&self) -> [u8; 8] {
        self.prefix.0
    }

    /// The class of the computer's router.
    pub fn nat(&self) -> Nat {
        self.nat.unwrap_or_default().into()
    }

    pub(crate) fn prefix(&self) -> Prefix {
        self.prefix
    }

    pub(crate) fn key_material(&self) -> &[u8] {
        self.symbols.as_bytes()
    }

    fn decode(symbols: String, bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new("version", bytes);
        if reader.u8()? != VERSION {
            return Err(reader.invalid("unknown"));
        }
        let flags = reader.u8()?;
        let mut endpoint = |flag: u8| -> Result<_, DecodeError> {
            let endpoint = SocketAddrV4::new(reader.array()?.into(), reader.u16_be()?);
            Ok((flags & flag != 0).then_some(endpoint))
        };
        let public = endpoint(HAS_PUBLIC)?;
        let private = endpoint(HAS_PRIVATE)?;
        let prefix = Prefix(reader.array()?);
        let expiry_minutes = reader.field("expiry").u32()?;
        if expiry_minutes > LATEST_EXPIRY_MINUTES {
            return Err(reader.invalid("past the year 9999"));
        }
        let nat = public.and(reader.array().ok()).map(|[kind, step]| NatBytes { kind, step });
        Ok(Self { symbols, public, private, prefix, expiry_minutes, nat })
    }
}

/// Accepts exactly what PadForge does. For what people paste, see [`Code::find`].
impl FromStr for Code {
    type Err = CodeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let typed = text.trim().chars().filter(|it| !matches!(it, '-' | ' '));
        let symbols: String = typed.map(correct_lookalike).collect();
        if let Some(foreign) = symbols.chars().find(|&it| !ALPHABET.contains(it)) {
            return Err(CodeError::Character(foreign));
        }
        // One symbol too many adds less than a byte.
        let fits = |whole: &usize| (*whole..=whole + 1).contains(&symbols.len());
        let whole = [SYMBOLS, SHORT_SYMBOLS].into_iter().find(fits);
        let bytes = whole.and_then(|whole| BASE32.decode(&symbols.as_bytes()[..whole]).ok());
        let bytes = bytes.ok_or(CodeError::Length(symbols.len()))?;
        Ok(Self::decode(symbols, &bytes)?)
    }
}

/// The words of `text` from the first that opens as a code does, joined until they are as long.
fn symbols_in(text: &str) -> Option<String> {
    let words: Vec<String> = text
        .split(|it: char| !it.is_ascii_alphanumeric())
        .map(|word| word.chars().map(correct_lookalike).collect())
        .collect();
    let start = (0..words.len()).find(|&at| words[at..].concat().starts_with(OPENING))?;
    let mut symbols = String::new();
    for word in &words[start..] {
        if symbols.len() == SYMBOLS {
            break;
        }
        symbols += word;
    }
    if symbols.len() == 2 * SYMBOLS && symbols[..SYMBOLS] == symbols[SYMBOLS..] {
        symbols.truncate(SYMBOLS);
    }
    Some(symbols)
}

fn correct_lookalike(typed: char) -> char {
    match typed.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        other => other,
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.symbols.char_indices().try_for_each(|(at, symbol)| {
            let dash = if at > 0 && at % GROUP_SYMBOLS == 0 { "-" } else { "" };
            write!(formatter, "{dash}{symbol}")
        })
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields {
            public_endpoint: Option<SocketAddrV4>,
            private_endpoint: Option<SocketAddrV4>,
            fingerprint_prefix: String,
            expiry_unix: u64,
            nat_kind: Option<u8>,
            nat_delta: Option<u8>,
        }
        let fields = Fields {
            public_endpoint: self.public,
            private_endpoint: self.private,
            fingerprint_prefix: hex::encode(self.prefix.0),
            expiry_unix: self.expiry().as_secs(),
            nat_kind: self.nat.map(|nat| nat.kind),
            nat_delta: self.nat.map(|nat| nat.step),
        };
        fields.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "041WC-CV4KY-1T1G0-008HJ-X1976-J0S46-970RM-88C85-0G0G0";

    #[test]
    fn a_code_is_found_however_it_was_pasted() {
        let pastes = [
            format!("\"{CODE}\"."),
            format!("code: {CODE} (good for 1 hour)"),
            format!("[04:30] Zoë: {CODE}"),
            format!("On the other computer, run: padlink use {CODE}\r\n"),
            format!("\u{feff}`{}`", CODE.replace('-', "\u{2013}")),
            CODE.replacen('-', "-\n  ", 4).replace('0', "o").to_lowercase(),
            CODE.replace('-', "\u{a0}"),
            CODE.replace('-', ""),
            CODE.repeat(2),
        ];
        for paste in pastes {
            assert_eq!(Code::find(&paste), Some(CODE.parse()), "{paste}");
        }
    }

    #[test]
    fn a_damaged_code_is_named_and_a_host_is_left_alone() {
        assert_eq!(Code::find(&CODE[..47]), Some(Err(CodeError::Length(40))));
        assert_eq!(Code::find(&CODE[..51]), Some(Err(CodeError::Length(43))));
        assert_eq!(Code::find(&format!("{CODE}6")), Some(Err(CodeError::Length(46))));
        assert_eq!(Code::find(&CODE.replace('V', "U")), Some(Err(CodeError::Character('U'))));
        for host in ["den", "o4", "04-office-pc.lan.example.com", "0400:db8:1111:2222:3333:4444::9"]
        {
            assert_eq!(Code::find(host), None, "{host}");
        }
    }
}
