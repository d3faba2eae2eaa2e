//! The fuzz targets' properties without libFuzzer: on the seeds, and on choices made by proptest.

use padlink_fuzz::{TARGETS, descriptions, round_trip};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn every_target_passes_its_seeds() {
    for target in TARGETS {
        let count = target.seeds().inspect(|seed| target.run(seed)).count();
        assert!(count > 0, "{} has no seeds", target.name);
    }
}

#[test]
fn no_code_of_a_keyboard_or_pointer_gets_into_a_description() {
    (0..=0x400).chain([u16::MAX]).for_each(descriptions::one_code);
}

fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 0..600)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(27500),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_input_state_arrives_as_it_was_sent(choices in choices()) {
        round_trip::input(&choices);
    }

    #[test]
    fn an_effect_arrives_as_it_was_sent(choices in choices()) {
        round_trip::output(&choices);
    }

    #[test]
    fn a_device_list_arrives_as_it_was_sent(choices in choices()) {
        round_trip::device_list(&choices);
    }

    #[test]
    fn a_description_arrives_as_it_was_sent(choices in choices()) {
        descriptions::round_trip(&choices);
    }

    #[test]
    fn a_description_of_any_codes_is_harmless_or_refused_alone(choices in choices()) {
        descriptions::codes(&choices);
    }

    #[test]
    fn an_assignments_message_arrives_as_it_was_sent(choices in choices()) {
        round_trip::assignments(&choices);
    }
}
