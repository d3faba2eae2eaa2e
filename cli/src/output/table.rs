//! Rows of text in aligned columns.

use comfy_table::{Table, presets};

use crate::output::printable;

/// Aligned columns, or `if_empty` when there are no rows.
pub(crate) fn table(
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    if_empty: &str,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header);
    table.add_rows(rows.map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    if table.is_empty() { if_empty.to_owned() } else { table.trim_fmt() }
}
