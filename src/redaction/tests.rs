//! Table tests of the public functions.

use super::*;

const KEY: &str = "sk-A1b2C3d4E5f6G7h8J9k0";

/// Replaces the placeholder `KEY`.
fn insert_key(template: &str) -> String {
    template.replace("KEY", KEY)
}

fn get_redaction(output: &str, stdout: &str) -> Redaction {
    match analyze_stdout(&insert_key(output), &insert_key(stdout), HookRole::Filter) {
        StdoutAnalysis::Redaction(redaction) => redaction,
        analysis => panic!("{analysis:?} for output {output:?} and stdout {stdout:?}"),
    }
}

/// Each row is the output, stdout and the expected output. All failing rows are reported.
fn assert_redactions_for_role(rows: &[(&str, &str, &str)], role: HookRole) {
    let results = rows.iter().map(|row| (row, analyze_stdout(&insert_key(row.0), &insert_key(row.1), role)));
    let failures: Vec<_> = results
        .filter(|(row, result)| !matches!(result, StdoutAnalysis::Redaction(redaction) if redaction.output == row.2))
        .collect();
    assert!(failures.is_empty(), "{role:?}: {failures:#?}");
}

fn assert_redactions(rows: &[(&str, &str, &str)]) {
    assert_redactions_for_role(rows, HookRole::Filter);
    assert_redactions_for_role(rows, HookRole::Other);
}

fn assert_analyses(rows: &[(&str, &str)], role: HookRole, expected: &StdoutAnalysis) {
    let results = rows.iter().map(|row| (row, analyze_stdout(&insert_key(row.0), &insert_key(row.1), role)));
    let failures: Vec<_> = results.filter(|(_, result)| result != expected).collect();
    assert!(failures.is_empty(), "{role:?}: {failures:#?}");
}

fn create_scrubber(secrets: &[&str]) -> SecretScrubber {
    let mut scrubber = SecretScrubber::default();
    scrubber.add_secrets(&secrets.iter().copied().map(insert_key).collect::<Vec<_>>());
    scrubber
}

#[test]
fn locates_each_mask_style() {
    #[rustfmt::skip]
    let masks = [
        "[REDACTED]", "<redacted>", "(Masked)", "{hidden}", "【REDACTED】", "[API key hidden]", "***", "xxxx", "XXX",
        "#####", "[[REDACTED]]", "{{masked}}", "[REDACTED (key)]", "***REDACTED***", "[***REDACTED***]", "***-**-****",
        "<redacted type=\"key\">", "[***]", "<***>", "(xxx)", "***REMOVED***",
    ];
    for mask in masks {
        let expected = format!("a = {mask};\n");
        assert_redactions(&[("a = KEY;\n", &format!("a = {mask};"), &expected)]);
        assert_eq!(get_redaction("a = KEY;\n", &format!("a = {mask};")).secrets, [KEY]);
    }
}

