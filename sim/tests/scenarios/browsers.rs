//! A browser is let in as a stranger is, and its pads are then like any others.

use padlink_link::map::MapChange;
use padlink_link::wire::input::{InputState, button};
use padlink_link::{Fingerprint, Prompt, Recipient, RequestError};
use padlink_sim::browser::Page;
use padlink_sim::{HostId, NatKind, TraceEvent, User, World, millis, seconds};
use serde_json::json;

use crate::fixture::{Fixture, STRENGTH, pressed, untimed};

const AT_REST: [f32; 4] = [0.0; 4];

struct Party {
    world: World,
    host: HostId,
    link: String,
}

impl Party {
    fn new(user: User) -> Self {
        let mut world = World::new(1);
        let host = world.add_host("office");
        world.set_user(host, user);
        world.run_for(millis(1));
        let link = world.node(host).browser_door().open();
        Self { world, host, link }
    }

    fn welcoming() -> Self {
        Self::new(User::ApprovesAfter(millis(10)))
    }

    fn open(&mut self, number: u8) -> Page {
        let mut page = Page::new(number);
        page.open(&self.world, self.host, &self.link);
        page
    }

    fn join(&mut self, number: u8) -> Page {
        let mut page = Page::new(number);
        page.join(&mut self.world, self.host, &self.link);
        page
    }

    fn prompts(&self) -> Vec<Prompt> {
        untimed(self.world.trace().select(self.host, |event| match event {
            TraceEvent::Confirm(prompt) => Some(prompt.clone()),
            _ => None,
        }))
    }

    fn first_browser(&self) -> Fingerprint {
        self.prompts()[0].peer
    }

    fn shown(&self, player: u8) -> Option<InputState> {
        self.world.virtual_state(self.host, player)
    }

    fn refusal_after(&mut self, page: &mut Page, span_ms: u64) -> Option<String> {
        page.run_for(&mut self.world, millis(span_ms));
        page.refusal().map(str::to_owned)
    }
}

#[test]
fn the_page_and_the_prompt_show_the_same_digits_and_nothing_plays_before_a_yes() {
    let mut party = Party::new(User::Away);
    let mut page = party.open(1);
    page.run_for(&mut party.world, seconds(60));
    let [prompt] = &party.prompts()[..] else { panic!("not one prompt") };
    assert_eq!(page.last("waiting"), Some(&json!({"host": "office", "digits": prompt.sas})));
    assert!(prompt.is_browser && prompt.name == "phone 1");

    page.send(json!({"pads": [{"pad": 0, "name": "Touch"}]}));
    assert_eq!(page.refusal(), Some("bad_message"));
    assert!(!party.world.node(party.host).answer(prompt, true), "the prompt is withdrawn");
    assert!(party.shown(1).is_none() && party.world.stored(party.host).peers.is_empty());
}

#[test]
fn a_no_a_silent_host_and_a_full_disk_each_have_their_reason() {
    for (user, is_disk_full, reason) in [
        (User::RefusesAfter(seconds(1)), false, "declined"),
        (User::Away, false, "unanswered"),
        (User::default(), true, "not_saved"),
    ] {
        let mut party = Party::new(user);
        party.world.set_disk_full(party.host, is_disk_full);
        let mut page = party.open(1);
        assert_eq!(party.refusal_after(&mut page, 121_000).as_deref(), Some(reason));
        assert!(party.world.node(party.host).pairings().peers.is_empty());
    }
}

#[test]
fn a_renewed_link_keeps_out_strangers_and_not_those_who_were_approved() {
    let mut party = Party::welcoming();
    let mut friend = party.join(1);
    party.world.set_user(party.host, User::Away);
    let mut waiting = party.open(2);
    let renewed = party.world.node(party.host).browser_door().open();
    assert_eq!(party.refusal_after(&mut waiting, 10).as_deref(), Some("wrong_link"));
    assert_eq!(party.open(3).refusal(), Some("wrong_link"));

    friend.join(&mut party.world, party.host, "");
    assert_eq!(friend.news()["player"], 1);
    party.link = format!(" {} ", renewed.to_uppercase());
    assert!(party.open(3).last("waiting").is_some(), "as it might be typed");
}

