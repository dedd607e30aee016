//! Reads a `UR_LOG_*` variable: `level:LEVEL;flush:LEVEL;output:stdout|stderr|file,PATH`.

use std::path::PathBuf;

use tracing::level_filters::LevelFilter;

#[derive(Debug, PartialEq)]
pub(super) struct Settings {
    pub level: LevelFilter,
    pub output: Output,
}

#[derive(Debug, PartialEq)]
pub(super) enum Output {
    Stdout,
    Stderr,
    File(PathBuf),
}

impl Default for Settings {
    fn default() -> Self {
        Self { level: LevelFilter::WARN, output: Output::Stderr }
    }
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut settings = Self::default();
        for entry in text.split(';').map(str::trim).filter(|entry| !entry.is_empty()) {
            let (key, value) =
                entry.split_once(':').ok_or(format!("{entry:?} is not key:value"))?;
            match &*key.trim().to_lowercase() {
                "level" => settings.level = level(value)?,
                "output" => settings.output = output(value)?,
                // Nothing is buffered, so every message is flushed already.
                "flush" => _ = level(value)?,
                // Upstream's switch for source locations, which a diagnostic always has.
                "fileline" => {}
                _ => return Err(format!("{key:?} is not level, flush or output")),
            }
        }
        Ok(settings)
    }
}

fn level(text: &str) -> Result<LevelFilter, String> {
    match &*text.trim().to_lowercase() {
        "debug" => Ok(LevelFilter::DEBUG),
        "info" => Ok(LevelFilter::INFO),
        "warning" | "warn" => Ok(LevelFilter::WARN),
        "error" => Ok(LevelFilter::ERROR),
        "quiet" => Ok(LevelFilter::OFF),
        _ => Err(format!("{text:?} is not debug, info, warning, error or quiet")),
    }
}

fn output(text: &str) -> Result<Output, String> {
    let (kind, path) = text.split_once(',').unwrap_or((text, ""));
    match (&*kind.trim().to_lowercase(), path.trim()) {
        ("stdout", "") => Ok(Output::Stdout),
        ("stderr", "") => Ok(Output::Stderr),
        ("file", path) if !path.is_empty() => Ok(Output::File(path.into())),
        _ => Err(format!("{text:?} is not stdout, stderr or file,PATH")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spaces_and_a_trailing_separator_change_nothing() {
        let clean = Settings::parse("level:debug;flush:error;output:file,/tmp/My Log:1").unwrap();
        let output = Output::File("/tmp/My Log:1".into());
        assert_eq!(clean, Settings { level: LevelFilter::DEBUG, output });
        let typed = " Level : DEBUG ; flush:Error; OUTPUT: File , /tmp/My Log:1 ;\r\n";
        assert_eq!(Settings::parse(typed).unwrap(), clean);
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, named) in [
            ("debug", "\"debug\" is not key:value"),
            ("level:loud", "\"loud\""),
            ("colour:red", "\"colour\""),
            ("output:file", "file,PATH"),
        ] {
            assert!(Settings::parse(text).unwrap_err().contains(named), "{text}");
        }
    }
}
