use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use proptest::prelude::*;

use super::{
    Command, CommandKind, CommandVisitor, Scope, SimpleCommand, Traversal, Value, WorkBudget, find_bash_syntax,
    list_named_scripts,
};
use crate::limits::MIB;
use crate::test_support::{SHELL_TOKENS, create_proptest_config, generate_token_sequence};

#[rustfmt::skip]
const SYNTAX_TOKENS: &[&str] = &[
    " ", " ", "\n", ";", ";;", "&&", "||", "|", "&", "(", ")", "((", "))", "{ ", " }", "}", "$(", "${", "$a", "$@", "`",
    "'", "\"", "$'", "\\", "<<", "<<-", "<<<", "<(", "99>", ">&", "E", "a", "a=", "a+=", "a[", "]", "%", "#", ":-", "é",
    "if ", "then ", "else ", "fi", "for ", " in ", "do ", "done", "case ", "esac", "[[ ", " =~ ", " ]]", "f()", "f ",
    "function ", "eval ", "sh -c ", "env ", "cd ", "popd", "shift", "time ", "~/", "*",
];

#[derive(Default)]
struct CommandRecorder {
    commands: Vec<String>,
}

impl CommandVisitor for CommandRecorder {
    fn visit_command(&mut self, command: &SimpleCommand) {
        if command.words[0].text == "run" {
            let arguments = Value::join_values(&command.words[1..]).text;
            self.commands.push(format!("{}:{arguments}", command.cwd.text).replace('\0', "?"));
        }
    }

    fn get_variable(&self, name: &str) -> Option<String> {
        (name == "P").then(|| "/p q".into())
    }

    fn find_repository_root(&self, _: &Path) -> Option<PathBuf> {
        Some("/repo".into())
    }
}

fn create_command(text: &str) -> Command {
    Command::new(CommandKind::PosixShell(text.into()))
}

/// Returns `cwd:arguments` for each command whose program is `run`, and whether the traversal was incomplete.
fn list_run_commands(text: &str) -> (Vec<String>, bool) {
    let cwd = Value::new("/w");
    let scope = Scope::new(cwd.as_path()).create_child(&Value::new("/s/g.sh"), &[Value::new("one")], &cwd);
    let (mut recorder, mut budget) = (CommandRecorder::default(), WorkBudget::default());
    Traversal::new(scope, &mut recorder, &mut budget).traverse_text(text);
    (recorder.commands, budget.is_incomplete)
}

fn run_every_analysis(text: &str) {
    let command = create_command(text);
    command.quote_path_variables(|_| true);
    command.is_stdout_redirected(&[]);
    find_bash_syntax(text);
    list_run_commands(text);
}

#[test]
fn traversal_yields_each_command_with_its_directory() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&str])] = &[
        ("run a; run b | run c && ! run d &", &["/w:a", "/w:b", "/w:c", "/w:d"]),
        ("(cd h; run a); run b", &["/w/h:a", "/w:b"]),
        ("cd h && cd ../i && run a", &["/w/i:a"]),
        ("test -d h && cd h; run a", &["/w/h:a", "/w:a"]),
        ("pushd h; run a; popd; run b; cd $X; run c", &["/w/h:a", "/w:b", "?:c"]),
        ("D=hooks; run $D/g.js \"$X\" $P", &["/w:hooks/g.js ? /p q"]),
        ("D=a; D=b true; export E=$D/c; run $E", &["/w:a/c"]),
        ("if x; then D=a; else D=b; fi; run $D $D", &["/w:b b", "/w:a a"]),
        ("for f in a b; do run $f; done", &["/w:a", "/w:b"]),
        ("while run a; do run b; done", &["/w:a", "/w:b"]),
        ("x=$(case $y in a) run a;; (b|c) run b;; esac); run c", &["/w:a", "/w:b", "/w:c"]),
        ("echo \"$(run a)\" `run b` ${x:-$(run c)} $((1+$(run d))) <(run e)",
         &["/w:a", "/w:b", "/w:c", "/w:d", "/w:e"]),
        ("cat <<A <<'B'; run b\n$(run a)\nA\n$(run x)\nB\nrun c", &["/w:a", "/w:b", "/w:c"]),
        ("echo 'run a' \"run b\" # run c", &[]),
        ("[[ $a =~ ^(x|#y)$ && -n $(run a) ]]; run b", &["/w:a", "/w:b"]),
        ("env -i -C h A=1 timeout -s KILL 5 nice -n 1 nohup setsid -f run a", &["/w/h:a"]),
        ("sudo -u x stdbuf -oL time -p command exec run a; command -v run", &["/w:a"]),
        ("xargs -n1 run a; xargs -I{} run {} b", &["/w:a ?", "/w:? b"]),
        ("bash -euo pipefail -c 'cd h; run \"$1\"' _ a; eval \"run b\"", &["/w/h:a", "/w:b"]),
        ("echo 'run a' | sh; sh <<E\nrun b\nE\nsh -n -c 'run c'", &["/w:a", "/w:b"]),
        ("f() { shift; run \"$@\"; f; }; f a b", &["/w:", "/w:b"]),
        ("run \"$(dirname \"$0\")\" ${BASH_SOURCE%/*} ${0##*/} $1", &["/w:/s /s g.sh one"]),
        ("run \"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\" && pwd)\"", &["/w:/"]),
        ("run $(git rev-parse --show-toplevel) $(pwd) ${X:-d} \"${P:-d}\"", &["/w:/repo /w d /p q"]),
        ("A=(run a); A+=(b); \"${A[@]}\"; $'\\x72un' c; r\\\nun d", &["/w:a b", "/w:c", "/w:d"]),
    ];
    for (text, expected) in cases {
        assert_eq!(list_run_commands(text), (expected.iter().map(ToString::to_string).collect(), false), "{text}");
    }
    assert_eq!(list_run_commands("run a\necho 'b"), (vec!["/w:a".into()], true));
}

