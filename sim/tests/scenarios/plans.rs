//! Whole plans under the checkers: the named ones, and the seeds that once failed.

use padlink_sim::{Outcome, Plan, SCENARIOS, timeline};

#[test]
fn every_named_scenario_keeps_every_promise() {
    for scenario in SCENARIOS {
        assert_eq!(Outcome::of(&scenario.plan(0)).violation, None, "{}", scenario.name);
    }
}

#[test]
fn seeds_that_once_failed_pass() {
    for line in include_str!("../../regressions.txt").lines().filter(|it| !it.starts_with('#')) {
        let (seed, _story) = line.split_once(' ').unwrap();
        assert_eq!(Outcome::of(&Plan::from_seed(seed.parse().unwrap())).violation, None, "{line}");
    }
}

#[test]
fn a_timeline_shows_presses_losses_and_faults_and_keeps_text_as_text() {
    let plan = SCENARIOS.iter().find(|it| it.name == "bad-wifi").unwrap().plan(0);
    let page = timeline("<script>", &plan, &Outcome::of(&plan));
    for class in ["press", "loss", "fault", "link"] {
        assert!(page.contains(&format!("<i class={class} style")), "no {class}");
    }
    assert!(!page.contains("<script>"));
}
