use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use tempfile::TempDir;

use super::{CodeDependencies, DependencyContext, find_code_dependencies};
use crate::limits::MIB;
use crate::shell::{Command, CommandKind};
use crate::test_support::{create_proptest_config, generate_token_sequence};

#[rustfmt::skip]
const SOURCE_TOKENS: &[&str] = &[
    " ", "\n", "import ", "from ", "require", "use lib ", "qw", "(", ")", "'", "\"", "\"\"\"", "`", "${", "}", "/",
    "/*", "\\", ".", ",", "=", ":", "a", "'./a'", "é", "\u{feff}", "#", "sys.path.append(", "dirname(", "__file__",
    "$(", "\t", "child_process", "subprocess", "exec(", "run(", "[", "]", "{", "+", "f", "createRequire(", "environ",
    "if TYPE_CHECKING:", "use parent ", "define ",
];

/// A project in `<temporary directory>/My Project`, whose path is the variable `P`.
struct Project {
    directory: TempDir,
    root: PathBuf,
}

impl Project {
    fn create(files: &[(&str, &str)]) -> Project {
        let directory = tempfile::tempdir().unwrap();
        let project = Project { root: directory.path().canonicalize().unwrap().join("My Project"), directory };
        fs::create_dir_all(project.root.join(".git")).unwrap();
        for (name, text) in files {
            project.write_file(name, text);
        }
        project
    }

