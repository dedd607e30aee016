//! `docs/environment.md` lists exactly the variables that the code reads.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The vendors' and the spec's constants, which look like variables.
const CONSTANTS: [&str; 6] = ["_ERROR", "_SUCCESS", "_RESULT", "_LAYER_", "_INFO_", "_BACKEND_"];

/// What `anstream` reads for us.
const READ_BY_LIBRARIES: [&str; 2] = ["CLICOLOR_FORCE", "NO_COLOR"];

/// The words between `quote`s that look like variables. `{name}` in a template stands for `NAME`.
fn variables(text: &str, quote: char) -> impl Iterator<Item = String> {
    let words = text.split(quote).map(|word| word.replace("{name}", "NAME"));
    words.filter(|word| {
        let is_shouted = word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        let has_parts =
            word.split_once('_').is_some_and(|(first, rest)| first.len() > 1 && !rest.is_empty());
        let is_name = ["LEVEL_ZERO", "NATIVE_CPU"].contains(&&**word);
        is_shouted
            && (has_parts || word == "HOME")
            && !is_name
            && !CONSTANTS.iter().any(|part| word.contains(part))
    })
}

/// Gathers them from each file of a `src` folder that reads the environment.
fn gather(path: &Path, is_source: bool, found: &mut BTreeSet<String>) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.is_dir() && name != "target" && !name.starts_with('.') {
        for entry in fs::read_dir(path).unwrap() {
            gather(&entry.unwrap().path(), is_source || name == "src", found);
        }
    } else if is_source && name.ends_with(".rs") {
        let text = fs::read_to_string(path).unwrap();
        // `env!` reads the build's environment, not the user's.
        let lines = text.lines().filter(|line| {
            (text.contains("env::") || line.contains("VISIBLE")) && !line.contains("env!")
        });
        found.extend(lines.flat_map(|line| variables(line, '"')));
    }
}

#[test]
fn the_page_lists_what_the_code_reads() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut read = BTreeSet::from(READ_BY_LIBRARIES.map(String::from));
    gather(&root, false, &mut read);
    let page = fs::read_to_string(root.join("docs/environment.md")).unwrap();
    let listed: BTreeSet<_> = variables(&page, '`').collect();
    assert_eq!(Vec::from_iter(read.difference(&listed)), [""; 0], "these are not listed");
    assert_eq!(Vec::from_iter(listed.difference(&read)), [""; 0], "nothing reads these");
}
