//! A router's port-mapping service, as far as a client sees it. It really forwards the port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::process::Command;
use std::thread;
use std::time::Duration;

use super::topology::Site;

/// The port that PCP and NAT-PMP grant, whichever was asked for.
pub const GRANTED: u16 = 40_000;
const SERVICE: &str = "urn:schemas-upnp-org:service:WANIPConnection:1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Pcp,
    NatPmp,
    /// It ignores PCP, and does not say that it knows only NAT-PMP.
    TaciturnNatPmp,
    Upnp,
    /// It answers a search only after the 3 s that it is allowed.
    SlowUpnp,
    /// It answers only a search that is sent to its own address. On a real network that is the one
    /// answer left when another device is quicker.
    UnicastUpnp,
    /// It refuses every lease that would end.
    PermanentUpnp,
}

impl Protocol {
    pub fn is_upnp(self) -> bool {
        !matches!(self, Self::Pcp | Self::NatPmp | Self::TaciturnNatPmp)
    }
}

/// Serves until the tests end.
pub fn serve(site: &Site, protocol: Protocol) {
    let inside = site.gateway.parse().unwrap();
    let outside = site.public.parse().unwrap();
    site.router.run_inside(|| match protocol {
        _ if protocol.is_upnp() => serve_upnp(inside, outside, protocol),
        _ => serve_pcp(inside, outside, protocol),
    });
}

/// Runs in the router's namespace, as its thread does.
fn forward(port: u16, to: SocketAddr) {
    let rule = format!("add rule ip router arrive iifname wan udp dport {port} dnat to {to}");
    assert!(Command::new("nft").arg(rule).status().unwrap().success());
}

fn answer_each(socket: UdpSocket, answer: impl Fn(&[u8], SocketAddr) -> Vec<u8> + Send + 'static) {
    thread::spawn(move || {
        let mut request = [0; 1100];
        while let Ok((length, from)) = socket.recv_from(&mut request) {
            let answer = answer(&request[..length], from);
            if !answer.is_empty() {
                socket.send_to(&answer, from).unwrap();
            }
        }
    });
}

/// RFC 6887 and RFC 6886.
fn serve_pcp(inside: Ipv4Addr, outside: Ipv4Addr, protocol: Protocol) {
    answer_each(UdpSocket::bind((inside, 5351)).unwrap(), move |request, from| {
        let epoch = [0, 0, 0, 1];
        let granted = GRANTED.to_be_bytes();
        let grant = |at: usize| {
            forward(
                GRANTED,
                (from.ip(), u16::from_be_bytes([request[at], request[at + 1]])).into(),
            );
        };
        match (request[0], request[1]) {
            (2, 1) if protocol == Protocol::Pcp => {
                grant(40);
                let lifetime = &request[4..8];
                let echo = &request[24..42];
                let address = outside.to_ipv6_mapped().octets();
                [&[2, 0x81, 0, 0], lifetime, &epoch, &[0; 12], echo, &granted, &address].concat()
            }
            (0, 0) => [[0, 0x80, 0, 0], epoch, outside.octets()].concat(),
            (0, 1) => {
                grant(4);
                [&[0, 0x81, 0, 0], &epoch, &request[4..6], &granted, &request[8..12]].concat()
            }
            _ if protocol == Protocol::TaciturnNatPmp => Vec::new(),
            // Unsupported version.
            (_, operation) => [[0, 0x80 | operation, 0, 1], epoch].concat(),
        }
    });
}

fn serve_upnp(inside: Ipv4Addr, outside: Ipv4Addr, protocol: Protocol) {
    let search = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 1900)).unwrap();
    if protocol != Protocol::UnicastUpnp {
        search.join_multicast_v4(&Ipv4Addr::new(239, 255, 255, 250), &inside).unwrap();
    }
    let found = format!("HTTP/1.1 200 OK\r\nLOCATION: http://{inside}:5000/root\r\n\r\n");
    answer_each(search, move |_, _| {
        if protocol == Protocol::SlowUpnp {
            thread::sleep(Duration::from_secs(3));
        }
        found.clone().into()
    });

    let listener = TcpListener::bind((inside, 5000)).unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let body = upnp_document(&read_request(&stream), outside, protocol);
            let head = format!("Connection: close\r\nContent-Length: {}", body.len());
            // A real router outlives a client that hangs up early.
            write!(stream, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}").ok();
        }
    });
}

fn read_request(stream: &TcpStream) -> String {
    let mut stream = BufReader::new(stream);
    let mut request = String::new();
    while stream.read_line(&mut request).unwrap() > "\r\n".len() {}
    let head = request.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream.take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
    request
}

fn upnp_document(request: &str, outside: Ipv4Addr, protocol: Protocol) -> String {
    let tag = |name: &str, inner: &str| format!("<{name}>{inner}</{name}>");
    let nest =
        |path: &str, inner: String| path.rsplit('/').fold(inner, |xml, name| tag(name, &xml));
    let field = |name: &str| request.split(&format!("<{name}>")).nth(1)?.split('<').next();
    if request.starts_with("GET /root") {
        let urls = tag("SCPDURL", "/actions") + &tag("controlURL", "/control");
        nest("root/device/serviceList/service", tag("serviceType", SERVICE) + &urls)
    } else if request.starts_with("GET /actions") {
        let action = |name: &str, arguments: &[&str]| {
            let argument =
                |name: &&str| tag("argument", &(tag("name", name) + &tag("direction", "in")));
            let arguments: String = arguments.iter().map(argument).collect();
            tag("action", &(tag("name", name) + &tag("argumentList", &arguments)))
        };
        let to_add =
            ["NewExternalPort", "NewInternalPort", "NewInternalClient", "NewLeaseDuration"];
        nest(
            "scpd/actionList",
            action("AddPortMapping", &to_add) + &action("DeletePortMapping", &["NewExternalPort"]),
        )
    } else if request.contains("DeletePortMapping") {
        assert!(
            Command::new("nft").arg("flush chain ip router arrive").status().unwrap().success()
        );
        nest("Envelope/Body/DeletePortMappingResponse", String::new())
    } else if protocol == Protocol::PermanentUpnp
        && field("NewLeaseDuration").is_some_and(|it| it != "0")
    {
        let error =
            tag("errorCode", "725") + &tag("errorDescription", "OnlyPermanentLeasesSupported");
        nest("Envelope/Body/Fault/detail/UPnPError", error)
    } else if let Some(port) = field("NewExternalPort") {
        let to = [field("NewInternalClient").unwrap(), field("NewInternalPort").unwrap()].join(":");
        forward(port.parse().unwrap(), to.parse().unwrap());
        nest("Envelope/Body/AddPortMappingResponse", String::new())
    } else {
        nest("Envelope/Body/GetExternalIPAddressResponse/NewExternalIPAddress", outside.to_string())
    }
}
