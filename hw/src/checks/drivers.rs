//! What to say about Windows' two drivers for virtual pads, either of which is enough. The judging
//! is tested on every system.

use super::{Check, Repair};
use crate::error::INSTALL_VIGEM;

/// The one release of usbip-win2 that padlink installs. winget has offered 0.9.7.8, which corrupts
/// the kernel's memory, so it is not asked.
const USBIP_VERSION: &str = "0.9.8.1";
/// Of that release's installer for x64.
const USBIP_SHA256: &str = "38cad6d4432b52d5bb9409d9ad03b72fdffc4ada4cd3a48fbeca1a2752a8518a";
const USBIP_RELEASES: &str = "https://github.com/vadimgrn/usbip-win2/releases";

/// What was found of one driver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Driver {
    /// With its name, and its version if that is known.
    Works(String),
    Missing,
    /// With its version.
    TooOld(String),
    /// With the error.
    Broken(String),
}

/// usbip-win2 comes first, as `--fix` goes in order and that one can do all that the other can.
pub(super) fn judge(usbip: &Driver, vigem: &Driver) -> [Check; 2] {
    let works = |driver: &Driver| matches!(driver, Driver::Works(_));
    [judge_usbip(usbip, works(vigem)), judge_vigem(vigem, works(usbip))]
}

fn judge_usbip(usbip: &Driver, has_vigem: bool) -> Check {
    let (cause, finding) = match usbip {
        Driver::Works(name) => {
            return Check::ok("usbip", format!("{name} is installed, for virtual USB devices"));
        }
        Driver::Missing => ("missing_driver", "The usbip-win2 driver is not installed".into()),
        Driver::TooOld(version) => (
            "old_driver",
            format!("usbip-win2 {version} can crash Windows, so padlink does not use it"),
        ),
        Driver::Broken(error) => ("error", format!("usbip-win2 does not work: {error}")),
    };
    let check = if has_vigem {
        let loss = "Games get no real DualSense, no haptics and no wheel forces";
        Check::warning("usbip", cause, format!("{finding}. {loss}"))
    } else {
        Check::failed("usbip", cause, format!("{finding}. No virtual gamepad can be made"))
    };
    let steps = [
        format!("Run `padlink doctor --fix`, or install {USBIP_VERSION} from {USBIP_RELEASES}"),
        "Restart Windows".into(),
    ];
    check.with_fix(steps).with_repair(install_usbip())
}

fn judge_vigem(vigem: &Driver, has_usbip: bool) -> Check {
    const NAME: &str = "vigembus";
    let problem = match vigem {
        Driver::Works(name) => return Check::ok(NAME, format!("{name} can make virtual gamepads")),
        Driver::Missing if has_usbip => {
            return Check::ok(NAME, "ViGEmBus is not installed, and usbip-win2 does its work");
        }
        Driver::Missing => {
            let detail = "The ViGEmBus driver is not installed. It would do for plain gamepads";
            Check::failed(NAME, "missing_driver", detail)
        }
        Driver::TooOld(error) | Driver::Broken(error) if has_usbip => {
            Check::warning(NAME, "error", error)
        }
        Driver::TooOld(error) | Driver::Broken(error) => Check::failed(NAME, "error", error),
    };
    problem.with_fix([INSTALL_VIGEM]).with_repair(Repair {
        question: "Install ViGEmBus? Its installer asks for an administrator.".into(),
        commands: vec![INSTALL_VIGEM.into()],
        needs_administrator: false,
        afterwards: None,
    })
}

/// Only the installer runs as an administrator, and only if it is the very file that is expected.
fn install_usbip() -> Repair {
    let file = format!("USBip-{USBIP_VERSION}-x64.exe");
    let url = format!("{USBIP_RELEASES}/download/v.{USBIP_VERSION}/{file}");
    Repair {
        question: format!(
            "Download and install usbip-win2 {USBIP_VERSION}? It asks for an administrator, and USB \
             devices drop out for a moment. Its makers advise a restore point first."
        ),
        commands: vec![
            format!("$file = Join-Path $env:TEMP {file}"),
            format!("Invoke-WebRequest {url} -OutFile $file -UseBasicParsing"),
            format!(
                "if ((Get-FileHash $file).Hash -ne '{USBIP_SHA256}') \
                 {{ throw 'The download is not the expected file' }}"
            ),
            "$setup = Start-Process $file '/VERYSILENT /SUPPRESSMSGBOXES /NORESTART' \
             -Verb RunAs -Wait -PassThru"
                .into(),
            "Remove-Item $file".into(),
            "exit $setup.ExitCode".into(),
        ],
        needs_administrator: false,
        afterwards: Some("Restart Windows to finish installing usbip-win2."),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Verdict::{self, Failed, Warning};
    use super::*;

    fn works() -> Driver {
        Driver::Works("A driver".into())
    }

    #[test]
    fn either_driver_is_enough_and_only_what_is_lacking_is_offered() {
        let old = Driver::TooOld("0.9.7.8".into());
        let broken = Driver::Broken("no access".into());
        for (usbip, vigem, expected) in [
            (works(), works(), [Verdict::Ok, Verdict::Ok]),
            (works(), Driver::Missing, [Verdict::Ok, Verdict::Ok]),
            (works(), broken.clone(), [Verdict::Ok, Warning]),
            (Driver::Missing, works(), [Warning, Verdict::Ok]),
            (old.clone(), works(), [Warning, Verdict::Ok]),
            (old, Driver::Missing, [Failed, Failed]),
            (Driver::Missing, broken, [Failed, Failed]),
        ] {
            let checks = judge(&usbip, &vigem);
            assert_eq!(checks.each_ref().map(|check| check.verdict), expected, "{checks:?}");
            for check in checks {
                assert_eq!(check.repair.is_some(), check.verdict != Verdict::Ok, "{check:?}");
            }
        }
    }

    #[test]
    fn usbip_is_checked_before_it_runs_and_never_comes_from_winget() {
        let [check, _] = judge(&Driver::Missing, &works());
        let commands = check.repair.unwrap().commands;
        let place_of = |text| commands.iter().position(|command| command.contains(text));
        assert!(place_of(USBIP_SHA256).unwrap() < place_of("Start-Process").unwrap());
        assert_eq!(place_of("winget"), None);
        assert_eq!(check.fix.last().unwrap(), "Restart Windows");
    }
}
