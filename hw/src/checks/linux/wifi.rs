//! Wi-Fi power saving. A dozing radio gets its packets only at the access point's next beacon.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;
use std::path::Path;

use super::{attribute, children, file_name};
use crate::checks::Check;

const NETWORK_MANAGER_FIX: &str = r"To keep it off: printf '[connection]\nwifi.powersave=2\n' | sudo tee /etc/NetworkManager/conf.d/padlink.conf";

pub(super) fn check() -> Check {
    let adapters = children("/sys/class/net").into_iter().filter(|it| is_active_wifi(it));
    let adapters: Vec<_> = adapters.map(|path| file_name(&path)).collect();
    let in_state = |state| adapters.iter().find(|name| is_saving_power(name) == state);
    if let Some(name) = in_state(Some(true)) {
        let detail = format!(
            "{name} saves power, which can delay the first press after a minute's rest by 100 ms"
        );
        let lasting = Path::new("/etc/NetworkManager").exists().then_some(NETWORK_MANAGER_FIX);
        let now = format!("sudo iw dev {name} set power_save off");
        return Check::warning("wifi", "power_saving", detail).with_fix([now]).with_fix(lasting);
    }
    match in_state(None) {
        Some(name) => {
            Check::warning("wifi", "unknown", format!("{name} does not say if it saves power"))
                .with_fix([format!("iw dev {name} get power_save")])
        }
        None if adapters.is_empty() => Check::ok("wifi", "No Wi-Fi adapter is in use"),
        None => Check::ok("wifi", format!("Power saving is off on {}", adapters.join(", "))),
    }
}

fn is_active_wifi(interface: &Path) -> bool {
    let flags = i32::from_str_radix(attribute(interface, "flags").trim_start_matches("0x"), 16);
    interface.join("phy80211").exists() && flags.is_ok_and(|flags| flags & libc::IFF_UP != 0)
}

/// Asks through the wireless extensions, which need neither root nor `iw`.
fn is_saving_power(interface: &str) -> Option<bool> {
    // Any socket can carry the question.
    let socket = UnixDatagram::unbound().ok()?;
    // SAFETY: it holds only integers and raw pointers.
    let mut request: libc::iwreq = unsafe { std::mem::zeroed() };
    let mut name = [0; libc::IFNAMSIZ];
    for (place, byte) in name[..libc::IFNAMSIZ - 1].iter_mut().zip(interface.bytes()) {
        *place = libc::c_char::from_ne_bytes([byte]);
    }
    request.ifr_ifrn.ifrn_name = name;
    // SAFETY: this request takes an `iwreq`, and fills in its `power`.
    unsafe {
        let result =
            libc::ioctl(socket.as_raw_fd(), libc::SIOCGIWPOWER as libc::Ioctl, &mut request);
        (result == 0).then_some(request.u.power.disabled == 0)
    }
}
