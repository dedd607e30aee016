//! Colours. `anstream` drops them unless the output is a terminal.

use anstyle::{AnsiColor, Style};

pub const NAME: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
