//! The other public entries, each beside a request by the same query.

use std::hint::black_box;

use promptfold::provider::{Provider, anthropic};
use promptfold::{Error, Monitor};

use crate::Inputs;
use crate::timing::{duration, medians};

pub fn print(inputs: &Inputs) -> Result<(), Error> {
    let prompt = inputs.prompt;
    let query = inputs
        .learned_query
        .as_ref()
        .or(inputs.keyword_query.as_ref())
        .map_or("hello", String::as_str);
    let mut buffer = prompt.buffer();
    let mut row = |name: &str, work: &mut dyn FnMut()| {
        let mut request = || {
            drop(black_box(
                prompt
                    .request()
                    .preview()
                    .query(black_box(query))
                    .render_into(&mut buffer),
            ))
        };
        let [time, request] = medians([work, &mut request]);
        println!("| {name} | {} | {:.1}x |", duration(time), time / request);
    };
    fn used<T>(value: T) {
        black_box(value);
    }

    println!("\n| Entry | Time | Against a request by query |\n|---|--:|--:|");
    let start = || prompt.conversation().preview().start();
    let (mut chat, tool) = (start()?, inputs.tool.unwrap_or("none"));
    row("start a conversation", &mut || used(start()));
    row("a turn that sends its guide", &mut || {
        used(chat.turn(black_box(query)))
    });
    row("before_tools, held", &mut || {
        used(chat.before_tools([black_box(tool)]))
    });
    let guide = prompt.guides().last().map_or("", |guide| guide.name);
    row("load", &mut || used(chat.load(black_box(guide))));
    let (provider, mut history) = (Provider::anthropic(), Vec::new());
    provider.turn(&mut history, &chat.turn(query)?, query);
    row("a request's body for Anthropic", &mut || {
        used(provider.request(&chat, &history))
    });
    row("sync, after one turn", &mut || {
        chat.sync(black_box(&history))
    });
    row("owed", &mut || used(chat.owed()));
    row("a turn with nothing new, and commit", &mut || {
        used(chat.turn(black_box(query)));
        chat.commit();
    });
    used(chat.before_tools([tool]));
    chat.commit();
    row("before_tools, run", &mut || {
        used(chat.before_tools([black_box(tool)]))
    });
    row("state", &mut || used(chat.state()));
    let state = chat.state();
    row("resume", &mut || {
        used(prompt.conversation().preview().resume(&state))
    });
    let message = chat.system().text().to_owned();
    row("escape the system prompt's text", &mut || {
        used(chat.escape(black_box(&message)))
    });

    row("route, with its explanation", &mut || {
        used(prompt.route(black_box(query)))
    });
    row("search", &mut || used(prompt.search(black_box(query))));
    row("extend by one guide", &mut || {
        used(
            prompt
                .extend()
                .guide("added", "An added guide", "Its text.")
                .build(),
        )
    });
    let rendered = prompt.request().preview().query(query).render()?;
    row("parts", &mut || {
        used(rendered.parts().map(|part| part.tokens()).sum::<usize>())
    });
    row("tools", &mut || used(rendered.tools().count()));
    row("Anthropic's system and tools", &mut || {
        used((
            anthropic::system(&rendered),
            anthropic::tools(rendered.tools()),
        ))
    });
    let monitor = Monitor::new(100);
    row("Monitor::record", &mut || monitor.record(&rendered));
    Ok(())
}