#[test]
fn quotes_path_variables_only_where_the_shell_splits_them() {
    // `«` and `»` mark the expected quotes.
    for template in [
        "cd «$P» && «${P}»/a | b «$P»/c $Q $PP >«$P»/log",
        "(a «$P»); { é «$P»; }; if [ -f «$P» ]; then for f in «$P»/*; do :; done; fi",
        "a $(b «$P») \"$(b «$P»)\" `b «$P»` <(b «$P»)",
        "D=$P E=$(a «$P») b «${P:-.}»/c ${Q:-«$P»} ${#P} ${P:+x}",
        "a \"$P\" '$P' \\$P $'$P' \"${Q:-$P}\" # $P",
        "cat <<E «$P»\n$P $(a $P)\nE\na «$P»",
        "case $P in $P) a «$P»;; esac; [[ $a == $P ]]",
        "a $P 'unterminated",
    ] {
        let command = create_command(&template.replace(['«', '»'], ""));
        assert_eq!(command.quote_path_variables(|name| name == "P"), template.replace(['«', '»'], "\""));
    }
}

#[test]
fn finds_each_bash_construct() {
    #[rustfmt::skip]
    let texts = [
        "a > >(b)", "a &>> b", "a >& b", "function f { :; }", "declare -a x", "a=(1 2)", "a[0]=1", "a+=b",
        "echo ${a[0]}", "echo $'a'", "echo \"${a//b/c}\"", "echo ${a:0:3}", "echo ${a,,}", "echo ${a^^}", "echo ${!a}",
        "((a++))", "for ((;;)); do :; done", "echo -e a", "echo -n -e a", "read -rd '' a", "read -a a", "read -n1 a",
        "read -r", "echo {a,b}", "echo {1..3}", "echo $RANDOM", "echo $((RANDOM % 2))", "echo $BASH_SOURCE",
        "echo $PIPESTATUS", "a=$(<f)", "test a == b", "case a in a) b;& esac", "trap a ERR", "printf -v a b",
        "ls !(a)x@(b)", "pushd a", "cat <<E\nit's\nE\n[[ a ]]", "cat <<E\n${a/b/c}\nE", "f() { local -r a=1; }",
        "echo ${a:-$(source b)}",
    ];
    for text in texts {
        assert!(find_bash_syntax(text).is_some(), "{text}");
    }
}

#[test]
fn finds_no_bash_construct_in_posix_text() {
    #[rustfmt::skip]
    let texts = [
        "echo ${a:-b} ${a:=b} ${a:+b} ${a%/*} ${a##*/} ${#a} ${a:-/x,y} $# $! $((1 + (2)))", "((a); b)", "a & > b",
        "find . -exec a {} \\;", "git diff @{u}..HEAD", "echo {\\\"a\\\":1,\\\"b\\\":2}", "echo '{a,b}' \"$'a'\" a+=b",
        "grep \"a$\" source", "echo source function [[ ==", "[ \"$a\" = == ]", "echo -n a -e", "read -r a",
        "case a in source|function) :;; [[:alpha:]]*) :;; esac", "for source in a; do :; done", "a 2>&1 >&2 >&-",
        "cat <<'E'\n${a/b/c}\nE", "cat <<-E\n\t[[ a ]]\n\tE", "UID=1; echo $UID $BASH_VERSION", "f() { local a; }",
        "source() { . \"$1\"; }; source a", "!(a)", "a={b,c}", "",
    ];
    for text in texts {
        assert_eq!(find_bash_syntax(text), None, "{text}");
    }
}

