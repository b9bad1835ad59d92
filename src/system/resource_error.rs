//! Recognizes errors that mean that the host has run out of descriptors, memory or threads.

use std::error::Error;
use std::io;

#[cfg(unix)]
const ERROR_CODES: &[i32] = &[libc::EMFILE, libc::ENFILE, libc::ENOMEM, libc::ENOBUFS, libc::EAGAIN];
/// `ERROR_TOO_MANY_OPEN_FILES`, `ERROR_NOT_ENOUGH_MEMORY`, `WSAEMFILE` and `WSAENOBUFS`.
#[cfg(windows)]
const ERROR_CODES: &[i32] = &[4, 8, 10024, 10055];

/// Searches `error` and its sources by error number, since the messages differ between C libraries.
pub fn is_resource_error(error: &(dyn Error + 'static)) -> bool {
    let Some(io_error) = error.downcast_ref::<io::Error>() else {
        return error.source().is_some_and(is_resource_error);
    };
    // `io::Error::source` skips the error that it wraps.
    io_error.raw_os_error().is_some_and(|code| ERROR_CODES.contains(&code))
        || io_error.get_ref().is_some_and(|inner_error| is_resource_error(inner_error))
}

/// For operations that discard the error number, such as name resolution and reading a file's header.
pub fn find_descriptor_error() -> Option<io::Error> {
    io::pipe().err().filter(|error| is_resource_error(error))
}
