//! The command lines of interpreters: which arguments are code, and which are data.

use super::discovery::Discovery;
use super::language::SourceLanguage;
use crate::shell::{Arguments, OptionSyntax, SimpleCommand, Value};

/// Each `_options` field lists option names, separated by spaces.
pub(super) struct Interpreter {
    programs: &'static [&'static str],
    language: SourceLanguage,
    syntax: OptionSyntax,
    /// The value is source text.
    inline_options: &'static str,
    /// The value is a module that loads before the script.
    preload_options: &'static str,
    /// The value is a directory that is searched for modules, like those in `search_variable`.
    search_options: &'static str,
    search_variable: &'static str,
    /// The operands are checked or tested instead of run as the hook.
    check_options: &'static str,
}

const NODE: Interpreter = Interpreter {
    programs: &["node", "nodejs", "tsx", "ts-node", "ts-node-esm", "esno", "jiti", "vite-node", "zx"],
    language: SourceLanguage::JavaScript,
    syntax: OptionSyntax::new(
        "-C -e -O -P -r --allow-fs-read --allow-fs-write --compiler-options --conditions --disable-warning --env-file \
         --env-file-if-exists --eval --experimental-config-file --experimental-loader --import --input-type --loader \
         --project --redirect-warnings --require --run --title --tsconfig --unhandled-rejections --watch-path",
    ),
    inline_options: "-e --eval",
    preload_options: "-r --require --import --loader --experimental-loader --preload",
    search_options: "",
    search_variable: "NODE_PATH",
    check_options: "-c --check --test -v --version",
};
const INTERPRETERS: &[Interpreter] = &[
    NODE,
    Interpreter {
        programs: &["python", "pythonw", "pypy", "py"],
        language: SourceLanguage::Python,
        syntax: OptionSyntax { terminal: "-c -m", ..OptionSyntax::new("-c -m -W -X --check-hash-based-pycs") },
        inline_options: "-c",
        preload_options: "",
        search_options: "",
        search_variable: "PYTHONPATH",
        check_options: "-V --version",
    },
    Interpreter {
        programs: &["perl"],
        language: SourceLanguage::Perl,
        syntax: OptionSyntax { with_attached_value: "-C -d -D -F -i -m -M -x", ..OptionSyntax::new("-e -E -I") },
        inline_options: "-e -E",
        preload_options: "-m -M",
        search_options: "-I",
        search_variable: "PERL5LIB",
        check_options: "-c -v",
    },
    Interpreter {
        programs: &["ruby"],
        language: SourceLanguage::Ruby,
        syntax: OptionSyntax { with_attached_value: "-F -i -K -W -x", ..OptionSyntax::new("-C -e -E -I -r") },
        inline_options: "-e",
        preload_options: "-r",
        search_options: "-I",
        search_variable: "RUBYLIB",
        check_options: "-c --version",
    },
    Interpreter {
        programs: &["php"],
        language: SourceLanguage::Php,
        // `-f` is listed as a switch, so its value is the first operand.
        syntax: OptionSyntax::new("-c -d -r -z --define"),
        inline_options: "-r",
        preload_options: "",
        search_options: "",
        search_variable: "",
        check_options: "-l -s -w -v --syntax-check",
    },
    Interpreter {
        programs: &["lua", "luajit"],
        language: SourceLanguage::Lua,
        syntax: OptionSyntax::new("-e -l"),
        inline_options: "-e",
        preload_options: "-l",
        search_options: "",
        search_variable: "",
        check_options: "",
    },
    Interpreter {
        programs: &["Rscript", "elixir", "fish", "groovy", "julia", "nu", "osascript", "rust-script", "tclsh"],
        language: SourceLanguage::Other,
        syntax: OptionSyntax::new("-c -e -l"),
        inline_options: "-c -e",
        preload_options: "",
        search_options: "",
        search_variable: "",
        check_options: "-n",
    },
];
const BUN_OPTIONS: OptionSyntax =
    OptionSyntax::new("-d -e -F -p -r --cwd --define --env-file --eval --filter --import --preload --print --require");
const DENO_OPTIONS: OptionSyntax =
    OptionSyntax::new("-c -L --cert --config --cwd --ext --import-map --location --preload");
