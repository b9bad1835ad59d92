//! Why a command's interpreter is not started ahead of the call.

#[cfg_attr(windows, expect(dead_code, reason = "Windows has only one reason"))]
#[derive(Clone, PartialEq, Debug, thiserror::Error)]
pub enum ColdReason {
    #[error("this platform has no warm processes for it")]
    UnsupportedPlatform,
    #[error("`{0}` is not Node, Python, dash or bash")]
    UnsupportedProgram(String),
    #[error("`{0}` has an option that the runner does not know, or no script")]
    UnsupportedArguments(String),
    #[error("`{0}` may run code before the call, or change how the process ends")]
    StartupSetting(String),
    #[error("`{0}` is a wrapper, which may select another interpreter at each start")]
    Wrapper(String),
    #[error("its script or options depend on the call")]
    VaryingCommand,
    #[error("the script has `{0}`, and would see the frames of the bootstrap script")]
    StackAccess(&'static str),
    #[error("its shell uses {0}")]
    ShellText(&'static str),
    #[error("a shell starts `{0}`, in a script or in a command that is not a simple list")]
    InterpreterInShell(String),
    #[error("with `{0}`, uv reads files that the runner cannot watch")]
    UvSetting(String),
}
