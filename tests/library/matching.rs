//! Keywords, patterns and `unless`.

use promptfold_build::{Compiled, Faults};

use crate::support::{assert_has, lines_of, load, standard};

fn with_intent(keys: &str) -> Result<Compiled, Faults> {
    let manifest = format!("[guides.z]\nheading = 'Z'\n[intents.z]\n{keys}");
    load("# Z\nz\n", &manifest, &[])
}

/// The keywords and patterns that a query has.
#[track_caller]
fn hits(keys: &str, query: &str) -> Vec<String> {
    let compiled = with_intent(keys).unwrap();
    let intents = compiled.prompt().route(query).unwrap().intents;
    let hits = intents
        .iter()
        .flat_map(|it| it.keywords.iter().chain(&it.patterns));
    hits.map(|hit| hit.to_string()).collect()
}

/// Each row has a keyword or pattern, the queries that have it, and those that do not.
#[track_caller]
fn check(key: &str, rows: &[(&str, &[&str], &[&str])]) {
    for &(rule, found, not_found) in rows {
        let keys = format!("{key} = ['''{rule}''']");
        for query in found {
            assert_eq!(hits(&keys, query), [rule], "{query}");
        }
        for query in not_found {
            assert_eq!(hits(&keys, query), [""; 0], "{query}");
        }
    }
}

#[test]
fn keywords_match_whole_words_in_spaced_scripts_and_anywhere_in_others() {
    check(
        "keywords",
        &[
            (
                "AI",
                &["is this ai-made?", "用AI画"],
                &["trip to Maine", "first aid"],
            ),
            ("hack", &["a hack"], &["Hacker News"]),
            ("кот", &["мой кот"], &["который"]),
            ("发票", &["我需要开发票"], &["出发 票价"]),
            ("날씨", &["오늘 날씨가 어때"], &["그날 씨앗"]),
            ("pdf转换", &["PDF 转换", "ＰＤＦ轉換"], &["xpdf转换"]),
        ],
    );
}

#[test]
fn keywords_match_other_spellings() {
    check(
        "keywords",
        &[
            ("preço", &["qual o preco", "PREC\u{327}O"], &[]),
            ("τιμή", &["ΤΙΜΗ"], &[]),
            ("µs", &["5 μs"], &[]),
            ("أسعار", &["اسعار", "أَسْعَار", "ﺃﺳﻌﺎﺭ", "ما هي الأسعار"], &[]),
            ("天气", &["今天天氣如何"], &[]),
            ("天氣", &["天气"], &[]),
            ("ガス", &["ｶﾞｽ代", "カ\u{3099}ス"], &["カス"]),
            ("カ", &["カ"], &["ガ", "カ\u{3099}"]),
            ("कल", &["कल आना"], &["काल", "कला"]),
            ("ＰＤＦ", &["a.pdf", "p\u{AD}df"], &[]),
        ],
    );
}

#[test]
fn keywords_match_inflections_but_not_other_words() {
    check(
        "keywords",
        &[
            (
                "refund",
                &["refunded", "Refunds", "refunding"],
                &["refundable"],
            ),
            ("policy", &["policies"], &["police"]),
            ("policies", &["policy"], &[]),
            ("pull request", &["pulled requests"], &[]),
            ("news", &["news"], &["new"]),
            ("new", &["new"], &["news"]),
            ("meeting", &["meetings"], &["nice to meet you"]),
            ("paste", &["pasted", "pastes"], &["past"]),
            ("car", &["cars"], &["care", "caring"]),
            ("Windows", &["windows"], &["a window"]),
            ("ups", &["UPS"], &["look up"]),
            ("PR", &["my PRs"], &[]),
            ("погода", &["какую погоду"], &[]),
        ],
    );
}

#[test]
fn keywords_match_inside_names() {
    check(
        "keywords",
        &[
            (
                "invoice",
                &["getInvoice", "get_invoices", "PDFInvoiceList"],
                &["getinvoice"],
            ),
            ("github", &["GitHub", "myGitHubToken"], &["git hub"]),
            ("GitHub", &["github", "GITHUB", "GitHub"], &["git"]),
            ("powerpoint", &["PowerPoint", "PowerPoints"], &[]),
            ("getInvoice", &["getinvoice", "get_invoice"], &["invoice"]),
            (
                "pull request",
                &["a Pull \n request", "pull-request", "pullRequest"],
                &["pull. Request", "pull - request"],
            ),
            ("wi-fi", &["Wi\u{2011}Fi", "wi fi", "WiFi"], &[]),
        ],
    );
}

