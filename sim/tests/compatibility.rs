//! The compatibility matrix holds, and its page is current.

use padlink_sim::Matrix;

#[test]
fn the_matrix_holds_and_its_page_is_current() {
    let matrix = Matrix::measure();
    assert!(matrix.is_ok(), "something that must work does not:\n{matrix}");
    assert!(
        matrix.to_string() == include_str!("../../docs/compatibility.md"),
        "the page is stale. Run: cargo run -p padlink-sim -- matrix > docs/compatibility.md"
    );
}
