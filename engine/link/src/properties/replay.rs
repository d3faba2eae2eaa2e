//! The replay window lets each sequence number through at most once.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::session::ReplayWindow;

proptest! {
    #![proptest_config(super::seeded(256))]

    /// The model counts without wrapping and forgets nothing.
    #[test]
    fn the_window_agrees_with_a_list_of_all_that_was_seen(
        start in prop_oneof![0..200_i64, -200..0_i64, any::<u32>().prop_map(i64::from)],
        offsets in vec(
            prop_oneof![4 => -70..4_i64, 1 => 60..70_i64, 1 => -(1_i64 << 30)..1 << 30],
            1..200,
        ),
    ) {
        let mut window = ReplayWindow::default();
        let mut seen = Vec::new();
        let wrapped = |number: i64| u32::try_from(number.rem_euclid(1 << 32)).unwrap();
        for offset in offsets {
            let highest = seen.iter().copied().max();
            let number = highest.unwrap_or(start) + offset;
            let new = !seen.contains(&number) && highest.is_none_or(|it| it - number < 64);
            seen.push(number);
            prop_assert_eq!(window.accept(wrapped(number)), new);
            prop_assert_eq!(window.highest(), seen.iter().copied().max().map(wrapped));
        }
    }
}
