//! Motion crosses the link only while something at the consumer can show it.

use serde_json::json;

use super::feed_link::FeedLink;
use crate::support::control::ControlClient;
use crate::wait;

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_xbox_pad_gets_no_motion_until_a_program_follows_it() {
    for (look, shows_motion) in [("xbox", false), ("dualsense", true)] {
        let device = json!({"id": "pad", "name": "Pad", "axes": 6, "buttons": 22, "gyro": true});
        let mut link = FeedLink::start(device, &["--as", look]);
        link.consumer.next("placed");
        link.pad.input(&json!({"buttons": [0], "gyro": [0.5, 0.0, 0.0]}));
        let mut control = ControlClient::connect(link.consumer_home());
        let mut input =
            || control.request(&json!({"request": "status"}))["devices"][0]["input"].take();

        let with_motion = json!({"buttons": [0], "gyro": [0.5, 0.0, 0.0]});
        let expected = if shows_motion { with_motion.clone() } else { json!({"buttons": [0]}) };
        wait::until("the input", expected, &mut input);
        let _follower = ControlClient::follow(link.consumer_home());
        wait::until("the followed input", with_motion, &mut input);
    }
}
