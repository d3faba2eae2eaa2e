//! The first press after a pause, through Linux's own Wi-Fi stack and two simulated radios. It runs in
//! the guest, and checks the model in `delay/radios.rs` and the simulator's.

use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::carrier::Carrier;
use crate::delay::Score;
use crate::process::{Hosts, Privilege};

/// The owner is the access point, with a beacon every 102 ms. The consumer saves power.
const SET_UP: &str = r"
    modprobe mac80211_hwsim radios=2
    ip netns add station
    iw phy phy1 set netns name station
    printf 'interface=wlan0\nssid=bench\nchannel=1\nhw_mode=g\nbeacon_int=100\n' >/tmp/hostapd.conf
    hostapd -B /tmp/hostapd.conf
    ip address add 192.0.2.1/24 dev wlan0
    ip -n station link set wlan1 up
    ip -n station address add 192.0.2.2/24 dev wlan1
    ip netns exec station iw dev wlan1 connect -w bench
    ip netns exec station iw dev wlan1 set power_save on";
const HOSTS: Hosts =
    Hosts { owner: "192.0.2.1", consumer: "192.0.2.2", consumer_namespace: Some("station") };
const PRESSES: u32 = 5;
const PAUSE: Duration = Duration::from_secs(10);
/// Bare UDP is silent in a pause, so a short one lets the radio doze.
const BARE_UDP_PAUSE: Duration = Duration::from_secs(1);
/// Each pause is this much longer than the last, and so ends at another point between two beacons.
const PAUSE_STEP: Duration = Duration::from_millis(21);

#[derive(Serialize, Deserialize)]
pub struct Delays {
    pub padlink: Score,
    pub bare_udp: Score,
}

pub fn measure() -> Result<Delays> {
    let set_up = Command::new("sh").args(["-ec", SET_UP]).output()?;
    let errors = String::from_utf8_lossy(&set_up.stderr);
    ensure!(set_up.status.success(), "the radios need iw and hostapd: {errors}");
    // One after the other, or padlink would keep the radio awake for both.
    let bare_udp = first_presses(Carrier::bare_udp(HOSTS)?, BARE_UDP_PAUSE)?;
    let directory = tempfile::tempdir()?;
    let padlink = first_presses(Carrier::padlink(directory.path(), HOSTS, Privilege::Kept)?, PAUSE)?;
    Ok(Delays { padlink, bare_udp })
}

fn first_presses(mut carrier: Carrier, pause: Duration) -> Result<Score> {
    let mut tap = |pause| {
        thread::sleep(pause);
        let delay = carrier.toggle_button()?;
        carrier.toggle_button().map(|_| delay)
    };
    tap(Duration::ZERO)?;
    Score::of((0..PRESSES).map(|press| tap(pause + PAUSE_STEP * press)).collect::<Result<_>>()?, 0)
}