#[test]
fn a_closed_door_takes_nobody_and_closing_pairing_declines_those_who_wait() {
    let mut party = Party::welcoming();
    let mut friend = party.join(1);
    party.world.set_user(party.host, User::Away);
    let mut waiting = party.open(2);
    party.world.node(party.host).close_pairing();
    assert_eq!(party.refusal_after(&mut waiting, 10).as_deref(), Some("declined"));

    party.world.node(party.host).browser_door().close();
    assert_eq!(party.refusal_after(&mut friend, 10).as_deref(), Some("stopping"));
    assert_eq!((party.open(1).refusal(), party.shown(1)), (Some("stopping"), None));
}

#[test]
fn browsers_and_a_computer_are_asked_about_one_at_a_time() {
    let mut party = Party::new(User::ApprovesAfter(seconds(1)));
    let pages = [1, 2].map(|number| party.open(number));
    let den = party.world.add_host("den");
    party.world.pair(den, party.host);
    party.world.run_for(seconds(2));
    let asked = party.world.trace().times(party.host, |it| matches!(it, TraceEvent::Confirm(_)));
    assert!(asked.is_sorted_by(|earlier, later| *later >= *earlier + seconds(1)));
    assert_eq!(party.world.stored(party.host).peers.len(), 3);
    drop(pages);
}

#[test]
fn seats_survive_a_restart_whoever_comes_back_first_and_nobody_is_dialled() {
    let mut party = Party::welcoming();
    drop([1, 2].map(|number| party.join(number)));
    party.world.run_for(seconds(2));
    party.world.restart_with(party.host, |_| ());
    party.world.run_for(seconds(30));
    party.world.node(party.host).browser_door().open();
    let pages = [2, 1].map(|number| party.join(number));

    assert_eq!(pages.each_ref().map(|page| page.news()["player"].as_u64()), [Some(2), Some(1)]);
    assert_eq!(party.prompts().len(), 2);
    let is_dial = |it: &_| matches!(it, TraceEvent::LookedUp(_) | TraceEvent::Dialed(_));
    assert!(party.world.trace().times(party.host, is_dial).is_empty());
}

#[test]
fn the_shortest_tap_is_shown_at_once_and_ends_20_ms_later() {
    let mut party = Party::welcoming();
    let mut page = party.join(1);
    page.hold(&party.world, 1, AT_REST);
    page.hold(&party.world, 0, AT_REST);
    assert_eq!(party.shown(1), Some(pressed()));
    let is_released = |world: &World| world.virtual_state(party.host, 1) != Some(pressed());
    assert_eq!(party.world.run_until(seconds(1), is_released), millis(20));
}

#[test]
fn only_a_page_on_the_computer_with_the_virtual_pads_is_told_that_it_sees_them() {
    let mut party = Party::welcoming();
    let sees = |page: &Page| page.last("playing").unwrap()["sees_virtual_pads"].clone();
    assert_eq!(sees(&party.join(1)), false);
    let mut page = Page::new(2);
    page.address = party.world.address(party.host).ip();
    page.join(&mut party.world, party.host, &party.link);
    assert_eq!(sees(&page), true);
    party.world.node(party.host).reconfigure(|config| config.make_pads = false);
    page.step(&party.world);
    assert_eq!(sees(&page), false);
}

#[test]
fn a_second_tab_takes_the_seat_and_the_first_is_told() {
    let mut party = Party::welcoming();
    let mut first = party.join(1);
    first.hold(&party.world, 1, AT_REST);
    let second = party.join(1);
    assert_eq!(party.refusal_after(&mut first, 10).as_deref(), Some("replaced"));
    assert_eq!(second.news()["player"], 1);
    assert_eq!([1, 2].map(|player| party.shown(player)), [Some(InputState::default()), None]);
}

#[test]
fn the_game_keeps_a_locked_phone_s_pad_for_a_minute_and_loses_one_that_leaves_at_once() {
    let mut party = Party::welcoming();
    let mut page = party.join(1);
    page.hold(&party.world, 1, AT_REST);
    party.world.run_for(seconds(55));
    assert_eq!(party.shown(1), Some(InputState::default()));
    assert_eq!(party.refusal_after(&mut page, 12_000).as_deref(), Some("silent"));
    assert_eq!(party.shown(1), None);

    let mut page = party.join(1);
    assert!(party.shown(1).is_some());
    page.send(json!("leave"));
    assert_eq!(party.shown(1), None);
}

