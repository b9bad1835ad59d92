//! The only code that imports napi. The build generates lib/binding.d.ts from it.
//!
//! Structured values cross as JSON, which is faster than creating objects here and puts them in the caller's realm.

#![cfg_attr(test, allow(dead_code, reason = "test builds omit the generated code that calls the exports"))]
#![allow(clippy::needless_pass_by_value, reason = "napi passes arguments by value")]

mod enums;
mod environment;
mod functions;
mod host;
mod messages;
mod runner;
mod threads;