#[test]
fn symbols_are_part_of_a_keyword() {
    check(
        "keywords",
        &[
            (
                "c++",
                &["learn C++ today", "c++20"],
                &["learn c today", "c + +"],
            ),
            (
                ".NET",
                &["on .net", "ASP.NET"],
                &["a net gain", "Done. Net gain"],
            ),
            ("#hello", &["join #hello"], &["hello"]),
            (
                "--force",
                &["push --force-with-lease"],
                &["force", "brute-force"],
            ),
            ("mcp_", &["mcp_github"], &["mcp github"]),
        ],
    );
}

#[test]
fn one_word_of_a_keyword_selects_nothing() {
    let compiled = standard(
        "[intents.code]\nguides = ['music']\nkeywords = ['tech debt', '.NET']",
        &[],
    );
    let guides = |query| compiled.prompt().route(query).unwrap().guides;
    assert_eq!(guides("our tech debt"), ["music"]);
    assert_eq!([guides("my card debt"), guides("a net gain")], [[""; 0]; 2]);
}

#[test]
fn two_forms_of_a_keyword_are_one_hit() {
    assert_eq!(
        hits("keywords = ['stock', 'stocks']", "stocks, stock"),
        ["stock"]
    );
}

#[test]
fn unless_hides_its_words_however_they_are_written() {
    let keys = "keywords = ['linear', '歌', 'stocks']\npatterns = ['(?m)^\\t.*linear']\nunless = ['linear regression', '谷歌', 'in stock']";
    for query in [
        "\tLinear  Regression",
        "linear-regression",
        "linear regressions",
        "LinearRegression",
        "谷歌 in stock",
    ] {
        assert_eq!(hits(keys, query), [""; 0], "{query}");
    }
    for (query, count) in [
        ("谷歌一首歌", 1),
        ("linear. Regression", 1),
        ("invest in stocks", 1),
        ("linear regression\n\tin Linear", 2),
    ] {
        assert_eq!(hits(keys, query).len(), count, "{query}");
    }
}

#[test]
fn unless_hides_nothing_from_other_intents() {
    let compiled = standard(
        "[intents.soup]\nguides = ['music']\nkeywords = ['stock']",
        &[],
    );
    assert_eq!(
        compiled.prompt().route("chicken stock").unwrap().guides,
        ["music"]
    );
}

#[test]
fn patterns_know_unicode_and_case() {
    check(
        "patterns",
        &[
            (r"\b发票\b", &["发票", "发票，谢谢"], &["开发票据"]),
            (r"\bпогода\b", &["ПОГОДА?"], &["непогода"]),
            (
                r"\büberweisung\b",
                &["eine Überweisung"],
                &["Banküberweisung"],
            ),
            ("[０-９]{4}年", &["２０２４年"], &["二年"]),
            ("ｶﾞｲﾄﾞ", &["ｶﾞｲﾄﾞ"], &[]),
            (r"^\w+ \d$", &["天气 ٣"], &["a-b 1"]),
            (
                "(?-i)git branch -D",
                &["git branch -D x"],
                &["git branch -d x"],
            ),
            ("a\tb  c", &["a\tb  c"], &["a b c"]),
            ("^$", &[""], &["a"]),
        ],
    );
}

#[test]
fn patterns_also_see_the_tidied_query() {
    check(
        "patterns",
        &[
            (
                r"\bgit\b",
                &["用git提交", "g\u{200B}it"],
                &["github", "git_x", "égit"],
            ),
            (r"\.xlsx?\b", &["打开Ａ.XLSX文件"], &["a.xlsxy"]),
            ("pdf", &["ＰＤＦ"], &[]),
            ("^what's up$", &["  what’s \t up\n"], &["so what's up"]),
            ("café", &["cafe\u{301}"], &["cafe"]),
            (r"[\d一二]+点？$", &["二点？", "2点?"], &["二点"]),
            ("^[^，]+$", &["ab", "a,b"], &["a，b"]),
        ],
    );
}

#[test]
fn a_pattern_that_cannot_be_used_fails_the_build() {
    for (pattern, cause) in [
        (r"a^b", "can never match"),
        (r"done$\n", "can never match"),
        (r"git\bhub", "can never match"),
        (r"发\b票", "can never match"),
        (r"c\+\+\b ", "can never match"),
        (r"[a&&b]", "can never match"),
        (r"(?<=a)b", "is not valid: look-around"),
        (r"\p{Klingon}", "is not valid: Unicode property not found"),
        (r"((ab){100}){100}", "is too large"),
    ] {
        let faults = lines_of(with_intent(&format!("patterns = ['{pattern}']")));
        assert_has(&faults, &[cause]);
    }
}
