//! Where this library's `tracing` events go: the stream or file that `UR_LOG_*` names, and the
//! user's callback.

use std::ffi::{CString, c_char, c_void};
use std::fmt::{self, Write as _};
use std::fs::File;
use std::io::Write as _;
use std::os::fd::AsFd;

use parking_lot::RwLock;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use ur_sys::*;

use super::log_settings::{Output, Settings};

/// The target of events that are written as they are, with no prefix: the diagnostic blocks.
pub(super) const VERBATIM: &str = "verbatim";

/// One destination for messages, as a `UR_LOG_<name>` variable sets it up.
pub struct Log {
    name: &'static str,
    level: LevelFilter,
    /// `None` is stderr. Nothing is buffered: a message is one write, and survives a crash.
    file: Option<File>,
}

impl Log {
    /// Follows `UR_LOG_<name>`. A mistake in it is reported, and the defaults apply: warnings and
    /// errors, to stderr.
    pub fn from_environment(name: &'static str) -> Self {
        let mut variable = format!("UR_LOG_{name}");
        if name == "NATIVE_CPU" && c_api::env::text("UR_LOG_HOST").is_some() {
            variable = "UR_LOG_HOST".to_owned();
        }
        let text = c_api::env::text(&variable).unwrap_or_default();
        Settings::parse(&text).and_then(|settings| Self::open(name, settings)).unwrap_or_else(
            |mistake| {
                let level = Settings::default().level;
                let log = Self { name, level, file: None };
                log.write(Level::WARN, format_args!("{variable} is ignored: {mistake}"));
                log
            },
        )
    }

    fn open(name: &'static str, settings: Settings) -> Result<Self, String> {
        let file = match settings.output {
            Output::Stdout => duplicate(std::io::stdout()),
            Output::Stderr => None,
            Output::File(_) if c_api::env::is_privileged() => None,
            Output::File(path) => {
                let file = File::options().create(true).append(true).open(&path);
                Some(file.map_err(|error| format!("cannot open {}: {error}", path.display()))?)
            }
        };
        Ok(Self { name, level: settings.level, file })
    }

    /// Whether messages of this level are written.
    pub fn is_enabled(&self, level: Level) -> bool {
        level <= self.level
    }

    /// Writes a line, with the log's name and the level before it, if the level is enabled.
    pub fn write(&self, level: Level, message: impl fmt::Display) {
        if self.is_enabled(level) {
            self.write_verbatim(&self.prefixed(level, message));
        }
    }

    /// Writes text and a newline, whatever the level.
    pub fn write_verbatim(&self, text: &str) {
        let line = format!("{text}\n");
        // A log that cannot be written has nowhere to say so.
        let _ = match self.file.as_ref() {
            Some(mut file) => file.write_all(line.as_bytes()),
            None => std::io::stderr().write_all(line.as_bytes()),
        };
    }

    fn prefixed(&self, level: Level, message: impl fmt::Display) -> String {
        let level = if level == Level::WARN { "WARNING" } else { level.as_str() };
        format!("<{}>[{level}]: {message}", self.name)
    }

    /// Makes this the destination of the library's `tracing` events.
    pub(super) fn install(self) {
        // Each dylib has a dispatcher of its own. In a test that links us, the test's may be first.
        let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(self));
    }

    fn most_detailed_level(&self) -> LevelFilter {
        self.level.max(CALLBACK.read().map_or(LevelFilter::OFF, |callback| callback.filter()))
    }
}

/// A file for a standard stream that bypasses Rust's buffer.
fn duplicate(stream: impl AsFd) -> Option<File> {
    stream.as_fd().try_clone_to_owned().ok().map(File::from)
}

impl<S: Subscriber> Layer<S> for Log {
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        *metadata.level() <= self.most_detailed_level()
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.most_detailed_level())
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let _ = match field.name() {
                "message" => write!(text, "{value:?}"),
                name => write!(text, " {name}={value:?}"),
            };
        });
        let level = *event.metadata().level();
        if event.metadata().target() != VERBATIM {
            text = self.prefixed(level, text);
        }
        // Copied out, so that the callback may call us.
        let callback = CALLBACK.read().filter(|callback| level <= callback.filter());
        // libsycl's callback prints warnings to stderr, where they would then stand twice.
        let is_taken = level == Level::WARN && callback.is_some() && self.file.is_none();
        if self.is_enabled(level) && !is_taken {
            self.write_verbatim(&text);
        }
        if let Some(callback) = callback {
            callback.call(level, text);
        }
    }
}

static CALLBACK: RwLock<Option<Callback>> = RwLock::new(None);

/// The function that the user gave to `urAdapterSetLoggerCallback`.
#[derive(Clone, Copy)]
pub struct Callback {
    function: unsafe extern "C" fn(ur_logger_level_t, *const c_char, *mut c_void),
    data: usize,
    level: ur_logger_level_t,
}

impl Callback {
    /// Sends messages of `level` and above to `function` too.
    ///
    /// # Safety
    /// `function` must accept `data`, on any thread, until another callback is set.
    pub unsafe fn set(
        function: unsafe extern "C" fn(ur_logger_level_t, *const c_char, *mut c_void),
        data: *mut c_void,
        level: ur_logger_level_t,
    ) {
        *CALLBACK.write() = Some(Self { function, data: data as usize, level });
        tracing::callsite::rebuild_interest_cache();
    }

    /// Changes the level of the callback, if there is one.
    pub fn set_level(level: ur_logger_level_t) {
        if let Some(callback) = CALLBACK.write().as_mut() {
            callback.level = level;
        }
        tracing::callsite::rebuild_interest_cache();
    }

    /// Removes the callback.
    pub fn clear() {
        *CALLBACK.write() = None;
        tracing::callsite::rebuild_interest_cache();
    }

    fn filter(self) -> LevelFilter {
        let level = LEVELS.iter().find(|(theirs, _)| *theirs == self.level);
        LevelFilter::from(level.map(|(_, ours)| *ours))
    }

    fn call(self, level: Level, text: String) {
        let level = LEVELS.iter().find(|(_, ours)| *ours == level).unwrap_or(&LEVELS[0]).0;
        let text = CString::new(text.replace('\0', "\\0")).unwrap_or_default();
        // SAFETY: `set`'s caller vouched for the function and its data.
        unsafe { (self.function)(level, text.as_ptr(), self.data as *mut c_void) };
    }
}

const LEVELS: [(ur_logger_level_t, Level); 4] = [
    (UR_LOGGER_LEVEL_DEBUG, Level::DEBUG),
    (UR_LOGGER_LEVEL_INFO, Level::INFO),
    (UR_LOGGER_LEVEL_WARN, Level::WARN),
    (UR_LOGGER_LEVEL_ERROR, Level::ERROR),
];
