//! Finds a pad's own sound card on Linux: the one that is on the same USB device.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use padlink_link::wire::device_list::DeviceInfo;

use super::alsa::Pcm;
use super::by_name;
use super::playback::Output;
use crate::sysfs::{Entry, children};

const SONY: &str = "054c";

/// The sysfs directory of a pad's USB device.
#[derive(Clone)]
pub(super) struct Location(PathBuf);

impl Location {
    /// Gives `None` unless the pad whose node is at `paths` is on USB.
    pub(super) fn of(_: &DeviceInfo, paths: &[String]) -> Option<Self> {
        Self::above(Entry::of(Path::new(paths.first()?)).hardware()?.path())
    }

    /// A wired pad's HID device is in an interface, which is in the USB device. A wireless one's
    /// is further down, in an adapter that may itself be on USB.
    fn above(hid_device: &Path) -> Option<Self> {
        let usb_device = hid_device.parent()?.parent()?;
        is_sonys(usb_device).then(|| Self(usb_device.to_owned()))
    }

    /// Opens the card itself, since a sound server may mix, split or hide its four channels.
    pub(super) fn open(&self) -> Result<Box<dyn Output>, String> {
        let card = self.card().ok_or("it has no sound card. Is snd-usb-audio loaded?")?;
        // ALSA would print a vaguer message of its own.
        let node = format!("/dev/snd/controlC{card}");
        File::open(&node).map_err(|error| {
            format!("cannot open {node}: {error}. Log in at this computer, or join the group audio")
        })?;
        match Pcm::open(card) {
            Ok(pcm) => Ok(Box::new(pcm)),
            Err(error) if error.kind() == ErrorKind::ResourceBusy => {
                // A sound server that has the card can still play on it, but knows it only by name.
                let shared = (count_sony_cards() == 1).then(by_name::open_the_only_one);
                shared.and_then(Result::ok).ok_or_else(|| {
                    "another program is using its sound card. Choose another output for this \
                     computer's own sound"
                        .into()
                })
            }
            Err(error) => Err(format!("cannot open its sound card: {error}")),
        }
    }

    /// The card's number. It is looked for each time, as its driver may bind after the pad's.
    fn card(&self) -> Option<u32> {
        let mut cards = children(&self.0).flat_map(|interface| children(&interface.join("sound")));
        cards.find_map(|card| card_number(&card))
    }
}

fn card_number(directory: &Path) -> Option<u32> {
    directory.file_name()?.to_str()?.strip_prefix("card")?.parse().ok()
}

fn is_sonys(usb_device: &Path) -> bool {
    fs::read_to_string(usb_device.join("idVendor")).is_ok_and(|vendor| vendor.trim() == SONY)
}

fn count_sony_cards() -> usize {
    let cards = children(Path::new("/sys/class/sound")).filter(|it| card_number(it).is_some());
    cards.filter(|card| is_sonys(&card.join("device/.."))).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wired_pad_has_its_own_card_and_a_wireless_one_has_none() {
        let root = tempfile::tempdir().unwrap();
        let make = |path: &str| fs::create_dir_all(root.path().join(path)).unwrap();
        let card_of = |path: &str| Some(Location::above(&root.path().join(path))?.card());
        for (port, vendor) in [("1-1", SONY), ("1-2", SONY), ("1-3", SONY), ("1-4", "8087")] {
            make(port);
            fs::write(root.path().join(port).join("idVendor"), format!("{vendor}\n")).unwrap();
        }
        make("1-1/1-1:1.0/sound/card12");
        make("1-2/1-2:1.0/sound/card3");

        assert_eq!(card_of("1-1/1-1:1.3/0003:054C:0CE6.0001"), Some(Some(12)));
        assert_eq!(card_of("1-2/1-2:1.3/0003:054C:0CE6.0002"), Some(Some(3)));
        assert_eq!(card_of("1-3/1-3:1.3/0003:054C:0CE6.0003"), Some(None));
        assert_eq!(card_of("1-4/1-4:1.0/bluetooth/hci0/hci0:256/0005:054C:0CE6.0004"), None);
    }
}