#[rustfmt::skip]
const RUNTIME_SUBCOMMANDS: &[&str] = &[
    "add", "audit", "bench", "build", "cache", "check", "compile", "doc", "fmt", "install", "lint", "pm", "test",
    "update",
];
const MAX_UNKNOWN_OPTION_VALUES: usize = 16;

pub(super) fn find_interpreter(name: &str) -> Option<&'static Interpreter> {
    INTERPRETERS.iter().find(|interpreter| interpreter.programs.contains(&name))
}

impl Discovery<'_> {
    pub(super) fn add_interpreter_command(
        &mut self,
        interpreter: &Interpreter,
        arguments: &[Value],
        command: &SimpleCommand,
    ) {
        let language = interpreter.language;
        let mut arguments = arguments.to_vec();
        if language == SourceLanguage::JavaScript {
            self.remove_unknown_option_values(&mut arguments, command.cwd);
        }
        let parsed = interpreter.syntax.parse_arguments(&arguments);
        let cwd = &parsed.resolve_directory(if language == SourceLanguage::Ruby { "-C" } else { "" }, command.cwd);
        let directories = parsed.list_values(interpreter.search_options).filter_map(|word| word.resolve_path(cwd));
        for directory in directories.chain(self.list_variable_directories(interpreter.search_variable, command)) {
            self.add_search_directory(language, &directory);
        }
        self.add_preloaded_modules(interpreter, &parsed, cwd);
        match language {
            SourceLanguage::JavaScript => {
                self.add_node_options(command);
                if let Some(script_name) = parsed.list_values("--run").next() {
                    self.add_package_script(&script_name.text, &[], command);
                    return;
                }
            }
            SourceLanguage::Lua => self.add_search_directory(language, cwd),
            _ => {}
        }
        let mut sources: Vec<&Value> = parsed.list_values(interpreter.inline_options).collect();
        match parsed.operands.first() {
            _ if parsed.has_option(interpreter.check_options) => return,
            _ if language == SourceLanguage::Python && parsed.has_option("-m") => {
                for module in parsed.list_values("-m") {
                    self.add_python_main_module(&module.text, cwd);
                }
            }
            Some(_) if !sources.is_empty() && language != SourceLanguage::Lua => {}
            Some(source) if language == SourceLanguage::JavaScript && parsed.has_option("-p --print") => {
                sources.push(source);
            }
            Some(script) if !matches!(script.text.as_str(), "-" | "/dev/stdin") => {
                if let Some(script) = script.resolve_script(cwd) {
                    self.add_interpreted_script(&script, language);
                }
            }
            _ if sources.is_empty() => sources.extend(command.stdin),
            _ => {}
        }
        for source in sources {
            self.add_inline_source(source, language, cwd);
        }
    }

    /// Node has too many options to list. A word after a long option is its value if it does not resolve to a script.
    fn remove_unknown_option_values(&mut self, words: &mut Vec<Value>, cwd: &Value) {
        for _ in 0..MAX_UNKNOWN_OPTION_VALUES {
            let parsed = NODE.syntax.parse_arguments(words);
            let index = words.len() - parsed.operands.len();
            let ([.., option], [operand, _, ..]) = words.split_at(index) else { return };
            let may_take_value = option.text.len() > 2 && option.text.starts_with("--") && !option.text.contains('=');
            let runs_script = !parsed.has_option(NODE.check_options) && !parsed.has_option(NODE.inline_options);
            if !may_take_value || !runs_script || parsed.has_option("--print") || operand.text == "-" {
                return;
            }
            let Some(path) = operand.resolve_path(cwd) else { return };
            let has_extension = SourceLanguage::from_extension(path.as_path()).is_some();
            if has_extension || self.add_javascript_path(path.as_path()).is_some() {
                return;
            }
            self.result.searches_working_directory |= path.depends_on_cwd;
            words.remove(index);
        }
    }

    /// Adds the modules that `NODE_OPTIONS` preloads.
    pub(super) fn add_node_options(&mut self, command: &SimpleCommand) {
        for options in self.list_variable_values("NODE_OPTIONS", command.scope) {
            let words = options.text.split_whitespace().map(|word| options.derive_value(word.replace('"', "")));
            let (parsed, _) = NODE.syntax.parse_interleaved(&words.collect::<Vec<_>>());
            self.add_preloaded_modules(&NODE, &parsed, command.cwd);
        }
    }

    /// Handles `bun` and `deno`.
    pub(super) fn add_runtime_command(&mut self, name: &str, arguments: &[Value], command: &SimpleCommand) {
        let syntax = if name == "bun" { BUN_OPTIONS } else { DENO_OPTIONS };
        let mut parsed = syntax.parse_arguments(arguments);
        let subcommand = parsed.operands.first().map_or("", |word| word.text.as_str());
        match subcommand {
            "x" => return self.add_package_binary(&parsed.operands[1..], command),
            "run" | "task" | "eval" => {
                let Arguments { options, operands } = syntax.parse_arguments(&parsed.operands[1..]);
                parsed.options.extend(options);
                parsed.operands = operands;
            }
            _ if RUNTIME_SUBCOMMANDS.contains(&subcommand) => return,
            _ => {}
        }
        let cwd = &parsed.resolve_directory("--cwd", command.cwd);
        let command = &SimpleCommand { cwd, ..*command };
        self.add_preloaded_modules(&NODE, &parsed, cwd);
        let evaluated_operand = parsed.operands.first().filter(|_| subcommand == "eval");
        if let Some(source) = evaluated_operand.or_else(|| parsed.list_values("-e --eval -p --print").next()) {
            return self.add_inline_source(source, SourceLanguage::JavaScript, cwd);
        }
        let [target, arguments @ ..] = parsed.operands else { return };
        let is_path = target.text.contains('/') || SourceLanguage::from_extension(target.as_path()).is_some();
        if target.text.contains("://") || target.text.starts_with("npm:") || target.text.starts_with("jsr:") {
            return;
        }
        if !is_path && self.add_package_script(&target.text, arguments, command) {
            return;
        }
        match target.resolve_script(cwd) {
            Some(script) if SourceLanguage::from_extension(script.as_path()) == Some(SourceLanguage::Shell) => {
                self.add_shell_script(&script, arguments, command);
            }
            Some(script) => self.add_interpreted_script(&script, SourceLanguage::JavaScript),
            None => {}
        }
    }

    fn add_preloaded_modules(&mut self, interpreter: &Interpreter, parsed: &Arguments, cwd: &Value) {
        for module in parsed.list_values(interpreter.preload_options).filter(|module| module.is_known()) {
            let is_path = module.text.starts_with('.') || module.as_path().has_root();
            match module.resolve_path(cwd) {
                Some(script) if is_path && interpreter.language == SourceLanguage::JavaScript => {
                    self.add_interpreted_script(&script, interpreter.language);
                }
                _ => match module.text.split_once('=') {
                    Some(("lib", directory)) => {
                        if let Some(directory) = Value::new(directory).resolve_path(cwd) {
                            self.add_search_directory(interpreter.language, &directory);
                        }
                    }
                    Some((name, _)) => self.add_required_module(interpreter.language, name, cwd),
                    None => self.add_required_module(interpreter.language, &module.text, cwd),
                },
            }
        }
    }

    fn add_inline_source(&mut self, source: &Value, language: SourceLanguage, cwd: &Value) {
        if language == SourceLanguage::Python {
            self.add_search_directory(language, cwd);
        }
        let text = match &source.source_file {
            Some(script) => {
                self.add_interpreted_script(script, language);
                self.file_system.read_text(script.as_path()).unwrap_or_default()
            }
            None => source.text.clone(),
        };
        // Imports resolve as they would from a file in `cwd`.
        self.add_imports(language, &text, &cwd.derive_path(&cwd.as_path().join("[eval]")));
    }

    /// Adds the absolute path `script`, which an interpreter of `language` runs.
    pub(super) fn add_interpreted_script(&mut self, script: &Value, language: SourceLanguage) {
        self.result.uses_relative_script |= script.depends_on_cwd;
        let mut path = script.as_path().to_owned();
        if language == SourceLanguage::JavaScript {
            path = self.add_javascript_path(&path).unwrap_or(path);
        } else if language == SourceLanguage::Python && path.is_dir() {
            path.push("__main__.py");
        }
        let Some((path, _)) = self.add_script(&script.derive_path(&path)) else { return };
        if self.add_module(&path, language)
            && matches!(language, SourceLanguage::Python | SourceLanguage::Lua)
            && let Some(directory) = self.file_system.find_real_path(&path).parent()
        {
            self.add_search_directory(language, &Value::new(directory.to_string_lossy()));
        }
    }
}