    fn write_file(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn analyze_kind(&self, kind: CommandKind) -> CodeDependencies {
        let get_variable = |name: &str| (name == "P").then(|| self.root.display().to_string());
        let context = DependencyContext { cwd: &self.root, project_root: &self.root, get_variable: &get_variable };
        find_code_dependencies(&Command::new(kind), &context)
    }

    fn analyze_text(&self, text: &str) -> CodeDependencies {
        self.analyze_kind(CommandKind::Shell(text.into()))
    }

    fn format_paths<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
        let names = paths.into_iter().map(|path| path.strip_prefix(&self.root).unwrap().to_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    }

    /// Asserts that each of `texts` has the existing files in `expected`.
    #[track_caller]
    fn assert_files(&self, texts: &[&str], expected: &str) {
        for text in texts {
            let result = self.analyze_text(text);
            assert_eq!(self.format_paths(result.files.iter().filter(|path| path.exists())), expected, "{text}");
            assert!(!result.is_incomplete, "{text}");
        }
    }
}

fn create_launcher_project() -> Project {
    let names = "g.sh g.js h/g.js a.mjs g.ts g.py g.pl g.rb g.php g.lua g.ps1 g.awk g.jq g.sed g.go src/a.js a.py .env \
        hooks.log node_modules/.bin/prettier env3/pyvenv.cfg env3/bin/activate env3/bin/python \
        pkg/__init__.py pkg/mod.py";
    let project = Project::create(&names.split(' ').map(|name| (name, "")).collect::<Vec<_>>());
    project.write_file("package.json", r#"{"main":"g.js"}"#);
    project.write_file("g", "#!/usr/bin/env -S node --no-warnings\nrequire('./g.js')");
    project
}

#[test]
fn finds_the_script_of_every_launcher() {
    let project = create_launcher_project();
    #[rustfmt::skip]
    let cases: &[(&[&str], &str)] = &[
        (&["bash -euo pipefail g.sh", ". ./g.sh", "source g.sh", "./g.sh", "sh < g.sh", "cat g.sh | sh", "$P/g.sh",
           "timeout 5 sh g.sh", "eval \"$(cat g.sh)\"", "bash <(cat g.sh)", "/bin/bash +e -- g.sh >> hooks.log",
           "for f in *.sh; do . \"$f\"; done", "PATH=.:$PATH g.sh",
           "\"$(git rev-parse --show-toplevel)/g.sh\""], "g.sh"),
        (&["env A=1 node g.js", "sh -c \"node g.js $X\"", "node .", "node g.js src/a.js", "node < g.js",
           "node $FLAGS g.js",
           "node -e \"require('./g.js')\"", "node -p \"require('./g.js')\"", "node --env-file .env g.js",
           "node - <<E\nimport './g.js'\nE", "\"$NODE\" g.js", "$(command -v node) g.js"], "g.js g.ts"),
        (&["./g"], "g g.js g.ts"),
        (&["cd h && node g.js", "D=h; node $D/g.js", "node h/g", "env -C h node g.js"], "h/g.js"),
        (&["node --import ./a.mjs h/g", "NODE_OPTIONS='-r ./a.mjs' node h/g"], "a.mjs h/g.js"),
        (&["deno run -A g.ts", "bun g.ts", "bun run g.ts", "tsx g.ts", "npx -y tsx@4 g.ts", "pnpm exec tsx g.ts",
           "yarn tsx g.ts", "node_modules/.bin/tsx g.ts"], "g.ts"),
        (&["python3.13 -uB g.py a.py", "uv run g.py", "uv run --with x python g.py", "poetry run python g.py",
           "env3/bin/python g.py", "python -c 'import json, g'", "python -m g"], "g.py"),
        (&["python -m pkg.mod", "uv run -m pkg.mod"], "pkg/__init__.py pkg/mod.py"),
        (&["perl -w g.pl"], "g.pl"),
        (&["ruby -w g.rb", "bundle exec ruby g.rb"], "g.rb"),
        (&["php -d a=b -f g.php"], "g.php"),
        (&["lua g.lua"], "g.lua"),
        (&["pwsh -NoProfile -ExecutionPolicy Bypass -File g.ps1", "pwsh -Command '& .\\g.ps1'"], "g.ps1"),
        (&["awk -F: -f g.awk hooks.log"], "g.awk"),
        (&["jq -r --arg a b -f g.jq hooks.log", "jq -rf g.jq"], "g.jq"),
        (&["sed -nf g.sed hooks.log"], "g.sed"),
        (&["go run g.go", "go run ."], "g.go"),
        (&["prettier --write src/a.js", "npx prettier src/a.js", "node_modules/.bin/prettier src/a.js", "cat g.sh",
           "python -m black a.py", "node --check g.js", "node --test g.js", "bash -n g.sh", "ruby -c g.rb",
           "php -l g.php",
           ". ./.env", ". env3/bin/activate", "deno fmt g.ts", "bun test g.ts", "uv run ruff check a.py", "jq . g.jq",
           "node \"$X\" src/a.js", "echo node g.js", "perl -pi -e 's/a/b/' g.pl"], ""),
    ];
    for (texts, expected) in cases {
        project.assert_files(texts, expected);
    }
}

#[test]
fn finds_an_interpreter_among_the_arguments_of_an_unknown_program() {
    let project = create_launcher_project();
    #[rustfmt::skip]
    let cases: &[(&[&str], &str)] = &[
        (&["taskset -c 0 node h/g.js", "prlimit --nofile=512 /usr/bin/node h/g.js", "mise exec node -- node h/g.js",
           "direnv exec . node h/g.js", "node_modules/.bin/dotenv -- node h/g.js", "npx @a/dotenv run -- node h/g.js",
           "node --allow-fs-read . --permission h/g.js", "node --future-option 5 h/g.js",
           "node --no-warnings h/g src/a.js"], "h/g.js"),
        (&["chrt -o 0 sh g.sh", "find . -exec sh g.sh {} \\;", "find . -exec ./g.sh {} +", "mise exec -- ./g.sh",
           "cd \"$(jq -r .cwd)\" && ./g.sh", "cd \"$X/h\" && . ../g.sh", "BASH_ENV=g.sh bash -c true"], "g.sh"),
        (&["run-parts --report pkg"], "pkg/__init__.py pkg/mod.py"),
        (&["grep node g.js", "shellcheck -s bash g.sh", "npx prettier node g.js", "lint --env node g.js",
           "lint ./g.sh", "lint src/node g.js", "command -v node g.js", "run-parts --test pkg"], ""),
    ];
    for (texts, expected) in cases {
        project.assert_files(texts, expected);
    }
}

#[test]
fn excludes_data_and_dependencies_only() {
    let names = "scripts/venv/check.sh check.env .yarn/releases/yarn.cjs venv/pyvenv.cfg venv/bin/activate";
    let project = Project::create(&names.split(' ').map(|name| (name, "")).collect::<Vec<_>>());
    project.assert_files(&["sh scripts/venv/check.sh"], "scripts/venv/check.sh");
    project.assert_files(&["sh check.env", "./check.env"], "check.env");
    project.assert_files(&[". ./check.env", ". venv/bin/activate", "node .yarn/releases/yarn.cjs"], "");
}

#[test]
fn follows_the_scripts_that_source_text_runs() {
    let project = Project::create(&[("h/c.sh", ""), ("h/c.cjs", ""), ("h/c.py", ""), ("h/A/B.pm", "")]);
    #[rustfmt::skip]
    let cases: &[(&str, &[&str], &str)] = &[
        ("node", &["require('child_process').execSync('sh ./c.sh', { stdio: 'inherit' })",
                   "import { exec } from 'node:child_process'; exec(`sh \"${__dirname}/c.sh\" ${file}`, () => {})",
                   "child_process.execFileSync(path.join(__dirname, 'c.sh'), [file])",
                   "child_process.spawn('sh', ['h/c.sh'], { cwd: '..' })",
                   "const root = process.env.P || process.cwd(); child_process.spawn(root + '/h/c.sh')"], "h/c.sh "),
        ("node", &["child_process.spawnSync(process.execPath, [__dirname + '/c.cjs'])",
                   "createRequire(import.meta.url)('./c.cjs')", "import type from './c.cjs'",
                   "const load = module.createRequire(import.meta.url); load('./c.cjs')",
                   "import { type A } from './c.cjs'"], "h/c.cjs "),
        ("node", &["database.exec('sh c.sh')", "child_process.spawn('prettier', ['c.cjs'])",
                   "import type { A } from './c.cjs'; export type * from './c.cjs'"], ""),
        ("python", &["subprocess.run(\n  ['sh', 'c.sh'],\n  check=True,\n)", "os.system('sh c.sh')",
                     "D = Path(__file__).parent\nsubprocess.call(f'sh \"{D}/c.sh\"', shell=True)"], "h/c.sh "),
        ("python", &["runpy.run_path('c.py')", "exec(open('c.py').read())", "exec(Path('c.py').read_text())",
                     "util.spec_from_file_location('c', 'c.py')", "subprocess.run([sys.executable, 'c.py'])",
                     "D = os.environ.get('UNSET', os.getcwd())\nrunpy.run_path(os.path.join(D, 'c.py'))",
                     "if TYPE_CHECKING:\n  import a\nelse:\n  import c"], "h/c.py "),
        ("python", &["if TYPE_CHECKING:\n\n  from c import (\n    A,\n  )", "if typing.TYPE_CHECKING: import c",
                     "open('c.py').read()"], ""),
        ("perl -I.", &["use parent 'A::B';", "use base qw(C A::B);"], "h/A/B.pm "),
        ("perl -I.", &["use parent -norequire, 'A::B';"], ""),
    ];
    for (program, sources, expected) in cases {
        for source in *sources {
            project.write_file("h/g", source);
            let result = project.analyze_text(&format!("cd h && {program} g"));
            let existing_files = project.format_paths(result.files.iter().filter(|path| path.exists()));
            assert_eq!(existing_files, format!("{expected}h/g"), "{source}");
        }
    }
}

#[test]
fn follows_workspace_packages_with_and_without_their_links() {
    let manifest = r#"{"name":"app","exports":"./a.mjs","workspaces":["tools/*"],"scripts":{"g":"guard"}}"#;
    let project = Project::create(&[
        ("package.json", manifest),
        ("a.mjs", ""),
        (
            "tools/h/package.json",
            r#"{"name":"@acme/hooks","main":"g.js","bin":{"guard":"g.js"},"scripts":{"h":"node ."}}"#,
        ),
        ("tools/h/g.js", ""),
    ]);
    #[rustfmt::skip]
    let texts = [
        "npm run h -w @acme/hooks", "npm run h -w tools/h", "npm run h --workspaces", "pnpm --filter '@acme/*' h",
        "pnpm -r run h", "yarn workspace @acme/hooks run h", "npx guard", "npm run g", "yarn guard",
        "node -e \"require('@acme/hooks')\"",
    ];
    project.assert_files(&texts, "tools/h/g.js");
    project.assert_files(&["node -e \"import('app')\""], "a.mjs");

    project.write_file("node_modules/.bin/prettier", "");
    project.write_file("node_modules/@acme/other/index.js", "");
    symlink("../../tools/h/g.js", project.root.join("node_modules/.bin/guard")).unwrap();
    symlink("../../tools/h", project.root.join("node_modules/@acme/hooks")).unwrap();
    project.assert_files(&texts, "tools/h/g.js");
    project.assert_files(&["npx prettier tools/h/g.js"], "");
}

#[test]
fn digests_only_the_makefile_text_that_can_affect_the_goal() {
    let project = Project::create(&[]);
    let compute_digests = |command: &str, text: &str| {
        project.write_file("Makefile", text);
        project.analyze_text(command).excerpt_digests
    };
    let text = "X = 1\n.PHONY: lint\nlint: setup\n\techo $(X)\nsetup:\n\ttrue\nbuild: $(SOURCES)\n\techo a\n";
    for (old, new, is_equal) in [
        ("echo a", "echo b", true),
        ("build:", "# comment\n.PHONY: docs\ndocs:\n\techo\n\nbuild:", true),
        ("X = 1", "X = 2", false),
        ("true", "false", false),
        (".PHONY: lint", "", false),
        ("X = 1", "X = 1\nSHELL = ./shell", false),
        ("$(SOURCES)", "$(shell true)", false),
        ("build:", "lint: build\nbuild:", false),
        ("build:", "Makefile:\n\techo\nbuild:", false),
    ] {
        for command in ["make lint", "make"] {
            let digests = compute_digests(command, &text.replace(old, new));
            assert_eq!(digests == compute_digests(command, text), is_equal, "{command}: {new}");
        }
    }
    assert_ne!(compute_digests("make build", text), compute_digests("make build", &text.replace("true", "false")));
}

#[test]
fn supports_every_command_kind() {
    let project = create_launcher_project();
    let create_script =
        |name: &str| CommandKind::Script { path: project.root.join(name), default_interpreter: "sh", args: vec![] };
    for (kind, expected) in [
        (CommandKind::Exec(["env", "node", "${P}/h/g.js", "src/a.js"].map(String::from).into()), "h/g.js"),
        (create_script("g"), "g g.js g.ts"),
        (create_script("g.sh"), "g.sh"),
        (CommandKind::PowerShell(r#"& "$env:P\g.ps1""#.into()), "g.ps1"),
    ] {
        assert_eq!(project.format_paths(&project.analyze_kind(kind).files), expected);
    }
}

#[test]
fn follows_javascript_imports() {
    let source = "import a from './a.js'; export * from './b'; const r = /['`]/; require('./c');\n\
        `${await import(`./d.mjs`)}`; require(path.join(__dirname, '..', 'e.cjs')); import '#f'; import 'local';\n\
        // import './x.js'\n\"require('./x.js')\"; require('../package.json'); import 'library';";
    let project = Project::create(&[
        ("h/g.js", source),
        ("h/a.ts", "import './g.js'"),
        ("package.json", r##"{"imports":{"#f":{"node":"./f.js"}}}"##),
        ("local/package.json", r#"{"exports":"./main.js"}"#),
    ]);
    for name in "h/b.js h/c/index.js h/d.mjs e.cjs f.js h/x.js local/main.js node_modules/library/index.js".split(' ') {
        project.write_file(name, "");
    }
    symlink("../local", project.root.join("node_modules/local")).unwrap();
    project.assert_files(&["node h/g.js"], "e.cjs f.js h/a.ts h/b.js h/c/index.js h/d.mjs h/g.js local/main.js");
}

#[test]
fn follows_python_imports() {
    let source = "'''\nimport x\n'''\nimport os, a as b\nfrom pkg import (\n  mod,\n  name,\n)\n\
        ROOT = Path(__file__).resolve().parent.parent\nsys.path.insert(0, str(ROOT / 'lib'))\n\
        sys.path.append(os.path.join(os.path.dirname(__file__), '..', 'more'))\n\
        try: import c, d\nexcept: pass # import x";
    let project = Project::create(&[("h/g.py", source), ("h/pkg/mod.py", "from . import e\nfrom .f import y")]);
    for name in "h/a.py h/x.py h/pkg/__init__.py h/pkg/e.py h/pkg/f.py lib/c.py more/d.py a.py".split(' ') {
        project.write_file(name, "");
    }
    let expected = "h/a.py h/g.py h/pkg/__init__.py h/pkg/e.py h/pkg/f.py h/pkg/mod.py lib/c.py more/d.py";
    project.assert_files(&["python3 h/g.py"], expected);
}

#[test]
fn follows_the_imports_of_other_languages() {
    let project = Project::create(&[
        ("h/g.rb", "require_relative 'a'\n$LOAD_PATH.unshift File.expand_path('lib', __dir__)\nrequire 'b' if c"),
        ("h/g.pl", "use lib \"$FindBin::Bin/lib\"; use A::B; require './c.pl';"),
        ("h/g.php", "<?php require_once __DIR__ . '/a.php'; include('b.php'); require 'vendor/autoload.php';"),
        ("h/g.sh", ". \"$(dirname \"$0\")/lib.sh\"\nlaunch \"$1\"\n\"$0\""),
        ("h/lib.sh", "D=${BASH_SOURCE%/*}; launch() { ruby \"$D/$1\"; }; . \"$D/lib.sh\""),
        ("go.mod", "module example.com/m"),
        ("g.go", "import (\n\"fmt\"\n\"example.com/m/p\"\n)"),
        ("Makefile", "include a.mk\nall: check\ncheck: b\n\t@$(RUN) h/a.rb\nb:\n\tperl c.pl\nother:\n\tphp h/g.php"),
        ("a.mk", "RUN := ruby"),
    ]);
    let names = "h/a.rb h/lib/b.rb h/lib/A/B.pm c.pl h/a.php h/b.php p/a.go p/a_test.go vendor/autoload.php \
        vendor/composer/autoload_real.php";
    for name in names.split(' ') {
        project.write_file(name, "");
    }
    project.assert_files(&["ruby h/g.rb"], "h/a.rb h/g.rb h/lib/b.rb");
    project.assert_files(&["perl h/g.pl"], "c.pl h/g.pl h/lib/A/B.pm");
    project.assert_files(&["php h/g.php"], "h/a.php h/b.php h/g.php");
    project.assert_files(&["bash h/g.sh a.rb"], "h/a.rb h/g.sh h/lib.sh");
    project.assert_files(&["go run g.go"], "g.go p/a.go");
    project.assert_files(&["make -s check"], "Makefile a.mk c.pl h/a.rb");
}

#[test]
fn lists_package_scripts_instead_of_the_manifest() {
    let manifest = r#"{"scripts":{"pretest":"sh a.sh","test":"npm run x","x":"node g.js","other":"sh b.sh"}}"#;
    let project = Project::create(&[("package.json", manifest), ("h/data", "")]);
    for text in ["npm test", "npm -s run test", "pnpm test", "yarn run test", "bun run test", "cd h && npm t"] {
        let result = project.analyze_text(text);
        let names: Vec<&str> = result.package_scripts.iter().map(|script| script.name.as_str()).collect();
        assert_eq!(names, ["pretest", "test", "x"], "{text}");
        assert_eq!(project.format_paths(&result.files), "a.sh g.js g.ts g.tsx", "{text}");
        assert!(result.uses_relative_script && result.entry_scripts.is_empty(), "{text}");
        assert!(result.consulted_paths.contains(&project.root.join("package.json")), "{text}");
    }
}

#[test]
fn lists_candidates_that_do_not_exist() {
    let project = Project::create(&[("g.py", "import json"), ("g.js", "require('./a')"), ("a/index.js", "")]);
    assert_eq!(project.format_paths(&project.analyze_text("python g.py").files), "g.py json/__init__.py json.py");
    assert_eq!(project.format_paths(&project.analyze_text("./missing.sh").files), "missing.sh");
    assert!(project.analyze_text("node g.js").files.contains(&project.root.join("a.js")));
}

#[test]
fn detects_scripts_that_depend_on_the_working_directory() {
    let project = create_launcher_project();
    let relative =
        ["node g.js", "cd h; node g.js", "node \"$(pwd)/g.js\"", "sh \"$PWD/g.sh\"", "python -m pkg.mod", "make"];
    let absolute = ["node $P/g.js a.js", "cd $P && node g.js", "python -m black", "echo a", "npm --prefix $P test"];
    for text in relative.into_iter().chain(absolute) {
        assert_eq!(project.analyze_text(text).uses_relative_script, relative.contains(&text), "{text}");
    }
}

#[test]
fn resolves_symbolic_links_in_both_directions() {
    let project =
        Project::create(&[("h/g.js", "import './a.js'"), ("h/a.js", ""), ("../outside.sh", "sh \"$P/b.sh\"")]);
    symlink(project.root.join("h/g.js"), project.directory.path().join("link.js")).unwrap();
    symlink("../outside.sh", project.root.join("link.sh")).unwrap();
    project.assert_files(&["node ../link.js"], "h/a.js h/g.js");
    assert_eq!(project.format_paths(&project.analyze_text("sh link.sh").files), "b.sh link.sh");
    let result = project.analyze_text("sh ../outside.sh");
    assert_eq!(project.format_paths(&result.files), "b.sh");
    assert_eq!(result.entry_scripts, [project.root.with_file_name("outside.sh")]);
}

#[test]
fn reports_an_incomplete_result_at_each_limit() {
    let project = Project::create(&[("large.js", &" ".repeat(10 * MIB)), ("loop.sh", "sh loop.sh \"$1.\"")]);
    assert!(std::process::Command::new("mkfifo").arg(project.root.join("fifo")).status().unwrap().success());
    project.assert_files(&["sh fifo; ./fifo; node fifo; . ./fifo"], "fifo");
    let imports: Vec<String> = (0..6000).map(|index| format!("import m{index}")).collect();
    project.write_file("many.py", &imports.join("\n"));
    let branches = "test -f a && D=$D/a; test -f b && D=$D/b;".repeat(8);
    project.assert_files(&[&format!("D=.; {branches} echo $D")], "");
    for text in ["node large.js", "sh loop.sh", "python many.py", &format!("D=.; {branches} node $D/g.js")] {
        assert!(project.analyze_text(text).is_incomplete, "{text}");
    }
}

proptest! {
    #![proptest_config(create_proptest_config(5))]

    #[test]
    fn fuzz_discovery_never_panics_or_leaves_the_project(source in generate_token_sequence(SOURCE_TOKENS, 25)) {
        let project = Project::create(&[("g", &source)]);
        let result = project.analyze_text("node g; python g; ruby g; perl g; php g; lua g; pwsh g; sh g; make -f g");
        prop_assert!(result.files.iter().all(|path| Path::starts_with(path, &project.root)));
    }
}
