//! The third parties, all on one computer that forwards nothing.

use std::net::{Ipv4Addr, TcpStream, UdpSocket};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use mainline::Testnet;
use tempfile::TempDir;

use crate::computer::{Computer, Switch};

pub const ADDRESS: &str = "203.0.113.1";
const SECOND_ADDRESS: &str = "203.0.113.2";
/// DHT nodes may share an address only if it is a private one.
const DHT_ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 99, 0, 1);
const DHT_NODES: usize = 4;
const RELAY_SERVER: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../target/relay-server/debug/iroh-relay");

#[derive(Clone, Copy, PartialEq)]
pub enum Relay {
    Plain,
    Tls,
    /// It reads 20 kB a second from each client.
    RateLimited,
    Down,
}

pub struct Servers {
    relay: Relay,
    relay_process: Option<Daemon>,
    _stun: Daemon,
    dht: Testnet,
    files: TempDir,
    host: Computer,
}

struct Daemon(Child);

impl Servers {
    pub fn start(wan: &Switch, relay: Relay) -> Self {
        let host = wan.computer("servers", &format!("{ADDRESS}/24"));
        host.run(&format!("ip address add {SECOND_ADDRESS}/24 dev wan"));
        host.run(&format!("ip address add {DHT_ADDRESS}/32 dev wan"));
        let files = TempDir::new().unwrap();
        let stun = start_stun(&host, &files);
        let dht = host.run_inside(|| Testnet::builder(DHT_NODES).bind_address(DHT_ADDRESS).build());
        let dht = dht.unwrap();
        let mut servers = Self { relay, relay_process: None, _stun: stun, dht, files, host };
        if relay == Relay::Tls {
            servers.make_certificates();
        }
        if relay != Relay::Down {
            servers.start_relay();
        }
        servers
    }

    /// Replaces every default server.
    pub fn settings(&self) -> String {
        let relay = match self.relay {
            Relay::Tls => ADDRESS.to_owned(),
            _ => format!("http://{ADDRESS}"),
        };
        format!(
            "stun_servers = ['{ADDRESS}:3478', '{SECOND_ADDRESS}:3478']\n\
             relays = ['{relay}']\n\
             dht_routers = {:?}\n",
            self.dht.bootstrap
        )
    }

    /// The setting that trusts the relay's authority.
    pub fn trust(&self) -> String {
        format!("relay_ca = {:?}\n", self.files.path().join("ca.pem"))
    }

    /// Ends the relay first, if it is running.
    pub fn start_relay(&mut self) {
        self.relay_process = None;
        let mut config = format!("http_bind_addr = '{ADDRESS}:80'\nenable_metrics = false\n");
        let port = if self.relay == Relay::Tls { 443 } else { 80 };
        if self.relay == Relay::Tls {
            config += &format!(
                "[tls]\nhttps_bind_addr = '{ADDRESS}:443'\ncert_mode = 'Manual'\n\
                 manual_cert_path = 'relay.pem'\nmanual_key_path = 'relay.key'\n"
            );
        }
        if self.relay == Relay::RateLimited {
            config += "[limits.client.rx]\nbytes_per_second = 20000\nmax_burst_bytes = 20000\n";
        }
        std::fs::write(self.files.path().join("relay.toml"), config).unwrap();
        self.relay_process = Some(spawn(&self.host, &self.files, RELAY_SERVER, "-c relay.toml"));
        let listens = || TcpStream::connect((ADDRESS, port)).is_ok();
        self.host.run_inside(|| wait_until("the relay (see ci/relay-server/build)", listens));
    }

    fn make_certificates(&self) {
        let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        let authority = format!("{new} -subj /CN=authority -keyout ca.key -out ca.pem");
        let relay = format!(
            "{new} -subj /CN=relay -keyout relay.key -out relay.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:{ADDRESS} -addext basicConstraints=CA:FALSE"
        );
        for args in [authority, relay] {
            assert!(spawn(&self.host, &self.files, "openssl", &args).0.wait().unwrap().success());
        }
    }
}

fn start_stun(host: &Computer, files: &TempDir) -> Daemon {
    let args = format!(
        "-n --stun-only --no-cli --no-tls --no-dtls --no-tcp -L {ADDRESS} -L {SECOND_ADDRESS} \
         --log-file stdout --pidfile pid --db db"
    );
    let coturn = spawn(host, files, "turnserver", &args);
    host.run_inside(|| {
        for server in [ADDRESS, SECOND_ADDRESS] {
            let socket = UdpSocket::bind((ADDRESS, 0)).unwrap();
            socket.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
            wait_until("coturn", || {
                socket.send_to(b"\0\x01\0\0\x21\x12\xa4\x42are you up ?", (server, 3478)).unwrap();
                socket.recv(&mut [0; 512]).is_ok()
            });
        }
    });
    coturn
}

fn spawn(host: &Computer, files: &TempDir, program: &str, args: &str) -> Daemon {
    let mut command = host.command(program);
    command.args(args.split_whitespace()).current_dir(files);
    Daemon(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
}

/// Neither server announces that it is ready, so each is asked until it answers.
fn wait_until(what: &str, mut answers: impl FnMut() -> bool) {
    let started = Instant::now();
    while !answers() {
        assert!(started.elapsed() < Duration::from_secs(30), "{what} did not start");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
