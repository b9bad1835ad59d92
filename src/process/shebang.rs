//! Reads the first line of a script.

use std::io::{self, Read};
use std::path::Path;

const MAX_HEADER_BYTES: usize = 256;

/// A script's `#!` line.
pub struct Shebang {
    interpreter: String,
    argument: String,
}

impl Shebang {
    pub fn read(path: &Path) -> Option<Shebang> {
        Shebang::parse(&read_file_header(path).ok()?)
    }

    pub(super) fn parse(header: &[u8]) -> Option<Shebang> {
        let header = String::from_utf8_lossy(header);
        let (line, _) = header.trim_start_matches('\u{feff}').strip_prefix("#!")?.split_once('\n')?;
        let line = line.trim();
        let (interpreter, argument) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        Some(Shebang { interpreter: interpreter.into(), argument: argument.trim().into() })
    }

    /// Returns the words that precede the script path. `env` is omitted if it only searches the PATH.
    pub fn into_argv(self) -> Vec<String> {
        if let Some(command) = self.get_env_command() {
            return command.split_whitespace().map(String::from).collect();
        }
        let program = match self.interpreter.rsplit_once('/') {
            // Windows has no /bin, but may have the program on its PATH.
            Some((_, file_name)) if cfg!(windows) => file_name.to_owned(),
            _ => self.interpreter,
        };
        if self.argument.is_empty() { vec![program] } else { vec![program, self.argument] }
    }

    /// Returns the command that `env` runs, if it has no option, assignment or quoting.
    fn get_env_command(&self) -> Option<&str> {
        let is_plain =
            self.argument.chars().all(|character| character.is_ascii_alphanumeric() || " -_.".contains(character));
        if !self.interpreter.ends_with("/env") || !is_plain {
            return None;
        }
        let command = match self.argument.strip_prefix("-S ") {
            Some(command) => command,
            None if self.argument.contains(' ') => return None,
            None => &self.argument,
        };
        command.starts_with(char::is_alphabetic).then_some(command)
    }
}

/// Always false on Windows, where CRLF is a valid line ending.
pub fn has_crlf_line_ending(path: &Path) -> bool {
    let header = read_file_header(path).unwrap_or_default();
    let first_line = header.split(|byte| *byte == b'\n').next().unwrap_or_default();
    cfg!(unix) && !header.contains(&0) && first_line.ends_with(b"\r")
}

/// `exec` rejects such a file, after which a shell runs it itself.
pub(super) fn is_script_without_shebang(header: &[u8]) -> bool {
    !header.is_empty() && !header.contains(&0) && Shebang::parse(header).is_none() && !header.starts_with(b"#!")
}

pub(super) fn read_file_header(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would block until it has a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut header = Vec::with_capacity(MAX_HEADER_BYTES);
    std::fs::File::open(path)?.take(MAX_HEADER_BYTES as u64).read_to_end(&mut header)?;
    Ok(header)
}
