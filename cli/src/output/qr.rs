//! QR codes, for a terminal and for a page.

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;

/// Colours that no theme redefines. Many scanners cannot read a light code on a dark background.
const BLACK_ON_WHITE: &str = "\x1b[38;5;16;48;5;231m";
const RESET: &str = "\x1b[0m";

pub(super) fn for_terminal(text: &str, coloured: bool) -> Option<String> {
    let code = QrCode::new(text).ok()?;
    let mut renderer = code.render::<Dense1x2>();
    if !coloured {
        // Most terminals are dark, so the printed blocks must be the light modules.
        return Some(
            renderer.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build() + "\n",
        );
    }
    Some(renderer.build().lines().map(|row| format!("{BLACK_ON_WHITE}{row}{RESET}\n")).collect())
}

/// The rows of modules, with `1` for a dark one and no border.
pub(super) fn rows(text: &str) -> Option<Vec<String>> {
    let code = QrCode::new(text).ok()?;
    let modules = code.render().dark_color('1').light_color('0').quiet_zone(false).build();
    Some(modules.lines().map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_qr_code_s_border_is_light_with_or_without_colours() {
        let [coloured, plain] =
            [true, false].map(|coloured| for_terminal("04000", coloured).unwrap());
        assert!(coloured.starts_with(&format!("{BLACK_ON_WHITE}    ")));
        assert!(plain.starts_with("████") && !plain.contains('\x1b'));
    }

    #[test]
    fn the_rows_are_a_square_that_starts_with_a_finder_pattern() {
        let rows = rows("http://192.0.2.1:27580/#0123456789abcdef").unwrap();
        assert!(rows.iter().all(|row| row.len() == rows.len()));
        assert_eq!([&rows[0][..8], &rows[1][..8]], ["11111110", "10000010"]);
    }
}
