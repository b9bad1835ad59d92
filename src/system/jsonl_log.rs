//! A log that keeps recent records in memory and optionally appends them to a JSON Lines file.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::log_files::LogFile;
use super::rotating_file::get_rotated_path;

const FORMAT_VERSION: u32 = 1;
const MAX_RECORDS_IN_MEMORY: usize = 1000;

#[derive(Debug, thiserror::Error)]
#[error("Cannot write {}: {source}", path.display())]
pub struct LogWriteError {
    path: PathBuf,
    source: io::Error,
}

/// One line of the file. All projects share the file, so each line names its own.
#[derive(Serialize, Deserialize)]
pub struct LogLine<Project, Record> {
    #[serde(rename = "v")]
    version: u32,
    pub project: Project,
    #[serde(flatten)]
    pub record: Record,
}

pub struct JsonlLog<Record> {
    project: String,
    state: Mutex<LogState<Record>>,
}

struct LogState<Record> {
    recent_records: VecDeque<Record>,
    file: Option<LogFile>,
    has_last_write_failed: bool,
}

impl<Record: Serialize + Clone> JsonlLog<Record> {
    /// Without a `file`, records are kept only in memory.
    pub fn new(file: Option<LogFile>, project: &Path) -> Self {
        let state = LogState { recent_records: VecDeque::new(), file, has_last_write_failed: false };
        JsonlLog { project: project.to_string_lossy().into_owned(), state: Mutex::new(state) }
    }

    /// Of consecutive write errors, only the first is returned. The record is kept in memory in any case.
    pub fn push_record(&self, record: Record) -> Result<(), LogWriteError> {
        let state = &mut *self.state.lock();
        let result = match &state.file {
            Some(file) => self.write_record(file, &record),
            None => Ok(()),
        };
        if state.recent_records.len() == MAX_RECORDS_IN_MEMORY {
            state.recent_records.pop_front();
        }
        state.recent_records.push_back(record);
        let had_failed = std::mem::replace(&mut state.has_last_write_failed, result.is_err());
        if had_failed { Ok(()) } else { result }
    }

    /// Returns the records in memory, oldest first.
    pub fn list_recent_records(&self) -> Vec<Record> {
        self.state.lock().recent_records.iter().cloned().collect()
    }

    fn write_record(&self, file: &LogFile, record: &Record) -> Result<(), LogWriteError> {
        let mut line =
            crate::json::serialize_value(&LogLine { version: FORMAT_VERSION, project: &self.project, record });
        line.push('\n');
        file.append_line(line.as_bytes()).map_err(|source| LogWriteError { path: file.path.clone(), source })
    }
}

/// Returns the valid lines of the log at `path` and of its rotated predecessor, oldest first.
pub fn read_log_lines<Record: DeserializeOwned>(path: &Path) -> Vec<LogLine<String, Record>> {
    let mut lines = Vec::new();
    for path in [&get_rotated_path(path), path] {
        let bytes = std::fs::read(path).unwrap_or_default();
        lines.extend(bytes.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice));
    }
    lines
}
