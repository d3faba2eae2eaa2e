//! Edits a list of directories in the form of Windows' `Path`, and leaves the rest of it as it was.

pub(super) fn with(list: &str, directory: &str) -> String {
    if list.split(';').any(|entry| is_same(entry, directory)) {
        list.into()
    } else if list.is_empty() {
        directory.into()
    } else if list.ends_with(';') {
        format!("{list}{directory};")
    } else {
        format!("{list};{directory}")
    }
}

pub(super) fn without(list: &str, directory: &str) -> String {
    Vec::from_iter(list.split(';').filter(|entry| !is_same(entry, directory))).join(";")
}

fn is_same(entry: &str, directory: &str) -> bool {
    let plain = |path: &str| path.trim_matches('"').trim_end_matches('\\').to_lowercase();
    plain(entry) == plain(directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OURS: &str = r"C:\Programs\padlink";

    #[test]
    fn removing_undoes_adding_to_the_letter() {
        for list in ["", r"%USERPROFILE%\bin", r"C:\a;;C:\Programs\padlink2;"] {
            let added = with(list, OURS);
            assert!(added.split(';').any(|entry| entry == OURS), "{added}");
            assert_eq!(with(&added, OURS), added);
            assert_eq!(without(&added, OURS), list);
        }
    }

    #[test]
    fn another_spelling_is_the_same_directory() {
        let list = r#"C:\a;"c:\programs\PADLINK\""#;
        assert_eq!(with(list, OURS), list);
        assert_eq!(without(list, OURS), r"C:\a");
    }
}
