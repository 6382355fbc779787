//! The normal form, words and stems.

use promptfold::private::stem;
use promptfold::private::{Gap, WordKind, Words};
use promptfold::private::{normalize, tidy_into};
use unicode_normalization::UnicodeNormalization;

fn tidy(text: &str) -> String {
    let mut out = "left over".to_owned();
    tidy_into(text, &mut out);
    out
}

/// Every string of four atoms.
fn strings(atoms: &[&str]) -> impl Iterator<Item = String> {
    (0..atoms.len().pow(4)).map(|number| {
        let atom = |place| atoms[number / atoms.len().pow(place) % atoms.len()];
        (0..4).map(atom).collect()
    })
}

#[test]
fn spellings_of_one_word_have_one_form() {
    for (typed, usual) in [
        (
            "ｶﾞｲﾄﾞ ﬁle ⾦融 𝐁old ＰＤＦ，㎏",
            "ガイド file 金融 bold pdf,kg",
        ),
        ("PREÇO Cafe\u{200B}\u{301} người", "preco cafe nguoi"),
        ("ΤΙΜΉ οδος µs", "τιμη οδοσ μs"),
        ("Straße ẞ İz ıs Łódź Œuvre", "strasse ss iz is lodz oeuvre"),
        (
            "\u{FEFF}it’s wi\u{2011}fi in\u{AD}voice",
            "it's wi-fi invoice",
        ),
        ("Ёлка", "елка"),
        ("天氣 裡面 帳號 為什麼", "天气 里面 账号 为什么"),
        (
            "الطَّقْس أحمد إلى آخر مـــال ﻃﻘﺲ ٢٠ ۲۰",
            "الطقس احمد الي اخر مال طقس 20 20",
        ),
        ("שָׁלוֹם", "שלום"),
        ("\n a \t b \r\n c\u{3000}", "a b\nc"),
        ("Excel™\u{FE0F}", "excel™"),
    ] {
        assert_eq!(normalize(typed), usual);
    }
}

#[test]
fn marks_that_make_another_letter_stay() {
    for text in [
        "が",
        "パ",
        "мой",
        "київ",
        "कुल",
        "काल",
        "கொ",
        "ข้าว",
        "날씨",
        "≠",
    ] {
        assert_eq!(normalize(text), text);
        assert_eq!(normalize(&text.nfd().collect::<String>()), text);
    }
}

