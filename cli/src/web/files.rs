//! The pages' files, which are part of the binary.

use axum::Router;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

#[derive(rust_embed::Embed)]
#[folder = "src/web/pages"]
struct Files;

/// Serves the page in the folder `page`, and what the two pages share, and nothing of the other.
pub(super) fn routes(page: &'static str) -> Router {
    Router::new().fallback(get(async move |uri: Uri| {
        let not_found = (StatusCode::NOT_FOUND, "padlink has no such page.");
        file_at(page, uri.path()).ok_or(not_found)
    }))
}

fn file_at(page: &str, path: &str) -> Option<Response> {
    let name = match path.strip_prefix('/')? {
        "" => &format!("{page}/index.html"),
        name => name,
    };
    let (folder, _) = name.split_once('/')?;
    if ![page, "shared"].contains(&folder) || name.contains("..") {
        return None;
    }
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        "webmanifest" => "application/manifest+json",
        _ => return None,
    };
    Some(([(header::CONTENT_TYPE, content_type)], Files::get(name)?.data).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_server_has_all_of_its_own_files_and_none_of_the_other_s() {
        for (page, other) in [("pad", "control"), ("control", "pad")] {
            assert!(file_at(page, "/").is_some());
            assert!(file_at(page, &format!("/{page}/../{other}/index.html")).is_none());
            for name in Files::iter() {
                let is_served = file_at(page, &format!("/{name}")).is_some();
                assert_eq!(is_served, !name.starts_with(other), "{name}");
            }
        }
    }
}
