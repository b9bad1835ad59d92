//! Pure string processing.

pub mod case;
pub mod format;
pub mod secrets;
pub mod suggest;
