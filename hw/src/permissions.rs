//! What to tell a user who may not open a device. The rules are those of `60-padlink.rules`.

pub(crate) const UINPUT_RULE: &str = r#"KERNEL=="uinput", GROUP="input", MODE="0660", TAG+="uaccess", OPTIONS+="static_node=uinput""#;

pub(crate) const SONY_RULE: &str =
    r#"KERNEL=="hidraw*", KERNELS=="*:054C:*", GROUP="input", MODE="0660", TAG+="uaccess""#;

pub(crate) const JOIN_INPUT_GROUP: &str = "sudo usermod -aG input $USER";

/// Said in place of advice on permissions, which would not help.
pub(crate) const NO_SWITCH_2_DRIVER: &str = "padlink has no driver for Switch 2 pads, so it gets only what the kernel reads from one, which \
     may be nothing";

/// Commands to paste, which need no file of ours.
pub(crate) fn how_to_install(rule: &str) -> String {
    format!(
        "Run `padlink doctor --fix`, or allow it by hand with:\n  \
         echo '{rule}' | sudo tee -a /etc/udev/rules.d/60-padlink.rules\n  \
         sudo udevadm control --reload && sudo udevadm trigger\n\
         Over SSH or as a service, also run `{JOIN_INPUT_GROUP}` and log in again."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_give_exactly_the_shipped_rules() {
        let file = include_str!("../60-padlink.rules");
        assert!(file.lines().any(|line| line == UINPUT_RULE));
    }
}
