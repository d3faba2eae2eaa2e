//! Whole plans under the checkers: the named ones, and the seeds that once failed.

use padlink_sim::{Outcome, Plan, SCENARIOS, timeline};

#[test]
fn every_named_scenario_keeps_every_promise() {
    for scenario in SCENARIOS {
        // With seed 0 both nodes run as on Linux, and with 3 neither does.
        for seed in [0, 3] {
            let outcome = Outcome::of(&scenario.plan(seed));
            assert_eq!((outcome.skipped(), outcome.violation), (vec![], None), "{}", scenario.name);
        }
    }
}

#[test]
fn seeds_that_once_failed_pass() {
    for line in include_str!("../../regressions.txt").lines().filter(|it| !it.starts_with('#')) {
        let (seed, _summary) = line.split_once(' ').unwrap();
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

#[test]
fn a_fault_that_could_not_happen_is_marked_and_not_drawn() {
    let played = (0..).map(Plan::from_seed).map(|plan| (Outcome::of(&plan), plan));
    let (outcome, plan) = played.take(20).find(|(it, _)| !it.skipped().is_empty()).unwrap();
    let page = timeline("", &plan, &outcome);
    let skipped = outcome.skipped();
    assert_eq!(page.matches("(skipped)").count(), skipped.len());
    assert_eq!(page.matches("<i class=fault style").count(), plan.faults.len() - skipped.len());
}