#[test]
fn a_map_a_kick_and_a_revocation_apply_at_once() {
    let mut party = Party::welcoming();
    let mut page = party.join(1);
    let (node, browser) = (party.world.node(party.host), party.first_browser());
    let change: MapChange = serde_json::from_value(json!({"swap": ["south=east"]})).unwrap();
    party.world.finish(node.edit_peer(browser, |it| it.maps.change(None, &change))).unwrap();
    page.hold(&party.world, 1, AT_REST);
    assert_eq!(Vec::from_iter(party.shown(1).unwrap().buttons.iter()), [button::EAST]);

    node.set_kicked(browser, true).unwrap();
    let mut page = party.join(1);
    assert_eq!((&page.news()["access"], party.shown(1)), (&json!("kicked"), None));

    party.world.finish(node.revoke(browser)).unwrap();
    assert_eq!(party.refusal_after(&mut page, 10).as_deref(), Some("revoked"));
    party.link.clear();
    assert_eq!(party.open(1).refusal(), Some("wrong_link"));
}

#[test]
fn a_guest_browser_leaves_when_its_time_is_up() {
    let mut party = Party::welcoming();
    party.world.node(party.host).open_pairing_for_guests(seconds(60));
    let mut page = party.join(1);
    assert_eq!(party.refusal_after(&mut page, 58_000), None);
    assert_eq!(party.refusal_after(&mut page, 3000).as_deref(), Some("revoked"));
    assert_eq!(party.shown(1), None);
}

#[test]
fn each_pad_of_a_browser_is_a_player_and_one_that_is_unlisted_goes() {
    let mut party = Party::welcoming();
    let mut page = party.join(1);
    page.send(
        json!({"pads": [{"pad": 0, "name": ""}, {"pad": 7, "name": "Tilt", "motion": true}]}),
    );
    let motion = json!({"gyro": [1, 2, 1e39], "accel": [0, 9.5, 0]});
    let input =
        json!({"pad": 7, "buttons": 0, "sticks": AT_REST, "triggers": [0, 0], "motion": motion});
    page.send_input(&party.world, input);
    let shown = party.shown(2).unwrap();
    assert_eq!((shown.gyro, shown.accel), (Some([1.0, 2.0, 1000.0]), Some([0.0, 9.5, 0.0])));

    page.send(json!({"pads": [{"pad": 7, "name": "Tilt"}]}));
    assert_eq!([1, 2].map(|player| party.shown(player).is_some()), [false, true]);
}

#[test]
fn a_page_that_breaks_a_limit_is_told_which_and_its_buttons_are_released() {
    let pads =
        |numbers: [u8; 2]| json!({"pads": numbers.map(|pad| json!({"pad": pad, "name": ""}))});
    for (message, copies, reason) in [
        (pads([0, 8]), 1, "bad_message"),
        (pads([3, 3]), 1, "bad_message"),
        (json!({"request": "stop"}), 1, "bad_message"),
        (json!({"pong": 0}), 8001, "too_fast"),
    ] {
        let mut party = Party::welcoming();
        let mut page = party.join(1);
        page.hold(&party.world, 1, AT_REST);
        (0..copies).for_each(|_| page.send(message.clone()));
        assert_eq!((page.refusal(), party.shown(1)), (Some(reason), Some(InputState::default())));
    }
}

#[test]
fn neither_idle_pages_nor_waiting_strangers_keep_out_a_friend() {
    let mut party = Party::welcoming();
    drop(party.join(1));
    party.world.set_user(party.host, User::Away);
    let strangers = Vec::from_iter((2..=34).map(|number| party.open(number)));
    let full = strangers.iter().filter(|page| page.refusal() == Some("full"));
    assert_eq!(full.count(), 1);
    let mut idle = Vec::from_iter((100..150).map(Page::new));
    idle.iter_mut().for_each(|page| page.connect(&party.world, party.host));

    assert_eq!(party.join(1).news()["player"], 1);
    idle.iter_mut().for_each(|page| page.step(&party.world));
    assert_eq!(idle.iter().filter(|page| page.is_connected()).count(), 31);
    assert_eq!(party.refusal_after(&mut idle[49], 10_001).as_deref(), Some("silent"));
}

