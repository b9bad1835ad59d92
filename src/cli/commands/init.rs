//! `init`: writes and trusts a starter config.

use std::io;
use std::path::Path;

use super::trust::trust_single_file;
use crate::cli::context::CliContext;
use crate::cli::error::{CliError, CommandResult, ExitCode};

const CONFIG_PATH: &str = ".hooks.json";
const STARTER_FILES: [(&str, &str); 2] =
    [(".hooks/guard.mjs", include_str!("../starter/guard.mjs")), (CONFIG_PATH, include_str!("../starter/hooks.json"))];

const NEXT_STEPS: &str = r#"
Try it:
  npx hook-runner pre bash '{"command":"rm -rf build"}'
  npx hook-runner test guard"#;

pub fn write_starter_files(context: &mut CliContext) -> CommandResult {
    let paths = STARTER_FILES.map(|(path, _)| path);
    if let Some(path) = paths.iter().find(|path| context.cwd.join(path).symlink_metadata().is_ok()) {
        return Err(CliError::FileExists(path));
    }
    for (path, text) in STARTER_FILES {
        write_file(&context.cwd.join(path), text).map_err(|source| CliError::Write { path, source })?;
    }
    trust_single_file(context, CONFIG_PATH)?;
    context.write_report(&serde_json::json!({ "written": paths }), |terminal| {
        terminal.write_line(format!("Wrote and trusted {}.\n{NEXT_STEPS}", paths.join(" and ")));
    });
    Ok(ExitCode::Success)
}

fn write_file(path: &Path, text: &str) -> io::Result<()> {
    if let Some(directory) = path.parent() {
        std::fs::create_dir_all(directory)?;
    }
    std::fs::write(path, text)
}
