//! Words that say nothing about a query's subject.

use std::sync::LazyLock;

use crate::sort::sort_by_key;
use crate::text::terms::TermKey;

/// English and Chinese function words and greetings, and the stock words of instructions. Those of
/// other languages are left out, since "mit" and "os" are names in English.
const WORDS: &str = "\
    a about after afternoon again all also always am an and another any anything are aren as ask at \
    be because been before best both but by bye can cannot cheers could couldn d day did didn do \
    does doesn doing don done down each either else even evening ever every few first for from get \
    give go going good goodbye got great guide had has have haven he hello help her here hey hi him \
    his how i if in instead into is isn it its just know later let like ll lot m make many may me \
    might more morning most much must my need never nice night no nor not now of off ok okay on once \
    one only or other our out over own please question re really right rule s same say see she \
    should so some something sorry still such sure t tell than thank that the their them then there \
    these they thing this those through to today tomorrow too two under unless until up us use user \
    ve very want was wasn way we welcome well were what when where whether which while who whose why \
    will with without won would yeah yes yet you your \
    的 了 是 我 你 您 他 她 它 们 吗 呢 吧 啊 呀 哦 嗯 哈 这 那 哪 么 什 谁 把 一 个 不 有 在 要 想 能 会 \
    可 以 给 请 帮 下 上 好 为 和 与 或 就 都 也 还 再 见 来 去 到 用 对 从 让 些 怎 样 多 少 几 如 何 没 \
    很 谢 嗨 早 晚 午 安";

static KEYS: LazyLock<Vec<TermKey>> = LazyLock::new(|| {
    let mut keys: Vec<_> = WORDS.split(' ').map(TermKey::of_word).collect();
    sort_by_key(&mut keys, |&key| key);
    keys
});

#[inline]
pub(super) fn is_common(word: TermKey) -> bool {
    KEYS.binary_search(&word).is_ok()
}