#[test]
fn the_table_of_compatibility_forms_is_the_librarys() {
    let entry = |c: char| {
        let form: Vec<char> = c.nfkc().collect();
        (!c.nfc().eq(form.iter().copied())).then_some((c, form))
    };
    let entries: Vec<_> = ('\0'..'\u{30000}').filter_map(entry).collect();
    let follows = |a: char, b: char| a as u32 + 1 == b as u32;
    let mut table = String::new();
    for run in entries.chunk_by(|(a, first), (b, second)| {
        follows(*a, *b) && matches!((&**first, &**second), (&[a], &[b]) if follows(a, b))
    }) {
        let (first, form) = &run[0];
        table.extend([first].into_iter().chain(form).chain(&['\n']));
        table.extend(run[1..].last().into_iter().flat_map(|last| [last.0, '\n']));
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/data/compatibility.txt");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        return std::fs::write(path, table).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == table);
    for c in ('\0'..'\u{30000}').filter(|c| !['´', '™', '℠'].contains(c)) {
        assert_eq!(
            tidy(&c.to_string()),
            tidy(&String::from_iter(c.nfkc())),
            "{c:?}"
        );
    }
}

#[test]
fn tidying_agrees_with_nfkc_of_the_whole_text() {
    let atoms = [
        "E", "ｅ", "ﬁ", "\u{30B}", "=", "\u{338}", "\u{301}", "\u{323}", "ᄀ", "ᅡ", "ᆨ", "ê", "ｶ",
        "ﾞ", "歌", " ",
    ];
    for text in strings(&atoms) {
        let whole: String = text.nfkc().collect();
        let wanted = whole.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(tidy(&text), wanted, "{text:?}");
    }
}

#[test]
fn any_number_of_marks_is_kept() {
    let text = format!("x{}", "\u{323}".repeat(1000));
    assert_eq!(
        (tidy(&text), normalize(&text)),
        (text.clone(), "x".to_owned())
    );
}

#[test]
fn a_character_has_the_form_of_its_other_case_and_of_its_parts() {
    // Capitals spell out the iota that Ancient Greek writes under a letter, and merge old Cyrillic variants.
    let is_historic = |c: char| {
        c.nfkd()
            .any(|c| matches!(c, '\u{345}' | '\u{1C80}'..='\u{1C88}'))
    };
    for c in ('\0'..'\u{30000}').filter(|c| c.is_alphanumeric()) {
        let form = normalize(&c.to_string());
        assert_eq!(normalize(&form), form, "{c:?} twice");
        assert!(
            is_historic(c) || normalize(&c.to_uppercase().to_string()) == form,
            "{c:?} capital"
        );
        assert_eq!(
            normalize(&c.to_lowercase().to_string()),
            form,
            "{c:?} small"
        );
        assert_eq!(
            normalize(&c.nfd().collect::<String>()),
            form,
            "{c:?} in parts"
        );
    }
}

#[test]
fn names_are_cut_into_their_parts() {
    for (text, wanted) in [
        ("getInvoice get_invoice", "get invoice get _ invoice"),
        (
            "HTTPServer getS3Bucket utf8Decode",
            "http server get s3 bucket utf8 decode",
        ),
        (
            "PDFs IPv6 MP3 3D listURLsNow",
            "pdfs ipv6 mp3 3d list urls now",
        ),
        ("用Git提交。C++", "用 git 提 交 。 c + +"),
        ("ПогодаСегодня Straße मौसम", "погода сегодня strasse मौसम"),
    ] {
        let words = Words::new(text);
        let found: Vec<&str> = words.iter().map(|word| word.text).collect();
        assert_eq!(found.join(" "), wanted);
    }
}

#[test]
fn a_word_knows_its_kind_its_gap_and_its_source() {
    let text = " Ｇit\u{200B}Hub ,\r\n é";
    let words = Words::new(text);
    let found: Vec<_> = words.iter().map(|word| (word.kind, word.gap)).collect();
    let wanted = [
        (WordKind::Spaced, Gap::Space),
        (WordKind::Spaced, Gap::None),
        (WordKind::Symbol, Gap::Space),
        (WordKind::Spaced, Gap::Line),
    ];
    assert_eq!(found, wanted);
    assert_eq!(words.joined(0..2), "github");
    assert_eq!(&text[words.source(1..3)], "Hub ,\r\n ");
}

#[test]
fn words_hold_exactly_the_normal_form() {
    let mut words = Words::default();
    for text in strings(&[
        "A", "b", "ß", "\u{301}", "氣", "㎏", "_", " ", "\n", "\u{AD}",
    ]) {
        words.read(&text);
        let mut rebuilt = String::new();
        for word in words.iter() {
            rebuilt += ["", " ", "\n"][word.gap as usize];
            rebuilt += word.text;
        }
        assert_eq!(rebuilt.trim_start(), normalize(&text), "{text:?}");
    }
}

#[test]
fn inflections_share_a_stem_that_other_words_lack() {
    let families = "refund refunds refunded refunding, policy policies, police policed, \
        invoice invoices invoiced invoicing, copy copies copied copying, movie movies, box boxes, \
        cache caches cached, ship ships shipped shipping, rate rates rated rating ratings, rat rats, \
        cancel cancelled canceled, install installs installed, status statuses, issue issued issuing, \
        add added adding, ad ads, use uses used using, us, quote quoted, note noted, not, new, news, \
        ai, aid, car cars, care caring, hi, his, sing, need needs needed, see seeing, menu menus, \
        address addresses, university universities, universe, play played, plan planned, plane, \
        погода погоду погоды, طقس الطقس بالطقس";
    let mut seen = std::collections::HashSet::new();
    for family in families.split(',') {
        let words: Vec<&str> = family.split_whitespace().collect();
        let shared = stem(words[0]).0;
        assert!(seen.insert(shared.key()), "{family}");
        for word in words {
            assert_eq!(stem(word).0, shared, "{word}");
        }
    }
}
