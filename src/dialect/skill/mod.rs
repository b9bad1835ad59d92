//! SKILL.md's dialect, which is also the constructor's: the payload is in variables, and the decision is the exit code.
//! JavaScript callbacks use its config shape with their own protocol.

mod callback;
mod config;
mod input;
mod protocol;
#[cfg(test)]
mod tests;

pub use config::Skill;
