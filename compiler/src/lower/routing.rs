//! The router, from the manifest's keywords, patterns and examples.

use promptfold::private::{
    self as runtime, Catalog, Class, ClassId, Role, Router, Rule, RuleKind, Rules, VECTORS,
    describe,
};

use crate::ir::{Example, Ir, Toolset};
use crate::pattern;

pub(crate) fn router<'a>(
    ir: &Ir,
    catalog: &Catalog,
    classes: &[Class],
    examples: impl IntoIterator<Item = &'a Example>,
) -> Router {
    let example = |class, query: &String| runtime::Example {
        class,
        query: query.clone().into(),
    };
    let intent = |name: &String| ir.intents.binary_search_by(|it| it.name.value.cmp(name));
    let labelled = examples.into_iter().filter_map(|it| {
        let class = it.intent.as_ref().map(intent).transpose().ok()?;
        Some(example(class.map(ClassId::new), &it.query))
    });
    let of_toolsets = toolsets(ir, classes).flat_map(|(class, toolset)| {
        toolset
            .examples
            .iter()
            .map(move |it| example(Some(class), it))
    });
    let examples: Vec<_> = labelled.chain(of_toolsets).collect();

    let descriptions = describe(catalog, classes);
    let is_by_rules = examples.is_empty()
        && descriptions.iter().all(|class| class.role == Role::Intent)
        && (ir.intents.iter()).all(|it| !it.keywords.is_empty() || !it.patterns.is_empty());
    let vectors = ir
        .settings
        .vectors
        .unwrap_or(!is_by_rules)
        .then_some(&VECTORS);
    Router::new(
        &descriptions,
        rules(ir, classes),
        examples,
        ir.settings.recall,
        vectors,
    )
}

/// Each toolset with its own class.
fn toolsets<'a>(ir: &'a Ir, classes: &[Class]) -> impl Iterator<Item = (ClassId, &'a Toolset)> {
    let own = (0..)
        .map(ClassId)
        .zip(classes)
        .filter(|it| it.1.toolset.is_some());
    own.map(|it| it.0).zip(&ir.toolsets)
}

fn rules(ir: &Ir, classes: &[Class]) -> Rules {
    let mut rules = Vec::new();
    let mut add = |class, kind, text: &String| {
        rules.push(Rule {
            class,
            kind,
            text: text.clone().into(),
        })
    };
    for (class, intent) in (0..).map(ClassId).zip(&ir.intents) {
        intent
            .keywords
            .iter()
            .for_each(|it| add(class, RuleKind::Keyword, it));
        intent
            .unless
            .iter()
            .for_each(|it| add(class, RuleKind::Unless, it));
        intent
            .patterns
            .iter()
            .for_each(|it| add(class, RuleKind::Pattern, &it.text));
    }
    for (class, toolset) in toolsets(ir, classes) {
        toolset
            .keywords
            .iter()
            .for_each(|it| add(class, RuleKind::Keyword, it));
    }
    let patterns = pattern::compile(ir.intents.iter().flat_map(|it| &it.patterns));
    Rules::new(rules, patterns)
}