#[test]
fn locates_spans_in_text() {
    assert_redactions(&[
        ("id KEY", "id sk-****J9k0", "id sk-****J9k0"),
        ("KEY and KEY", "*** and ***", "*** and ***"),
        ("a KEYKEY b", "a [MASKED][HIDDEN] b", "a [MASKED][HIDDEN] b"),
        ("a KEY KEY b", "a *** *** b", "a *** *** b"),
        (
            "a [MASKED]KEY[hidden]]***]KEY",
            "a [MASKED][MASKED][hidden]]***][MASKED]",
            "a [MASKED][MASKED][hidden]]***][MASKED]",
        ),
        ("k=xxxabc", "k=xxx", "k=xxx"),
        ("k=a***b; ***", "k=***; ***", "k=***; ***"),
        ("k=[hidden]pass1 z", "k=[hidden] z", "k=[hidden] z"),
        ("k=1 k=2 k=3", "k=1 k=*** k=3", "k=1 k=*** k=3"),
        ("a=\nb=KEY", "a=***\nb=***", "a=\nb=***"),
        ("<input type=hidden value=KEY>", "<input type=hidden value=***>", "<input type=hidden value=***>"),
        (" two\nlines\n", "[REDACTED]\n", " [REDACTED]\n"),
        ("a\n  KEY\n\tb\n", "a *** b", "a\n  ***\n\tb\n"),
        ("a\nKEY\nb", "\u{feff}a\r\n***\r\nb\r\n", "a\n***\nb"),
        ("a\0b KEY", "ab ***", "a\0b ***"),
        (r"C:\temp\\a KEY", "C:\temp\\a ***", r"C:\temp\\a ***"),
        ("é  C:\\name123", "é C:\\***", "é  C:***"),
        ("é \"q\"\nKEY", r#""\u00e9 \"q\"\n***""#, "é \"q\"\n***"),
        ("a\nk=KEY", "### filter ###\na\nk=***\ndone\n***", "a\nk=***"),
        ("k=KEY\nk=KEY", "###\nk=***\nk=***\n###", "k=***\nk=***"),
        ("a\nKEY\nb", "+ echo 'a\nKEY\nb'\n+ sed 's/sk-.*/***/'\na\n***\nb", "a\n***\nb"),
        ("KEY", "+ echo KEY\n[REDACTED]", "[REDACTED]"),
        (r"a ***\nKEY", "a ***\n[MASKED]", r"a ***\n[MASKED]"),
    ]);
}

#[test]
fn preserves_json_structure() {
    assert_redactions(&[
        (r#"{"s":"a\nKEY\nb"}"#, "{\"s\":\"a\n***\nb\"}", r#"{"s":"a\n***\nb"}"#),
        (r#"{"s":"KEY","n":[1]}"#, "{\n  \"s\": \"***\",\n  \"n\": [\n    1\n  ]\n}", r#"{"s":"***","n":[1]}"#),
        (r#"{"s":"😀KEY"}"#, r#"{"s": "\ud83d\ude00\u3010hidden\u3011"}"#, r#"{"s":"😀【hidden】"}"#),
        (r#"{"s":"KEY","n":1}"#, r#"{"s":"***,"n":1}"#, r#"{"s":"***","n":1}"#),
        (r#"{"s":"a KEY","n":1,"t":true}"#, r#"{"s":"a ***"#, r#"{"s":"a ***","n":"***","t":true}"#),
        (r#"{"s":"KEY","KEY":null}"#, r#"{"s":"***"#, r#"{"s":"***","***":null}"#),
        (r#"{"KEY":1}"#, r#"{"***":1}"#, r#"{"***":1}"#),
        (r#"{"pin":1234,"n":1}"#, r#"{"pin":***,"n":1}"#, r#"{"pin":"***","n":1}"#),
        (r#"{"pin":1234,"n":1}"#, r#"{"pin": "***", "n": 1}"#, r#"{"pin":"***","n":1}"#),
        (r#"{"c":{"u":"me","p":[7]},"n":1}"#, r#"{"c":"***","n":1}"#, r#"{"c":{"u":"***","p":["***"]},"n":1}"#),
        (r#"{"s":"x\nghp_abc"}"#, r#"{"s":"x\[REDACTED]"}"#, r#"{"s":"x\n[REDACTED]"}"#),
        (r#"{"s":"a\u00e9bc"}"#, r#"{"s": "a\u0***"}"#, r#"{"s":"a***"}"#),
        (r#"{"s":"KEY\"b"}"#, r#"{"s":"***"b"}"#, r#"{"s":"***b"}"#),
        (r#"{"s":"KEY"}"#, r#"{"s":"[REDACTED "k"]"}"#, r#"{"s":"[REDACTED \"k\"]"}"#),
        (r#"{"s":"KEY","hidden":true}"#, r#"{"s":"***","hidden":true}"#, r#"{"s":"***","hidden":true}"#),
        (r#"{"s":"a","n":1}"#, "<hidden>", r#"{"s":"<hidden>","n":"<hidden>"}"#),
        (r#"{"s":"a\nKEY\nb","e":"abc"}"#, "a\n***\nb", r#"{"s":"a\n***\nb","e":"abc"}"#),
        (r#"{"s":"k=KEY","e":"bad KEY"}"#, "banner\nk=***", r#"{"s":"k=***","e":"bad [REDACTED]"}"#),
        (r#"{"b":"KEY","a":1}"#, r#"{"a":1,"b":"[REDACTED]"}"#, r#"{"b":"[REDACTED]","a":1}"#),
        (r#"{"b":"KEY","a":1}"#, r#"{"a":1,"b":"***"}"#, r#"{"b":"***","a":1}"#),
        (r#"[{"c":{"b":"KEY","a":1}}]"#, r#"[{"c": {"a": 1, "b": "***"}}]"#, r#"[{"c":{"b":"***","a":1}}]"#),
        (r#"["k=one","k=two","z"]"#, "k=***", r#"["k=***","k=***","z"]"#),
    ]);
    assert_eq!(get_redaction(r#"{"s":"<a\"b\u00e9\nc>"}"#, r#"{"s":"<***>"}"#).secrets, ["a\"bé\nc"]);
}

#[test]
fn classifies_messages() {
    let marked = "### Title\nxxx [hidden] ***\nlast line";
    let rows = [
        ("a KEY", "ok"),
        ("", "[REDACTED]"),
        ("out", "found [REDACTED]"),
        (marked, marked),
        (marked, "### Title xxx [hidden] *** last line"),
        (marked, "***\n### Title\r\nxxx [hidden] ***\r\nlast line\n***"),
        (marked, "### Title\nxxx [hidden] ***"),
        ("intro\n### Title\nbody", "### Title\nbody"),
        ("a\na", "a\na\n***"),
        ("some output", "some output (2 lines hidden)"),
        ("some output", "***"),
        ("some output", "#####\nReport\n#####"),
        ("some output", r#"{"hidden":3}"#),
        ("some output", "3 problems\n(2 warnings hidden)"),
        ("let total = count + 1;\nrun()", "a.js:1: let total = count + 1;\n*** 3 errors"),
        ("Summary of the run", "### Summary"),
        ("Test summary", "### Summary ###"),
        ("edited app.js", "xxx.js"),
        (r#"{"path":"src/app.js"}"#, "xxx.js"),
        ("Makefile: all\n\tcc a.c", "Makefile: *** [all] Error 1"),
        (r#"{"s":"a *** b","hidden":true}"#, r#"{"s": "a *** b", "hidden": true}"#),
        (r#"{"s":"a *** b\nc"}"#, "a *** b\nc"),
        ("f(hidden, 'a')", "f(hidden, \"a\");"),
    ];
    assert_analyses(&rows, HookRole::Other, &StdoutAnalysis::Message);
}

#[test]
fn reports_unlocated_masks() {
    let rows = [
        ("key KEY end", "key [REDACTED] END"),
        ("token=KEY\nsecond\nthird", "token=***\nsecond"),
        ("first\ntoken=KEY\nthird", "third\ntoken=***\nfirst"),
        ("first\ntoken=KEY\nthird", "1 first\n2 token=***\n3 third"),
        ("first\nKEY\nthird\nfourth", "first\n***\nthird"),
        ("*** a\ntoken=KEY;\nthird", "token=***;"),
    ];
    assert_analyses(&rows, HookRole::Filter, &StdoutAnalysis::UnlocatedMasks);
    assert_analyses(&rows, HookRole::Other, &StdoutAnalysis::UnlocatedMasks);
    assert_analyses(&[("KEY", "***")], HookRole::Other, &StdoutAnalysis::UnlocatedMasks);
}

#[test]
fn reports_each_unlocated_mask_and_truncated_copy_of_a_filter() {
    let rows = [
        ("Summary of the run", "### Summary ###"),
        ("lint found 3 errors", "*** 3 errors"),
        ("0 * * curl -k KEY", "0 a.md b.md a.md b.md curl -k ***"),
        ("*** a * KEY", "*** a b.md ***"),
        (r#"{"s":"a\nKEY","n":0}"#, r"{'s': 'a\n***', 'n': 0}"),
        (r#"{"s":"k=KEY","e":"* hunter2"}"#, "k=***\na.md ***"),
        ("one\ntwo", "***"),
        ("path C:\\code\nKEY", "path C:"),
        ("the directory is C:\\code\nKEY", "the directory is C:\ndone"),
        (r#"{"s":"path C:\\code\nKEY"}"#, "path C:"),
    ];
    assert_analyses(&rows, HookRole::Filter, &StdoutAnalysis::UnlocatedMasks);
}

#[test]
fn accepts_a_filter_that_masks_nothing() {
    let rows = [
        ("a *** b", "a *** b"),
        ("some output", "### filter ###\nsome output"),
        ("some output", "no secrets"),
        ("some output", r#"{"masked":0}"#),
        ("path C:\\code\nend", "path C:\\code end"),
        ("path C:\\code\nend", "clean"),
        (r#"{"s":"a *** b\nc"}"#, "a *** b\nc"),
        (r#"{"s":"a","hidden":true}"#, "{'s': 'a', 'hidden': True}"),
        (r#"{"s":"a","hidden":true}"#, r#"{"hidden":true,"s":"a"}"#),
    ];
    assert_analyses(&rows, HookRole::Filter, &StdoutAnalysis::Message);
}

#[test]
fn ignores_the_decorations_of_a_hook_that_is_not_a_filter() {
    let lines = "line one\nline two\nline three\nline four";
    let rows = [
        ("Successfully wrote to src/components/Button.tsx", "### src/components/Button.tsx\n0 problems"),
        ("Wrote src/index.ts", "### src/index.ts"),
        ("Wrote src/index.ts ok", "### src/index.ts ###"),
        ("lint found 3 errors", "*** 3 errors"),
        (lines, "line one\nline two\n########"),
        (lines, "####\nline three\nline four"),
        (lines, "line one\n****\nline four"),
        (lines, "line one\n(3 lines hidden)"),
        ("a1.txt\na2.txt", "a1.txt\n############"),
        ("cc a.c\nmake: *** [all] Error 1", "cc a.c\nmake: ***"),
        ("3 files changed", "{ tool: 'bash', hidden: false }"),
        ("3 files changed", "{ redacted: false }"),
        ("3 files changed", "['src/hidden.py']"),
        ("3 files changed", "(2 warnings hidden)"),
        ("3 files changed", "[3 hidden files skipped]"),
        ("3 files changed", "***DONE***\nok"),
    ];
    assert_analyses(&rows, HookRole::Other, &StdoutAnalysis::Message);
    for label in ["[REDACTED]", "<masked>", "[REDACTED: 2 keys]", "[API_TOKEN_HIDDEN]", "***REDACTED***"] {
        assert_redactions(&[("two words", label, label)]);
    }
    assert_redactions(&[("Authorization: Bearer abc", "Authorization: ***", "Authorization: ***")]);
}

#[test]
fn labels_the_masks_that_count_only_for_a_filter() {
    for (output, stdout, expected_labeled_output) in [
        ("hunter2", "***", "[REDACTED]"),
        ("KEY", "[***]", "[REDACTED]"),
        ("two words", "[API key hidden]", "[REDACTED]"),
        ("phrase\ncorrect horse\nend", "phrase\n***\nend", "phrase\n[REDACTED]\nend"),
    ] {
        let redaction = get_redaction(output, stdout);
        assert_eq!(redaction.output, stdout);
        assert_eq!(redaction.labeled_output.as_deref(), Some(expected_labeled_output));
        let messages = [expected_labeled_output.to_owned()];
        assert_eq!(merge_output(&messages, insert_key(output), false), expected_labeled_output);
        assert_eq!(merge_output(&messages, redaction.output, false), stdout);
    }
}

#[test]
fn masks_repetitions_of_a_span() {
    assert_redactions(&[
        ("k=KEY\nBearer KEY", "k=***\nBearer KEY", "k=***\nBearer [REDACTED]"),
        ("k=admin\nadmin", "k=***\nadmin", "k=***\nadmin"),
        (r#"{"a":"KEY","KEY":"x KEY"}"#, r#"{"a":"***","KEY":"x KEY"}"#, r#"{"a":"***","[REDACTED]":"x [REDACTED]"}"#),
        (r#"{"password":"password"}"#, r#"{"password":"***"}"#, r#"{"password":"***"}"#),
    ]);
}

#[test]
fn detects_mask_literals() {
    #[rustfmt::skip]
    let filters = [
        "sed 's/sk-.*/[REDACTED]/'", r"sed s/a/\[REDACTED\]/", "s.replace(re, `[REDACTED_${kind}]`)",
        "'[MASKED_' + kind + ']'", "sed 's/a/<redacted>/'", r"sed -E 's/(k=).*/\1[masked]/'", "mask = '(hidden)'",
        "print('key: <hidden>')", "'【redacted】'", "echo [hidden]", "sed 's/sk-.*/***/'", r"sed -e 's|a|\*\*\*|g'",
        "perl -pe 's#k=\\w+#k=xxxx#'", "sed 's/[^/]*/###/'", "s.replace(re, '***')",
        r#"s.replace(/(k=)\w+/g, "$1****")"#, "re.sub(r'a', '***', s)", "PATTERN.sub('***', s)",
        r#"jq 'gsub("a"; "***")'"#, "s.replace(re, (m) => '*'.repeat(m.length))", "echo ${OUT//sk-*/***}",
        r#"perl -pe 's/(sk-\w+)/"*" x length($1)/ge'"#,
    ];
    #[rustfmt::skip]
    let other_sources = [
        "options[hidden]", "function f(hidden)", "if (masked)", r#"<input type="hidden">"#, "{ hidden: true }", "/***/",
        "### note", "const [hidden, setHidden] = f()", "const { hidden } = o", "return [hidden]", "`${hidden}`",
        "f'{hidden}'", "List<Masked>", "echo '*** 3 errors'", "echo '(3 hidden)'", "'<div hidden>'",
        "mktemp /tmp/a.XXXXXX", "sed 's/^/*** /'", "sed 's/###//'", "s.replace('***', '')",
        "s.replace(/a/, ''); log(1, '***')", "s.replace(/^# /, '### ')", "node -e 'f(o[hidden])'",
    ];
    let missed: Vec<_> = filters.into_iter().filter(|source| !contains_mask_literal(source)).collect();
    let misdetected: Vec<_> = other_sources.into_iter().filter(|source| contains_mask_literal(source)).collect();
    assert_eq!((missed, misdetected), (vec![], vec![]));
}

#[test]
fn scrubs_secrets_from_text() {
    let private_key = "-----BEGIN KEY-----\nMIIEowIBAAKCAQEA7bq98\nz9Qw1x\n-----END-----";
    for (secret, text, expected) in [
        ("KEY", "a KEY, KEY", "a [REDACTED], [REDACTED]"),
        ("KEY", "cut: sk-A1b2C3d4E5…", "cut: [REDACTED]…"),
        ("KEY", "…E5f6G7h8J9k0 z", "…[REDACTED] z"),
        ("KEY", "sk- keys", "sk- keys"),
        ("p\"é\\w", r#"a p\"\u00e9\\w p\\\"é\\\\w"#, "a [REDACTED] [REDACTED]"),
        ("it's-me", r"+ echo 'it'\''s-me'", "+ echo '[REDACTED]'"),
        ("tom123", r"HOST\tom123", r"HOST\[REDACTED]"),
        (private_key, "saw MIIEowIBAAKCAQEA7bq98 and z9Qw1x", "saw [REDACTED] and [REDACTED]"),
        ("the hunter2 is", "the word hunter2 is", "the word [REDACTED] is"),
        ("12", r"12 123 a12 1 2 x\n12", r"[REDACTED] 123 a12 1 2 x\n[REDACTED]"),
        ("1234", "密码1234", "密码[REDACTED]"),
        ("-", "a-b", "a-b"),
    ] {
        assert_eq!(create_scrubber(&[secret]).scrub_text(&insert_key(text)), expected);
    }
    assert!(create_scrubber(&["", " "]).is_empty());
}

#[test]
fn scrubs_secrets_from_json() {
    let json = insert_key(r#"{"text":"a\nKEY\" text","KEY":[4321,0,"\ud83d"]}"#);
    let expected = r#"{"text":"a\n[REDACTED]\" [REDACTED]","[REDACTED]":["[REDACTED]",0,"\ud83d"]}"#;
    assert_eq!(create_scrubber(&["KEY", "text", "4321", "0"]).scrub_json(&json), expected);
}

#[test]
fn replaces_quotations_of_the_output() {
    let mut texts = ["a\nKEY", "a KEY", "saw a\nKEY", "ok"].map(insert_key).to_vec();
    replace_quoted_output(&mut texts, &insert_key("a\nKEY\n"), "a\n***\n");
    assert_eq!(texts, ["saw a\n***", "ok"]);
}

#[test]
fn merges_messages_with_the_output() {
    let rows: &[(&[&str], &str, &str)] = &[
        (&[], "out", "out"),
        (&["out"], "out\n", "out\n"),
        (&["a", "b"], "out", "out\n\nHook feedback:\na\nb"),
        (&["found [REDACTED]"], "out", "out\n\nHook feedback:\nfound [REDACTED]"),
        (&["bad KEY", "k=***"], "k=KEY", "k=***\n\nHook feedback:\nbad [REDACTED]"),
        (&["### src/a.ts"], "Wrote src/a.ts", "Wrote src/a.ts\n\nHook feedback:\n### src/a.ts"),
        (&["k=***", "k=KEY"], "k=KEY", "k=***"),
        (&["[REDACTED] pin 1234", "KEY pin [REDACTED]"], "KEY pin 1234", "[REDACTED] pin [REDACTED]"),
        (
            &["failed:\nlet total = count + 1"],
            "let total = count + 1",
            "let total = count + 1\n\nHook feedback:\nfailed:",
        ),
    ];
    for (messages, output, expected) in rows {
        let messages: Vec<_> = messages.iter().copied().map(insert_key).collect();
        assert_eq!(merge_output(&messages, insert_key(output), false), *expected);
    }
    assert_eq!(merge_output(&["a".into()], " ".into(), true), "Hook feedback (denied):\na");
}

#[test]
fn merges_a_copy_with_the_original_or_the_redacted_output() {
    let output = r#"{"s":"a\nKEY\nb","n":1}"#;
    for copy in ["{\"s\": \"a\n***\nb\", \"n\": 1}", r#"{"s":"a\n***"#, "a\n***\nb", "banner\na *** b", "[MASKED]"] {
        let redacted = get_redaction(output, copy).output;
        for output in [insert_key(output), redacted.clone()] {
            assert_eq!(merge_output(&[copy.into()], output, false), redacted, "{copy}");
        }
    }
}
