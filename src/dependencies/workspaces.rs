//! The workspace packages of a monorepo. They are found by its manifests, so the result is equal before and after
//! the package manager links them into `node_modules`.

use std::path::Path;
use std::rc::Rc;

use super::discovery::Discovery;
use super::package_scripts::parse_manifest;
use super::workspace_package::WorkspacePackage;

/// Used if no manifest declares workspaces. It is Lerna's default.
const DEFAULT_PATTERN: &str = "packages/*";

impl Discovery<'_> {
    /// Returns the packages of the monorepo that contains `directory`.
    pub(super) fn list_workspaces(&mut self, directory: &Path) -> Rc<[WorkspacePackage]> {
        let directory = self.file_system.normalize_path(directory);
        let project_root = self.context.project_root;
        if !directory.starts_with(project_root) {
            return Rc::default();
        }
        for root in directory.ancestors().take_while(|ancestor| ancestor.starts_with(project_root)) {
            if !self.workspaces_by_root.contains_key(root) {
                let workspaces = self.read_workspaces(root);
                self.workspaces_by_root.insert(root.to_owned(), workspaces.into());
            }
            if !self.workspaces_by_root[root].is_empty() {
                return self.workspaces_by_root[root].clone();
            }
        }
        Rc::default()
    }

    fn read_workspaces(&mut self, root: &Path) -> Vec<WorkspacePackage> {
        let mut patterns = self.read_workspace_patterns(root);
        if patterns.is_empty() && root == self.context.project_root {
            patterns.push(DEFAULT_PATTERN.to_owned());
        }
        let mut directories = Vec::new();
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
            directories.extend(self.file_system.expand_glob(&root.join(pattern)));
            // In `expand_glob`, `**` matches one level.
            if pattern.ends_with("**") {
                directories.extend(self.file_system.expand_glob(&root.join(pattern).join("*")));
            }
        }
        let mut workspaces = Vec::new();
        for directory in directories {
            let manifest_path = directory.join("package.json");
            if self.is_project_path(&manifest_path)
                && let Some(text) = self.file_system.read_manifest(&manifest_path)
            {
                let directory = self.file_system.normalize_path(&directory);
                workspaces.push(WorkspacePackage { directory, manifest: parse_manifest(&text) });
            }
        }
        workspaces
    }

    fn read_workspace_patterns(&mut self, root: &Path) -> Vec<String> {
        let manifest = parse_manifest(&self.file_system.read_manifest(&root.join("package.json")).unwrap_or_default());
        let field = &manifest["workspaces"];
        let elements = field.as_array().or(field["packages"].as_array()).into_iter().flatten();
        let mut patterns: Vec<String> = elements.filter_map(|element| element.as_str()).map(String::from).collect();
        let pnpm_text = self.file_system.read_manifest(&root.join("pnpm-workspace.yaml")).unwrap_or_default();
        let lines = pnpm_text.lines().skip_while(|line| !line.starts_with("packages:")).skip(1);
        for line in lines.take_while(|line| !line.starts_with(char::is_alphabetic)) {
            if let Some(element) = line.trim_start().strip_prefix("- ") {
                let pattern = element.split(" #").next().unwrap_or_default();
                patterns.push(pattern.trim_matches([' ', '"', '\'']).to_owned());
            }
        }
        patterns
    }
}
