//! Whole plans under the checkers: the named ones, and those that once failed.

use std::fs;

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
fn plans_that_once_failed_pass() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/regressions")).unwrap();
    let paths = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    assert!(!paths.is_empty());
    let mut failures = Vec::new();
    for path in paths {
        let name = path.display();
        let plan = Plan::from_text(&fs::read_to_string(&path).unwrap());
        let plan = plan.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(!plan.found.is_empty(), "{name} does not say what it found");
        failures.extend(Outcome::of(&plan).violation.map(|it| format!("{name}: {it}")));
    }
    assert!(failures.is_empty(), "{failures:#?}");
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