#[test]
fn a_shared_browser_s_pad_crosses_the_internet_by_relay_and_rumble_comes_back() {
    let mut fixture = Fixture::linked_on_internet([NatKind::UdpBlocked; 2]);
    let node = fixture.world.node(fixture.den);
    assert_eq!(fixture.world.path(fixture.den, fixture.office), Some(padlink_link::Path::Relay));
    node.reconfigure(|config| config.consume = false);
    let mut page = Page::new(1);
    page.join(&mut fixture.world, fixture.den, &node.browser_door().open());
    page.hold(&fixture.world, 1, AT_REST);
    page.run_for(&mut fixture.world, seconds(3));
    assert_eq!(fixture.world.virtual_state(fixture.office, 2), Some(pressed()));
    assert_eq!(fixture.world.virtual_source(fixture.office, 2).unwrap().name, "phone 1 (Touch)");

    fixture.rumble_at((fixture.office, 2), STRENGTH, None);
    page.run_for(&mut fixture.world, millis(300));
    let news = json!({"pad": 0, "player": 2, "at": "office", "access": "allowed", "rumble": [STRENGTH, 0, 0, 0]});
    assert_eq!(*page.news(), news);

    fixture.world.kill(fixture.office);
    page.run_for(&mut fixture.world, millis(700));
    assert_eq!(page.news()["rumble"][0], 0);
}

#[test]
fn a_pad_follows_the_node_from_sharing_to_playing() {
    let mut party = Party::welcoming();
    let node = party.world.node(party.host);
    let mut page = party.join(1);
    page.hold(&party.world, 1, AT_REST);
    for consumes in [false, true] {
        node.reconfigure(|config| config.consume = consumes);
        page.run_for(&mut party.world, millis(200));
        assert_eq!(party.shown(1), consumes.then(pressed));
        assert_eq!(node.status().shared.len(), usize::from(!consumes));
    }
}

/// The den only shares, and a browser there is player 2 in the office.
fn shared_browser() -> (Fixture, Page, Fingerprint) {
    let mut fixture = Fixture::linked(1);
    let node = fixture.world.node(fixture.den);
    node.reconfigure(|config| config.consume = false);
    let mut page = Page::new(1);
    page.join(&mut fixture.world, fixture.den, &node.browser_door().open());
    page.hold(&fixture.world, 1, AT_REST);
    page.run_for(&mut fixture.world, seconds(3));
    assert!(fixture.sees_press(fixture.office, 2));
    (fixture, page, node.pairings().matching("phone 1")[0])
}

#[test]
fn a_computer_that_only_shares_can_mute_and_kick_its_browsers_and_not_switch_to_one() {
    let (mut fixture, mut page, browser) = shared_browser();
    let node = fixture.world.node(fixture.den);
    for (is_muted, is_kicked, access, shown) in [
        (true, false, "muted", Some(InputState::default())),
        (true, true, "kicked", None),
        (false, false, "allowed", Some(pressed())),
    ] {
        node.set_muted(browser, None, is_muted).unwrap();
        node.set_kicked(browser, is_kicked).unwrap();
        page.run_for(&mut fixture.world, millis(300));
        assert_eq!(page.news()["access"], access);
        assert_eq!(fixture.world.virtual_state(fixture.office, 2), shown, "{access}");
    }
    let switched = node.switch(None, Some(Recipient::Peer(browser)));
    assert!(matches!(switched, Err(RequestError::IsBrowser)));
}

#[test]
fn a_shared_pad_that_will_not_be_back_leaves_the_game_though_its_phone_is_locked() {
    for (locked_for_s, is_revoked) in [(5, false), (5, true), (20, true)] {
        let (mut fixture, _page, browser) = shared_browser();
        let node = fixture.world.node(fixture.den);
        fixture.world.run_for(seconds(locked_for_s));
        assert!(fixture.world.virtual_state(fixture.office, 2).is_some());
        if is_revoked {
            fixture.world.finish(node.revoke(browser)).unwrap();
        } else {
            node.browser_door().close();
        }
        fixture.settle();
        assert_eq!(fixture.world.virtual_state(fixture.office, 2), None, "{locked_for_s} s");
    }
}

#[test]
fn a_browser_does_not_take_a_computer_s_name_from_it() {
    let mut party = Party::welcoming();
    let _page = party.join(1);
    let (node, browser) = (party.world.node(party.host), party.first_browser());
    party.world.finish(node.edit_peer(browser, |it| it.name = "den".into())).unwrap();
    let den = party.world.add_host("den");
    party.world.pair(party.host, den);
    assert_eq!(node.pairings().peers.len(), 2);
}
