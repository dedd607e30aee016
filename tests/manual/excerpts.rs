//! The Rust in a page of the manual is an excerpt of code that is built and tested.

/// Lines without their indentation, or the marks of a doc comment, and each between two newlines.
fn bare(code: &str) -> String {
    let lines = code.lines().map(|line| line.trim_start_matches("//!").trim());
    lines.fold("\n".into(), |text, line| text + line + "\n")
}

fn assert_excerpts(page: &str, source: &str) {
    let blocks = page.split("```rust\n").skip(1);
    let excerpts: Vec<_> = blocks.map(|block| block.split_once("```").unwrap().0).collect();
    assert!(!excerpts.is_empty());
    for excerpt in excerpts {
        assert!(bare(source).contains(&bare(excerpt)), "the source no longer has:\n{excerpt}");
    }
}

#[test]
fn writing_an_adapter_shows_the_example_adapter() {
    let source = include_str!("../../adapters/example/src/lib.rs");
    assert_excerpts(include_str!("../../docs/writing-an-adapter.md"), source);
}

#[test]
fn from_rust_shows_the_doctest() {
    assert_excerpts(include_str!("../../docs/rust.md"), include_str!("../../urus/src/lib.rs"));
}
