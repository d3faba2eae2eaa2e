//! Reads Windows Firewall's settings through COM, which needs no administrator.

use windows::Win32::NetworkManagement::WindowsFirewall::{
    INetFwPolicy2, INetFwRule3, NET_FW_ACTION_ALLOW, NET_FW_PROFILE_TYPE2, NET_FW_PROFILE2_DOMAIN,
    NET_FW_PROFILE2_PRIVATE, NET_FW_PROFILE2_PUBLIC, NET_FW_RULE_DIR_IN, NetFwPolicy2,
};
use windows::Win32::System::Com::{
    CLSCTX_INPROC_SERVER, COINIT_APARTMENTTHREADED, CoCreateInstance, CoInitializeEx,
    CoUninitialize, IDispatch,
};
use windows::Win32::System::Ole::IEnumVARIANT;
use windows::Win32::System::Variant::VARIANT;
use windows::core::{Interface, Result};

use super::{Profile, Rule};

const PROFILES: [(&str, NET_FW_PROFILE_TYPE2); 3] = [
    ("Domain", NET_FW_PROFILE2_DOMAIN),
    ("Private", NET_FW_PROFILE2_PRIVATE),
    ("Public", NET_FW_PROFILE2_PUBLIC),
];

/// Rules that come from a company's Group Policy are not among them.
pub(super) fn active_profiles() -> Result<Vec<Profile>> {
    // SAFETY: it takes no pointer. It fails if this thread has COM in another mode, which will do.
    let started = unsafe { CoInitializeEx(None, COINIT_APARTMENTTHREADED) }.is_ok();
    let profiles = read_profiles();
    if started {
        // SAFETY: this matches the call above, and every object has been released.
        unsafe { CoUninitialize() };
    }
    profiles
}

fn read_profiles() -> Result<Vec<Profile>> {
    // SAFETY: the calls take plain values, and give values that own themselves.
    unsafe {
        let policy: INetFwPolicy2 = CoCreateInstance(&NetFwPolicy2, None, CLSCTX_INPROC_SERVER)?;
        let active = policy.CurrentProfileTypes()?;
        let rules = read_rules(&policy)?;
        let mut profiles = Vec::new();
        for (name, kind) in PROFILES.into_iter().filter(|(_, kind)| active & kind.0 != 0) {
            let rules = rules.iter().filter(|(profile_mask, _)| profile_mask & kind.0 != 0);
            profiles.push(Profile {
                name,
                is_on: policy.get_FirewallEnabled(kind)?.as_bool(),
                blocks_everything: policy.get_BlockAllInboundTraffic(kind)?.as_bool(),
                allows_by_default: policy.get_DefaultInboundAction(kind)? == NET_FW_ACTION_ALLOW,
                rules: rules.map(|(_, rule)| rule.clone()).collect(),
            });
        }
        Ok(profiles)
    }
}

/// Each rule that could be about us, after the mask of the profiles that it is in.
fn read_rules(policy: &INetFwPolicy2) -> Result<Vec<(i32, Rule)>> {
    // SAFETY: the calls take nothing, and give values that own themselves.
    let list: IEnumVARIANT = unsafe { policy.Rules()?._NewEnum()? }.cast()?;
    let mut rules = Vec::new();
    loop {
        let mut item = [VARIANT::default()];
        let mut fetched = 0;
        // SAFETY: it fills at most the one item, and writes the count to `fetched`.
        unsafe { list.Next(&mut item, &raw mut fetched) }.ok()?;
        if fetched == 0 {
            return Ok(rules);
        }
        rules.extend(read_rule(&IDispatch::try_from(&item[0])?.cast()?)?);
    }
}

fn read_rule(rule: &INetFwRule3) -> Result<Option<(i32, Rule)>> {
    // SAFETY: the calls take nothing, and give values that own themselves.
    unsafe {
        if !rule.Enabled()?.as_bool() || rule.Direction()? != NET_FW_RULE_DIR_IN {
            return Ok(None);
        }
        // The rules of services, Store apps and VPNs name no program, and yet are not for all.
        let is_for_something_else = !rule.ServiceName()?.is_empty()
            || !rule.LocalAppPackageId()?.is_empty()
            || !rule.LocalUserOwner()?.is_empty()
            || rule.LocalAddresses()? != "*";
        if is_for_something_else {
            return Ok(None);
        }
        let read = Rule {
            allows: rule.Action()? == NET_FW_ACTION_ALLOW,
            program: rule.ApplicationName()?.to_string(),
            protocol: rule.Protocol()?,
            local_ports: rule.LocalPorts()?.to_string(),
            remote_addresses: rule.RemoteAddresses()?.to_string(),
        };
        Ok(Some((rule.Profiles()?, read)))
    }
}
