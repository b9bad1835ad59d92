//! Identifies the runner that a job, a slot or a warm process belongs to.

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct RunnerId {
    /// Identifies the JavaScript thread that created the runner.
    pub host_id: u64,
    /// Unique in the process.
    pub number: u64,
}
