//! The log on stderr, and files for compiler logs that are too long for it.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;

use log::{Level, LevelFilter, Log, Metadata, Record};
use parking_lot::Mutex;

use crate::settings;

/// Bounds the memory spent on recognising repeats.
const REMEMBERED_MESSAGES: usize = 4096;
/// A longer compiler log is cut on stderr and kept whole in a file.
const LONGEST_INLINE_LOG: usize = 4096;

/// Prints each distinct warning or error once, since Java repeats a failing call in loops.
struct Stderr {
    printed: Mutex<BTreeSet<u64>>,
}

impl Stderr {
    fn is_new(&self, message: &str) -> bool {
        let mut hasher = DefaultHasher::new();
        message.hash(&mut hasher);
        let mut printed = self.printed.lock();
        if printed.len() == REMEMBERED_MESSAGES {
            printed.clear();
        }
        printed.insert(hasher.finish())
    }
}

impl Log for Stderr {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        // The jni crate reports routine events that mean nothing to our users.
        !metadata.target().starts_with("jni")
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let level = record.level().as_str().to_lowercase();
        let line = format!("[tornado-native] {level}: {}\n", record.args());
        if record.level() > Level::Warn || self.is_new(&line) {
            // With stderr closed there is nowhere left to complain.
            let _ = io::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}

pub(crate) fn start(level: LevelFilter) {
    static LOGGER: Stderr = Stderr { printed: Mutex::new(BTreeSet::new()) };
    if log::set_logger(&LOGGER).is_ok() {
        log::set_max_level(level);
    }
}

/// Logs a failed compilation. No part of `compiler_log` is lost, however long it is.
pub fn compiler_failure(summary: &str, compiler_log: &str) {
    let compiler_log = compiler_log.trim_end();
    if compiler_log.len() <= LONGEST_INLINE_LOG {
        return log::error!("{summary}\n{compiler_log}");
    }
    match keep(compiler_log) {
        Ok(path) => {
            let cut = (0..=LONGEST_INLINE_LOG).rfind(|&at| compiler_log.is_char_boundary(at));
            let start = &compiler_log[..cut.unwrap_or(0)];
            log::error!("{summary}\n{start}\n... the whole log is in {}", path.display());
        }
        Err(reason) => {
            log::warn!("cannot keep a log in {}: {reason}", settings::get().log_dir.display());
            log::error!("{summary}\n{compiler_log}");
        }
    }
}

fn keep(text: &str) -> io::Result<PathBuf> {
    let folder = &settings::get().log_dir;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix("tornado-native-build-")
        .suffix(".log")
        .tempfile_in(folder)?;
    writeln!(file, "{text}")?;
    Ok(file.keep()?.1)
}
