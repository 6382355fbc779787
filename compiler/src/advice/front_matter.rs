//! Front matter, which is meant for tools but is sent to the model.

use crate::diagnostic::{Advice, Reporter, quoted};
use crate::ir::Ir;
use crate::outline::front_matter;
use crate::slice::Owner;

pub(super) fn find(ir: &Ir, report: &mut Reporter) {
    let cut = "remove it, or leave it out with a guide that has `manual = true`, `from = { regex = '\\A.' }` and the first text after it as `to`";
    let is_sent = !matches!(ir.source.owners.first(), Some(Owner::Guide(_)));
    let source = is_sent.then(|| (&ir.source.file, "the source".to_owned(), cut));
    let modules = ir.modules.iter();
    let modules = modules.map(|it| {
        (
            &it.body.file,
            format!("module {}", quoted(&it.name)),
            "remove it",
        )
    });
    for (file, part, help) in source.into_iter().chain(modules) {
        let lines = front_matter(file);
        // Two rules with nothing but headings between them are not worth a word.
        if lines
            .clone()
            .any(|line| file.line(line).contains([':', '=']))
        {
            let tokens = ir
                .tokenizer
                .tokenizer
                .count(&file.text()[file.span_of(lines)]);
            let message = format!(
                "the front matter of {part} is sent to the model, at {tokens} tokens a request"
            );
            report
                .warn(Advice::FrontMatter, message)
                .at_line(file, 0, "")
                .help(help);
        }
    }
}
