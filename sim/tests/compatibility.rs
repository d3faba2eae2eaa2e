//! The generated tables hold, and their pages are current.

use padlink_sim::{Matrix, NatTable};

#[test]
fn the_matrix_holds_and_its_page_is_current() {
    let matrix = Matrix::measure();
    assert!(matrix.is_ok(), "something that must work does not:\n{matrix}");
    assert!(
        matrix.to_string() == include_str!("../../docs/compatibility.md"),
        "the page is stale. Run: cargo run -p padlink-sim -- matrix > docs/compatibility.md"
    );
}

#[test]
fn the_nat_table_meets_its_targets_and_its_page_is_current() {
    let table = NatTable::measure();
    assert!(table.is_ok(), "a target is missed:\n{table}");
    assert!(
        table.to_string() == include_str!("../../docs/nat.md"),
        "the page is stale. Run: cargo run -p padlink-sim -- nat > docs/nat.md"
    );
}

#[test]
fn the_reference_for_darpc_s_json_is_current() {
    assert!(
        padlink_drpc::model::json_reference() == include_str!("../../docs/drpc-json.md"),
        "the page is stale. Run: cargo run -p padlink-sim -- drpc-json > docs/drpc-json.md"
    );
}