#[test]
fn detects_whether_stdout_is_redirected() {
    #[rustfmt::skip]
    let redirected = [
        "a | sed b >> log", "{ a; b; } > log", "a >&2", "a >/dev/null 2>&1", "a &> log", "a >> \"$P/log\"",
        "mkdir -p d && cd d && x=$(a) && echo \"$x\" > log; exit 0", "exec >log; a", "if [ -f a ]; then b >c; fi",
        "cat >log <<E\n$(a)\nE", "a > /dev/stderr",
    ];
    #[rustfmt::skip]
    let printing = [
        "a", "a > log; b", "a 2> log", "a | tee log", "a 2>&1 > log", "a > /dev/stdout", "a >&1", "a > >(b)",
        "exec 3>&1 >log; a >&3", "true || exec >log; a", "(exec >log); a", "a > \"${L:-/dev/stdout}\"", "a > 'b",
        "{ a >&3; } 3>&1 >log",
    ];
    for text in redirected.into_iter().chain(printing) {
        assert_eq!(create_command(text).is_stdout_redirected(&[]), redirected.contains(&text), "{text}");
    }
}

#[test]
fn named_scripts_stay_empty_for_text_outside_the_basic_grammar() {
    for text in ["node g.js <<E\nE", "node g.js <<< a", "node g.js $'a'", "node g.js ${a:-\"b\"}", "node g.js `\\a`"] {
        assert!(list_named_scripts(&create_command(text), |_| None).is_empty(), "{text}");
    }
}

#[test]
fn fuzz_time_is_linear_on_deep_nesting_and_large_input() {
    #[rustfmt::skip]
    let units = [
        "(", "( ", "$(", "${a:-", "\"$(", "$((", "{ ", "if a; then ", "case a in a) ", "f() ", "a|", "eval ", "env ",
        "a=$a$a.;", "a && cd b;", "<<E ", "echo a b\n", "{", "f(){ f;g;g; };g(){ f;f; };f;",
    ];
    let measure_analysis_time = |text: &str| {
        let start_time = Instant::now();
        run_every_analysis(text);
        start_time.elapsed()
    };
    // Quadratic time would exceed this by orders of magnitude.
    let timeout = Duration::from_secs(30);
    for unit in units {
        assert!(measure_analysis_time(&unit.repeat(64 * 1024 / unit.len())) < timeout, "{unit}");
    }
    for text in [format!("cat <<E\n{}E", "a b c d e\n".repeat(MIB)), "echo a b;\n".repeat(MIB), "$(".repeat(5 * MIB)] {
        assert!(measure_analysis_time(&text) < timeout, "{text:.20}");
    }
}

proptest! {
    #![proptest_config(create_proptest_config(1))]

    #[test]
    fn fuzz_analysis_never_panics(text in generate_token_sequence(SYNTAX_TOKENS, 30)) {
        run_every_analysis(&text);
    }

    #[test]
    fn fuzz_quoting_keeps_the_words_that_bash_sees(arguments in generate_token_sequence(SHELL_TOKENS, 8)) {
        let text = format!("printf '%s\\0' start {arguments}");
        let command = create_command(&text);
        let quoted = command.quote_path_variables(|name| name == "A");
        // `$$` differs between runs, and `&` makes the order of output vary.
        let is_deterministic = !text.replace("\\\n", "").contains("$$") && !text.replace("&&", "").contains('&');
        if quoted != text && is_deterministic && !text.contains('\0') {
            let run_bash = |text: &str| {
                let directory = tempfile::tempdir().unwrap();
                let mut bash = std::process::Command::new("/bin/bash");
                bash.args(["-c", text]).env_clear().envs([("A", "./a"), ("PATH", "./none"), ("HOME", ".")]);
                bash.current_dir(&directory).output().unwrap().stdout
            };
            prop_assert_eq!(run_bash(&text), run_bash(&quoted));
        }
    }
}
