//! Files as people save them.

use crate::support::{MANIFEST, SOURCE, assert_has, compile, lines_of, load, load_files, standard};

const ROUTER: &str = "[router]\nexamples = 'e.tsv'";
const EXAMPLES: &str =
    "weather\tdo I need an umbrella\nmusic\tput on some \"jazz\"\n-\thello there\n";

fn generated(save: fn(&str) -> Vec<u8>) -> String {
    let manifest = format!(
        "source = 'p.md'\ntool_schemas = 't.json'\n{ROUTER}\n[modules.m]\nfile = 'm.md'\n{MANIFEST}"
    );
    let texts = [
        ("p.toml", manifest.as_str()),
        ("p.md", SOURCE),
        ("m.md", "one\ntwo\n"),
        ("e.tsv", EXAMPLES),
        ("t.json", crate::tools::LIST),
    ];
    let saved = texts.map(|(name, text)| (name, save(text)));
    load_files(
        &saved
            .each_ref()
            .map(|(name, bytes)| (*name, bytes.as_slice())),
    )
    .unwrap()
    .rust()
}

#[test]
fn a_bom_other_line_ends_or_utf16_gives_the_same_tables() {
    let clean = generated(|text| text.into());
    assert_eq!(generated(|text| text.replace('\n', "\r").into()), clean);
    assert_eq!(
        generated(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        clean
    );
    assert_eq!(
        generated(|text| format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()),
        clean
    );
}

#[test]
fn another_encoding_is_named_with_its_file_and_line() {
    for (bytes, cause) in [
        (&b"ok\ncaf\xe9\n"[..], "line 2 is not UTF-8"),
        (b"a\0b\0", "line 1 is not UTF-8"),
    ] {
        let faults = lines_of(load_files(&[
            ("p.toml", b"source = 'p.md'"),
            ("p.md", bytes),
        ]));
        assert_has(&faults, &["cannot read p.md", cause]);
    }
}

#[test]
fn examples_may_have_a_header_blank_rows_quotes_any_case_and_any_order() {
    let messy = "# notes\nIntent\tQuery\n\n-\thello there\t\n\t\n\"Music\"\t\"put on some \"\"jazz\"\"\"\n WEATHER \t do I need an umbrella";
    assert_eq!(
        standard(ROUTER, &[("e.tsv", messy)]).rust(),
        standard(ROUTER, &[("e.tsv", EXAMPLES)]).rust()
    );
}

#[test]
fn a_header_says_which_columns_hold_the_examples() {
    let row = |line: &str| {
        let (intent, query) = line.split_once('\t').unwrap();
        format!("\t{query}\tchecked\t{intent}\n")
    };
    let rows: String = EXAMPLES.lines().map(row).collect();
    assert_eq!(
        standard(
            ROUTER,
            &[("e.tsv", &format!("id\tText\tnote\tLabel\n{rows}"))]
        )
        .rust(),
        standard(ROUTER, &[("e.tsv", EXAMPLES)]).rust()
    );
}

/// Each example as `intent: query`.
#[track_caller]
fn read(text: &str) -> Vec<String> {
    let compiled = standard(ROUTER, &[("e.tsv", text)]);
    let examples = compiled.examples().iter();
    examples
        .map(|it| format!("{}: {}", it.intent.as_deref().unwrap_or("-"), it.query))
        .collect()
}

#[test]
fn examples_read_alike_as_tsv_csv_and_json_lines() {
    let wanted = [
        "music: play \"Help\", then; stop",
        "-: two\nlines",
        "weather: 天气",
    ];
    for text in [
        "music\tplay \"Help\", then; stop\n-\t\"two\nlines\"\nweather\t天气",
        "music,\"play \"\"Help\"\", then; stop\"\n-,\"two\nlines\"\n\n# a note\nｗｅａｔｈｅｒ,,天气,,\n",
        "intent,query\nmusic,play \"Help\", then; stop\n-,\"two\nlines\"\nweather, 天气",
        "sep=;\nMy examples;;\n#;Text;Label\n1;\"play \"\"Help\"\", then; stop\";music\n;;\n2;\"two\r\nlines\";-\n3;天气;Weather",
        r#"{"query": "play \"Help\", then; stop", "intent": "music", "id": [1]}
           {"Text": "two\nlines", "label": null}

           {"guide": "music", "intent": "weather", "message": "\u5929\u6c14"}"#,
    ] {
        assert_eq!(read(text), wanted, "{text}");
    }
}

#[test]
fn a_quote_in_a_typed_query_is_text() {
    assert_eq!(
        read("music\t\"Help\n-\ta 12\"\nmusic\t\"Help\" again\n-\t\"open\n\n"),
        [
            "music: \"Help",
            "-: a 12\"",
            "music: \"Help\" again",
            "-: \"open"
        ]
    );
}

#[test]
fn a_log_of_misses_is_a_file_of_examples() {
    let log = r#"{"query": "how is NVDA", "guide": "finance", "via": "load"}
        {"query": "ship it", "guide": "deploy", "via": "load"}
        {"query": "ship it again", "guide": "deploy", "via": "tool"}"#;
    let manifest =
        "[intents.both]\nguides = ['finance', 'music']\n[router]\nexamples = ['e.tsv', 'log']";
    let compiled = standard(manifest, &[("e.tsv", "music\ta song"), ("log", log)]);
    let intents: Vec<_> = compiled
        .examples()
        .iter()
        .flat_map(|it| &it.intent)
        .collect();
    assert_eq!(intents, ["music", "markets"]);
    let [warning] = compiled.warnings() else {
        panic!("{:?}", compiled.warnings())
    };
    assert_has(&warning.lines()[0], &["log:2:1", "`deploy`", "skipped"]);

    let files = [("e.tsv", r#"{"query": "ship it", "guide": "deploy"}"#)];
    let faults = lines_of(load(SOURCE, &format!("{ROUTER}\n{MANIFEST}"), &files));
    assert_has(&faults, &["no intent is named `deploy`"]);
}

#[test]
fn examples_in_another_layout_get_one_fault_that_names_it() {
    for (examples, cause) in [
        ("music|a\nmusic|b", "has no tabs"),
        ("[{\"query\": \"a\"}]", "JSON array"),
        (
            "music,\"a\nmusic,b\nmusic,\"c\"",
            "quote that is not closed",
        ),
        (
            "query,intent\nwell, play,music",
            "more cells than the header",
        ),
        ("{\"query\": \"a\"}", "no name under"),
        ("{\"query\": \"a\", \"lab", "not a JSON object"),
        ("a\tmusic\nb\t-", "in the second column"),
        ("music\ta\t1\nmusic\tb\t2", "more than two columns"),
    ] {
        let manifest = format!("{ROUTER}\n{MANIFEST}");
        let faults = load(SOURCE, &manifest, &[("e.tsv", examples)]).unwrap_err();
        assert_eq!(faults.iter().count(), 1);
        assert_has(&faults.to_string(), &[cause]);
    }
}

#[test]
fn an_anchor_that_only_looks_the_same_is_explained() {
    for anchor in [
        "heading = 'Café Rules'",
        "from = 'Café Rules'\nto_end = true",
    ] {
        let faults = load(
            "# Cafe\u{301}\u{a0}rules\n",
            &format!("[guides.a]\n{anchor}"),
            &[],
        );
        assert_has(
            &lines_of(faults),
            &["differs in case, spacing or Unicode form"],
        );
    }
}

#[test]
fn a_bad_line_of_examples_is_named() {
    let faults = lines_of(load(
        SOURCE,
        &format!("{ROUTER}\n{MANIFEST}"),
        &[("e.tsv", "music\ta\nmusic,b\nmusik\tc\n")],
    ));
    assert_has(
        &faults,
        &[
            "e.tsv:2:1: this line is not `intent<TAB>query`",
            "e.tsv:3:1",
            "did you mean `music`",
        ],
    );
}

#[test]
fn a_stray_carriage_return_in_front_matter_costs_a_guide_no_line() {
    let file = "---\nnote: a\r  b\n---\nFirst.\nSecond.\n";
    let compiled = compile("Top.", "[guides.a]\nfile = 'a.md'", &[("a.md", file)]);
    assert_eq!(
        compiled.prompt().guides().next().unwrap().text,
        "First.\nSecond."
    );
}
